"""Cells: convex sets cut out by linear inequalities, on which piecewise-linear terms become affine. All is exact."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import mul

from uatproof.algebra.graph import postorder
from uatproof.algebra.term import Term, apply, plain

Row = tuple[int, ...]
"""(a_1, ..., a_n, b), for a.x + b."""
Affine = tuple[Row, int]
"""A row over a positive denominator, in lowest terms."""
Fact = tuple[Row, bool]
"""row > 0 if it is strict, and else row >= 0."""


def _plain(number: Fraction | int) -> Fraction | int:
    """Integers are much quicker than fractions."""
    return number.numerator if number.denominator == 1 else number


def _sign(number: Fraction | int) -> int:
    return (number > 0) - (number < 0)


def negated(row: Row) -> Row:
    return tuple([-a for a in row])


def primitive(row: Sequence[int]) -> Row:
    """The shortest positive multiple."""
    common = math.gcd(*row) or 1
    return tuple([a // common for a in row])


def _sum(weights: Sequence[Fraction | int], parts: Sequence[Affine], bias: Fraction | int = 0) -> Affine:
    below = [weight.denominator * part[1] for weight, part in zip(weights, parts)]
    common = math.lcm(bias.denominator, *below)
    factors = [weight.numerator * (common // d) for weight, d in zip(weights, below)]
    row = [sum(map(mul, factors, column)) for column in zip(*[part[0] for part in parts])]
    row[-1] += bias.numerator * (common // bias.denominator)
    whole = primitive([*row, common])
    return whole[:-1], whole[-1]


def constant(value: Affine | None) -> Fraction | int | None:
    if value is None or any(value[0][:-1]):
        return None
    return value[0][-1] if value[1] == 1 else Fraction(value[0][-1], value[1])


@dataclass
class Cell:
    """The points that meet some facts, and the nodes of one term that are known to be affine on them."""

    names: Sequence[str]
    facts: list[Fact]
    floors: dict[Row, tuple[Fraction, bool]]
    """For a primitive a, the best (c, strict) among the facts that say a.x >= c or a.x > c."""
    values: dict[Term, Affine]
    pending: list[Term]

    @staticmethod
    def everywhere(names: Sequence[str], term: Term) -> Cell:
        return Cell(names, [], {}, {}, postorder([term]))

    def narrowed(self, *facts: Fact) -> Cell:
        cell = Cell(self.names, [*self.facts, *facts], dict(self.floors), dict(self.values), [])
        for row, strict in facts:
            if size := math.gcd(*row[:-1]):
                direction, floor = primitive(row[:-1]), (Fraction(-row[-1], size), strict)
                cell.floors[direction] = max(floor, cell.floors.get(direction, floor))
        for node in self.pending:
            if (value := cell._value(node)) is None:
                cell.pending.append(node)
            else:
                cell.values[node] = value
        return cell

    def _least_sign(self, row: Row) -> int:
        """A lower bound on the sign of the row, from the one fact that is parallel to it."""
        if not (size := math.gcd(*row[:-1])):
            return _sign(row[-1])
        if (known := self.floors.get(primitive(row[:-1]))) is None:
            return -1
        return _sign(size * known[0].numerator + row[-1] * known[0].denominator) or int(known[1])

    def _signs_of_gate(self, test: Term) -> range:
        """A sum of nodes that have few values may get its sign before all of them are known."""
        if not all(arg.values for arg in test.args) or not any(map(self.values.__contains__, test.args)):
            return range(-1, 2)
        low = high = _plain(test.data[1])
        for weight, arg in zip(map(_plain, test.data[0]), test.args):
            known = constant(self.values.get(arg))
            parts = [weight * _plain(value) for value in (arg.values or () if known is None else [known])]
            low, high = low + min(parts), high + max(parts)
        return range(_sign(low), _sign(high) + 1)

    def signs(self, test: Term) -> range:
        """The signs that a node may have here."""
        if test not in self.values:
            return self._signs_of_gate(test) if test.op == "linear" else range(-1, 2)
        row = self.values[test][0]
        return range(self._least_sign(row), 1 - self._least_sign(negated(row)))

    def _number(self, value: Fraction) -> Affine:
        return (*[0] * len(self.names), value.numerator), value.denominator

    def _choice(self, node: Term) -> Affine | None:
        test, signs = node.args[0], self.signs(node.args[0])
        first, *others = [self.values.get(node.args[2 + sign]) for sign in signs] or [None]
        if all(other == first for other in others):
            return first
        if len(signs) == 2 and first and others[0] and test in self.values:
            # Branches that differ by a multiple of the test agree where it is 0, so the other one serves for both.
            gap, row = primitive(_sum([1, -1], [first, others[0]])[0]), primitive(self.values[test][0])
            if gap in (row, negated(row)):
                return first if signs[0] else others[0]
        return None

    def _value(self, node: Term) -> Affine | None:
        if node.op == "select":
            return self._choice(node)
        if not all(map(self.values.__contains__, node.args)):
            return None
        args = [self.values[arg] for arg in node.args]
        match node.op:
            case "number":
                return self._number(node.data)
            case "variable" if node.data in self.names:
                return (*[int(name == node.data) for name in self.names], 0), 1
            case "linear":
                return _sum(node.data[0], args, node.data[1])
            case "product":
                for one, other in args, args[::-1]:
                    if (factor := constant(one)) is not None:
                        return _sum([factor], [other])
            case "apply" if (z := constant(args[0])) is not None:
                if isinstance(value := plain(apply(node.data, z)), Fraction):
                    return self._number(value)
        return None
