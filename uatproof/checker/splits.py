"""Replays the case splits that prove a piecewise-linear condition throughout a space.

A case is a list of facts: the finite ends of each variable, lower end first, and then the splits on the way.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from uatproof.algebra import exact
from uatproof.algebra.cells import Cell, Fact, constant, negated
from uatproof.algebra.term import Term, substitute
from uatproof.checker.failures import Rejected, require
from uatproof.checker.trees import leaves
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
        require(0 <= index < len(facts) and multiplier > 0, "a Farkas multiplier is not positive, or has no inequality")
        row, is_strict = facts[index]
        total, strict = [t + multiplier * a for t, a in zip(total, row)], strict or is_strict
    # At a point of the cell the total is at least 0, and more if a strict fact is in it.
    is_false = not any(total[:-1]) and (total[-1] <= 0 if strict else total[-1] < 0)
    require(is_false, "the Farkas multipliers of a case give no contradiction")


def _divide(case: tuple[Cell, list[Fact]], step: Any) -> list[tuple[Cell, list[Fact]]]:
    """A case is a cell, and a fact that has yet to be added to it."""
    match step:
        case {"split": list(numbers)} if len(numbers) == len(case[0].names) + 1:
            cell, row = case[0].narrowed(*case[1]), tuple(map(_integer, numbers))
            return [(cell, [(row, True)]), (cell, [(negated(row), False)])]
    return []


def _replay_cells(space: Space, condition: Term, steps: list[Any]) -> None:
    for (cell, facts), step in leaves([(whole_cell(space, condition), list[Fact]())], steps, _divide):
        match step:
            case {"empty": dict(multipliers)}:
                _require_empty([*cell.facts, *facts], len(cell.names), multipliers)
            case "holds":
                value = constant(cell.narrowed(*facts).values.get(condition))
                require((value or 0) > 0, "the condition does not follow in one of the cases")
            case _:
                raise Rejected("a step of the case splits is malformed")


def replay(space: Space, condition: Term, proof: Mapping[str, Any]) -> str:
    """Returns only if the condition holds throughout the space, and says how that was seen."""
    trees, replay_tree, how = (
        proof.get("cells"),
        _replay_cells,
        "case splits with Farkas multipliers, in exact arithmetic",
    )
    if "cells" not in proof:
        from uatproof.checker.relaxed import replay_boxes

        trees, replay_tree = proof.get("boxes"), replay_boxes
        how = "linear bounds on cases that cover the domain, in outward-rounded doubles"
    if not (isinstance(trees, list) and len(trees) == space.combinations and all(type(t) is list for t in trees)):
        raise Rejected("there must be one list of steps for each setting of the finite variables")
    for setting, tree in zip(space.settings(), trees):
        replay_tree(space, substitute([condition], setting)[0], tree)
    return how
