"""The one place that chooses among the methods for a goal."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice

from uatproof import clock
from uatproof.algebra.graph import postorder
from uatproof.algebra.term import ONE, is_algebraic
from uatproof.provers.enumeration import by_arrays, by_evaluation
from uatproof.provers.goal import OUT_OF_TIME, Fails, Goal, Holds, Open, Outcome
from uatproof.provers.rewriting import rewritten, without_evident_parts
from uatproof.provers.simple_points import simple_points
from uatproof.provers.smt import by_z3

SMALL_SPACE = 256
_PROBE_WORK = 4000
_MOST_PATCHES = 2**14

Method = Callable[[], Outcome]


def probe(goal: Goal, work: int = _PROBE_WORK) -> Outcome:
    """Try the simplest points. This can refute, and never prove."""
    size = sum(1 + len(node.args) // 8 for node in postorder([goal.condition]))
    for point in islice(simple_points(goal.space), 2 + work // size):
        if goal.fails_at(point):
            return Fails("exact evaluation", point)
    return Open("")


def _subdivision(goal: Goal) -> Method:
    made: list[Method] = []

    def run() -> Outcome:
        from uatproof.provers.subdivision import Subdivision

        lines = sum(axis.low is None and axis.high is None for axis in goal.space.continuous.values())
        if goal.space.combinations * 2**lines > _MOST_PATCHES:
            return Open("the domain has too many parts to subdivide")
        made[:] = made or [Subdivision(without_evident_parts(goal))]
        return made[0]()

    return run


def in_turn(methods: Iterable[tuple[Method, float]]) -> Outcome:
    """Give each method its seconds, then four times as many, until one decides or all have given up."""
    active, scale, doubt = list(methods), 1, Open("")
    while active:
        for entry in list(active):
            method, seconds = entry
            with clock.attempt(seconds * scale if len(active) > 1 else clock.remaining()):
                outcome = method()
                if not isinstance(outcome, Open):
                    return outcome
                active.remove(entry)
                doubt = outcome if outcome.reason and not doubt.near else doubt
            if active and clock.remaining() <= 0:
                return Open(OUT_OF_TIME)
        scale *= 4
    return doubt


def _outcome(goal: Goal) -> Outcome:
    if goal.condition is ONE:
        return Holds("rewriting")
    space, algebraic = goal.space, is_algebraic([goal.condition])
    z3, evaluation = partial(by_z3, goal), partial(by_evaluation, goal)
    if not space.continuous:
        if space.combinations <= SMALL_SPACE:
            return in_turn([(z3, 1), (evaluation, 4)] if algebraic else [(evaluation, 10), (z3, 1)])
        quick: list[tuple[Method, float]] = [(partial(by_arrays, goal), 8), (partial(probe, goal, 400), 1)]
        return in_turn([*quick, (z3, 4 if algebraic else 1), (evaluation, 1 if algebraic else 8)])
    if algebraic:
        return in_turn([(z3, 3), (partial(probe, goal), 1), (_subdivision(goal), 1)])
    simpler = Goal(space, rewritten(goal.condition))
    if simpler.condition is ONE:
        return Holds("rewriting")
    return in_turn([(partial(probe, simpler, 400), 1), (partial(by_z3, simpler), 0.5), (_subdivision(simpler), 3)])


def decide(goal: Goal) -> Outcome:
    """Whether the goal holds. A counterexample has been re-evaluated exactly, whichever method found it."""
    with clock.attempt(clock.remaining()):
        outcome = _outcome(goal)
        if isinstance(outcome, Fails) and not goal.fails_at(outcome.point):
            return Open(f"a counterexample from {outcome.method} could not be confirmed")
        return outcome
    return Open(OUT_OF_TIME)
