"""The methods for goals on finite spaces, and which of them to try."""

from __future__ import annotations

from functools import partial

from uatproof.algebra.term import is_algebraic
from uatproof.provers.enumeration import by_arrays, by_evaluation
from uatproof.provers.goal import Goal, Method, Schedule

SMALL_SPACE = 256

METHODS: dict[str, Method] = {
    "evaluation": lambda goal: partial(by_evaluation, goal),
    "arrays": lambda goal: partial(by_arrays, goal),
}


def schedule(goal: Goal) -> Schedule:
    algebraic = is_algebraic([goal.condition])
    if goal.space.combinations <= SMALL_SPACE:
        return [("z3", 1), ("evaluation", 4)] if algebraic else [("evaluation", 10), ("z3", 1)]
    return [("arrays", 8), ("probe", 1), ("z3", 4 if algebraic else 1), ("evaluation", 1 if algebraic else 8)]
