title: XOR
question: Give a network of step units, two of them hidden, that computes x1 xor x2. A step is 1 at 0.
inputs: [x1, x2]
on: bits
equals: x1 xor x2
activation: step
shape: [2, 2, 1]
points: 5
solution: h1 = f(x1 + x2 - 1/2); h2 = f(x1 + x2 - 3/2); y = f(h1 - h2 - 1/2)
