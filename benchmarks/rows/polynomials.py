"""Layers of squares, expanded to one polynomial."""

import json
import random
from fractions import Fraction
from functools import partial

from benchmarks.harness import Row, import_uatproof


def squares(folder, widths):
    """Seeded integer weights. The first width is the number of inputs, and one linear output follows the last."""
    chance, layers = random.Random(0), []
    for before, width in zip(widths, [*widths[1:], 1]):
        weights = [[chance.choice([-3, -2, -1, 1, 2, 3]) for _ in range(before)] for _ in range(width)]
        layers.append({"weights": weights, "bias": [chance.randint(-2, 2) for _ in weights], "activation": "square"})
    layers[-1]["activation"] = "identity"
    path = folder / f"squares-{'x'.join(map(str, widths))}.json"
    path.write_text(json.dumps({"layers": layers}))
    return str(path)


def collapsed(net):
    up = import_uatproof("sympy", "sympy.polys.rings")
    return lambda: up.collapse(net, timeout=600).polynomials


def expanded(net):
    import sympy

    def call():
        with open(net) as file:
            layers = json.load(file, parse_float=sympy.Rational)["layers"]
        values = inputs = sympy.symbols(f"x:{len(layers[0]['weights'][0])}")
        for layer in layers:
            power = {"square": 2, "identity": 1}[layer["activation"]]
            sums = (sympy.Add(*map(sympy.Mul, row, values), b) for row, b in zip(layer["weights"], layer["bias"]))
            values = [sympy.expand(sympy.expand(z) ** power) for z in sums]
        return [
            {",".join(map(str, exponents)): Fraction(c.p, c.q) for exponents, c in sympy.Poly(y, *inputs).terms()}
            for y in values
        ]

    return call


def has_degree_16(polynomials):
    return bool(polynomials) and max(sum(map(int, exponents.split(","))) for exponents in polynomials[0]) == 16


def rows(scratch, further):
    net = squares(scratch, [3, 8, 8, 8, 8])
    yield Row(
        "Four layers of 8 squares, degree 16",
        partial(collapsed, net),
        has_degree_16,
        [("`sympy.expand`", partial(expanded, net))],
        ratio=100,
        tenfold=partial(collapsed, squares(scratch, [3, 80, 80, 80, 80])),
    )
    for path in sorted(further.glob("squares-*.json")) if further else ():
        yield Row(path.name, partial(collapsed, str(path)), bool, [("`sympy.expand`", partial(expanded, str(path)))])
