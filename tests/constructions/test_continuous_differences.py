"""Leshno's monomials and products, against the textbook's formulas."""

import math
from fractions import Fraction

import mpmath
import pytest

import uatproof as up
from uatproof.constructions import monomial, polarization

ACTIVATIONS = {
    "sigmoid": lambda z: 1 / (1 + mpmath.exp(-z)),
    "gelu": lambda z: z * mpmath.ncdf(z),
    "gaussian": lambda z: mpmath.exp(-z * z),
    "softplus": lambda z: mpmath.log(1 + mpmath.exp(z)),
    "z/sqrt(1 + z^2)": lambda z: z / mpmath.sqrt(1 + z * z),
    "sin(pi z) + abs(z)": lambda z: mpmath.sin(mpmath.pi * z) + abs(z),
}


@pytest.mark.parametrize("name", ACTIVATIONS)
@pytest.mark.parametrize("k", [1, 2, 5])
def test_a_monomial_is_the_central_difference(name, k):
    network = monomial(k, activation=name, spacing="1/20", bias="1/3").network
    assert len(network._model.hidden) == k + 1
    with mpmath.workdps(40):
        f, b, h = ACTIVATIONS[name], mpmath.mpf(1) / 3, mpmath.mpf(1) / 20
        difference = sum((-1) ** (k - j) * math.comb(k, j) * f(b + (j - k / 2) * h * 0.75) for j in range(k + 1))
        expected = float(difference / h**k / mpmath.diff(f, b, k))
    assert float(network(0.75).evalf(30)) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("name", ["sigmoid", "tanh", "silu", "elu", "cos", "log", "relu(z)^3"])
@pytest.mark.parametrize("k", [2, 3])
def test_a_bias_is_found(name, k):
    built = monomial(k, activation=name, spacing="1/100")
    assert up.bound(built.network, **built.claim, at_most=1e-3)


def test_the_silu_square_has_the_textbook_error():
    error = monomial(2, activation="silu", spacing=0.1, on="[-2,2]").prove()
    assert error.lower <= 4 - 40 * math.tanh(0.1) <= error.upper


@pytest.mark.parametrize("n", [2, 3, 4])
def test_polarization_of_a_power_is_exact(n):
    network = polarization(n, activation=f"z^{n} + z").network
    point = [Fraction(i + 2, 3) for i in range(n)]
    assert (len(network._model.hidden), network(*point)) == (2**n, math.prod(point))


def test_a_damaged_product_is_refuted():
    built = polarization(2, activation="gelu", spacing="1/100")
    assert up.bound(built.network, **built.claim, at_most=1e-3)
    assert up.bound(built.network.then("y = 1.01x"), **built.claim, at_most=1e-3).verdict == "refuted"


@pytest.mark.parametrize("kind", [monomial, polarization])
@pytest.mark.parametrize(
    ("size", "options", "words"),
    [
        (3, {"activation": "square"}, "polynomial of degree below 3"),
        (2, {"activation": "relu"}, "polynomial pieces"),
        (2, {"activation": "step"}, "polynomial pieces"),
        (2, {"bias": 0}, "another --bias"),
        (2, {"activation": "elu", "bias": 0}, "another --bias"),
        (2, {"activation": "log(z - 9)"}, "Give one with --bias"),
        (2, {"activation": "sigmod"}, "Did you mean"),
        (2, {"activation": "a z^2"}, "unknown name"),
        (2, {"bias": "pi"}, "not a rational"),
        (2, {"spacing": 0}, "positive"),
        (2, {"spacing": "1e-9000"}, "digits"),
        (2, {"on": "reals"}, "bounded"),
        (0, {}, "whole number"),
        (10**20, {}, "units"),
        (101, {}, "at most 100|units"),
    ],
)
def test_refusals(kind, size, options, words):
    with pytest.raises(up.InputError, match=words):
        kind(size, **options)
