"""Exact values of formulas and networks, and random formulas that know their own value."""

import operator
import random
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import pytest

from uatproof.algebra import exact
from uatproof.algebra.term import variable
from uatproof.errors import InputError
from uatproof.formats.objects import as_formula
from uatproof.model.lowering import Lowering


def values(formulas, point, signs=False):
    """The values at a point, or None if one is undefined there."""
    point = {name: Fraction(value) for name, value in point.items()}
    lowering = Lowering({name: variable(name) for name in point}, signs=signs)
    if not exact.holds(lowering.defined(formulas), point):
        return None
    return exact.evaluate(lowering.values(formulas), point)


def value(text, **point):
    found = values([as_formula(text, "formula")], point)
    return found and found[0]


def run(network, *inputs, **parameters):
    point = dict(zip(network.inputs, inputs, strict=True)) | parameters
    return values(network.written_out().outputs, point)


def refusal(function, *args, **options):
    """The message with which a call refuses its input."""
    with pytest.raises(InputError) as caught:
        function(*args, **options)
    return str(caught.value)


IMPLIES, OR, XOR, AND, NOT, COMPARISON, SUM, PRODUCT, MINUS, POWER, ATOM = range(11)
NAMES = ("a", "b", "x1")


@dataclass
class Sample:
    """A formula with no more brackets than the grammar needs, and its value in Python's own arithmetic."""

    text: str
    level: int
    at: Callable

    def within(self, level):
        return self.text if self.level >= level else f"({self.text})"

    def expected(self, point):
        try:
            return [Fraction(self.at(point))]
        except ZeroDivisionError:
            return None


_ARITHMETIC = [
    (["+"], SUM, operator.add),
    (["-", "−"], SUM, operator.sub),
    (["*", "×"], PRODUCT, operator.mul),
    (["/"], PRODUCT, lambda a, b: Fraction(a) / b),
]
_CONNECTIVES = [
    (["or", "∨", "|"], OR, operator.or_),
    (["xor", "⊕"], XOR, operator.xor),
    (["and", "∧", "&"], AND, operator.and_),
]
_RELATIONS = {
    **dict.fromkeys(["<=", "≤"], operator.le),
    **dict.fromkeys([">=", "≥"], operator.ge),
    "<": operator.lt,
    ">": operator.gt,
    "==": operator.eq,
    "!=": operator.ne,
}
_FUNCTIONS = {
    "step": lambda z: int(z >= 0),
    "step_strict": lambda z: int(z > 0),
    "sign": lambda z: (z > 0) - (z < 0),
    "bipolar": lambda z: 1 if z >= 0 else -1,
    "relu": lambda z: max(z, 0),
    "abs": abs,
    "square": lambda z: z * z,
    "identity": lambda z: z,
}


def _binary(rng, operators, left, right):
    spellings, level, function = rng.choice(operators)
    text = f"{left.within(level)} {rng.choice(spellings)} {right.within(level + 1)}"
    return Sample(text, level, lambda p: function(left.at(p), right.at(p)))


def random_condition(rng, depth):
    kind = rng.randrange(6) if depth > 0 else 0
    if kind < 2:
        parts = [random_number(rng, depth - 1) for _ in range(2 + kind)]
        signs = [rng.choice(list(_RELATIONS)) for _ in parts[1:]]
        text = parts[0].within(SUM) + "".join(f" {s} {part.within(SUM)}" for s, part in zip(signs, parts[1:]))

        def holds(p):
            return all(_RELATIONS[s](*pair) for s, pair in zip(signs, pairwise([part.at(p) for part in parts])))

        return Sample(text, COMPARISON, holds)
    a, b = random_condition(rng, depth - 1), random_condition(rng, depth - 1)
    if kind == 2:
        return Sample(rng.choice(["not ", "¬", "~", "!"]) + a.within(NOT), NOT, lambda p: not a.at(p))
    if kind == 3:
        return Sample(f"{a.within(OR)} -> {b.text}", IMPLIES, lambda p: a.at(p) <= b.at(p))
    return _binary(rng, _CONNECTIVES, a, b)


def random_number(rng, depth):
    if depth <= 0 or rng.random() < 0.1:
        text = rng.choice([*NAMES, *NAMES, "0", "1", "2", "0.5", "3", "25e-2"])
        return Sample(text, ATOM, lambda p: p[text] if text in NAMES else Fraction(text))
    a, b, kind = random_number(rng, depth - 1), random_number(rng, depth - 1), rng.randrange(12)
    if kind == 0:
        return Sample(f"-{a.within(MINUS)}", MINUS, lambda p: -a.at(p))
    if kind == 1:
        exponent, n = rng.choice([("2", 2), ("-1", -1), ("0", 0), ("2^0", 1), ("-1^2", -1), ("(1+2)", 3)])
        return Sample(a.within(ATOM) + rng.choice(["^", "**"]) + exponent, POWER, lambda p: Fraction(a.at(p)) ** n)
    if kind == 2:
        factor = a.within(POWER) if a.text[0].isalpha() else f"({a.text})"
        return Sample(f"1.5{rng.choice(['', ' '])}{factor}", PRODUCT, lambda p: Fraction(3, 2) * a.at(p))
    if kind == 3:
        name = rng.choice(list(_FUNCTIONS))
        return Sample(f"{name}({a.text})", ATOM, lambda p: _FUNCTIONS[name](a.at(p)))
    if kind == 4:
        pick = rng.choice([min, max])
        return Sample(f"{pick.__name__}({a.text}, {b.text})", ATOM, lambda p: pick(a.at(p), b.at(p)))
    if kind == 5:
        c = random_condition(rng, depth - 1)
        return Sample(f"if({c.text}, {a.text}, {b.text})", ATOM, lambda p: a.at(p) if c.at(p) else b.at(p))
    return random_condition(rng, depth - 1) if kind == 6 else _binary(rng, _ARITHMETIC, a, b)


def samples(seed, count, depth=3):
    """Random formulas, each with two points."""
    rng = random.Random(seed)
    for i in range(count):
        sample = (random_number if i % 3 else random_condition)(rng, depth)
        yield sample, [{name: Fraction(rng.randint(-4, 4), 2) for name in NAMES} for _ in range(2)]
