"""Elementary functions and their series, against Arb: every enclosure holds the value, and little else."""

import math
import random
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import mpmath
import numpy as np
import oracle
import pytest
from flint import arb, arb_series, ctx

from uatproof.arithmetic import elementary
from uatproof.arithmetic.doubles import DOUBLES, Doubles
from uatproof.arithmetic.intervals import Intervals
from uatproof.arithmetic.multiprecision import multiprecision

FUNCTIONS = oracle.NAMES + oracle.EXPONENTS
each_function = pytest.mark.parametrize("function", FUNCTIONS, ids=str)


def arithmetics(*precisions):
    return pytest.mark.parametrize("arithmetic", [DOUBLES, *map(multiprecision, precisions)], ids=lambda a: a.name)


def hard_points(rng, count):
    """Doubles at and beside the places where a reduction changes its case, and of every size."""
    points = []
    for _ in range(count):
        k = rng.randint(0, 40)
        seams = [k * math.pi / 2, k * math.log(2) / 2, 0.707 * 2.0 ** (k - 20), k / 2, 2.0**-k, 1.0, 700.0, 745.0]
        x = rng.choice(
            [*seams, rng.uniform(0, 8), rng.uniform(0, 8), math.ldexp(rng.random(), rng.randint(-1074, 1024))]
        )
        points.append(rng.choice([x, math.nextafter(x, 0), math.nextafter(x, 1e9)]) * rng.choice([1, 1, -1]))
    return points


def true_value(function, x):
    """None where it is undefined or beyond Arb."""
    try:
        true = oracle.ball(oracle.function(function, x))
    except oracle.NoValue:
        return None
    return true if true.is_finite() else None


@arithmetics(64, 384)
@each_function
def test_hard_points(arithmetic, function, seed=0):
    points = hard_points(random.Random(seed), 300 if arithmetic is DOUBLES else 2500 // arithmetic.bits + 4)
    result = elementary.apply(function, arithmetic.enclose(np.array(points)))
    for x, lo, hi in zip(points, result.lo, result.hi):
        if (true := true_value(function, Fraction(x))) is not None:
            assert oracle.inside(true, lo, hi), x
            if 1e-20 < abs(x) < 600:
                scale = 1 if function in ("sin", "cos") else abs(true)
                slack = 1000 * (1 + abs(x)) * scale / arb(2) ** arithmetic.bits
                assert oracle.ball(hi) - oracle.ball(lo) <= slack, x


@arithmetics(96)
@each_function
def test_wide_and_unbounded_intervals(arithmetic, function, seed=0):
    rng, count = random.Random(seed), 100 if arithmetic is DOUBLES else 10
    ends = np.sort(np.array(hard_points(rng, 2 * count)).reshape(2, count), axis=0)
    lo = np.where([rng.random() < 0.15 for _ in range(count)], -arithmetic.infinity, arithmetic.enclose(ends[0]).lo)
    hi = np.where([rng.random() < 0.15 for _ in range(count)], arithmetic.infinity, arithmetic.enclose(ends[1]).hi)
    result = elementary.apply(function, Intervals(lo, hi, arithmetic))
    for i, (a, b) in enumerate(ends.T):
        a, b = Fraction(a), Fraction(b)
        for x in a, b, a + (b - a) / 3, *(x for k in range(-4, 5) if a <= (x := Fraction(k * math.pi / 2)) <= b):
            true = true_value(function, x)
            assert true is None or oracle.inside(true, result.lo[i], result.hi[i]), (a, b, x)


@arithmetics(64)
@pytest.mark.parametrize(
    ("function", "low", "high", "expected"),
    [
        ("sin", 1, 2, (math.sin(1), 1)),
        ("sin", 2, 4, (math.sin(4), math.sin(2))),
        ("cos", 3, 6, (-1, math.cos(6))),
        ("cos", None, 0, (-1, 1)),
        ("sigmoid", None, None, (0, 1)),
        ("atan", None, 1, (-math.pi / 2, math.pi / 4)),
        ("erf", -1, None, (-math.erf(1), 1)),
        ("exp", None, 1, (0, math.e)),
        ("softplus", None, 0, (0, math.log(2))),
        ("log", -1, 2, (None, math.log(2))),
        (Fraction(1, 3), -1, 8, (0, 2)),
        (Fraction(-1, 2), 0, 4, (1 / 2, None)),
    ],
)
def test_wide_intervals_are_tight(arithmetic, function, low, high, expected):
    assert elementary.apply(function, arithmetic.between(low, high)).ends() == pytest.approx(expected)


@arithmetics(64)
def test_an_empty_batch(arithmetic):
    assert all(elementary.apply(f, arithmetic.zeros((0,))).shape == (0,) for f in FUNCTIONS)


@arithmetics(64, 200, 1536)
def test_pi_and_points_that_mpmath_misses(arithmetic):
    assert oracle.inside(arb.pi(), *elementary.pi(arithmetic).ends())
    assert oracle.inside((1 / arb(5)).atan(), *elementary._arctangent_of_inverse(5, -1, arithmetic.bits))
    for function, x in ("exp", Fraction(1, 2**40)), ("log", Fraction(1, 4) + Fraction(1, 2**100)):
        assert oracle.inside(oracle.function(function, x), *elementary.apply(function, arithmetic.number(x)).ends())


@pytest.mark.parametrize(
    ("coefficient", "function"),
    [(elementary._exp_term, arb.exp), (elementary._atanh_term, lambda x: x.sqrt().atanh() / x.sqrt())],
)
def test_a_series_that_is_cut_short_still_bounds_its_tail(coefficient, function):
    coarse, reach = Doubles(), Fraction(1, 8)
    coarse.bits = 10
    result = elementary._series(coarse.number(reach), coefficient, reach)
    assert oracle.inside(function(oracle.ball(reach)), *result.ends()) and result.width < 2**-10


@arithmetics(64)
def test_a_series_holds_across_its_argument_and_says_nothing_out_of_reach(arithmetic):
    wide = elementary._series(arithmetic.between(0, Fraction(1, 4)), elementary._exp_term, Fraction(3, 8))
    assert oracle.inside((arb(1) / 4).exp(), *wide.ends()) and wide.width < 0.5
    assert elementary._series(arithmetic.number(9), elementary._exp_term, Fraction(3, 8)).ends() == (None, None)


@arithmetics(64, 200)
def test_polynomials_hold_their_exact_values_despite_cancellation(arithmetic):
    rng = random.Random(0)
    for _ in range(60):
        x, reach = Fraction(rng.uniform(-3, 3) * rng.choice([1, 1, 1e-30])), Fraction(3)
        _, *higher = (Fraction(rng.randint(-99, 99), 7) for _ in range(rng.randint(2, 20)))
        rest = sum(c * x ** (k + 1) for k, c in enumerate(higher))
        low, high = arithmetic.polynomial([-rest, *higher], reach)(arithmetic.enclose([x]).lo).ends()
        assert low <= 0 <= high and high - low < Fraction(3 ** len(higher) * 2**14, 2**arithmetic.bits)


def arb_coefficients(function, x, count):
    assert count <= ctx.cap
    z = arb_series([oracle.ball(x), 1], prec=count)
    if isinstance(function, Fraction):
        series = z**function.numerator if function.denominator == 1 else (z.log() * oracle.ball(function)).exp()
    elif function in ("sigmoid", "softplus"):
        series = 1 / (1 + (-z).exp()) if function == "sigmoid" else (1 + z.exp()).log()
    else:
        series = getattr(z, function)()
    return [series[k] for k in range(count)]


@arithmetics(96)
@each_function
def test_taylor_coefficients(arithmetic, function, seed=0):
    rng = random.Random(seed)
    for count, width in (1, 0), (2, 0), (9, 0), (7, Fraction(1, 4)):
        x = Fraction(rng.randint(100, 400), 100)
        x = -x if rng.random() < 0.5 and elementary.is_smooth_on(function, arithmetic.number(-1)).all() else x
        found = elementary.taylor_coefficients(function, arithmetic.between(x - width, x + width), count)
        assert len(found) == count
        for point in x - width, x, x + width:
            assert all(
                oracle.inside(true, *c.ends()) for true, c in zip(arb_coefficients(function, point, count), found)
            )
        assert width or all(c.width[0] < 1e-10 for c in found)


def test_threads_and_mpmath_settings_change_nothing():
    def work(bits):
        return [elementary.apply(f, multiprecision(bits).number(Fraction(7, 3))).ends() for f in oracle.NAMES]

    precisions = [70, 71, 130, 131]
    with mpmath.workprec(7), ThreadPoolExecutor(4) as pool:
        threaded = list(pool.map(work, precisions))
        assert (mpmath.mp.prec, mpmath.iv.prec) == (7, 53)
    assert threaded == list(map(work, precisions))
