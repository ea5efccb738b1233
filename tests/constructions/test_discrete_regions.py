"""The regions of the plane against sympy's geometry and plain arithmetic."""

import math
import random
from dataclasses import replace
from fractions import Fraction
from itertools import permutations, product

import numpy as np
import pytest
import sympy

import uatproof as up
from uatproof.constructions import chessboard, cylinders, halfplane, polygon, union


def hidden(built):
    return len(built.network._model.hidden)


def area(points):
    return abs(sum(a[0] * b[1] - a[1] * b[0] for a, b in zip(points, [*points[1:], points[0]])))


def inside(corners, point):
    """The triangles from a point to the sides add up to the polygon only if the point is in it."""
    return sum(area([point, corners[i - 1], corner]) for i, corner in enumerate(corners)) == area(corners)


def random_polygon(rng):
    hull = sympy.convex_hull(*((rng.randint(-6, 6), rng.randint(-6, 6)) for _ in range(8)))
    return [(Fraction(int(x), 2), Fraction(int(y), 2)) for x, y in hull.vertices][:: rng.choice((1, -1))]


@pytest.mark.parametrize("seed", range(5))
def test_polygons_and_unions(seed):
    rng = random.Random(seed)
    first, second = random_polygon(rng), random_polygon(rng)
    one, both = polygon(first), union([first, second])
    assert (hidden(one), hidden(both)) == (len(first), len(first) + len(second) + 2)
    for point in [*first, *second, *((rng.randint(-4, 4), Fraction(rng.randint(-8, 8), 2)) for _ in range(20))]:
        assert one.network(*point) == inside(first, point)
        assert both.network(*point) == (inside(first, point) or inside(second, point))
    assert one.prove()
    assert both.prove()


@pytest.mark.parametrize(
    "vertices",
    [
        "(0,0) (1,0) (0,1/2)",
        " (0, 0), ((1+1)/2, 0),(0, 0.5) ",
        "(0,0) (1/3,0) (1,0) (1,0) (0,0.5) (0,0)",
        [(0, "1/2"), (1, 0), (0, 0)],
        np.array([[0, 0], [1, 0], [0, 0.5]]),
    ],
)
def test_ways_to_give_a_triangle(vertices):
    built = polygon(vertices)
    assert hidden(built) == 3
    assert up.check(built.network, equals="x1 >= 0 and x2 >= 0 and x1 + 2x2 <= 1", on="reals")


def test_only_the_orders_that_go_round_once_are_accepted():
    corners = [(0, 0), (4, 0), (5, 3), (2, 5), (-1, 3)]
    for order in permutations(range(5)):
        if {(order[i] - order[i - 1]) % 5 for i in range(5)} in ({1}, {4}):
            polygon([corners[i] for i in order])
        else:
            with pytest.raises(up.InputError, match=r"not convex at \("):
                polygon([corners[i] for i in order])


@pytest.mark.parametrize("line", [[(1, 0), (1, 2)], [(0, 1), (3, 1)], [(2, 1), (-1, 3)]])
@pytest.mark.parametrize("example", [(5, 7), (-3, -4)])
@pytest.mark.parametrize("way", [1, -1])
def test_halfplanes(line, example, way):
    built = halfplane(line[::way], example)
    mirrored = [2 * a - b for a, b in zip(line[0], example)]
    assert [built.network(*point) for point in (*line, example, mirrored)] == [1, 1, 1, 0]
    assert built.prove()


@pytest.mark.parametrize("sides", [4, 6, 10])
def test_cylinders(sides):
    built = cylinders("(1,-2) (9,1/2)", radius="1/3", sides=sides)
    assert hidden(built) == 2 * sides
    assert built.prove()


def test_a_cylinder_of_many_sides_has_the_profile_of_the_limit():
    """At distance d the share of strips that hold a point tends to (2/pi) asin(1/d)."""
    network = cylinders((0, 0), sides=200).network
    assert network("3/5", "4/5") == 1
    for d in (1.5, 3, 10):
        assert abs(network(0.6 * d, -0.8 * d) - 2 / math.pi * math.asin(1 / d)) < 0.02


@pytest.mark.parametrize("size", [2, 3, 4, 5])
@pytest.mark.parametrize("method", ["boxes", "xor"])
def test_chessboards(size, method):
    built = chessboard(size, method=method)
    assert hidden(built) == 2 * (size - 1) + (size**2 // 2 if method == "boxes" else 2)
    for x, y in product([Fraction(3 * i, 4) for i in range(math.ceil(4 * size / 3))], repeat=2):
        assert built.network(x, y) == (int(x) + int(y)) % 2
    assert built.prove()


@pytest.mark.parametrize(
    "built",
    [
        halfplane("(0,0) (1,1)", "0,1"),
        polygon("(0,0) (1,0) (0,1)"),
        union("(0,0) (1,0) (0,1); (2,2) (3,2) (2,3);"),
        cylinders("(0,0)"),
        chessboard(3),
        chessboard(3, method="xor"),
    ],
)
def test_the_claim_notices_a_tiny_shift(built):
    shifted = up.network("y1 = x1 + 1e-9; y2 = x2").then(built.network)
    assert replace(built, network=shifted).prove().verdict == "refuted"


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: halfplane("(0,0) (0,0)", "(1,1)"), "two different points"),
        (lambda: halfplane("(0,0) (1,1)", "(2,2)"), "on the line"),
        (lambda: halfplane("(0,0) (1,1)", "(2,1) (3,1)"), "Give one"),
        (lambda: polygon("(0,0) (1,1) (2,2)"), "enclose nothing"),
        (lambda: polygon("(0,0)"), "enclose nothing"),
        (lambda: polygon("(0,0) (4,0) (1,1) (0,4)"), r"not convex at \(1, 1\)"),
        (lambda: polygon("(0,0) (2,0) (1,0) (3,0) (0,3)"), "not convex"),
        (lambda: polygon("(0,0) (1,0) (0,1) (0,0) (1,0) (0,1)"), "not convex"),
        (lambda: polygon("(0,0) (1,0) (0,sqrt(2))"), "rational"),
        (lambda: polygon("(0,0) (1,0,2) (0,1)"), "point 2"),
        (lambda: polygon("(0,0) (1,0) (0,1"), "brackets"),
        (lambda: polygon("(0,0) (1,0) (0,a)"), "is a name"),
        (lambda: polygon(None), "no points"),
        (lambda: union(" ; "), "no polygons"),
        (lambda: union("(0,0) (1,0) (0,1); (0,0) (1,1)"), "polygon 2"),
        (lambda: cylinders("(0,0)", radius=0), "positive"),
        (lambda: cylinders("(0,0)", sides=7), "even"),
        (lambda: cylinders("(0,0)", sides=2), "at least 4"),
        (lambda: cylinders("(0,0)", sides=10**9), "1,000,000,001 units"),
        (lambda: chessboard(1), "at least 2"),
        (lambda: chessboard(8, method="box"), "Did you mean 'boxes'"),
        (lambda: chessboard(2000), "2,003,999 units"),
    ],
)
def test_refusals(build, message):
    with pytest.raises(up.InputError, match=message):
        build()
