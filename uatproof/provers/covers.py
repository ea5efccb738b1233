"""Finds the subdivision that a certificate gives for a goal, with few boxes and low degrees, for a quick replay."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from uatproof import clock
from uatproof.algebra import exact
from uatproof.algebra.exact import Undecided
from uatproof.algebra.graph import postorder
from uatproof.algebra.piecewise import zeros
from uatproof.algebra.program import bend
from uatproof.algebra.term import Real, Term, substitute, variables
from uatproof.arithmetic.doubles import DOUBLES, OutOfRange
from uatproof.arithmetic.multiprecision import multiprecision
from uatproof.arithmetic.rational import fraction_text, simplest_between
from uatproof.checker.kinks import Box, Polynomials, settled, signs_on
from uatproof.checker.subdivision import Enclosure, cut, halves
from uatproof.model.domain import Interval
from uatproof.provers.boxes import degree_for, influence
from uatproof.provers.goal import Goal
from uatproof.provers.patches import is_piecewise_polynomial

_REPLAY_BITS, _PRECISIONS = 80, (128, 512, 2048)
_MOST_STEPS, _MOST_SETTINGS, _MOST_KINKS = 2**19, 2**14, 200
_OPEN_BOXES, _PRECISE_BOXES = 2**14, 2**7
_LOOK_AHEAD = 2**12
"""A round in doubles takes about as long for up to so many nodes times boxes."""
_NEAR_BITS, _SHALLOW, _PROBES = 48, 2, 16
_FAR = Fraction(2**200)


class _NoCover(Exception):
    pass


def _near(x: Real) -> tuple[Fraction, Fraction]:
    return exact.bounds(x, _NEAR_BITS)


def _inner(interval: Interval, share: Fraction) -> Fraction:
    """A number about so far along the interval, or near its finite end."""
    low, high = (None if end is None else _near(end)[0] for end in (interval.low, interval.high))
    if low is None:
        return share if high is None else high - share * (1 + abs(high))
    return low + share * (1 + abs(low) if high is None else high - low)


def _point(interval: Interval, share: Fraction) -> Interval:
    at = _inner(interval, share)
    return Interval(at, at, True, True)


def _far(interval: Interval) -> Interval:
    """The far end of an unbounded interval, or a point of any other."""
    if interval.high is None:
        return Interval(_FAR, None)
    return Interval(None, -_FAR) if interval.low is None else _point(interval, Fraction(3, 8))


def _cuts(node: Term, p: tuple[Real, ...], interval: Interval) -> list[tuple[Fraction, int]]:
    """Numbers and sides at which to cut, so that the choice comes closer to being settled."""
    inside, found = Interval(interval.low, interval.high), [x for x in zeros(p) if interval.contains(x)]
    cuts = []
    for x in found:
        if not isinstance(x, Fraction):
            cuts += [(end, 0) for end in _near(x) if inside.contains(end)]
        elif inside.contains(x):
            before = node.args[3 if exact.sign(p[-1]) < 0 else 1]
            cuts.append((x, int(len(p) == 2 and before is node.args[2])))
        elif len(signs_on(p, interval)) == 2:
            cuts.append((x, int(x == interval.low)))
    if not cuts and not any(map(inside.contains, found)):
        # With no root inside, the Bernstein coefficients have one sign on parts that are small enough.
        at = simplest_between(*sorted(_inner(interval, Fraction(k, 8)) for k in (3, 5)))
        cuts += [(at, 0)] if inside.contains(at) and len(signs_on(p, interval)) == 3 else []
    return cuts


def _next_cut(condition: Term, box: Box) -> tuple[str, Fraction, int] | None:
    """The middle one of the places where a polynomial test changes. In several variables, bends need no cut."""
    nodes, polynomials = postorder([condition], lambda node: node.closed), Polynomials()
    is_line = sum(node.op == "variable" for node in nodes) == 1
    cuts: dict[str, set[tuple[Fraction, int]]] = {}
    for node in nodes:
        test = polynomials(node.args[0]) if node.op == "select" and not node.closed else None
        if test and test[0] and (is_line or not bend(node)):
            with suppress(Undecided):
                cuts.setdefault(test[0], set()).update(_cuts(node, test[1], box[test[0]]))
    for name, places in sorted(cuts.items()):
        if places and (len(places) <= _MOST_KINKS or is_piecewise_polynomial([condition])):
            return name, *sorted(places)[len(places) // 2]
    return None


class _Halving:
    """Halves a box until a condition's enclosure is true on every part. A part is named by its path of 0s and 1s."""

    def __init__(self, condition: Term, box: Box) -> None:
        self._condition, self._open = condition, {"": box}
        self._inputs, self._nodes = variables([condition]), postorder([condition], lambda node: node.closed)
        self._axes, self._order = list[str](), self._axis_order(box)
        self._leaves: dict[str, tuple[Box, int]] = {}
        self.bits = _REPLAY_BITS

    def _axis_order(self, box: Box) -> Iterator[str]:
        """The variable to halve at each depth: that whose width, times its weights, is largest."""
        sizes = {}
        for x, [weight] in zip(self._inputs, influence(self._nodes, self._inputs)):
            sizes[x.data] = Fraction(weight) * abs(_inner(box[x.data], Fraction(1)) - _inner(box[x.data], Fraction(0)))
        while True:
            yield (name := max(sorted(sizes), key=sizes.__getitem__))
            sizes[name] /= 2

    def _halved(self, boxes: dict[str, Box]) -> dict[str, Box]:
        """The halves of boxes of one depth."""
        depth = len(next(iter(boxes)))
        self._axes += itertools.islice(self._order, max(0, depth + 1 - len(self._axes)))
        pairs = ((path, halves(box, self._axes[depth])) for path, box in boxes.items())
        return {path + side: half for path, pair in pairs for side, half in zip("01", pair)}

    def _round(self, enclosure: Enclosure, degree: int, *, look_ahead: bool = False) -> dict[str, Box]:
        """Enclose the open boxes, and while that is cheap their parts too. Returns the smallest that stay open."""
        levels, room = [self._open], min(64, _LOOK_AHEAD // len(self._nodes)) if look_ahead else 0
        while 4 * len(levels[-1]) <= room:
            levels.append(self._halved(levels[-1]))
        boxes, covered = {path: box for level in levels for path, box in level.items()}, set[str]()
        holds, fails = enclosure(list(boxes.values()), degree)
        if fails.any():
            raise _NoCover
        for path, done in zip(boxes, holds):
            if done and path[:-1] not in covered:
                self._leaves[path] = boxes[path], degree
            if done or path[:-1] in covered:
                covered.add(path)
        return {path: box for path, box in levels[-1].items() if path not in covered}

    def _is_blurred(self, enclosure: Enclosure) -> bool:
        """Whether rounding, not their size, is what keeps most boxes open: single points of them stay open too."""
        boxes = list(self._open.values())[:: 1 + len(self._open) // _PROBES]
        points = [{x: _point(box[x], Fraction(53 + 97 * i % 150, 256)) for i, x in enumerate(box)} for box in boxes]
        holds, fails = enclosure(points, 0)
        if fails.any():
            raise _NoCover
        return bool(2 * holds.sum() < len(points))

    def _has_open_tail(self, enclosure: Enclosure) -> bool:
        """Whether an unbounded box stays open however far out it starts, as when terms that grow have to cancel."""
        tails = [box for box in self._open.values() if any(None in (i.low, i.high) for i in box.values())][:_PROBES]
        far = [{x: _far(interval) for x, interval in box.items()} for box in tails]
        return bool(far) and not enclosure(far, 0)[0].all()

    def _has_tie(self, enclosure: Enclosure) -> bool:
        """Whether a comparison is a tie at the simplest point of an open box. No precision would settle that."""
        box = next(iter(self._open.values()))
        point = {x: simplest_between(*sorted(_inner(i, Fraction(end)) for end in (0, 1))) for x, i in box.items()}
        return not all(map(exact.sign, exact.evaluate(enclosure.tests, point)))

    def _search(self, enclosure: Enclosure, degree: int, most: int) -> None:
        """Halve until no box is open, or this arithmetic can do no more."""
        while self._open:
            self._open = self._round(enclosure, degree, look_ahead=enclosure.arithmetic is DOUBLES)
            depth = len(next(iter(self._open), "")) // len(self._inputs)
            if len(self._open) > most:
                raise _NoCover
            if not self._open or (depth > _SHALLOW and (self._has_open_tail(enclosure) or self._is_blurred(enclosure))):
                return
            if depth > enclosure.arithmetic.bits:
                raise _NoCover
            self._open = self._halved(self._open)

    def _lower_degrees(self, enclosure: Enclosure, highest: int) -> None:
        left = dict(self._leaves)
        for degree in (0, 1, 2, 3, 4, 6):
            if left and degree < highest:
                holds = enclosure([box for box, _ in left.values()], degree)[0]
                self._leaves |= {path: (left.pop(path)[0], degree) for path in itertools.compress([*left], holds)}

    def _in_doubles(self) -> None:
        enclosure, degree = Enclosure(self._condition, DOUBLES), degree_for(len(self._inputs))
        for lower in 0, min(2, degree):
            self._open = self._open and self._round(enclosure, lower)
        if self._open:
            self._search(enclosure, degree, _OPEN_BOXES)
            self._lower_degrees(enclosure, degree)

    def steps(self) -> Iterator[str | int]:
        with suppress(OutOfRange):
            self._in_doubles()
        for bits in _PRECISIONS:
            if self._open:
                self.bits, enclosure = bits, Enclosure(self._condition, multiprecision(bits))
                self._open = self._round(enclosure, 0)
                if self._open and self._has_tie(enclosure):
                    raise _NoCover
                if not self._has_open_tail(enclosure):
                    self._search(enclosure, degree_for(len(self._inputs), precise=True), _PRECISE_BOXES)
        if self._open:
            raise _NoCover
        stack = [""]
        while stack:
            path = stack.pop()
            yield self._leaves[path][1] if path in self._leaves else self._axes[len(path)]
            stack += [] if path in self._leaves else [path + "1", path + "0"]


def cover(goal: Goal) -> dict[str, Any] | None:
    """A proof for ``checker.subdivision.replay``. None if the goal is false, has a smooth tie, or needs too much."""
    space, tree, bits = goal.space, list[Any](), _REPLAY_BITS
    if space.combinations > _MOST_SETTINGS:
        return None
    with suppress(_NoCover, Undecided):
        for setting in space.settings():
            stack: list[tuple[Term, Box]] = [(substitute([goal.condition], setting)[0], space.continuous)]
            while stack:
                clock.tick()
                condition, box = settled(*stack[-1]), stack.pop()[1]
                if len(tree) > _MOST_STEPS or (condition.closed and exact.sign(condition) <= 0):
                    return None
                if condition.closed:
                    tree.append(0)
                elif found := _next_cut(condition, box):
                    name, at, side = found
                    tree.append([name, "<=" if side else "<", fraction_text(at)])
                    stack += [(condition, part) for part in reversed(cut(box, name, at, side))]
                else:
                    tree += (halving := _Halving(condition, box)).steps()
                    bits = max(bits, halving.bits)
        return {"bits": bits, "tree": tree}
    return None
