"""Takes out of a condition the kinks, jumps and comparisons that a box settles exactly.

These are the choices whose test is a polynomial in one variable, with Bernstein coefficients of one sign.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import reduce

from uatproof.algebra import exact, roots
from uatproof.algebra.graph import fold, postorder
from uatproof.algebra.program import bend
from uatproof.algebra.roots import Polynomial
from uatproof.algebra.term import ONE, Term, lift, rebuild, select
from uatproof.model.domain import Interval

Box = Mapping[str, Interval]

_DEGREE = 64
_0, _1 = Fraction(0), Fraction(1)


class Polynomials:
    """For a term that is a polynomial in one variable: its name, which is empty for a constant, and the polynomial."""

    def __init__(self) -> None:
        self._known: dict[Term, tuple[str, Polynomial] | None] = {}

    def __call__(self, term: Term) -> tuple[str, Polynomial] | None:
        for node in postorder([term], lambda n: n in self._known or n.closed or n.op == "select"):
            if node not in self._known:
                self._known[node] = self._of(node)
        return self._known[term]

    def _of(self, node: Term) -> tuple[str, Polynomial] | None:
        if node.closed or node.op == "variable":
            return ("", roots.trimmed([node])) if node.closed else (node.data, (_0, _1))
        parts = [] if node.op == "select" else [part for arg in node.args if (part := self._known[arg])]
        names, factors = {name for name, _ in parts} - {""}, [p for _, p in parts]
        if len(parts) < len(node.args) or len(names) != 1:
            return None
        if node.op == "linear":
            total = roots.trimmed([node.data[1]])
            for weight, p in zip(node.data[0], factors):
                total = roots.add(total, p, weight)
            return names.pop(), total
        if node.op == "apply":
            if isinstance(node.data, str) or node.data.denominator > 1 or not 0 < node.data <= _DEGREE:
                return None
            factors *= int(node.data)
        return (names.pop(), reduce(roots.multiply, factors)) if sum(len(p) - 1 for p in factors) <= _DEGREE else None


def signs_on(p: Polynomial, interval: Interval) -> set[int]:
    """Signs among which are all that the polynomial takes on the interval.

    As t runs through (0, inf), x = (a + b t) / (u + v t) runs through the inside. So p has the signs of
    (u + v t)^n p(x), whose coefficients are positive multiples of Bernstein's; the first and last are p's at the ends.
    """
    if len(p) <= 1:
        return {exact.sign(p[0]) if p else 0}
    if interval.low is None and interval.high is None:
        return {-1, 0, 1}
    a, u = (-_1, _0) if interval.low is None else (interval.low, _1)
    b, v = (_1, _0) if interval.high is None else (interval.high, _1)
    total, power = [p[-1]], [_1]
    for c in p[-2::-1]:
        power = [u * here + v * before for here, before in zip([*power, _0], [_0, *power])]
        total = [a * here + b * before + c * k for here, before, k in zip([*total, _0], [_0, *total], power)]
    signs = [exact.sign(c) for c in total]
    at_ends = {sign for sign, closed in ((signs[0], interval.closed_low), (signs[-1], interval.closed_high)) if closed}
    inside = set(signs) - {0}
    return {-1, 0, 1} if len(inside) == 2 else (inside or {0}) | at_ends


def settled(condition: Term, box: Box) -> Term:
    """A term that equals the condition on the box."""
    polynomials = Polynomials()

    def visit(node: Term, args: list[Term]) -> Term:
        if node.op == "variable" and (low := box[node.data].low) is not None and low == box[node.data].high:
            return lift(low)
        node = rebuild(node, args)
        if node.op == "select" and (test := polynomials(node.args[0])):
            with suppress(exact.Undecided):
                signs = signs_on(test[1], box.get(test[0], Interval()))
                # The branches of a bend agree where its test is 0.
                if len({node.args[2 + sign] for sign in signs}) == 1 or (len(signs) == 2 and bend(node)):
                    return node.args[2 + max(signs, key=abs)]
        return node

    return fold([condition], visit)[0]


def on_side(condition: Term, test: Term, sign: int) -> Term:
    """That the condition holds where a weighted sum has this sign. Choices on multiples of that sum are made."""

    def visit(node: Term, args: list[Term]) -> Term:
        node = rebuild(node, args)
        if node.op == "select" and (own := node.args[0]).op == "linear" and own.args == test.args:
            factor = own.data[0][0] / test.data[0][0]
            if own is factor * test:
                return node.args[2 + sign * exact.sign(factor)]
        return node

    return select(test, *(fold([condition], visit)[0] if side == sign else ONE for side in (-1, 0, 1)))
