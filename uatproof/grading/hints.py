"""Hints."""

from __future__ import annotations

from collections.abc import Iterator

from uatproof.grading.marks import Hint
from uatproof.grading.parts import Part
from uatproof.grading.wiring import Wiring
from uatproof.model.evidence import Bounded, Checked


def find_hints(part: Part, wiring: Wiring, found: Checked | Bounded) -> Iterator[Hint]:
    yield from ()
