"""Which counterexample is shown, and how much of the domain is wrong."""

from fractions import Fraction

import pytest
import sympy

import uatproof as up

TRIANGLE = "y = step(step(x1) + step(x2) + step(1 - x1 - x2) - 3)"


@pytest.mark.parametrize(
    ("net", "spec", "on", "extent"),
    [
        (TRIANGLE, "x1 > 0 and x2 > 0 and x1 + x2 < 1", "reals", "boundary"),
        ("y = step(1 - abs(x1) - abs(x2))", "x1^2 + x2^2 <= 1", "reals", "region"),
        ("y = step(x1 - x2)", "x1 > x2", "[0,1]x{0,1}", "boundary"),
        ("y = x1 + x2", "0", "[0,1]x[1,1]", "region"),
        ("y = step(x) - step(x - 1e-30)", "0", "reals", "region"),
        ("y = 3", "x", "reals", "region"),
    ],
)
def test_false_claims_say_how_much_is_wrong(net, spec, on, extent):
    assert up.refuted(up.check(net, equals=spec, on=on)).extent == extent


def test_an_irrational_end_counts_only_if_it_is_closed():
    up.proved(up.check("y = x^2", satisfies="y < 2", on="[0, sqrt(2))"))
    assert up.check("y = x^2", satisfies="y < 2", on="[0, sqrt(2)]").counterexample == {"x": sympy.sqrt(2)}


def test_counterexamples_are_simple():
    assert up.check("y = relu(x - 2.71)", equals="0", on="reals").counterexample == {"x": 3}
    assert up.check("y = step(x - 0.3) - step(x - 0.4)", equals="0", on="reals").counterexample == {"x": Fraction(1, 3)}


def test_a_region_is_shown_by_a_rational_point():
    result = up.check("y = step(x^2 - 2) - step(x^2 - 2.0001)", equals="0", on="[0,2]")
    assert result.extent == "region"
    assert isinstance(result.counterexample["x"], Fraction)
    assert 2 <= result.counterexample["x"] ** 2 < Fraction("2.0001")


def test_measure_zero_is_not_claimed_of_a_domain_that_has_it():
    assert up.refuted(up.check("y = x1 - x2", equals="1", on="reals", where="x1 == x2")).extent is None


def test_the_forward_pass_comes_with_the_counterexample():
    result = up.check("h = relu(x - 1); g = 1/x; y = 2h", satisfies="y > 0", on="{0, 2}")
    assert result.units == {"h": 0, "g": None, "y": 0}
