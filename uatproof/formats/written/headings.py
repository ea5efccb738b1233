"""Tells apart weights of one name by the layer that the text has just spoken of."""

from __future__ import annotations

import re
from bisect import bisect
from collections import defaultdict
from dataclasses import replace

from uatproof.errors import Place
from uatproof.formats.written.labels import MIDDLE, Label
from uatproof.formats.written.sheet import Assignment

_LAYER = re.compile(
    r"\blayer ([1-9])\b|\b(hidden|output|first|second) (?=layer|unit|neuron|weight|bias)", re.IGNORECASE
)


def by_headings(assignments: list[Assignment], place: Place) -> list[Assignment]:
    """In "Hidden layer: W = ..., Output layer: W = ..." these are two matrices. Two W for one layer conflict."""
    repeated = defaultdict(list)
    for assignment in assignments:
        label = assignment.label
        if label.role and label.role.position == MIDDLE and not label.path and assignment.place.text is place.text:
            repeated[label].append(assignment)
    if all(len(group) < 2 for group in repeated.values()):
        return assignments
    headings = list(_LAYER.finditer(place.text))
    starts = [heading.start() for heading in headings]
    renamed: dict[Assignment, Label] = {}
    for label, group in repeated.items():
        nearest = [headings[i - 1] for assignment in group if (i := bisect(starts, assignment.place.start))]
        labels = [
            Label(label.stem, (int(h[1]),), True) if h[1] else Label(f"{label.stem}_{h[2].lower()}") for h in nearest
        ]
        if len(set(labels)) == len(group) > 1:
            renamed.update(zip(group, labels))
    return [replace(a, label=renamed[a]) if a in renamed else a for a in assignments]
