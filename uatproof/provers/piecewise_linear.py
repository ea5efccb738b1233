"""Which goals on real inputs suit linear bounds, and whether those or z3 go first."""

from __future__ import annotations

from uatproof.algebra.graph import postorder
from uatproof.algebra.term import Term, is_truth
from uatproof.provers.goal import Goal, Schedule

SEARCHES = ("relaxation", "branching")
"""The one that halves the inputs, and the one that splits on the signs of units."""
_FEW_KINKS, _FEW_WEIGHTS, _FEW_INPUTS = 10, 50, 10


def _is_affine_by_cases(node: Term) -> bool:
    is_multiple = node.op == "product" and any(arg.closed for arg in node.args)
    return node.closed or is_multiple or node.op in ("variable", "linear", "select")


def can_relax(goal: Goal) -> bool:
    """Whether the real variables are bounded, and the condition is piecewise linear in them."""
    axes, nodes = goal.space.continuous.values(), postorder([goal.condition], lambda node: node.closed)
    is_box = bool(axes) and all(axis.low is not None and axis.high is not None for axis in axes)
    return is_box and all(map(_is_affine_by_cases, nodes))


def is_large(goal: Goal) -> bool:
    """Whether it is past the size of homework, where the time of z3 starts to double with every few kinks."""
    nodes = postorder([goal.condition])
    kinks = sum(node.op == "select" and not is_truth(node) for node in nodes)
    return kinks >= _FEW_KINKS and sum(len(node.args) for node in nodes if node.op == "linear") >= _FEW_WEIGHTS


def best_first(goal: Goal) -> tuple[str, ...]:
    """Halving needs exponentially many boxes in the number of inputs that vary."""
    varying = sum(axis.low != axis.high for axis in goal.space.continuous.values())
    return SEARCHES if varying <= _FEW_INPUTS else SEARCHES[::-1]


def schedule(goal: Goal) -> Schedule:
    if not can_relax(goal):
        return [("z3", 3)]
    first, second = best_first(goal)
    return [(first, 8), (second, 1), ("z3", 3)] if is_large(goal) else [("z3", 3), (first, 1)]
