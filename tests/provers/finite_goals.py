"""Random claims on finite spaces, with the answer by brute force. They are rich in ties and in awkward weights."""

import random
from fractions import Fraction as F

import oracle

from uatproof.algebra.logic import RELATIONS, any_of, compare
from uatproof.algebra.term import ONE, linear
from uatproof.model.domain import BITS, SIGNS, Finite, Space, integers
from uatproof.model.functions import FUNCTIONS

AXES = [BITS, BITS, BITS, SIGNS, integers(-1, 1), integers(0, 4), Finite((F(-1, 3), F(0), F(5, 2))), Finite((F(7),))]
ACTIVATIONS = ["step", "step", "step_strict", "sign", "bipolar", "relu", "abs", "square"]
# The sizes lie about the ends of the machine's integer types.
SCALES = [1, 1, 1, 1, F(1, 3), 31, 64, 127, 2**13, 2**15 - 1, 2**30, 2**61, 2**63, 10**30, F(1, 10**12)]


def space(rng):
    axes = rng.choice([[BITS], [SIGNS], AXES, AXES])
    whole = Space({f"x{i}": rng.choice(axes) for i in range(rng.randint(1, 5))})
    if rng.random() < 0.1:
        return Space({"x0": integers(-20, 19), "x1": rng.choice(AXES)})
    if rng.random() < 0.75:
        return whole
    tabled = rng.randint(1, len(whole.axes))
    rows = list(dict.fromkeys(tuple(point.values())[:tabled] for point in whole.settings()))
    return Space(whole.axes, rng.sample(rows, rng.randint(1, len(rows))))


def weighted_sum(rng, parts):
    scale = F(rng.choice(SCALES))
    weights = [scale * rng.randint(-2, 2) + (rng.random() < 0.1) for _ in parts]
    return linear(list(zip(weights, parts)), scale * F(rng.randint(-4, 4), 2))


def network(rng, inputs):
    """Some units read the sum of the unit before, scaled and shifted."""
    values = list(inputs)
    for _ in range(rng.randint(1, 2)):
        z, layer = weighted_sum(rng, values), []
        for _ in range(rng.randint(1, 4)):
            z = weighted_sum(rng, [z] if rng.random() < 0.5 else values)
            layer.append(z * rng.choice(values) if rng.random() < 0.1 else activated(rng, z))
        values = layer + rng.sample(values, rng.randint(0, 1))
    return weighted_sum(rng, values)


def activated(rng, z):
    return FUNCTIONS[rng.choice(ACTIVATIONS)].value(z)


def claim(seed):
    """A space, an assumption, a condition, the points that meet the assumption, and those of them that fail."""
    rng = random.Random(seed)
    domain = space(rng)
    inputs, points = [domain.variable(name) for name in domain.axes], list(domain.settings())
    y = network(rng, inputs)
    values = sorted({oracle.value(y, point) for point in points})
    condition = rng.choice(
        [
            compare(y, rng.choice(list(RELATIONS)), rng.choice([values[0], values[-1], rng.choice(values)])),
            compare(y, rng.choice(list(RELATIONS)), network(rng, inputs)),
            any_of(compare(y, "==", value) for value in values[:6]),
        ]
    )
    assumed = compare(weighted_sum(rng, inputs), "<=", 0) if rng.random() < 0.3 else ONE
    counted = [point for point in points if oracle.value(assumed, point)]
    return domain, assumed, condition, counted, [point for point in counted if not oracle.value(condition, point)]
