"""The bounds on derivatives that Lagrange's remainder is made of, on wide intervals."""

from fractions import Fraction

import oracle
import pytest
from flint import arb_series

from uatproof.arithmetic.doubles import DOUBLES
from uatproof.arithmetic.elementary import is_smooth_on, taylor_coefficients


@pytest.mark.parametrize("count", range(2, 11))
def test_the_sigmoids_highest_coefficient_is_enclosed_where_it_is_largest(count):
    last = taylor_coefficients("sigmoid", DOUBLES.between(-4, 4), count)[-1]
    for eighths in range(-16, 17):
        series = 1 / (1 + arb_series([oracle.ball(Fraction(-eighths, 8)), -1], prec=count).exp())
        assert oracle.inside(series[count - 1], last.lo[0], last.hi[0])


@pytest.mark.parametrize("function", ["log", Fraction(1, 2), Fraction(-1), Fraction(-2)])
def test_no_series_reaches_across_a_singularity(function):
    for low, high in (-1, 2), (0, 1), (-1, 0):
        assert not is_smooth_on(function, DOUBLES.between(low, high)).any()
    assert is_smooth_on(function, DOUBLES.between(1, 2)).all()
