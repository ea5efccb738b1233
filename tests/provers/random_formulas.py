"""Random formulas, each as text and as a Python function of a point. They are rich in ties."""

from __future__ import annotations

import operator
import random
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import oracle


class Formula(NamedTuple):
    text: str
    at: Callable


RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
PIECEWISE = {
    "step": lambda z: Fraction(z >= 0),
    "step_strict": lambda z: Fraction(z > 0),
    "sign": lambda z: Fraction((z > 0) - (z < 0)),
    "bipolar": lambda z: Fraction(1 if z >= 0 else -1),
    "relu": lambda z: max(z, Fraction(0)),
    "abs": abs,
}
SMOOTH = {
    "sigmoid": lambda z: 1 / (1 + (-z).exp()),
    "tanh": lambda z: z.tanh(),
    "softplus": lambda z: z.exp().log1p(),
    "silu": lambda z: z / (1 + (-z).exp()),
    "gaussian": lambda z: (-z * z).exp(),
    "sin": lambda z: z.sin(),
    "cos": lambda z: z.cos(),
    "atan": lambda z: z.atan(),
    "erf": lambda z: z.erf(),
}


def name(word: str) -> Formula:
    return Formula(word, operator.itemgetter(word))


def weighted_sum(rng: random.Random, parts: list[Formula], number: Callable = Fraction) -> Formula:
    weights, bias = [rng.choice([-2, -1, -1, 1, 1, 2]) for _ in parts], Fraction(rng.randint(-4, 4), 2)
    text = " + ".join([*(f"({w})*({part.text})" for w, part in zip(weights, parts)), f"({bias})"])
    return Formula(text, lambda p: sum((w * part.at(p) for w, part in zip(weights, parts)), number(bias)))


def network(rng: random.Random, names: list[str], depth: int = 2, functions: dict = PIECEWISE) -> Formula:
    """A weighted sum of units. With smooth functions it computes in Arb's balls, and otherwise in fractions."""

    def unit() -> Formula:
        word, z = rng.choice(list(functions)), network(rng, names, rng.randrange(depth), functions)
        return Formula(f"{word}({z.text})", lambda p: functions[word](z.at(p)))

    parts = [unit() for _ in range(rng.randint(1, 2))] if depth else []
    parts += map(name, rng.sample(names, rng.randint(not depth, min(2, len(names)))))
    return weighted_sum(rng, parts, oracle.ball if functions is SMOOTH else Fraction)


def comparison(rng: random.Random, left: Formula, right: Formula) -> Formula:
    relation = rng.choice(list(RELATIONS))
    return Formula(f"({left.text} {relation} {right.text})", lambda p: RELATIONS[relation](left.at(p), right.at(p)))


def condition(rng: random.Random, names: list[str]) -> Formula:
    """Two comparisons under a connective, true often enough for some claims to hold."""
    a, b = (comparison(rng, network(rng, names, 1), network(rng, names, 0)) for _ in range(2))
    word, join = rng.choice([("or", operator.or_), ("or", operator.or_), ("->", operator.le), ("xor", operator.xor)])
    return Formula(f"({a.text} {word} {b.text})", lambda p: join(a.at(p), b.at(p)))


def grid(low: int, high: int, parts: int) -> list[Fraction]:
    return [Fraction(k, parts) for k in range(low * parts, high * parts + 1)]
