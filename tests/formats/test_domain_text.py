import math
from fractions import Fraction as F

import numpy as np
import pytest
import sympy
from model.evaluation import refusal

from uatproof.formats.objects import as_domain
from uatproof.model.domain import BITS, SIGNS


@pytest.mark.parametrize(
    ("domain", "factors"),
    [
        ("bits", ["{0,1}"]),
        (" Signs ", ["{-1,1}"]),
        ("reals", ["R"]),
        ("(-inf, inf)", ["R"]),
        ("(0,1]", ["(0, 1]"]),
        ("[0,2*pi]", ["[0, 2 pi]"]),
        ("[0,inf)", ["[0, inf)"]),
        ("[−∞, max(1, 2))", ["(-inf, 2)"]),
        ("[1,1]", ["{1}"]),
        ("{2, 0, 1, 2}", ["{0,1,2}"]),
        ("{-10..10}", ["{-10..10}"]),
        ("{1, ..., 5}", ["{1..5}"]),
        ("[0,1]x[-1,1]", ["[0, 1]", "[-1, 1]"]),
        ("bits^2 × R", ["{0,1}", "{0,1}", "R"]),
        ((0, 0.1), ["[0, 0.1]"]),
        ((0, "pi"), ["[0, pi]"]),
        ((-math.inf, sympy.oo), ["R"]),
        (range(5), ["{0..4}"]),
        (range(4, 0, -2), ["{2,4}"]),
        ({1, F(1, 3)}, ["{1/3,1}"]),
        (["bits", (0, 2), {5}], ["{0,1}", "[0, 2]", "{5}"]),
        (np.array([[0, 1], [2, 3]]), ["[0, 1]", "[2, 3]"]),
    ],
)
def test_domains(domain, factors):
    assert [str(axis) for axis in as_domain(domain, "--on")] == factors


def test_bits_and_signs_by_any_spelling():
    assert as_domain("{0..1} x {1, -1}", "--on") == [BITS, SIGNS]


@pytest.mark.parametrize(
    ("domain", "mentions"),
    [
        *((empty, "empty") for empty in ("[1,0]", "[1,1)", "(inf,0)", "[0,-inf)", "{}", "{3..1}", "[pi,3]")),
        *((empty, "empty") for empty in (set(), range(0), range(0, 5, -1), (1, 0))),
        ("bit", "Did you mean 'bits'?"),
        ("", "not a domain"),
        ("0,1", "not a domain"),
        ("[0,1]x", "not a domain"),
        ("[0,1", "never closed"),
        ("[0;1]", "two ends"),
        ("[0,5,1]", "two ends"),
        ("[0,1}", "two ends"),
        ("[0,1][0,1]", "Join factors"),
        ("[0,a]", "is a name"),
        ("[0,1/0]", "division by zero"),
        ("[0,nan]", "finite"),
        ((0, math.nan), "finite"),
        ("{0.5..2}", "integers"),
        ("{0,2,...,8}", "only its two ends"),
        ("{0..1e100}", "members"),
        (range(0, 10**30, 2), "members"),
        ("bits^0", "factors"),
        ("bits^99999999", "factors"),
        ([0, 1, 2], "not a domain"),
        (None, "not a domain"),
    ],
)
def test_refusals(domain, mentions):
    assert mentions in refusal(as_domain, domain, "--on")
