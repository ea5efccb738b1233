"""Upper bounds on a box that stay tight along ridges, along the edge of a domain, and across jumps.

The first two add something that is not negative, and bound the sum. How much to add is a guess, which cannot
make the bound wrong. The third takes each side of a jump in turn.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from uatproof.algebra.graph import fold
from uatproof.algebra.program import bend
from uatproof.algebra.term import Term, rebuild, select, variable
from uatproof.arithmetic.intervals import Intervals, Points, concatenate
from uatproof.arithmetic.taylor import Taylor

_MOST_CROSSED = 4


def _linear_ceiling(model: Taylor) -> Points:
    return (model.coefficients[:1] + model.slopes().symmetric.sum())[0].hi


def _across_edge(model: Taylor, g: Taylor) -> Taylor:
    """model + k g with k >= 0, which is at least the model where g >= 0.

    Of the k that cancel one of the model's slopes, the best solves the linear programme on the box.
    """
    best, ks = model, (-model.slopes() / g.slopes()).middle.at_least(0)
    for i in range(len(ks)):
        candidate = model + g.scaled(ks[i])
        best = candidate.where(_linear_ceiling(candidate) < _linear_ceiling(best), best)
    return best


def _flattened(model: Taylor, i: int) -> Taylor:
    """model + k l^2 with k >= 0: where the model is concave in variable i, the square that cancels that variable."""
    basis, coefficients = model.basis, model.coefficients
    k = (-coefficients[basis.products[1 + i][1 + i]]).middle.at_least(0)
    # The coefficients of t_i, t_i t_1, ..., t_i t_n, over -2k. The one of t_i^2 counts twice.
    line = (coefficients[basis.products[1 + i][: basis.variables + 1]] / (-2 * k)).middle
    line = concatenate([line[: 1 + i], line[1 + i : 2 + i] * 2, line[2 + i :]])
    useful = abs(line[0]).hi < 2 * basis.variables
    root = Taylor.of(basis, line.where(useful, line.arithmetic.number(0)), line.arithmetic.between(None, None))
    return model + (root * root).scaled(k)


def ceiling(model: Taylor, constraints: Sequence[Taylor]) -> Points:
    """An upper bound on the model, at the points where every constraint is at least 0."""
    lowest, basis = model.range.hi, model.basis
    for g in constraints:
        model = _across_edge(model, g)
        lowest = np.minimum(lowest, model.range.hi)
    for i in range(basis.variables if len(model.coefficients) > basis.variables + 1 else 0):
        model = _flattened(model, i)
        lowest = np.minimum(lowest, model.range.hi)
    return lowest


class Sides:
    """Terms in which a variable stands for the sign of each test that makes them jump first.

    On a box across a jump, every unit that follows from it would be enclosed as if it could flip by itself, however
    small the box. With the sign given, they flip together.
    """

    def __init__(self, terms: Sequence[Term]) -> None:
        self.signs: dict[Term, Term] = {}
        """For each test, its variable. Multiples of a test share one."""
        self._like_zero: dict[Term, set[int]] = {}
        """For each test, the signs that take the same branches as 0."""
        self.terms = fold(terms, self._visit)

    def _visit(self, node: Term, args: list[Term]) -> Term:
        if node.op != "select" or node.args[0].closed or args[0] is not node.args[0] or bend(node):
            return rebuild(node, args)
        scale = args[0].data[0][0] if args[0].op == "linear" else 1
        test, way = args[0] / scale, 1 if scale > 0 else -1
        alike = {side for side in (-1, 1) if node.args[2 + way * side] is node.args[2]}
        self._like_zero[test] = self._like_zero.get(test, alike) & alike
        return select(way * self.signs.setdefault(test, variable(f"sign {len(self.signs)}")), *args[1:])

    def cases(self, tests: Intervals) -> tuple[list[int], list[tuple[int, ...]]]:
        """From the tests' ranges on some boxes: for those across a few jumps, a box's index and each set of signs."""
        zeros = [min(alike, default=0) for alike in self._like_zero.values()]
        below, above, touching = tests.lo < 0, tests.hi > 0, (tests.lo <= 0) & (tests.hi >= 0)
        crossed, indices, cases = touching.sum(axis=0), list[int](), list[tuple[int, ...]]()
        for i in np.flatnonzero((crossed > 0) & (crossed <= _MOST_CROSSED)).tolist():
            possible = zip(zeros, zip(below[:, i], touching[:, i], above[:, i]))
            cases += itertools.product(*({*itertools.compress((-1, zero, 1), signs)} for zero, signs in possible))
            indices += [i] * (len(cases) - len(indices))
        return indices, cases
