"""Times the command on instances that it generates, one process each, and prints a Markdown table.

The time is that of the whole process, the best of three. Memory is the peak of the largest single process.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

WAVE = "sin(5x)/(x + 0.1)"
# A process's peak memory starts from its parent's, so a small one stands in between. It fails unless all is proved.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def fitted(inputs, width, activation, steepness, function):
    """One hidden layer of seeded random units on [-1, 1]^inputs, with output weights fitted by least squares."""
    chance = np.random.default_rng(0)
    weights = chance.normal(size=(width, inputs)) * steepness
    bias = -(weights * chance.uniform(-1, 1, size=(width, inputs))).sum(axis=1)
    x = chance.uniform(-1, 1, size=(4000, inputs))
    z = x @ weights.T + bias
    hidden = {"sigmoid": (1 + np.tanh(z / 2)) / 2, "tanh": np.tanh(z), "relu": np.maximum(z, 0)}[activation]
    *output, offset = np.linalg.lstsq(np.column_stack([hidden, np.ones(len(x))]), function(*x.T), rcond=1e-4)[0]
    return [(weights, bias, activation), ([output], [offset], "identity")]


def wave(width):
    """Sigmoids for the wave on [0, 2]."""
    (weights, bias, activation), last = fitted(1, width, "sigmoid", width / 2, lambda t: np.sin(5 * t + 5) / (t + 1.1))
    return [(weights, bias - weights[:, 0], activation), last]


def parity(n):
    return [(np.ones((n, n)), -0.5 - np.arange(n), "step"), ([(-1.0) ** np.arange(n)], [-0.5], "step")]


def squares(depth):
    chance = np.random.default_rng(0)
    hidden = [(chance.integers(-3, 4, (8, n)), chance.integers(-2, 3, 8), "square") for n in [3] + [8] * (depth - 1)]
    return [*hidden, (np.ones((1, 8)), [0], "identity")]


def instances():
    plane, cube = ["--on", "[-1,1]", "--target", "sin(3x1) cos(2x2)"], ["--on", "[-1,1]", "--target", "x1 x2 + sin(x3)"]
    tanh_plane = fitted(2, 32, "tanh", 1.5, lambda a, b: np.sin(3 * a) * np.cos(2 * b))
    yield "`check`: XOR", parity(2), ["check", "--equals", "x1 xor x2"]
    yield "`check`: parity of 20 by counting", parity(20), ["check", "--equals", "parity(x)"]
    yield "`collapse`: four layers of 8 squares, 3 inputs", squares(4), ["collapse"]
    for width in (30, 300):
        yield f"`bound`: {width} sigmoids, 1 input", wave(width), ["bound", "--target", WAVE, "--on", "[0,2]"]
    yield "`bound`: 32 tanh units, 2 inputs", tanh_plane, ["bound", *plane]
    yield "`bound`: the same, L2 norm", tanh_plane, ["bound", *plane, "--norm", "L2"]
    relu_plane = fitted(2, 64, "relu", 1, lambda a, b: np.sin(3 * a) * np.cos(2 * b))
    yield "`bound`: 64 ReLUs, 2 inputs", relu_plane, ["bound", *plane]
    yield (
        "`bound`: 32 tanh units, 3 inputs",
        fitted(3, 32, "tanh", 0.5, lambda a, b, c: a * b + np.sin(c)),
        ["bound", *cube],
    )


def measure(arguments):
    start = time.perf_counter()
    command = [sys.executable, "-S", "-c", LAUNCHER, sys.executable, "-m", "uatproof", *arguments]
    peak = int(subprocess.run(command, capture_output=True, check=True).stdout.split()[-1])
    return time.perf_counter() - start, peak / (2**20 if sys.platform == "darwin" else 2**10)


def main():
    print("| Work | Seconds | MB |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "network.json")
        for title, layers, (command, *options) in instances():
            keyed = [
                {"weights": np.round(w, 9).tolist(), "bias": np.round(b, 9).tolist(), "activation": f}
                for w, b, f in layers
            ]
            path.write_text(json.dumps({"layers": keyed}))
            seconds, megabytes = min(measure([command, str(path), *options]) for _ in range(3))
            print(f"| {title} | {seconds:.1f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
