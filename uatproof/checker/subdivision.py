"""Replays a subdivision: a tree of cuts, on each of whose leaves a condition is enclosed and found true."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from uatproof.algebra import exact
from uatproof.algebra.graph import postorder
from uatproof.algebra.logic import all_of
from uatproof.algebra.program import Program, enclose_in, non_negative, truth
from uatproof.algebra.term import (
    ONE,
    Real,
    Term,
    is_truth,
    linear,
    plain,
    replace,
    select,
    substitute,
    variable,
    variables,
)
from uatproof.arithmetic.ceilings import ceiling
from uatproof.arithmetic.doubles import DOUBLES, OutOfRange
from uatproof.arithmetic.intervals import Arithmetic, Intervals, Mask, concatenate
from uatproof.arithmetic.multiprecision import multiprecision
from uatproof.arithmetic.taylor import Taylor, basis
from uatproof.checker.failures import Rejected, require
from uatproof.checker.kinks import Box, on_side, settled
from uatproof.checker.trees import leaves
from uatproof.errors import listed
from uatproof.formats.certificate_values import read_fraction
from uatproof.model.domain import Interval, Space

_BITS, _DEGREES, _MONOMIALS = range(64, 4097), range(21), 2000
_BATCH_VALUES = 2**18
_MPMATH_WORK = 2 * 10**6
"""About as many operations on intervals as mpmath is asked for. Past that, doubles go first."""

Leaves = dict[tuple[Term, int], list[Box]]
"""For a condition and a degree, the boxes."""


def _cut(box: Box, name: str, at: Real, side: int) -> tuple[Box, Box]:
    """The parts before and after a number. With side 1 it belongs to the first, and with 0 to the second."""
    start, end = box[name].edges
    return {**box, name: Interval.between(start, (at, side))}, {**box, name: Interval.between((at, side), end)}


def halves(box: Box, name: str) -> tuple[Box, Box]:
    low, high = box[name].low, box[name].high
    if low is not None and high is not None:
        return _cut(box, name, plain((low + high) / 2), 0)
    end, way = (low, 1) if high is None else (high, -1)
    return _cut(box, name, Fraction(0) if end is None else plain(end + way * (1 + abs(exact.bounds(end)[0]))), 0)


def _hypotheses(condition: Term) -> Term:
    """Of a condition "if A, then if B, then C": A and B. They hold wherever it fails."""
    found = []
    while condition.op == "select" and len(rest := set(condition.args[1:]) - {ONE}) == 1:
        test, *branches = condition.args
        if not (condition := rest.pop()).closed:
            found.append(select(test, *(int(branch is not ONE) for branch in branches)))
    return all_of(found)


def compared(condition: Term) -> list[Term]:
    """The outermost numbers whose signs the condition looks at."""

    def is_number(node: Term) -> bool:
        return node.op != "select" or not is_truth(node)

    return [node for node in postorder([condition], is_number) if is_number(node) and node.op != "number"]


class Enclosure:
    """Encloses a condition on boxes. Its comparisons need only be enclosed at the points where it may fail."""

    def __init__(self, condition: Term, arithmetic: Arithmetic) -> None:
        self.arithmetic, self.inputs = arithmetic, sorted(variables([condition]), key=lambda x: x.data)
        self.tests = compared(condition)
        stand_ins = {test: variable(f"test {i}") for i, test in enumerate(self.tests)}
        self._constraints = non_negative(_hypotheses(condition))
        self._numbers = Program([condition, *self.tests, *self._constraints], self.inputs, arithmetic)
        self._logic = Program(replace([condition], stand_ins), list(stand_ins.values()), arithmetic)

    def _sides(self, intervals: Sequence[Interval]) -> Intervals:
        arithmetic, ends = self.arithmetic, np.array([(i.low, i.high) for i in intervals], dtype=object)
        is_rational = np.array([[isinstance(end, Fraction) for end in pair] for pair in ends])
        found = arithmetic.enclose(np.where(is_rational, ends, 0))
        for i, j in np.argwhere(~is_rational):
            found[[i], j] = arithmetic.between(None, None) if ends[i, j] is None else enclose_in(arithmetic, ends[i, j])
        return Intervals(found.lo[None, :, 0], found.hi[None, :, 1], arithmetic)

    def _truth(self, boxes: Sequence[Box], degree: int) -> tuple[Mask, Mask]:
        ends = concatenate([self._sides([box[x.data] for box in boxes]) for x in self.inputs])
        monomials, last = basis(len(self.inputs), max(degree, 1)), len(self.tests)
        models = self._numbers(Taylor.around(monomials, ends) if degree else Taylor.constant(monomials, ends))
        holds, fails = (mask[0] for mask in truth(models))
        if degree and not holds.all():
            tests = models[range(1, last + 1)]
            constraints = [models[[last + 1 + i]] for i in range(len(self._constraints))]
            ranges = Intervals(-ceiling(-tests, constraints), ceiling(tests, constraints), self.arithmetic)
            holds = holds | truth(self._logic(Taylor.constant(monomials, tests.range.meet(ranges))))[0][0]
        return holds, fails

    def __call__(self, boxes: Sequence[Box], degree: int) -> tuple[Mask, Mask]:
        """On which of the boxes the condition surely holds, and on which it surely fails."""
        batch = 1 + _BATCH_VALUES // (self._numbers.size * math.comb(len(self.inputs) + degree, degree))
        holds, fails = zip(*(self._truth(boxes[i : i + batch], degree) for i in range(0, len(boxes), batch)))
        return np.concatenate(holds), np.concatenate(fails)


def parts(case: tuple[Term, Box], step: Any) -> list[tuple[Term, Box]]:
    """What is left to show after a step. A leaf, which is the degree of its Taylor models, has no parts."""
    condition, box = case
    match step:
        case int() if step in _DEGREES and not isinstance(step, bool):
            return []
        case str() if step in box:
            return [(condition, half) for half in halves(box, step)]
        case [str(name), "<" | "<=" as relation, number] if name in box:
            at, side = read_fraction(number), int(relation == "<=")
            far_end = box[name].high if side else box[name].low
            if box[name].contains(at) and (far_end is None or exact.compare(at, far_end)):
                return [(settled(condition, part), part) for part in _cut(box, name, at, side)]
        case [dict(weights), number] if weights.keys() <= box.keys():
            test = linear([(read_fraction(w), variable(name)) for name, w in weights.items()], -read_fraction(number))
            if len(test.args) > 1:
                return [(on_side(condition, test, sign), box) for sign in (-1, 0, 1)]
    raise Rejected("the subdivision has a step that does not divide its box")


def starts(space: Space, condition: Term) -> Iterator[tuple[Term, Box]]:
    """What is to be shown for each setting of the finite variables."""
    for setting in space.settings():
        yield settled(substitute([condition], setting)[0], space.continuous), space.continuous


def _work(condition: Term, degree: int) -> int:
    """Roughly the operations for one box."""
    monomials = math.comb(len(variables([condition])) + degree, degree)
    require(degree < 2 or monomials <= _MONOMIALS, "the degree of the Taylor models is too high for so many inputs")
    nodes = postorder([condition], lambda node: node.closed)
    return sum(2 * (monomials + 1) * len(n.args) + (n.op == "apply") * (300 + 6 * degree * monomials) for n in nodes)


def _left_open(waiting: Leaves, arithmetic: Arithmetic) -> Leaves:
    left: Leaves = {}
    for (condition, degree), boxes in waiting.items():
        try:
            holds = Enclosure(condition, arithmetic)(boxes, degree)[0]
        except OutOfRange:
            holds = np.zeros(len(boxes), dtype=bool)
        if not holds.all():
            left[condition, degree] = [box for box, done in zip(boxes, holds) if not done]
    return left


def replay(space: Space, condition: Term, proof: Mapping[str, Any]) -> str:
    """Returns only if the condition holds on the space, wherever it is defined, and says how that was seen."""
    bits, tree = proof.get("bits"), proof.get("tree")
    if type(bits) is not int or bits not in _BITS or not isinstance(tree, list):
        raise Rejected(f"a subdivision needs a tree, and a precision from {_BITS[0]} to {_BITS[-1]} bits")
    left: Leaves = {}
    used = dict.fromkeys(("exact arithmetic", "mpmath", "doubles"), False)
    for (there, box), degree in leaves(starts(space, condition), tree, parts):
        if there.closed:
            require(exact.sign(there) > 0, "the claim is false on a part of the subdivision")
            used["exact arithmetic"] = True
        else:
            left.setdefault((there, degree), []).append(box)
    is_small = sum(_work(*key) * len(boxes) for key, boxes in left.items()) <= _MPMATH_WORK
    for name, arithmetic in (("mpmath", multiprecision(bits)), ("doubles", DOUBLES))[:: 1 if is_small else -1]:
        before, left = left, _left_open(left, arithmetic)
        used[name] = left != before
    for box, *_ in left.values():
        raise Rejected(f"the enclosure does not show the claim for {listed(f'{x} in {i}' for x, i in box.items())}")
    return f"a subdivision, in {' and '.join(filter(used.get, used))}"
