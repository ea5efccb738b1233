"""A piecewise-linear term as a network of whole layers, in NumPy doubles.

Each node gets a column. A stage is a run of columns of one kind, which depend only on earlier stages.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from uatproof.algebra import exact
from uatproof.algebra.graph import postorder
from uatproof.algebra.program import bend
from uatproof.algebra.term import ZERO, Real, Term, is_truth
from uatproof.arithmetic.doubles import DOUBLES
from uatproof.clock import tick

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Kind = Literal["input", "constant", "linear", "relu", "jump"]

_MOST_ENTRIES = 2**25


class Unsuitable(Exception):
    """The term cannot be relaxed in doubles. The message says why."""


@dataclass(eq=False)
class Stage:
    """By kind, a column is an input, a constant, a weighted sum, max(0, the same column of ``source``), or a select."""

    kind: Kind
    depth: int
    members: list[Any] = field(default_factory=list)
    source: Stage | None = None
    columns: slice = field(init=False)
    weights: dict[Stage, Floats] = field(default_factory=dict)
    """Of a linear stage: for each stage that it reads, the nearest doubles, with a row for each sum."""
    bias: Floats = field(init=False)
    args: Indices = field(init=False)
    """Of a stage of jumps: four rows of columns, for the tests and the three branches."""

    @property
    def width(self) -> int:
        return self.source.width if self.source else len(self.members)


Slot = tuple[Stage, int]


def around(lows: Sequence[Real], highs: Sequence[Real]) -> tuple[Floats, Floats]:
    """Doubles at or below the first numbers, and at or above the second."""
    below, above = [exact.bounds(low)[0] for low in lows], [exact.bounds(high)[1] for high in highs]
    return DOUBLES.enclose(below).lo, DOUBLES.enclose(above).hi


def _nearest(numbers: Sequence[Fraction]) -> list[float]:
    try:
        return [top / bottom for top, bottom in map(Fraction.as_integer_ratio, numbers)]
    except OverflowError:
        raise Unsuitable("a weight is too large for doubles") from None


def _column(slot: Slot) -> int:
    return int(slot[0].columns.start + slot[1])


class Stages:
    def __init__(self, term: Term, names: Sequence[str]) -> None:
        self.inputs, self.constants = Stage("input", 0, list(names)), Stage("constant", 0)
        self._stages: dict[Any, Stage] = {"input": self.inputs, "constant": self.constants}
        self._slots: dict[Term, Slot] = {}
        nodes = postorder([term], lambda node: node.closed)
        for node in nodes:
            tick()
            self._slots[node] = self._slot(node)
        self.order, self.width = sorted(self._stages.values(), key=lambda stage: stage.depth), 0
        for stage in self.order:
            stage.columns = slice(self.width, self.width + stage.width)
            self.width += stage.width
        self._fill()
        self.limits = around(self.constants.members, self.constants.members)
        self.result = _column(self._slots[term])
        self.tests, self.truths = np.zeros((2, self.width), bool)
        """Which columns are tests of selects, and which are evidently 0 or 1."""
        self.tests[[_column(self._slots[n.args[0]]) for n in nodes if n.op == "select" and not n.closed]] = True
        self.truths[[_column(self._slots[node]) for node in nodes if is_truth(node)]] = True

    def _add(self, kind: Kind, args: Sequence[Slot], member: Any) -> Slot:
        depth = 1 + max(stage.depth for stage, _ in args)
        stage = self._stages.setdefault((kind, depth), Stage(kind, depth))
        stage.members.append((args, member))
        return stage, stage.width - 1

    def _sum(self, args: Sequence[Slot], weights: Sequence[Fraction], bias: Fraction) -> Slot:
        if len(merged := dict(zip(args, weights))) < len(args):  # Two spellings of one ReLU share a column.
            merged = dict.fromkeys(args, Fraction(0))
            for slot, weight in zip(args, weights):
                merged[slot] += weight
        return self._add("linear", list(merged), _nearest([*merged.values(), bias]))

    def _slot(self, node: Term) -> Slot:
        if node.closed:
            self.constants.members.append(node)
            return self.constants, self.constants.width - 1
        if node.op == "variable":
            return self.inputs, self.inputs.members.index(node.data)
        args = [self._slots[arg] for arg in node.args]
        if node.op == "linear":
            return self._sum(args, *node.data)
        if node.op != "select":
            raise Unsuitable("the claim is not piecewise linear with rational weights")
        source, index = args[0]
        if is_truth(node) or not (k := bend(node)):
            return self._add("jump", args, None)
        relu = self._stages.setdefault(source, Stage("relu", source.depth + 1, source=source)), index
        return relu if k == 1 and node.args[1] is ZERO else self._sum([args[1], relu], [Fraction(1), k], Fraction(0))

    def _fill(self) -> None:
        entries = 0
        for stage in self.order:
            if stage.kind == "jump":
                stage.args = np.array([[_column(slot) for slot in args] for args, _ in stage.members]).T
            if stage.kind != "linear":
                continue
            stage.bias = np.array([numbers[-1] for _, numbers in stage.members], float)
            sources = dict.fromkeys(source for args, _ in stage.members for source, _ in args)
            if (entries := entries + stage.width * sum(source.width for source in sources)) > _MOST_ENTRIES:
                raise Unsuitable("the network is too large to hold as matrices")
            stage.weights = {source: np.zeros((stage.width, source.width)) for source in sources}
            for row, (args, numbers) in enumerate(stage.members):
                for (source, index), weight in zip(args, numbers):
                    stage.weights[source][row, index] = weight
