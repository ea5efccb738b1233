"""Decides piecewise-linear goals on a bounded box: linear bounds prove, and halving the inputs makes them tight.

Floats choose the axes to halve and the points to try. Only ``Relaxation`` and exact evaluation settle anything.
"""

from __future__ import annotations

import heapq
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from uatproof import clock
from uatproof.algebra import exact
from uatproof.algebra.exact import Point, Undecided
from uatproof.algebra.relaxation import Relaxation, batch_size, halves
from uatproof.algebra.stages import Floats, Indices, Stages, Unsuitable, around
from uatproof.algebra.term import Real, substitute
from uatproof.checker.splits import whole_box
from uatproof.model.domain import Interval
from uatproof.provers.goal import Fails, Goal, Holds, Open, Outcome

METHOD = "linear bounds on boxes, in outward-rounded doubles"
_MOST_SETTINGS = 256
_MOST_COORDINATES = 2**22
"""Of all the boxes that are kept, which bounds their memory."""
_SAMPLES = 256
_NEAR_TIE = 1e-6
_TOO_TIGHT = "the claim is too tight for linear bounds in doubles"


def margins(stages: Stages, points: Floats) -> Floats:
    """Roughly how far the condition is from failing at each point: at most 0 where it fails."""
    values, room = np.empty((2, len(points), stages.width))
    for stage in stages.order:
        if stage.kind == "jump":
            test, branches = values[:, stage.args[0]], stage.args[1:]
            sides = np.stack([test < 0, test == 0, test > 0], axis=1)
            value = np.where(sides, values[:, branches], 0).sum(axis=1)
            test = np.where(stages.truths[stage.args[0]], room[:, stage.args[0]], test)
            nearest = np.minimum(np.stack([-test, -abs(test), test], axis=1), room[:, branches]).max(axis=1)
        else:
            if stage.kind == "linear":
                value = sum((values[:, source.columns] @ w.T for source, w in stage.weights.items()), stage.bias)
            elif stage.source:
                value = np.maximum(values[:, stage.source.columns], 0)
            else:
                value = points if stage is stages.inputs else stages.limits[0]
            nearest = np.where(value > 0, np.inf, -np.inf)
        values[:, stage.columns], room[:, stage.columns] = value, nearest
    # A tie that holds comes after one that fails.
    margin = room[:, stages.result]
    return np.where(values[:, stages.result] > 0, np.maximum(margin, 1e-300), np.minimum(margin, 0))


def _axes(bounds: Relaxation, widths: Floats) -> Indices:
    """For each box, the input that accounts for most of the width of the tests whose sign is open."""
    shares = 1e-9 * widths / (widths.max(axis=1, keepdims=True) + 1e-300)
    for planes in bounds.planes:
        at = planes.boxes, planes.columns
        spans = np.abs(planes.slopes).sum(axis=0) * widths[planes.boxes]
        is_open = (bounds.low[at] <= 0) & (bounds.high[at] >= 0)
        np.add.at(shares, planes.boxes, spans * (is_open / (spans.sum(axis=1) + 1e-300))[:, None])
    return np.asarray(shares.argmax(axis=1))


def _suspects(bounds: Relaxation, low: Floats, high: Floats) -> tuple[Indices, Floats]:
    """Points to try, each with its box: the diagonal's centre and ends, and where the last bounds are extreme."""
    boxes, points = [np.arange(len(low))] * 3, [low / 2 + high / 2, low, high]
    for planes in bounds.planes[-2:]:
        kept = slice(None, None, 1 + len(planes.boxes) // (8 * len(low)))
        box = planes.boxes[kept]
        boxes += [box, box]
        points += [np.where(slopes[kept] > 0, low[box], high[box]) for slopes in planes.slopes]
    return np.concatenate(boxes), np.concatenate(points)


def _inside(value: float, axis: Interval) -> Real:
    """The shortest decimal for a double, or the end of the axis if that is passed."""
    number = Fraction(repr(value))
    if axis.low is not None and exact.compare(number, axis.low) < 0:
        return axis.low
    return axis.high if axis.high is not None and exact.compare(number, axis.high) > 0 else number


@dataclass(order=True)
class _Box:
    margin: float
    low: Floats = field(compare=False)
    high: Floats = field(compare=False)
    node: list[Any] = field(compare=False)
    """Its place in the tree. It stays empty for a leaf, and else gets the axis and the nodes of the halves."""


class _Search:
    """For one setting of the finite variables. Boxes in which the condition seems nearest to failing go first."""

    def __init__(self, goal: Goal, setting: Point) -> None:
        self._goal, self._setting, self._axes = goal, setting, goal.space.continuous
        self._whole = low, high = whole_box(goal.space)
        is_open = ~np.array([(axis.closed_low, axis.closed_high) for axis in self._axes.values()]).T
        self._inner = low + is_open[0] * 1e-9 * (high - low), high - is_open[1] * 1e-9 * (high - low)
        """The box in which points are tried. It keeps off the open ends."""
        self._stages = Stages(substitute([goal.condition], setting)[0] if setting else goal.condition, list(self._axes))
        self.tree, self._count = list[Any](), 1
        self._batch, self._waiting = [_Box(0, *self._whole, self.tree)], list[_Box]()

    def _shortened(self, point: Floats) -> Floats:
        """The point rounded inward to ever more decimals. A coordinate that has no room for so few keeps more."""
        (low, high), near = self._inner, [point]
        for scale in 10.0 ** np.arange(12, -1, -1):
            first, last = np.ceil(low * scale), np.floor(high * scale)
            near.append(np.where(first <= last, np.clip(np.rint(point * scale), first, last) / scale, near[-1]))
        return np.array(near[::-1])

    def _counterexample(self, point: Floats) -> Fails | None:
        near = self._shortened(point)
        room = margins(self._stages, near)
        for candidate in np.concatenate([near[room < 0][:1], near[room <= 0][:1], [point]]).tolist():
            reals = {name: _inside(x, axis) for (name, axis), x in zip(self._axes.items(), candidate)}
            found, (low, high) = {**self._setting, **reals}, around([*reals.values()], [*reals.values()])
            nearby = Relaxation(self._stages, np.nextafter([low], -np.inf), np.nextafter([high], np.inf))
            is_inner = bool(nearby.high[0, self._stages.result] <= 0)
            if self._goal.space.contains(found) if is_inner else self._goal.fails_at(found):
                return Fails(METHOD, found, is_inner)
        return None

    def _samples(self) -> Floats:
        low, high = self._whole
        return low + (high - low) * np.random.default_rng(0).random((_SAMPLES, len(low)))

    def _step(self, batch: list[_Box]) -> Fails | Open | list[_Box]:
        """An outcome, or else the halves of those boxes on which the bounds do not prove the condition."""
        low, high = np.array([box.low for box in batch]), np.array([box.high for box in batch])
        bounds = Relaxation(self._stages, low, high)
        if not (unproved := ~bounds.positive).any():
            return []
        owners, points = _suspects(bounds, low, high)
        if self._count == 1:
            owners, points = np.append(owners, [0] * _SAMPLES), np.concatenate([points, self._samples()])
        owners, points = owners[unproved[owners]], np.clip(points[unproved[owners]], *self._inner)
        room, least = margins(self._stages, points), np.full(len(batch), np.inf)
        np.fmin.at(least, owners, room)
        worst = points[[room.argmin()]]
        if room.min() <= 0 and (found := self._counterexample(worst[0])):
            return found
        if room.min() < _NEAR_TIE and not Relaxation(self._stages, worst, worst).positive[0]:
            return Open(_TOO_TIGHT)  # No box around that point can do better than the point alone.
        axes, queued, finest = _axes(bounds, high - low).tolist(), [], (self._whole[1] - self._whole[0]) * 2.0**-60
        for i in np.flatnonzero(unproved).tolist():
            parts = [_Box(least[i], *half, []) for half in halves(low[i], high[i], axes[i])]
            start, middle, end = low[i, axes[i]], parts[0].high[axes[i]], high[i, axes[i]]
            if min(middle - start, end - middle) <= finest[axes[i]]:
                return Open(_TOO_TIGHT)
            batch[i].node[:] = axes[i], *(part.node for part in parts)
            queued += parts
        return queued

    def run(self) -> Fails | Open | None:
        """None once every box is proved. If time runs out no box is lost, so it can be called again."""
        while self._batch:
            clock.report(f"{self._count:,} boxes")
            if not isinstance(queued := self._step(self._batch), list):
                return queued
            self._count += len(queued)
            if self._count * (len(self._axes) + 8) > _MOST_COORDINATES:
                return Open("linear bounds need too many boxes")
            for box in queued:
                heapq.heappush(self._waiting, box)
            self._batch = [heapq.heappop(self._waiting) for _ in self._waiting[: batch_size(self._stages)]]
        return None


def _preorder(tree: list[Any]) -> list[int | None]:
    steps, nodes = list[int | None](), [tree]
    while nodes:
        node = nodes.pop()
        steps.append(node[0] if node else None)
        nodes += node[:0:-1]
    return steps


class LinearBounds:
    """An attempt. Once it has said that the goal holds, ``trees`` has the halvings for each setting."""

    def __init__(self, goal: Goal) -> None:
        self._goal, self.trees = goal, list[list[int | None]]()
        self._search: _Search | None = None

    def __call__(self) -> Outcome:
        space = self._goal.space
        if not space.continuous or space.combinations > _MOST_SETTINGS:
            return Open(f"linear bounds need a real input, and at most {_MOST_SETTINGS} settings of any others")
        try:
            for setting in list(space.settings())[len(self.trees) :]:
                with np.errstate(all="ignore"):
                    self._search = self._search or _Search(self._goal, setting)
                    if outcome := self._search.run():
                        return outcome
                self.trees.append(_preorder(self._search.tree))
                self._search = None
        except (Unsuitable, Undecided) as error:
            return Open(f"linear bounds do not apply: {error}")
        return Holds(METHOD)
