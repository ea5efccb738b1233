"""Replays a tree of boxes, which ``checker/splits.py`` describes. The cases are rebuilt here, so they cover the box."""

from __future__ import annotations

from typing import Any

import numpy as np

from uatproof import clock
from uatproof.algebra.relaxation import Relaxation, any_signs, batch_size, halves, sides
from uatproof.algebra.stages import Floats, Stages, Unsuitable, around
from uatproof.algebra.term import Term
from uatproof.checker.failures import Rejected, Unchecked
from uatproof.model.domain import Space

Case = tuple[Floats, Floats, Floats]
"""Two corners, and the limits on the signs of the columns."""


def whole_box(space: Space) -> tuple[Floats, Floats]:
    """Opposite corners, in doubles, of a box that contains every value of the real variables."""
    lows = [axis.low for axis in space.continuous.values() if axis.low is not None]
    highs = [axis.high for axis in space.continuous.values() if axis.high is not None]
    if not len(lows) == len(highs) == len(space.continuous):
        raise Unsuitable("the domain is unbounded")
    return around(lows, highs)


def _require_closed(stages: Stages, leaves: list[tuple[Case, Floats | None]]) -> None:
    bounds = Relaxation(stages, *map(np.array, zip(*(case for case, _ in leaves))))
    for i, (is_positive, (_, multipliers)) in enumerate(zip(bounds.positive, leaves)):
        if not is_positive and (multipliers is None or not bounds.is_empty(i, multipliers)):
            raise Rejected("linear bounds do not show the condition in one of the cases")


def _replay(stages: Stages, whole: Case, steps: list[Any]) -> None:
    is_labelled = any(isinstance(step, dict) for step in steps)
    columns = {label: column for column, label in stages.labels.items()} if is_labelled else {}
    cases, leaves = [whole], list[tuple[Case, Floats | None]]()
    for step in steps:
        clock.tick()
        if not cases:
            raise Rejected("there are more steps than cases")
        low, high, signs = case = cases.pop()
        match step:
            case None:
                leaves.append((case, None))
            case int() if 0 <= step < len(low) and not isinstance(step, bool):
                cases += [(*half, signs) for half in halves(low, high, step)[::-1]]
            case {"positive": str(label)} | {"negative": str(label)} if label in columns:
                cases += [(low, high, s) for s in sides(signs, columns[label], zero_below="positive" in step)[::-1]]
            case {"empty": dict(given)} if all(label in columns and isinstance(given[label], str) for label in given):
                multipliers = np.zeros(stages.width)
                try:
                    multipliers[[columns[label] for label in given]] = [float(text) for text in given.values()]
                except ValueError:
                    raise Rejected("a Farkas multiplier is not a number") from None
                leaves.append((case, multipliers))
            case _:
                raise Rejected("a step of the case splits is malformed")
        if leaves and (not cases or len(leaves) == batch_size(stages)):
            _require_closed(stages, leaves)
            leaves = []
    if cases:
        raise Rejected("a case is missing")


def replay_boxes(space: Space, condition: Term, steps: list[Any]) -> None:
    try:
        stages = Stages(condition, list(space.continuous))
        _replay(stages, (*whole_box(space), any_signs(stages)), steps)
    except Unsuitable as error:
        raise Unchecked(f"linear bounds do not apply: {error}") from None
