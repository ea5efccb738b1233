"""Train a small torch network on sin(3x), then prove how far from it the network can be on all of [-1, 1].

Needs the torch extra: pip install ".[torch]"
"""

import torch

import uatproof

torch.manual_seed(0)
model = torch.nn.Sequential(torch.nn.Linear(1, 12), torch.nn.Tanh(), torch.nn.Linear(12, 1))
x = torch.linspace(-1, 1, 16).unsqueeze(1)
optimiser = torch.optim.Adam(model.parameters(), lr=0.03)
for _ in range(600):
    optimiser.zero_grad()
    torch.nn.functional.mse_loss(model(x), torch.sin(3 * x)).backward()
    optimiser.step()

sampled = (model(x) - torch.sin(3 * x)).abs().max().item()
print(f"The largest error on the {len(x)} training points is {sampled:.6f}. Between them, it may be larger:")

error = uatproof.bound(model, target="sin(3x)", on="[-1,1]")
print(error)
assert error.upper < 0.05
