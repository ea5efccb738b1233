"""Draws numbers, domains and networks that are rich in ties, and rewrites formulas into equal or nearly equal ones."""

import random
from fractions import Fraction

from campaign.oracles.domains import Interval
from campaign.oracles.formulas import THRESHOLDS, Scope, difference, linear, mapped, nearby, plain

HALF = Fraction(1, 2)
TINY = Fraction(1, 10**17), Fraction(1, 10**40)
JUMPS, BENDS = tuple(THRESHOLDS), ("relu", "relu", "abs", "leaky_relu", "max", "min")
_WORD_BITS = 7, 8, 15, 16, 31, 32, 53, 62, 63, 64


def _negative(z):
    return linear((-1, z))


_EQUAL = {
    "step": [
        lambda z: linear((-1, ("step_strict", _negative(z))), bias=1),
        lambda z: ("if", (">=", z, 0), 1, 0),
        lambda z: linear((HALF, ("bipolar", linear((3, z)))), bias=HALF),
    ],
    "step_strict": [lambda z: ("relu", ("sign", z)), lambda z: ("if", ("not", ("<=", z, 0)), 1, 0)],
    "sign": [lambda z: difference(("step", z), ("step", _negative(z))), lambda z: difference((">", z, 0), ("<", z, 0))],
    "bipolar": [lambda z: linear((1, ("sign", z)), (1, ("==", z, 0))), lambda z: linear((2, ("step", z)), bias=-1)],
    "relu": [
        lambda z: linear((HALF, z), (HALF, ("abs", z))),
        lambda z: linear((1, z), (1, ("relu", _negative(z)))),
        lambda z: ("if", ("<", z, 0), 0, z),
        lambda z: linear((Fraction(1, 7), ("max", 0, linear((7, z))))),
    ],
    "abs": [lambda z: ("max", z, _negative(z)), lambda z: linear((2, ("relu", z)), (-1, z))],
    "leaky_relu": [lambda z, slope: linear((1, ("relu", z)), (slope, ("min", z, 0)))],
    "max": [lambda a, b: linear((1, ("relu", difference(a, b))), (1, b)), lambda a, b: ("if", (">", b, a), b, a)],
    "min": [lambda a, b: linear((HALF, a), (HALF, b), (-HALF, ("abs", difference(a, b))))],
    "square": [lambda z: ("*", z, z), lambda z: linear((1, ("^", linear((1, z), bias=1), 2)), (-2, z), bias=-1)],
    "tanh": [lambda z: linear((2, ("sigmoid", linear((2, z)))), bias=-1), lambda z: _negative(("tanh", _negative(z)))],
    "sigmoid": [
        lambda z: linear((-1, ("sigmoid", _negative(z))), bias=1),
        lambda z: ("/", ("exp", z), linear((1, ("exp", z)), bias=1)),
    ],
    "softplus": [
        lambda z: linear((1, z), (1, ("softplus", _negative(z)))),
        lambda z: _negative(("log", ("sigmoid", _negative(z)))),
    ],
    "silu": [lambda z: linear((1, z), (1, ("silu", _negative(z))))],
    "gelu": [lambda z: linear((1, z), (1, ("gelu", _negative(z))))],
    "gaussian": [lambda z: ("/", 1, ("exp", ("square", z)))],
    "exp": [lambda z: ("square", ("exp", linear((HALF, z)))), lambda z: ("sqrt", ("exp", linear((2, z))))],
    "sin": [lambda z: linear((2, ("*", ("sin", linear((HALF, z))), ("cos", linear((HALF, z))))))],
    "cos": [lambda z: linear((-2, ("square", ("sin", linear((HALF, z))))), bias=1)],
    "atan": [lambda z: _negative(("atan", _negative(z)))],
    "erf": [lambda z: _negative(("erf", _negative(z)))],
}
_TEMPTING = {
    "step": lambda z: ("step_strict", z),
    "step_strict": lambda z: ("step", z),
    "sign": lambda z: ("bipolar", z),
    "bipolar": lambda z: ("sign", z),
    "abs": lambda z: z,
    "relu": lambda z: z,
    "sin": lambda z: ("sqrt", linear((-1, ("square", ("cos", z))), bias=1)),
    "tanh": lambda z: ("sqrt", ("square", ("tanh", z))),
    "cos": lambda z: _negative(("cos", _negative(z))),
}
"""Equal only on a part of the line."""


class Draw(random.Random):
    """The random choices for one claim. Most claims keep to small numbers, and the others mix in one hard sort."""

    def __init__(self, seed):
        super().__init__(seed)
        self.hard = self.choice([None, None, None, "fractions", "words", "huge"])

    def chance(self, probability):
        return self.random() < probability

    def small(self):
        return plain(Fraction(self.choice([-3, -2, -1, -1, 1, 1, 2, 3, 5]), self.choice([1, 1, 1, 1, 2, 3, 10])))

    def weight(self):
        if self.hard is None or self.chance(0.5):
            return self.small()
        if self.hard == "fractions":
            return plain(Fraction(self.randint(-999, 999) or 1, self.choice([7, 10, 97, 1000])))
        if self.hard == "words":
            return self.choice([-1, 1]) * (2 ** self.choice(_WORD_BITS) // self.choice([1, 2]) + self.randint(-1, 1))
        return plain(self.small() * Fraction(10) ** self.choice([9, 17, 17, 30, 100, 320, -17, -330]))

    def margin(self):
        return self.choice([-1, 1]) * self.choice([0, 0, 0, *TINY, *TINY, Fraction(1, 1000)])

    def members(self):
        start = self.choice([0, -1, -2, -2, 126, -129, 2**31 - 2, 2**63 - 2] if self.hard == "words" else [0, -1, -2])
        listed = tuple(sorted({0, self.weight(), self.weight()}))
        return self.choice([(0, 1), (0, 1), (-1, 1), range(start, start + self.randint(2, 4)), listed])

    def interval(self, infinite=0.0, closed=0.7):
        low = self.choice([0, 0, -1, self.small()])
        high = low + abs(self.choice([1, 2, self.small()]))
        low, high = (None if self.chance(infinite) else end for end in (low, high))
        return Interval(low, high, *(end is not None and self.chance(closed) for end in (low, high)))

    def landmark(self, axis):
        """A member, an end or a simple inner point."""
        if not isinstance(axis, Interval):
            return self.choice(axis)
        if len(ends := axis.ends()) < 2:
            return self.choice([*ends, self.small()])
        return plain(ends[0] + (ends[1] - ends[0]) * self.choice([0, 1, HALF, HALF, Fraction(1, 3), Fraction(3, 4)]))

    def sum_of(self, sources, weight=None):
        return linear(*(((weight or self.weight)(), source) for source in sources))

    def tied(self, sources, domain, units, weight=None):
        """A weighted sum that is 0, or all but 0, at a landmark of the domain."""
        total = self.sum_of(self.sample(sources, self.randint(max(1, len(sources) - 1), len(sources))), weight)
        there = Scope(units, {name: self.landmark(axis) for name, axis in domain.items()}).value(total)
        offset = self.choice([0, 0, 0, self.margin(), self.small()])
        return *total[:3], plain(offset - (there if there == nearby(there) else round(nearby(there))))

    def unit(self, activation, z):
        if activation in ("max", "min", "*"):
            return activation, z, self.choice([*z[2], self.small()])
        if activation in ("leaky_relu", "^"):
            return activation, z, self.small() if activation == "leaky_relu" else self.randint(2, 3)
        return activation, z

    def network(self, domain, activations, widths, weight=None):
        """Hidden layers of these widths, and a linear output y. A unit may also read an earlier layer."""
        units, sources = {}, list(domain)
        for width in widths:
            layer = [f"h{len(units) + i + 1}" for i in range(width)]
            for name in layer:
                units[name] = self.unit(self.choice(activations), self.tied(sources, domain, units, weight))
            sources = layer + [self.choice(sources)] * self.chance(0.3)
        return units | {"y": self.sum_of(sources, weight)}

    def widths(self):
        return self.choice([[1], [2], [2], [2], [3], [1, 1], [2, 1]])

    def rewritten(self, formula, slips=0.0):
        """An equal formula, but for a slip in each part with that probability."""

        def change(part):
            op = part[0] if type(part) is tuple else None
            if op == "linear" and self.chance(slips):
                weights, nudge = list(part[1]), self.choice([-1, 1]) * self.choice(TINY)
                weights[0] += nudge * (in_weight := self.chance(0.5))
                return op, tuple(weights), part[2], part[3] + nudge * (not in_weight)
            if op in _TEMPTING and self.chance(slips):
                return _TEMPTING[op](part[1])
            return self.choice(_EQUAL[op])(*part[1:]) if op in _EQUAL and self.chance(0.8) else part

        return mapped(formula, change)
