"""Holes in several inputs: parts such as sin(u)/u, which depend on the inputs through one term u.

Such a part is a function of one variable, so germs give its limit at u = 0, and enclose it on the boxes
near u = 0, where its own formula gives no bound.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from uatproof.algebra import exact
from uatproof.algebra.exact import Undecided
from uatproof.algebra.germs import Germ, Germs
from uatproof.algebra.graph import fold, postorder
from uatproof.algebra.term import ONE, Term, is_partial, linear, rebuild, replace, stretched, variable, variables
from uatproof.arithmetic.intervals import Intervals

_U = variable("the distance from the hole")
_LENGTH = 5
_LEVELS = (2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 22, 27, 34, 44, 60, 100)
"""The germs are taken on the stretches 0 < |u| <= 2^-level."""


@dataclass(frozen=True)
class Fill:
    stand_in: Term
    part: Term
    u: Term
    shape: Term
    """The part as a function of u."""
    _ranges: dict[int, tuple[Fraction | None, Fraction | None]] = field(default_factory=dict)

    def _germs(self, level: int) -> tuple[Germs, list[Germ]]:
        """On each side of the hole where the part can be defined."""
        germs, found = Germs(Fraction(1, 2**level), _LENGTH), []
        rooted = [n.args[0] for n in postorder([self.shape]) if is_partial(n) and (n.data == "log" or n.data % 1)]
        for side in (1, -1):
            # A root of a negative number puts the whole side outside the domain, unless if() may avoid it.
            given = {_U: germs.line(Fraction(0), Fraction(side))}
            avoidable = any(node.op == "select" for node in postorder([self.shape]))
            if avoidable or all(any(germs.signs(argument)[1:]) for argument in germs.of(rooted, given)):
                found += germs.of([self.shape], given)
        return germs, found

    @property
    def is_removable(self) -> bool:
        germs, sides = self._germs(30)
        limits = [limit for side in sides if (limit := germs.limit(side)) is not None]
        return 0 < len(limits) == len(sides) and not exact.compare(limits[0], limits[-1])

    def enclosure(self, u: Intervals) -> Intervals:
        """The part's values for u != 0 in these intervals."""
        arithmetic, sizes = u.arithmetic, u.magnitude.astype(float)
        levels = np.array(_LEVELS)
        reached = (sizes[..., None] < 0.5**levels).sum(axis=-1)
        values = u.hull(arithmetic.between(None, None))
        for count in np.unique(reached[reached > 0]):
            if (level := _LEVELS[count - 1]) not in self._ranges:
                germs, sides = self._germs(level)
                self._ranges[level] = germs.range(sides[0]).hull(germs.range(sides[-1])).ends()
            values = arithmetic.between(*self._ranges[level]).where(reached == count, values)
        return values


def _is_singular(node: Term) -> bool:
    return is_partial(node) and not node.closed and (node.data == "log" or node.data < 0)


def _hole_of(base: Term) -> tuple[Term, Fraction] | None:
    """The innermost term of which the base is a function, and a value of that at which the base is 0."""
    anchor, centres = base, [Fraction(0)]
    while len(anchor.args) == 1:
        factor, _, shift = stretched(anchor)
        anchor, centres = anchor.args[0], [-shift / factor, Fraction(0)]
    # Unless the anchor is analytic and not constant, it could take that value on a whole region.
    if any(node.op == "select" or (is_partial(node) and not node.closed) for node in postorder([anchor])):
        return None
    points = ({x.data: Fraction(k + i * i, 7) for i, x in enumerate(variables([anchor]))} for k in (1, 3))
    if not exact.compare(*(exact.evaluate([anchor], point)[0] for point in points)):
        return None
    return next(((anchor, c) for c in centres if not exact.sign(replace([base], {anchor: c})[0])), None)


def _filled(terms: Sequence[Term], anchor: Term, centre: Fraction, number: int) -> tuple[list[Term], list[Fill]]:
    """Put a stand-in for each largest part that depends only on the anchor and may be singular."""
    fills: dict[Term, Fill] = {}

    def stand_in(part: Term) -> Term:
        [shape] = replace([part], {anchor: _U + centre})
        if part not in fills and any(map(_is_singular, postorder([shape]))):
            fills[part] = Fill(variable(f"fill {number + len(fills)}"), part, anchor - centre, shape)
        return fills[part].stand_in if part in fills else part

    def visit(node: Term, args: list[tuple[Term, Term]]) -> tuple[Term, Term]:
        """The node as a product of a part that depends only on the anchor, and of the rest."""
        if node is anchor or node.closed or (args and all(rest is ONE for _, rest in args)):
            return node, ONE
        if node.op == "product":
            return args[0][0] * args[1][0], args[0][1] * args[1][1]
        if node.op != "linear":
            return ONE, rebuild(node, [stand_in(own) * rest for own, rest in args])
        weighted = list(zip(node.data[0], args))
        alone = stand_in(linear([(weight, own) for weight, (own, rest) in weighted if rest is ONE], node.data[1]))
        return ONE, alone + linear([(w, stand_in(own) * rest) for w, (own, rest) in weighted if rest is not ONE])

    parts = fold(terms, visit, lambda node: node is anchor or node.closed)
    return [stand_in(own) * rest for own, rest in parts], list(fills.values())


def fill(terms: Sequence[Term]) -> tuple[list[Term], list[Fill]]:
    """The terms with stand-ins for their parts that have a removable hole, and those parts."""
    terms, fills = list(terms), list[Fill]()
    for base in dict.fromkeys(node.args[0] for node in postorder(terms) if _is_singular(node)):
        with suppress(Undecided):
            if base in postorder(terms) and (hole := _hole_of(base)):
                changed, more = _filled(terms, *hole, len(fills))
                nested = {f.stand_in for f in fills} & set(variables([hole[0]]))
                if not nested and all(found.is_removable for found in more):
                    terms, fills = changed, fills + more
    return terms, fills
