"""Random piecewise-linear networks and claims, with an evaluator in fractions that shares no code with uatproof."""

import itertools
import random
from dataclasses import dataclass
from fractions import Fraction as F

from provers.random_formulas import RELATIONS

from uatproof.api import arguments
from uatproof.provers.premises import Premises

UNITS = {
    "relu({z})": lambda z, w: max(z, 0),
    "max({z}, 0)": lambda z, w: max(z, 0),
    "leaky_relu({z}, 0.1)": lambda z, w: z if z >= 0 else z / 10,
    "leaky_relu({z}, -3)": lambda z, w: z if z >= 0 else -3 * z,
    "abs({z})": lambda z, w: abs(z),
    "min({z}, {w})": min,
    "max({z}, {w})": max,
    "relu({z}) - 3 leaky_relu({z}, 0)": lambda z, w: -2 * max(z, 0),
    "step({z})": lambda z, w: F(z >= 0),
    "sign({z})": lambda z, w: F((z > 0) - (z < 0)),
    "if({z} > 0, {w}, 1)": lambda z, w: w if z > 0 else F(1),
}
WEIGHTS = tuple(map(F, ("0", "1", "1", "-1", "-1", "2", "1/2", "0.1", "-0.3", "1/3")))
SCALES = (1, 1, 1, 1, 1, 10**17, F(1, 10**17), 10**45, F(1, 10**170), F(1, 10**330), 10**330)


def goal_of(net, satisfies=None, on="reals", *, equals=None, where=None):
    claim = arguments.assertion(net, equals, satisfies, on, where, {})
    premises = Premises(claim.setting)
    return premises.goal(premises.lowering.values([claim.condition])[0])


@dataclass
class Net:
    text: str
    inputs: list
    units: list

    def values(self, point):
        values = {name: point[name] for name in self.inputs}
        for name, unit, sums in self.units:
            values[name] = UNITS.get(unit, lambda z, w: z)(*(b + sum(w * values[v] for v, w in ws) for ws, b in sums))
        return values


def network(rng, shape, kinds=tuple(UNITS), scales=SCALES):
    inputs = [f"x{i + 1}" for i in range(shape[0])]
    sources, units, lines = inputs, [], []
    for depth, width in enumerate([*shape[1:], 1], 1):
        scale, names = rng.choice(scales), [f"h{len(units) + i}" for i in range(width)] if depth < len(shape) else ["y"]
        for name in names:
            read = dict.fromkeys([*sources, *rng.sample(inputs, rng.random() < 0.2)])
            sums = [([(v, scale * rng.choice(WEIGHTS)) for v in read], scale * rng.choice(WEIGHTS)) for _ in "zw"]
            z, w = (" + ".join([*(f"({c})*{v}" for v, c in ws), f"({b})"]) for ws, b in sums)
            units.append((name, unit := "{z}" if name == "y" else rng.choice(kinds), sums))
            lines.append(f"{name} = {unit.format(z=z, w=w)}")
        sources = names
    return Net("\n".join([f"inputs: {', '.join(inputs)}", "outputs: y", *lines]), inputs, units)


def claim(seed):
    """A goal whose limit is at or near the highest of some points; the points; and whether it holds at a point."""
    rng = random.Random(seed)
    net = network(rng, [rng.randint(1, 3), *(rng.randint(1, 3) for _ in range(rng.randint(1, 2)))])
    factors, grids = [], []
    for i in range(len(net.inputs)):
        low, high = sorted(rng.sample([F(-1), F(0), F(1, 10), F(1, 3), F(1), F(2)], 2))
        brackets = "{}" if i and rng.random() < 0.25 else rng.choice(["[]", "[]", "[]", "(]", "[)"])
        factors.append(f"{brackets[0]}{low},{high}{brackets[1]}")
        inner = [(low + high) / 2] if brackets != "{}" else []
        grids.append([*[low][: brackets[0] != "("], *inner, *[high][: brackets[1] != ")"]])
    points = [dict(zip(net.inputs, values)) for values in itertools.product(*grids)]
    top = max(net.values(point)["y"] for point in points)
    limit = top + (abs(top) or 1) * rng.choice([0, 0, F(1, 10**17), F(-1, 10**17), F(1, 10**9), F(-1, 10**9), 1, 1])
    relation, other = rng.choice(["<", "<=", "<=", "!="]), rng.choice(list(RELATIONS))
    joint, edge = rng.choice(["", "", "or", "->", "xor"]), rng.choice(grids[0])
    text = f"y {relation} {limit}" if not joint else f"(x1 {other} {edge}) {joint} (y {relation} {limit})"

    def holds(point):
        a, b = RELATIONS[other](point["x1"], edge), RELATIONS[relation](net.values(point)["y"], limit)
        return {"": b, "or": a or b, "->": not a or b, "xor": a != b}[joint]

    return goal_of(net.text, text, "x".join(factors)), points, holds
