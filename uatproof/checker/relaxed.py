"""Replays a tree of boxes, on each of whose leaves linear bounds show a condition, or that the case is empty."""

from __future__ import annotations

from itertools import islice
from typing import Any

import numpy as np

from uatproof.algebra.relaxation import Relaxation, any_signs, batch_size, halves, sides
from uatproof.algebra.stages import Floats, Stages, Unsuitable, around
from uatproof.algebra.term import Term
from uatproof.checker.failures import Rejected, Unchecked, require
from uatproof.checker.trees import leaves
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


def _replay(stages: Stages, whole: Case, steps: list[Any]) -> None:
    is_labelled = any(isinstance(step, dict) for step in steps)
    columns = {label: column for column, label in stages.labels.items()} if is_labelled else {}

    def divide(case: Case, step: Any) -> list[Case]:
        low, high, signs = case
        match step:
            case int() if 0 <= step < len(low) and not isinstance(step, bool):
                return [(*half, signs) for half in halves(low, high, step)]
            case {"positive": str(label)} | {"negative": str(label)} if label in columns:
                return [(low, high, side) for side in sides(signs, columns[label], zero_below="positive" in step)]
        return []

    def multipliers(step: Any) -> Floats:
        """Those of a leaf. Any are sound."""
        found = np.zeros(stages.width)
        try:
            for label, text in ({} if step is None else step["empty"]).items():
                found[columns[label]] = float(text if isinstance(text, str) else "")
        except (AttributeError, KeyError, TypeError, ValueError):
            raise Rejected("a step of the case splits is malformed") from None
        return found

    waiting = leaves([whole], steps, divide)
    while batch := [(case, multipliers(step)) for case, step in islice(waiting, batch_size(stages))]:
        bounds = Relaxation(stages, *map(np.array, zip(*(case for case, _ in batch))))
        for i in np.flatnonzero(~bounds.positive).tolist():
            require(bounds.is_empty(i, batch[i][1]), "linear bounds do not show the condition in one of the cases")


def replay_boxes(space: Space, condition: Term, steps: list[Any]) -> None:
    try:
        stages = Stages(condition, list(space.continuous))
        _replay(stages, (*whole_box(space), any_signs(stages)), steps)
    except Unsuitable as error:
        raise Unchecked(f"linear bounds do not apply: {error}") from None
