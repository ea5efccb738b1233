"""Decides goals on finite spaces by trying every point: in exact fractions, or many at once in integer arrays."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from uatproof import clock
from uatproof.algebra import exact
from uatproof.algebra.exact import Point, Undecided
from uatproof.algebra.graph import postorder
from uatproof.algebra.term import ONE, Real, Term, is_partial, is_transcendental
from uatproof.model.domain import Space
from uatproof.model.lowering import point_text
from uatproof.provers.goal import Fails, Goal, Holds, Open, Outcome

_CHUNK = 2**16
_HELD_VALUES = 2**24
_ARRAY_WORK = 2 * 10**10
_LARGEST_BITS = 2000


def by_evaluation(goal: Goal) -> Outcome:
    method, undecided = "exact evaluation at every input", None
    for i, point in enumerate(goal.space.settings()):
        if not i % 256:
            clock.report(f"{i:,} of {goal.space.combinations:,} inputs")
        try:
            if not exact.holds(goal.condition, point):
                return Fails(method, point)
        except Undecided as error:
            undecided = undecided or Open(f"at {point_text(point)}, {error}")
    return undecided or Holds(method)


@dataclass(frozen=True)
class _Plan:
    """How to compute a node as an integer array over a fixed denominator, with no entry larger than ``size``."""

    denominator: int
    size: int
    compute: Callable[[list[Any]], Any]

    @property
    def bits(self) -> int:
        return max(self.size, self.denominator).bit_length()


def _times(array: Any, factor: int) -> Any:
    return array if factor == 1 else array * factor


def _plan(node: Term, args: list[_Plan]) -> _Plan:
    import numpy as np

    if node.op == "number":
        return _Plan(node.data.denominator, abs(node.data.numerator), lambda _: node.data.numerator)
    if node.op == "product":
        return _Plan(args[0].denominator * args[1].denominator, args[0].size * args[1].size, lambda xs: xs[0] * xs[1])
    if node.op == "apply":
        k = int(node.data)
        return _Plan(args[0].denominator ** k, args[0].size ** k, lambda xs: xs[0] ** k)
    if node.op == "linear":
        ratios = [weight / arg.denominator for weight, arg in zip(node.data[0], args)]
        denominator = math.lcm(node.data[1].denominator, *(ratio.denominator for ratio in ratios))
        factors, bias = [int(ratio * denominator) for ratio in ratios], int(node.data[1] * denominator)

        def add(xs: list[Any]) -> Any:
            # Small arrays first: a sum over k variables then grows to full size only at its last term.
            return sum((_times(x, f) for x, f in sorted(zip(xs, factors), key=lambda p: np.shape(p[0]))), bias)

        return _Plan(denominator, abs(bias) + sum(abs(f) * max(arg.size, 1) for f, arg in zip(factors, args)), add)
    denominator = math.lcm(*(arg.denominator for arg in args[1:]))
    scales = [denominator // arg.denominator for arg in args[1:]]

    def choose(xs: list[Any]) -> Any:
        negative, zero, positive = (_times(x, scale) for x, scale in zip(xs[1:], scales))
        if node.args[2] is node.args[3]:
            return np.where(xs[0] < 0, negative, positive)
        return np.where(
            xs[0] > 0, positive, negative if node.args[1] is node.args[2] else np.where(xs[0] < 0, negative, zero)
        )

    return _Plan(denominator, max(max(arg.size, 1) * scale for arg, scale in zip(args[1:], scales)), choose)


@dataclass(frozen=True)
class Tally:
    total: int
    wrong: int
    first: Point | None


class Grid:
    """Conditions on a finite space, in integer arrays. Sizes are bounded beforehand, so nothing overflows."""

    def __init__(self, space: Space, terms: Sequence[Term]) -> None:
        self._space, self._terms, self._nodes = space, terms, postorder(terms)
        self._plans: dict[Term, _Plan] = {}
        # Each dimension has the variables that run along it. Those of a table run together.
        self._dimensions: list[dict[str, Sequence[Any]]] = [{name: axis.members} for name, axis in space.free.items()]
        if space.rows:
            self._dimensions.insert(0, dict(zip(space.tabled, zip(*space.rows))))
        self._integers: dict[str, tuple[Sequence[int], int]] = {}

    def is_feasible(self) -> bool:
        """Whether the conditions are piecewise polynomial in rational numbers, and the work is moderate."""
        if self._space.combinations * len(self._nodes) > _ARRAY_WORK:
            return False
        for name, column in itertools.chain.from_iterable(d.items() for d in self._dimensions):
            if isinstance(column, range):
                self._integers[name] = column, 1
                continue
            if any(isinstance(value, Term) for value in column):
                return False
            denominator = math.lcm(*(value.denominator for value in column))
            self._integers[name] = (
                [value.numerator * (denominator // value.denominator) for value in column],
                denominator,
            )
        for node in self._nodes:
            clock.tick()
            if node.op == "root" or is_transcendental(node) or is_partial(node):
                return False
            if node.op == "apply" and node.data * (self._plans[node.args[0]].bits - 1) > _LARGEST_BITS:
                return False
            if node.op == "variable":
                integers, denominator = self._integers[node.data]
                ends = (integers[0], integers[-1]) if isinstance(integers, range) else integers
                self._plans[node] = _Plan(denominator, max(map(abs, ends)), lambda xs: xs)
            else:
                self._plans[node] = _plan(node, [self._plans[arg] for arg in node.args])
            if self._plans[node].bits > _LARGEST_BITS:
                return False
        return True

    def _chunks(self) -> tuple[int, Any]:
        """For each chunk, a range of indices along each dimension."""
        room, cuts = min(_CHUNK, max(1, _HELD_VALUES // len(self._nodes))), list[list[range]]()
        for dimension in reversed(self._dimensions):
            length = len(next(iter(dimension.values())))
            cuts.insert(0, [range(i, min(i + room, length)) for i in range(0, length, room)])
            room = max(1, room // length)
        return math.prod(map(len, cuts)), itertools.product(*cuts)

    def tally(self, *, stop_at_first: bool = False) -> Tally:
        """Count the points where the first term holds, and those of them where the second does not."""
        import numpy as np

        largest = max(plan.size for plan in self._plans.values())
        kind: Any = (
            np.int16 if largest < 2**15 else np.int32 if largest < 2**31 else np.int64 if largest < 2**63 else object
        )
        total, wrong, first = 0, 0, None
        count, chunks = self._chunks()
        for done, chunk in enumerate(chunks):
            clock.report(f"{done / count:.0%} of {self._space.combinations:,} inputs")
            long = [i for i, indices in enumerate(chunk) if len(indices) > 1]
            shape = [len(chunk[i]) for i in long] or [1]
            values: dict[Any, Any] = {}
            for i, (dimension, indices) in enumerate(zip(self._dimensions, chunk)):
                for name in dimension:
                    column = np.array(
                        self._integers[name][0][indices.start : indices.stop], dtype=kind if largest >= 2**63 else None
                    )
                    values[name] = column.reshape([len(indices) if i == j else 1 for j in long] or [1])
            for node in self._nodes:
                clock.tick()
                args = values[node.data] if node.op == "variable" else [values[arg] for arg in node.args]
                values[node] = np.array(self._plans[node].compute(args), dtype=kind, ndmin=len(shape), copy=None)
            counted, holds = (np.broadcast_to(values[term] != 0, shape) for term in self._terms)
            failing = counted & ~holds
            total, wrong = total + int(counted.sum()), wrong + int(failing.sum())
            if wrong and first is None:
                offsets = dict(zip(long, np.unravel_index(int(failing.argmax()), shape)))
                first = self._point([indices[offsets.get(i, 0)] for i, indices in enumerate(chunk)])
                if stop_at_first:
                    break
        return Tally(total, wrong, first)

    def _point(self, indices: Sequence[int]) -> dict[str, Real]:
        return {name: Fraction(column[i]) for d, i in zip(self._dimensions, indices) for name, column in d.items()}


def by_arrays(goal: Goal) -> Outcome:
    grid, method = Grid(goal.space, [ONE, goal.condition]), "exact evaluation at every input, in integer arrays"
    if not grid.is_feasible():
        return Open("")
    first = grid.tally(stop_at_first=True).first
    return Holds(method) if first is None else Fails(method, first)
