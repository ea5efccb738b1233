"""Threshold networks on bits: parity by counting, two dense networks, and a detector for each 1-row of a table."""

import json
import math
import random
from fractions import Fraction
from functools import partial, reduce

from benchmarks.harness import Row, import_uatproof

TABLE_INPUTS = 20


def layer(weights, bias):
    return {"weights": weights, "bias": bias, "activation": "step"}


def saved(path, layers):
    path.write_text(json.dumps({"layers": layers}))
    return str(path)


def parity(folder, inputs, faulty=False):
    """With a fault, one unit fires a count too late."""
    bias = [-0.5 - k - (faulty and k == inputs - 4) for k in range(inputs)]
    layers = [layer([[1] * inputs] * inputs, bias), layer([[(-1) ** k for k in range(inputs)]], [-0.5])]
    return saved(folder / f"parity-{inputs}{'-faulty' * faulty}.json", layers)


def dense_pair(folder, inputs, width):
    """The second has the units shuffled and their weights scaled, with noise too small to change a sign."""
    chance = random.Random(0)
    weights = [[chance.randint(-20, 20) for _ in range(inputs)] for _ in range(width)]
    bias = [chance.randint(-10, 10) - sum(row) // 2 for row in weights]
    output = [chance.choice([-3, -2, -1, 1, 2, 3]) for _ in range(width)]
    level, order = [-sum(output) // 2], chance.sample(range(width), width)
    noisy = [[100 * w + chance.randrange(100 // inputs) for w in weights[i]] for i in order]
    second = [layer(noisy, [100 * bias[i] for i in order]), layer([[output[i] for i in order]], level)]
    stem = f"threshold-{inputs}x{width}"
    return saved(folder / f"{stem}-a.json", [layer(weights, bias), layer([output], level)]), saved(
        folder / f"{stem}-b.json", second
    )


def random_table(folder, inputs):
    chance, path = random.Random(0), folder / f"table-{inputs}.csv"
    with path.open("w") as file:
        file.write(",".join(f"x{i + 1}" for i in range(inputs)) + ",y\n")
        file.writelines(f"{','.join(f'{row:0{inputs}b}')},{chance.getrandbits(1)}\n" for row in range(2**inputs))
    return str(path)


def checked(net, equals):
    up = import_uatproof("numpy")
    return lambda: up.check(net, equals=equals, on="bits", timeout=600).verdict


def built(table):
    up = import_uatproof("numpy")
    return lambda: up.build("lookup", table, timeout=600).verdict


def plain_z3(net, other, pseudo_boolean):
    """Each unit as a sum of If terms, or as a pseudo-Boolean constraint. With no other network, against parity."""
    import z3

    def unit(row, bias, inputs):
        scale = math.lcm(*(Fraction(w).denominator for w in row))
        weights, level = [int(w * scale) for w in row], math.ceil(-bias * scale)
        if pseudo_boolean:
            return z3.PbGe(list(zip(inputs, weights)), level)
        return z3.Sum([z3.If(x, w, 0) for x, w in zip(inputs, weights)]) >= level

    def output(layers, values):
        for each in layers:
            values = [unit(row, bias, values) for row, bias in zip(each["weights"], each["bias"])]
        return values[0]

    def read(path):
        with open(path) as file:
            return json.load(file, parse_float=Fraction)["layers"]

    def call():
        layers, solver = read(net), z3.Solver()
        inputs = z3.BoolVector("x", len(layers[0]["weights"][0]))
        solver.add(output(layers, inputs) != (output(read(other), inputs) if other else reduce(z3.Xor, inputs)))
        return {"unsat": "proved", "sat": "refuted"}.get(str(solver.check()), "unknown")

    return call


def peers(net, other=None):
    encodings = ("z3, pseudo-Boolean", True), ("z3, integer sums", False)
    return [(name, partial(plain_z3, net, other, choice)) for name, choice in encodings]


def is_proved(verdict):
    return verdict == "proved"


def is_decided(verdict):
    return verdict != "unknown"


def rows(scratch, further):
    def of_parity(*arguments):
        return partial(checked, parity(scratch, *arguments), "parity(x)")

    yield Row(
        "Parity of 24 by counting",
        of_parity(24),
        is_proved,
        peers(parity(scratch, 24)),
        ratio=100,
        tenfold=of_parity(240),
    )
    yield Row("Parity of 64 by counting", of_parity(64), is_proved, seconds=2, tenfold=of_parity(640))
    yield Row("The same with one bad unit", of_parity(64, True), lambda verdict: verdict == "refuted", seconds=2)
    pair = dense_pair(scratch, 24, 32)
    yield Row(
        "Two dense 24-32-1 threshold networks",
        partial(checked, *pair),
        is_proved,
        peers(*pair),
        seconds=3,
        tenfold=partial(checked, *dense_pair(scratch, 24, 320)),
    )
    # Ten times these units is past the limits, so the growth is shown from below.
    for inputs, targets in (TABLE_INPUTS - 3, {}), (TABLE_INPUTS, {"seconds": 60, "megabytes": 2048}):
        work = f"A detector for each 1-row of a random {inputs}-input table, built and proved"
        yield Row(work, partial(built, random_table(scratch, inputs)), is_proved, **targets)
    for path in sorted(further.glob("parity-*.json")) if further else ():
        yield Row(path.name, partial(checked, str(path), "parity(x)"), is_decided, peers(str(path)))
    for path in sorted(further.glob("threshold-*-a.json")) if further else ():
        pair = str(path), str(path.with_name(path.name.removesuffix("a.json") + "b.json"))
        yield Row(f"{path.name} and its twin", partial(checked, *pair), is_decided, peers(*pair))
