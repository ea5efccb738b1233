"""An evaluator that shares no arithmetic with uatproof: fractions where they suffice, and Arb's balls elsewhere."""

from __future__ import annotations

import random
from fractions import Fraction

from flint import arb, ctx, fmpq, fmpz_poly

from uatproof.algebra import term as t

ctx.prec = 2400

_FUNCTIONS = {
    "sigmoid": lambda z: 1 / (1 + (-z).exp()),
    "softplus": lambda z: z.exp().log1p(),
    **{name: getattr(arb, name) for name in ("exp", "log", "sin", "cos", "atan", "erf")},
}
NAMES = tuple(_FUNCTIONS)
EXPONENTS = tuple(map(Fraction, ("2", "3", "5", "-1", "-2", "1/2", "-1/2", "3/2", "1/3", "-2/3")))


class NoValue(Exception):
    """The term is undefined at the point, or Arb cannot settle its value."""


def ball(number) -> arb:
    """A fraction, a float or an mpmath number, as a ball."""
    if isinstance(number, Fraction):
        return arb(fmpq(number.numerator, number.denominator))
    # A ball has this attribute too, and it holds only the midpoint.
    if hasattr(number, "_mpf_") and not isinstance(number, arb):
        negative, mantissa, exponent, _ = number._mpf_
        return arb((int(-mantissa if negative else mantissa), int(exponent))) if mantissa else arb(float(number))
    return arb(number)


def sign(z) -> int:
    if z > 0 or z < 0 or z == 0:
        return (z > 0) - (z < 0)
    raise NoValue


def function(f, z):
    """A named function, or the power with exponent f."""
    if f == "log" and sign(z) <= 0:
        raise NoValue
    if isinstance(f, str):
        return _FUNCTIONS[f](ball(z))
    if (f < 0 and sign(z) == 0) or (f.denominator > 1 and sign(z) < 0):
        raise NoValue
    return z**f.numerator if f.denominator == 1 or z == 0 else ball(z).root(f.denominator) ** f.numerator


def _alike(numbers):
    return numbers if all(isinstance(n, Fraction) for n in numbers) else [ball(n) for n in numbers]


def value(term, point=None):
    """A fraction or a very small ball. Only the branch that a select takes has to be defined."""
    known = {}

    def of(node):
        if node not in known:
            known[node] = result = compute(node)
            if isinstance(result, arb) and not (result.is_finite() and result.rad() < (1 + abs(result)) / 2**1800):
                raise NoValue
        return known[node]

    def compute(node):
        match node.op:
            case "number" | "variable":
                return node.data if node.closed else point[node.data]
            case "pi":
                return arb.pi()
            case "root":
                roots = fmpz_poly(list(node.data.coefficients)).complex_roots()
                return sorted(r.real for r, _ in roots if r.imag == 0)[node.data.index]
            case "linear":
                bias, *rest = _alike([node.data[1], *node.data[0], *map(of, node.args)])
                return sum((w * z for w, z in zip(rest, rest[len(node.args) :])), bias)
            case "product":
                a, b = _alike([of(arg) for arg in node.args])
                return a * b
            case "apply":
                return function(node.data, of(node.args[0]))
        return of(node.args[sign(of(node.args[0])) + 2])

    return of(t.lift(term))


def inside(true, lo, hi) -> bool:
    """Whether the value lies between the ends, as far as Arb's precision tells. None is infinite; a NaN fails."""
    true, lo, hi = ball(true), ball("-inf" if lo is None else lo), ball("inf" if hi is None else hi)
    well_formed = true.is_finite() and lo < arb("inf") and hi > arb("-inf") and not lo > hi
    return well_formed and not (true < lo or true > hi)


def agree(a, b) -> bool:
    return ball(a).is_finite() and ball(b).is_finite() and ball(a).overlaps(ball(b))


def small_number(rng: random.Random) -> Fraction:
    return Fraction(rng.randint(-4, 4), rng.choice([1, 1, 1, 2, 2, 3, 10]))


def random_term(rng: random.Random, leaves, depth: int, functions=NAMES + EXPONENTS, make=t):
    """A term rich in ties, kinks, jumps and shared parts, built with the constructors of ``make``."""
    made = list(leaves)

    def line(*parts):
        return make.linear([(small_number(rng) or Fraction(1), p) for p in parts], small_number(rng) * rng.randrange(2))

    def grow(depth):
        if not depth:
            return rng.choice(made if rng.random() < 0.3 else leaves)
        a, b, kind = grow(depth - 1), grow(rng.randrange(depth)), rng.randrange(11)
        if kind < 2:
            node = line(a, b) if kind else line(a)
        elif kind < 4:
            node = make.product(a, b)
        elif kind < 8:
            node = make.apply(rng.choice(functions), line(a) if kind < 6 else a)
        elif kind == 8:
            node = make.select(line(a), *(make.lift(Fraction(rng.randint(-1, 1))) for _ in range(3)))
        elif kind == 9:
            rise = make.linear([(Fraction(1), a), (Fraction(-1), b)], Fraction(0))
            node = make.select(rise, *rng.choice([(b, b, a), (a, b, b), (make.lift(Fraction(0)), rise, rise)]))
        else:
            node = make.select(line(a), b, rng.choice([b, grow(0)]), grow(depth - 1))
        made.append(node)
        return node

    return grow(depth)
