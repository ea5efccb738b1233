"""Upper bounds on a Taylor model that stay tight along ridges, and along the edge of a domain.

Each adds something that is not negative, and bounds the sum. How much to add is a guess, which cannot make the
bound wrong.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from uatproof.arithmetic.intervals import Points, concatenate
from uatproof.arithmetic.taylor import Taylor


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
