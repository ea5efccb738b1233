"""A germ holds the true value at every point of its stretch."""

import random
from fractions import Fraction
from functools import partial

import oracle
import pytest

from uatproof.algebra import exact
from uatproof.algebra.germs import Germs
from uatproof.algebra.term import PI, apply, variable

U = variable("u")
exp, log, sin, cos, atan = (partial(apply, name) for name in ("exp", "log", "sin", "cos", "atan"))
sigmoid, softplus, erf, sqrt = (partial(apply, f) for f in ("sigmoid", "softplus", "erf", Fraction(1, 2)))


def check(term, reach=Fraction(1, 16), length=3):
    germs = Germs(reach, length)
    [germ] = germs.of([term], {U: germs.line(Fraction(0), Fraction(1))})
    values, signs = germs.range(germ), germs.signs(germ)
    for u in (reach * t for t in (1, Fraction(2, 3), Fraction(1, 7), Fraction(1, 1000), Fraction(1, 10**30))):
        try:
            true = oracle.ball(oracle.value(term, {"u": u}))
        except oracle.NoValue:
            continue

        def monomial(order, u=u):
            return oracle.ball(u) ** oracle.ball(order[0]) / (-oracle.ball(u).log()) ** oracle.ball(order[1])

        assert oracle.inside(true, values.lo[0], values.hi[0])
        assert (
            (signs[0] or not true < 0) and (signs[1] or true != 0 or not true.is_exact()) and (signs[2] or not true > 0)
        )
        left = true - sum(oracle.ball(oracle.value(c)) * monomial(order) for order, c in germ.terms)
        if germ.rest:
            assert oracle.inside(left / monomial(germ.rest[0]), germ.rest[1].lo[0], germ.rest[1].hi[0])
        else:
            assert oracle.agree(left, 0)
    return germs, germ


def test_random_terms(seed=0):
    rng = random.Random(seed)
    for _ in range(70):
        leaves = rng.choice([[U], [1 / U], [U, 1 / U], [U, log(U)], [U + 1, -U], [sqrt(U), -1 / U]])
        term = oracle.random_term(rng, leaves, rng.randint(1, 3))
        check(term, rng.choice([Fraction(1, 3), Fraction(1, 16), Fraction(1, 2**20)]), rng.randint(1, 3))


@pytest.mark.parametrize("name", oracle.NAMES)
def test_tails(name):
    for way in 1, -1:
        check(apply(name, way / U), Fraction(1, 3), 1)
        check(apply(name, way * log(U)), Fraction(1, 3), 1)


@pytest.mark.parametrize(
    ("term", "limit"),
    [
        (sin(U) / U, 1),
        ((1 - cos(U)) / U**2, Fraction(1, 2)),
        ((exp(1 + U) - exp(1)) / U, exp(1)),
        (U * log(U), 0),
        (exp(U * log(U)), 1),
        (1 / log(U), 0),
        (U * sin(1 / U), 0),
        (exp(log(1 + U) / U), exp(1)),
        (sqrt(1 / U**2 + 1 / U) - 1 / U, Fraction(1, 2)),
        (sigmoid(1 / U), 1),
        (erf(-1 / U), -1),
        (atan(1 / U), PI / 2),
        (softplus(1 / U) - 1 / U, 0),
        (exp(-1 / U) / U**2, 0),
    ],
)
def test_limits(term, limit):
    germs, germ = check(term)
    assert exact.compare(germs.limit(germ), limit) == 0
    assert germs.range(germ).finite.all() and not germs.diverges(germ)


@pytest.mark.parametrize("term", [sin(1 / U), sin(1 / U) / U, U / sin(1 / U), U * exp(1 / U) * sin(1 / U) ** 2])
def test_oscillation_is_neither_a_limit_nor_divergence(term):
    germs, germ = check(term)
    assert germs.limit(germ) is None and not germs.diverges(germ)


@pytest.mark.parametrize("term", [1 / U, log(U), 1 / sin(U), U * exp(1 / U), (2 + sin(1 / U)) / sqrt(U)])
def test_divergence(term):
    germs, germ = check(term)
    assert germs.diverges(germ) and germs.limit(germ) is None


def test_integrals():
    reach = Fraction(1, 16)
    r = oracle.ball(reach)
    for term, true in (1 / sqrt(U), 2 * r.sqrt()), (log(U), r * r.log() - r), (cos(U), r.sin()), (U - U, 0):
        germs, germ = check(term, reach)
        assert oracle.inside(true, *germs.integral(germ).ends())
    for term in 1 / U, 1 / (U * log(U)), exp(1 / U), U**9 * exp(1 / U), 1 / (U - Fraction(1, 99)):
        germs, germ = check(term, reach)
        assert germs.integral(germ) is None


def test_a_stretch_on_which_the_logarithm_changes_sign_is_refused():
    with pytest.raises(ValueError, match="reach"):
        Germs(Fraction(2), 3)
