"""Replays a claim on a large finite space: by stepping through the reachable states, or in integer arrays."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress

from uatproof.algebra.scaled import Step, Unsuited, reading_order, scaled
from uatproof.algebra.term import ONE, Term
from uatproof.checker.failures import Rejected, Unchecked
from uatproof.clock import tick
from uatproof.model.domain import Space
from uatproof.model.lowering import point_text

_QUICK_WORK, _MOST_WORK = 10**9, 10**12
_MOST_CELLS = 2**21
"""The states, times the numbers in each."""


def _form(step: Step) -> Hashable:
    """Sums that differ only in their bias have the same partial sums."""
    return step.node.args, tuple(step.factors)


def _holds_in_every_state(space: Space, condition: Term) -> bool:
    """Read the variables one by one. A state has all that the rest of the computation needs from those read so far.

    That is the values that unfinished nodes still wait to use, and the partial sum of each unfinished sum. Points with
    equal states fare alike from there on, so one copy of each state is enough. Any order of the variables is sound.
    """
    columns = space.columns()
    steps = scaled([condition], columns)
    order = reading_order([condition], steps, columns)
    place = {name: i for i, name in enumerate(order)}
    ready: dict[Term, int] = {}  # The turn at which a node's value is known.
    needed = {condition: len(order)}  # The turn at which it is last used.
    forms: dict[Hashable, Term] = {}
    first = {node: forms.setdefault(_form(step), node) for node, step in steps.items() if node.op == "linear"}
    feeds: dict[Term, list[tuple[int, Term]]] = {node: [] for node in steps}
    turns: list[list[Term]] = [[] for _ in order]
    for node, step in steps.items():
        ready[node] = place[node.data] if node.op == "variable" else max((ready[a] for a in node.args), default=0)
        turns[ready[node]].append(node)
        for factor, arg in zip(step.factors, node.args) if first.get(node) is node else ():
            feeds[arg].append((factor, node))
        for arg in node.args if node.op != "linear" else ():
            needed[arg] = max(needed.get(arg, 0), ready[node])

    # Each list has one entry for each state.
    count, values, sums = 1, dict[Term, list[int]](), dict[Term, list[int]]()
    for turn, name in enumerate(order):
        members = columns[name].numerators
        if count * len(members) * (1 + len(values) + len(sums) + len(turns[turn]) // 8) > _MOST_CELLS:
            raise Unsuited("there are too many states")
        values, sums = ({node: xs * len(members) for node, xs in held.items()} for held in (values, sums))
        read, count = [member for member in members for _ in range(count)], count * len(members)
        for node in turns[turn]:
            tick()
            if node.op == "linear":
                values[node] = [partial + steps[node].bias for partial in sums[first[node]]]
            elif node.args:
                values[node] = list(map(steps[node].at, zip(*(values[arg] for arg in node.args))))
            else:
                values[node] = read if node.op == "variable" else [steps[node].bias] * count
            for factor, user in feeds[node]:
                sums[user] = [s + factor * x for s, x in zip(sums.get(user) or [0] * count, values[node])]
        values = {node: xs for node, xs in values.items() if needed.get(node, 0) > turn}
        sums = {node: xs for node, xs in sums.items() if ready[node] > turn}
        states = set(zip(*values.values(), *sums.values()))
        count, merged = len(states) or 1, map(list, zip(*states))
        values, sums = ({node: next(merged) for node in held} for held in (values, sums))
    return all(value > 0 for value in values[condition])


def check_finite(space: Space, condition: Term) -> str:
    """Confirm that the condition holds at every point of a space with no continuous axis, and say how."""
    from uatproof.algebra.arrays import Grid

    try:
        grid = Grid(space.columns(), space.rows, ONE, condition)
    except Unsuited as error:
        raise Unchecked(str(error)) from None
    if grid.work > _QUICK_WORK and not space.rows:
        with suppress(Unsuited):
            if not _holds_in_every_state(space, condition):
                raise Rejected("the claim fails in a state that some input reaches")
            return "stepping through the reachable partial sums"
    if grid.work > _MOST_WORK:
        raise Unchecked("there are too many inputs to try each, and too many partial sums to step through")
    if (wrong := grid.tally(stop_at_first=True).first) is not None:
        raise Rejected(f"the claim fails at {point_text(wrong)}")
    return "evaluation at every input, in integer arrays"
