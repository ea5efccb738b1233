"""Formulas of one variable, stretch by stretch between their kinks. Each test of a sign must be linear there."""

from fractions import Fraction
from functools import cmp_to_key
from itertools import pairwise

from flint import arb, fmpq_mpoly_ctx, fmpq_poly

from campaign.oracles.domains import has, two_inner
from campaign.oracles.formulas import (
    COMPARISONS,
    RATIONAL,
    THRESHOLDS,
    Scope,
    arguments,
    as_fmpq,
    ball,
    difference,
    exceeds,
    minus,
)

rising = cmp_to_key(lambda a, b: exceeds(a, b) - exceeds(b, a))


def fraction(number):
    return Fraction(int(number.p), int(number.q))


def _tests(formula):
    for arg in arguments(formula):
        yield from _tests(arg)
    op = formula[0] if type(formula) is tuple else None
    if op in THRESHOLDS or op in ("relu", "leaky_relu", "abs"):
        yield formula[1]
    elif op in COMPARISONS or op in ("max", "min"):
        yield difference(*formula[1:])


def line(units, formula, name, low, high, fixed=()):
    """The slope and the intercept on a stretch."""
    a, b = two_inner(low, high)
    at_a, at_b = (Scope(units, {**dict(fixed), name: x}).value(formula) for x in (a, b))
    slope = Fraction(at_b - at_a, b - a)
    return slope, at_a - slope * a


def cuts(units, formulas, name, interval, fixed=()):
    """The interval's ends, and between them each place where a test changes its sign."""
    found = [interval.low, interval.high]
    for test in dict.fromkeys(test for formula in [*units.values(), *formulas] for test in _tests(formula)):
        for i, (low, high) in reversed(list(enumerate(pairwise(found)))):
            slope, intercept = line(units, test, name, low, high, fixed)
            if slope and (low is None or low < -intercept / slope) and (high is None or -intercept / slope < high):
                found.insert(i + 1, -intercept / slope)
    return found


def expanded(formula, units, names):
    """A formula without kinks, as a polynomial of FLINT's."""
    ring = fmpq_mpoly_ctx.get(tuple(names), "lex")
    known = dict(zip(names, ring.gens()))

    def of(part):
        if type(part) is not tuple:
            return known[part] if type(part) is str else ring.constant(as_fmpq(part))
        if part[0] == "linear":
            return sum((of(w) * of(arg) for w, arg in zip(part[1], part[2])), of(part[3]))
        return of(part[1]) * of(part[2]) if part[0] == "*" else of(part[1]) ** (2 if part[0] == "square" else part[2])

    for name, unit in units.items():
        known[name] = of(unit)
    return {tuple(map(int, powers)): fraction(c) for powers, c in of(formula).to_dict().items()}


def _at(polynomial, x):
    if isinstance(x, RATIONAL):
        return fraction(polynomial(as_fmpq(x)))
    total = arb(0)
    for c in reversed(polynomial.coeffs()):
        total = total * x + arb(c)
    return total


def _roots(polynomial, low, high):
    found = []
    for factor, _ in polynomial.factor()[1] if polynomial != 0 else ():
        if factor.degree() == 1:
            found.append(fraction(-factor[0] / factor[1]))
        else:
            found += [root.real for root, _ in factor.numer().complex_roots() if root.imag == 0]
    return sorted((x for x in found if exceeds(x, low) and exceeds(high, x)), key=rising)


class Error:
    """The error of a piecewise-linear output y against a polynomial in x, on a bounded interval."""

    def __init__(self, units, target, interval):
        terms = expanded(target, {}, ["x"])
        wanted = fmpq_poly([as_fmpq(terms.get((k,), 0)) for k in range(max(terms, default=(0,))[0] + 1)])
        places = cuts(units, [], "x", interval)
        self._at_cuts = [Scope(units, {"x": x}).value(difference("y", target)) for x in places if has(interval, x)]
        self._stretches = [
            (low, high, fmpq_poly([*map(as_fmpq, line(units, "y", "x", low, high)[::-1])]) - wanted)
            for low, high in pairwise(places)
        ]

    def supremum(self):
        """Its size, and whether a point attains it."""
        attained, limits = list(self._at_cuts), []
        for low, high, p in self._stretches:
            attained += [_at(p, x) for x in [two_inner(low, high)[0], *_roots(p.derivative(), low, high)]]
            limits += [_at(p, low), _at(p, high)]
        best, limit = (max(map(abs, values), key=rising) for values in (attained, limits))
        return (limit, False) if exceeds(limit, best) else (best, True)

    def integral(self, power):
        """Of the size of the error, to a whole power."""
        parts = []
        for low, high, p in self._stretches:
            primitive, places = (p**power).integral(), [low, *(_roots(p, low, high) if power % 2 else ()), high]
            parts += [abs(minus(_at(primitive, a), _at(primitive, b))) for a, b in pairwise(places)]
        return sum(parts) if all(isinstance(part, RATIONAL) for part in parts) else sum(map(ball, parts))
