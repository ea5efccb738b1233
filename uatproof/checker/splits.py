"""Replays the case splits that prove a piecewise-linear condition throughout a space.

A proof has one tree for each setting of the finite variables, written as a list in preorder. Each step of a tree of
``cells`` is one of these, where a row lists integers (a_1, ..., a_n, b) for a.x + b in the real variables:

    {"split": row}            the case row > 0 follows, and then the case row <= 0
    {"empty": {fact: m}}      Farkas: these multiples of the case's facts add up to a contradiction
    "holds"                   with the signs that the facts give, the condition evaluates to true

The facts are numbered from 0: the finite ends of each variable, lower end first, and then the splits on the way.

A tree of ``boxes`` starts from the whole box, and names the sums in the condition by their labels:

    index                     that real variable is halved; the lower half follows, and then the upper
    {"positive": label}       the case sum <= 0 follows, and then the case sum > 0
    {"negative": label}       the case sum < 0 follows, and then the case sum >= 0
    {"empty": {label: m}}     Farkas: these multiples of the sums' equations contradict the linear bounds
    null                      linear bounds show that the condition holds
"""

from __future__ import annotations

from typing import Any

from uatproof import clock
from uatproof.algebra import exact
from uatproof.algebra.cells import Cell, Fact, constant, negated
from uatproof.algebra.term import Term, substitute
from uatproof.checker.failures import Rejected
from uatproof.model.domain import Space


def whole_cell(space: Space, condition: Term) -> Cell:
    """A cell that contains every value of the real variables. An irrational end is moved outward."""
    names, facts = list(space.continuous), list[Fact]()
    for name, axis in space.continuous.items():
        for way, end, closed in (1, axis.low, axis.closed_low), (-1, axis.high, axis.closed_high):
            if end is not None:
                at = exact.bounds(end)[way < 0]
                row = *(way * at.denominator * (other == name) for other in names), -way * at.numerator
                facts.append((row, not closed))
    return Cell.everywhere(names, condition).narrowed(*facts)


def _integer(text: Any) -> int:
    try:
        return int(text if isinstance(text, str) else "")
    except ValueError:
        raise Rejected("a number in a case split is not an integer in quotes") from None


def _require_empty(facts: list[Fact], variables: int, multipliers: dict[Any, Any]) -> None:
    total, strict = [0] * (variables + 1), False
    for key, text in multipliers.items():
        index, multiplier = _integer(key), _integer(text)
        if not 0 <= index < len(facts) or multiplier <= 0:
            raise Rejected("a Farkas multiplier is not positive, or belongs to no inequality")
        row, is_strict = facts[index]
        total, strict = [t + multiplier * a for t, a in zip(total, row)], strict or is_strict
    # At a point of the cell the total is at least 0, and more if a strict fact is in it.
    if any(total[:-1]) or total[-1] > 0 or (total[-1] == 0 and not strict):
        raise Rejected("the Farkas multipliers of a case give no contradiction")


def _replay_cells(space: Space, condition: Term, steps: list[Any]) -> None:
    cases: list[tuple[Cell, list[Fact]]] = [(whole_cell(space, condition), [])]
    for step in steps:
        clock.tick()
        if not cases:
            raise Rejected("there are more steps than cases")
        cell, facts = cases.pop()
        match step:
            case {"empty": dict(multipliers)}:
                _require_empty([*cell.facts, *facts], len(cell.names), multipliers)
            case {"split": list(numbers)} if len(numbers) == len(cell.names) + 1:
                cell, row = cell.narrowed(*facts), tuple(map(_integer, numbers))
                cases += [(cell, [(negated(row), False)]), (cell, [(row, True)])]
            case "holds":
                if (constant(cell.narrowed(*facts).values.get(condition)) or 0) <= 0:
                    raise Rejected("the condition does not follow in one of the cases")
            case _:
                raise Rejected("a step of the case splits is malformed")
    if cases:
        raise Rejected("a case is missing")


def _replay_boxes(space: Space, condition: Term, steps: list[Any]) -> None:
    from uatproof.checker.relaxed import replay_boxes

    replay_boxes(space, condition, steps)


def kind(proof: Any) -> str:
    """In words, how a proof that has been replayed was checked."""
    if "cells" in proof:
        return "case splits with Farkas multipliers, in exact arithmetic"
    return "linear bounds on cases that cover the domain, in outward-rounded doubles"


def replay(space: Space, condition: Term, proof: Any) -> None:
    """Returns only if the condition holds throughout the space."""
    match proof:
        case {"cells": list(trees)}:
            replay_tree = _replay_cells
        case {"boxes": list(trees)} if "cells" not in proof:
            replay_tree = _replay_boxes
        case _:
            raise Rejected("the case splits are malformed")
    if len(trees) != space.combinations or not all(isinstance(tree, list) for tree in trees):
        raise Rejected("there must be one list of steps for each setting of the finite variables")
    for setting, tree in zip(space.settings(), trees):
        replay_tree(space, substitute([condition], setting)[0], tree)
