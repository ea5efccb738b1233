import random
from fractions import Fraction
from itertools import pairwise

import pytest

from uatproof.algebra import arrangement
from uatproof.algebra.arrangement import NoArrangement, outline, regions
from uatproof.algebra.term import apply, select, variable

X, Y = variable("x"), variable("y")
BOX = (Fraction(-2), Fraction(3)), (Fraction(-5, 2), Fraction(2))


def random_network(rng):
    """A term, and the same function in plain Python. Small whole weights make lines coincide and meet in threes."""
    layers, width = [], 2
    for size in [rng.randint(1, 5) for _ in range(rng.randint(1, 3))] + [1]:
        rows = [[Fraction(rng.randint(-2, 2), rng.choice([1, 1, 3])) for _ in range(width + 1)] for _ in range(size)]
        layers.append((rows, rng.choice(["relu", "relu", "step", "sign"])))
        width = size

    def run(values, functions):
        for rows, name in layers:
            values = [functions[name](sum(v * w for v, w in zip(values, row)) + row[-1]) for row in rows]
        return values[0]

    terms = {
        "relu": lambda z: select(z, 0, 0, z),
        "step": lambda z: select(z, 0, 1, 1),
        "sign": lambda z: select(z, -1, 0, 1),
    }
    plain = {"relu": lambda z: max(z, 0), "step": lambda z: int(z >= 0), "sign": lambda z: (z > 0) - (z < 0)}
    return run([X, Y], terms), lambda x, y: run([x, y], plain)


def contains(region, x, y):
    sides = pairwise([*region.corners, region.corners[0]])
    return all((c - a) * (y - b) > (d - b) * (x - a) for (a, b), (c, d) in sides)


@pytest.mark.parametrize("seed", range(60))
def test_regions_tile_the_box_and_carry_the_function(seed):
    rng = random.Random(seed)
    term, function = random_network(rng)
    found = regions([term], "xy", *BOX)
    assert all(region.area > 0 for region in found)
    assert sum(region.area for region in found) == Fraction(45, 2)
    for _ in range(15):
        x, y = (low + (high - low) * Fraction(rng.randrange(1, 10**9), 10**9 + 7) for low, high in BOX)
        [(a, b, c)] = [region.functions[0] for region in found if contains(region, x, y)]
        assert a * x + b * y + c == function(x, y)


def test_lines_in_general_position_make_the_textbook_number_of_regions():
    tangents = [select(2 * t * X - Y - t * t, 0, 1, 1) for t in (Fraction(k, 4) for k in range(-4, 5))]
    assert len(regions(tangents, "xy", *BOX)) == 1 + 9 + 36


def test_a_sliver_that_no_grid_would_find_is_kept():
    width = Fraction(1, 10**40)
    strip = select(X - Fraction(1, 3), 0, 1, 1) - select(X - Fraction(1, 3) - width, 0, 1, 1)
    assert [r.area for r in regions([strip], "xy", *BOX) if r.functions[0][2]] == [width * Fraction(9, 2)]


def test_a_product_with_a_step_and_a_power_of_one_are_piecewise_linear():
    found = regions([select(X, 1, 2, 2) ** -2 * Y], "xy", *BOX)
    assert sorted(region.functions[0] for region in found) == [(0, Fraction(1, 4), 0), (0, 1, 0)]


def test_an_outline_has_no_inner_sides_even_where_corners_meet_a_side():
    square = select(X, 0, 0, select(1 - X, 0, 0, select(Y, 0, 0, select(1 - Y, 0, 0, 1))))
    cuts = select(select(X - Fraction(1, 2), Y - Fraction(1, 3), 0, X - Y), 0, 1, 2)
    parts = [region for region in regions([cuts, square], "xy", *BOX) if region.functions[1][2]]
    assert len(parts) == 4
    assert sorted(outline(parts)) == [((0, 0), (0, 1)), ((0, 0), (1, 0)), ((0, 1), (1, 1)), ((1, 0), (1, 1))]


@pytest.mark.parametrize("term", [X * Y, apply("sigmoid", X), X**2, select(X**2 + Y - 1, 0, 1, 1)])
def test_curves_are_refused(term):
    with pytest.raises(NoArrangement, match="not piecewise linear"):
        regions([term], "xy", *BOX)


def test_too_many_regions_are_refused(monkeypatch):
    monkeypatch.setattr(arrangement, "MOST_WORK", 10_000)
    tent = X
    for _ in range(40):
        tent = select(2 * tent - 1, 2 * tent, 1, 2 - 2 * tent)
    with pytest.raises(NoArrangement, match="too many regions"):
        regions([tent], "xy", *BOX)
