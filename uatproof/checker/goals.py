"""Goals, to which every claim is reduced, and the premises that all claims share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from uatproof.algebra import exact
from uatproof.algebra.exact import Point
from uatproof.algebra.logic import all_of, implies
from uatproof.algebra.term import Term
from uatproof.checker.failures import given, require
from uatproof.model.claim import Setting
from uatproof.model.domain import Space
from uatproof.model.expression import Call, Expr
from uatproof.model.lowering import Lowering
from uatproof.model.network import Network

AT_POINTS = "exact evaluation at the given points"


@dataclass(frozen=True)
class Goal:
    """The condition holds at every point of the space."""

    name: str
    space: Space
    condition: Term
    inner: Space | None = None
    """If given, the condition only has to hold at some point of this further space."""


Steps = Iterator[Goal | str]
"""What a verdict comes to: goals that are still to be shown, and the names of checks that have been made."""


def truth(lowering: Lowering, formula: Expr) -> Term:
    """The condition that the formula is defined, and true."""
    stated = [Call("holds", (formula,))]
    return all_of([lowering.defined(stated), *lowering.values(stated)])


def located(space: Space, names: Sequence[str], point: Point) -> Point:
    """A point of the space that has these coordinates. A table supplies the values that it expects."""
    require(point.keys() == set(names), "a point does not have one value for each input and parameter")
    known = [(i, point[name]) for i, name in enumerate(space.tabled) if name in point]
    rows = (row for row in space.rows or [()] if all(row[i] == value for i, value in known))
    row = next(rows, None)
    whole = {**point, **dict(zip(space.tabled, row or ()))}
    require(row is not None and space.contains(whole), "a point lies outside the domain")
    return whole


def check_stands_in(network: Network, setting: Setting) -> None:
    """A network that was sought is one function of the setting's inputs."""
    require(network.inputs == setting.names and len(network.outputs) == 1, "the network has other inputs or outputs")
    require(not network.parameters and not network.is_recurrent, "the network has parameters, or is recurrent")


class Scope:
    """A setting, lowered, with the formulas that have to be defined on it."""

    def __init__(self, setting: Setting, formulas: Sequence[Expr], lowering: Lowering | None = None) -> None:
        self.setting, self.space, self.lowering = setting, setting.space, lowering or setting.lowering()
        where = self.lowering.values(setting.where)
        self.assumed, self.values = all_of(where), self.lowering.values(formulas)
        self.defined = all_of(
            [
                *(implies(all_of(where[:i]), self.lowering.defined([c])) for i, c in enumerate(setting.where)),
                implies(self.assumed, self.lowering.defined(formulas)),
            ]
        )

    def member(self, point: Point) -> Point:
        """The point, once it is seen to lie in the narrowed domain, with every formula defined."""
        point = located(self.space, self.setting.names, point)
        require(exact.holds(self.defined, point), "a formula is undefined at a point")
        require(exact.holds(self.assumed, point), "a point does not meet the claim's 'where'")
        return point

    def members(self, points: Sequence[Point] | None, count: int | None = None) -> list[Point]:
        points = given(points, "points")
        require(count in (None, len(points)), f"the evidence has {len(points)} points, not {count}")
        return [self.member(point) for point in points]

    def premises(self, witness: Point | None) -> Steps:
        """The domain is not empty, and the formulas are defined on it. A space itself is never empty."""
        if self.setting.where:
            self.member(given(witness, "witness"))
            yield AT_POINTS
        yield Goal("defined", self.space, self.defined)

    def goal(self, name: str, condition: Term) -> Goal:
        return Goal(name, self.space, implies(self.assumed, condition))
