"""Any Boolean function in one hidden layer: a unit for each row of its table, or for each group of rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from uatproof import limits
from uatproof.constructions.construction import Construction, require_size
from uatproof.constructions.discrete.truth_table import read_truth_table
from uatproof.constructions.discrete.wiring import Signal, Wiring, require_choice
from uatproof.errors import InputError


def lookup(function: Any, *, under: str = "or", inputs: int | None = None) -> Construction:
    """A formula or truth table in one hidden layer: a detector for each 1-row under OR, or each 0-row under NOR.

    ``under`` names the output gate, "or" or "nor". ``inputs`` is the number of inputs, where the function does not
    show it.

    >>> lookup("x1 xor x2").network
    2 inputs (x1, x2), 2 hidden units, 1 output (y)
      h1 = step(-x1 + x2 - 0.5)
      h2 = step(x1 - x2 - 0.5)
      y  = step(h1 + h2 - 0.5)
    """
    value = int(require_choice(under, ("or", "nor"), "--under") == "or")
    table = read_truth_table(function, inputs)
    count = table.count(value)
    require_size(count + 1, count * (len(table.inputs) + 1))
    wiring = Wiring(table.inputs)
    detectors = [wiring.detector(wiring.inputs, row) for row in table.rows(value)]
    (wiring.any_of if value else wiring.none_of)(detectors)
    return Construction(wiring.network(), {"equals": function, "on": "bits"})


@dataclass(frozen=True, eq=False)
class _Cover:
    """Groups of rows. The mask has a bit for each row that is in some group."""

    mask: int
    groups: int
    literals: int = 0
    parts: tuple[_Cover, ...] = ()
    """The groups in which the first input is 0, those in which it is 1, and those in which it is free."""

    def terms(self, signals: list[Signal]) -> Iterator[list[Signal]]:
        if self.groups and not self.parts:
            yield []
        for i, part in enumerate(self.parts):
            literal = ([~signals[0]], [signals[0]], [])[i]
            yield from (literal + term for term in part.terms(signals[1:]))


def _grouping() -> Callable[[int, int, int], _Cover]:
    """Minato and Morreale's recursion. No group that it finds can be enlarged, and none left out."""

    @cache
    def cover(needed: int, allowed: int, inputs: int) -> _Cover:
        if not needed:
            return _Cover(0, 0)
        if allowed.bit_count() == 1 << inputs:
            return _Cover(allowed, 1)
        half = 1 << (inputs - 1)
        (needed1, needed0), (allowed1, allowed0) = ((m >> half, m & ((1 << half) - 1)) for m in (needed, allowed))
        low = cover(needed0 & ~allowed1, allowed0, inputs - 1)
        high = cover(needed1 & ~allowed0, allowed1, inputs - 1)
        free = cover(needed0 & ~low.mask | needed1 & ~high.mask, allowed0 & allowed1, inputs - 1)
        return _Cover(
            low.mask | free.mask | (high.mask | free.mask) << half,
            low.groups + high.groups + free.groups,
            low.literals + high.literals + free.literals + low.groups + high.groups,
            (low, high, free),
        )

    return cover


def dnf(function: Any, *, inputs: int | None = None) -> Construction:
    """A formula or truth table in one hidden layer, with a unit for each group of its Karnaugh map.

    No group can be enlarged and none left out, though another choice of groups may have fewer. Groups may take in
    the rows that a table leaves free. ``inputs`` is the number of inputs, where the function does not show it.

    >>> dnf("x1 and x2 or x1 and not x2 or x3").network
    3 inputs (x1, x2, x3), 2 hidden units, 1 output (y)
      h1 = step(x1 - 0.5)
      h2 = step(x3 - 0.5)
      y  = step(h1 + h2 - 0.5)
    """
    table = read_truth_table(function, inputs)
    count = len(table.inputs)
    if 1 << count > limits.FUNCTION_POINTS:
        fault = f"its Karnaugh map would have 2^{count:,} cells, and the limit is {limits.FUNCTION_POINTS:,}."
        raise InputError(f"{fault} Use fewer inputs, or build a circuit or a lookup.", "function")
    every_row = (1 << (1 << count)) - 1
    cover = _grouping()(table.mask(1), every_row & ~table.mask(0), count)
    require_size(cover.groups + 1, cover.literals + cover.groups)
    wiring = Wiring(table.inputs)
    wiring.any_of([wiring.all_of(term) for term in cover.terms(wiring.inputs)])
    return Construction(wiring.network(), {"equals": function, "on": "bits"})
