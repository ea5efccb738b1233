"""Cells tile the stretch, and each one's formula gives the true value throughout it."""

import random
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

import oracle
import pytest

from uatproof.algebra import exact
from uatproof.algebra.piecewise import TooManyPieces, cells
from uatproof.algebra.term import PI, apply, lift, select, substitute, variable

X = variable("x")
LINE = (None, 0), (None, 1)
HALF = Fraction(1, 2)


def relu(z):
    return select(z, 0, 0, z)


def members(cell):
    """Its closed ends, and rational points near its ends and between them."""
    (a, a_side), (b, b_side) = cell.start, cell.end
    points = [end for end, closed in ((a, a_side == 0), (b, b_side == 1)) if closed and end is not None]
    if not cell.is_point:
        low = exact.bounds(a, 300)[1] if a is not None else (0 if b is None else exact.bounds(b)[0]) - Fraction(9)
        high = exact.bounds(b, 300)[0] if b is not None else low + 18
        assert low < high
        points += [low + (high - low) * t for t in (Fraction(1, 10**9), Fraction(1, 3), HALF, 1 - Fraction(1, 10**9))]
    return points


def check(terms, start, end):
    found = cells(terms, X, start, end, 1000)
    assert (found[0].start, found[-1].end) == (start, end)
    assert all(a.end == b.start for a, b in pairwise(found))
    for cell in found:
        for x in members(cell):
            point = {"x": oracle.value(x)}
            for term, formula in zip(terms, cell.terms(X)):
                with suppress(oracle.NoValue):
                    assert oracle.agree(oracle.value(term, point), oracle.value(formula, point))
    return found


@pytest.mark.parametrize("functions", [[Fraction(2)], [Fraction(2), Fraction(3)], oracle.NAMES + oracle.EXPONENTS])
def test_random_functions(functions, seed=0):
    rng = random.Random(seed)
    for _ in range(25):
        leaves = rng.choice([[X], [X], [X, X, X, PI], [X, X, lift(2) ** HALF]])
        terms = [oracle.random_term(rng, leaves, rng.randint(2, 4), functions) for _ in range(2)]
        start = rng.choice([None, Fraction(-2), Fraction(0)]), rng.randrange(2)
        check(terms, start, (rng.choice([None, HALF, Fraction(2)]), rng.randrange(2)))


def test_jumps_keep_their_sides():
    def starts(term, start=LINE[0], end=LINE[1]):
        return [(cell.start, cell.functions[0]) for cell in check([term], start, end)]

    assert starts(select(X, 0, 1, 1)) == [((None, 0), ()), ((0, 0), (1,))]
    assert starts(select(X, 0, 0, 1)) == [((None, 0), ()), ((0, 1), (1,))]
    assert starts(select(X, 0, 1, 0)) == [((None, 0), ()), ((0, 0), (1,)), ((0, 1), ())]
    assert starts(select(X, 0, 1, 0), (Fraction(0), 1)) == [((0, 1), ())]
    assert starts(select(X, 0, 1, 0), (Fraction(0), 0), (Fraction(0), 1)) == [((0, 0), (1,))]


def test_one_irrational_cut_written_in_two_ways():
    spikes = select(X**3 - 2, 0, 1, 0) + select(X - lift(2) ** Fraction(1, 3), 0, 2, 0) + select(X**2 - 2, 0, 4, 0)
    found = check([spikes], *LINE)
    assert [cell.functions[0] for cell in found if cell.is_point] == [(4,), (3,), (4,)]


def test_a_leading_coefficient_that_is_zero_in_disguise():
    zero = lift(2) ** HALF * lift(3) ** HALF - lift(6) ** HALF
    assert [cell.functions for cell in cells([select(zero * X - 1, 5, 6, 7)], X, *LINE, 9)] == [((5,),)]


@pytest.mark.parametrize("constant", [select(X, 1 - PI, 1, 1), 1 - PI])
def test_a_branch_that_is_not_taken_makes_no_undefined_cut(constant):
    term = select(X - 5, X**2, X**2, apply("exp", relu(X + 1 - constant**HALF)))
    for cell in check([term], (Fraction(-2), 0), (Fraction(2), 1)):
        assert oracle.value(substitute(cell.terms(X), {"x": cell.start[0]})[0]) == oracle.value(cell.start[0]) ** 2


def test_yarotskys_sawtooth_sum():
    tooth, square = X, X
    for k in range(1, 8):
        tooth = 2 * relu(tooth) - 4 * relu(tooth - HALF)
        square -= tooth / 4**k
    unit = (Fraction(0), 0), (Fraction(1), 1)
    found = [cell for cell in cells([square], X, *unit, 1000) if not cell.is_point]
    assert [cell.functions[0] for cell in found] == [
        (Fraction(-k * (k + 1), 4**7), Fraction(2 * k + 1, 2**7)) for k in range(128)
    ]
    with pytest.raises(TooManyPieces):
        cells([square], X, *unit, 100)
