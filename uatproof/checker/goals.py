"""Goals, to which every claim is reduced, and the premises that all claims share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from uatproof.algebra import exact
from uatproof.algebra.exact import Point
from uatproof.algebra.logic import all_of, implies
from uatproof.algebra.term import Term
from uatproof.checker.failures import Unchecked, given, require
from uatproof.clock import tick
from uatproof.model.claim import Setting
from uatproof.model.domain import Space
from uatproof.model.expression import Call, Expr
from uatproof.model.lowering import Lowering
from uatproof.model.network import Network

AT_POINTS = "exact evaluation at the given points"
MOST_POINTS = 2**22


@dataclass(frozen=True)
class Goal:
    """The condition holds at every point of the space."""

    name: str
    space: Space
    condition: Term
    inner: Space | None = None
    """If given, the condition only has to hold at some point of this further space."""

    @property
    def is_quantified(self) -> bool:
        return bool(self.inner and self.inner.axes)


Steps = Iterator[Goal | str]
"""What a verdict comes to: goals that are still to be shown, and the names of checks that have been made."""


def truth(lowering: Lowering, formula: Expr) -> Term:
    """The condition that the formula is defined, and true."""
    stated = [Call("holds", (formula,))]
    return all_of([lowering.defined(stated), *lowering.values(stated)])


def located(space: Space, names: Sequence[str], points: Sequence[Point]) -> list[Point]:
    """The points of the space that have these coordinates. A table supplies the values that it expects."""
    keys, axes = [name for name in space.tabled if name in names], space.continuous | space.free
    rows = {row[: len(keys)]: dict(zip(space.tabled, row)) for row in space.rows or [()]}
    found: list[Point] = []
    for point in points:
        tick()
        require(point.keys() == set(names), "a point does not have one value for each input and parameter")
        key = tuple(point[name] for name in keys)
        require(key in rows and all(axes[x].contains(point[x]) for x in axes), "a point lies outside the domain")
        found.append({**point, **rows[key]})
    return found


def check_listable(space: Space) -> None:
    if space.combinations > MOST_POINTS:
        raise Unchecked(f"it would take a look at more than {MOST_POINTS:,} points")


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

    def members(self, points: Sequence[Point] | None, count: int | None = None) -> list[Point]:
        """The points, once they are seen to lie in the narrowed domain, with every formula defined."""
        points = located(self.space, self.setting.names, given(points, "points"))
        require(count in (None, len(points)), f"the evidence has {len(points)} points, not {count}")
        require(all(exact.holds(self.defined, point) for point in points), "a formula is undefined at a point")
        require(all(exact.holds(self.assumed, point) for point in points), "a point does not meet the claim's 'where'")
        return points

    def premises(self, witness: Point | None) -> Steps:
        """The domain is not empty, and the formulas are defined on it. A space itself is never empty."""
        if self.setting.where:
            self.members([given(witness, "witness")])
            yield AT_POINTS
        yield Goal("defined", self.space, self.defined)

    def goal(self, name: str, condition: Term) -> Goal:
        return Goal(name, self.space, implies(self.assumed, condition))
