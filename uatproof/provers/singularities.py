"""Tells apart the ways in which an error can fail to have a value: a hole, a pole, or an undefined stretch."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction

from uatproof.algebra import exact
from uatproof.algebra.exact import Point, Undecided
from uatproof.algebra.germs import Germs
from uatproof.algebra.graph import postorder
from uatproof.algebra.logic import all_of, any_of, compare, implies
from uatproof.algebra.term import ONE, Real, Term, is_partial, variable, variables
from uatproof.arithmetic.rational import rounded
from uatproof.model.domain import Space
from uatproof.model.evidence import Bounded, Location
from uatproof.model.expression import Expr
from uatproof.provers import rays
from uatproof.provers.decide import decide
from uatproof.provers.fills import fill
from uatproof.provers.goal import Fails, Goal, Holds
from uatproof.provers.patches import Patch
from uatproof.provers.premises import Premises
from uatproof.provers.witnesses import extent

_0, _1, _HALF = Fraction(0), Fraction(1), Fraction(1, 2)
_RAYS = 32


@dataclass
class Survey:
    """Where the errors have no value. Outside the holes, they are defined on the whole domain, unless in doubt."""

    holes: list[Point] = field(default_factory=list)
    limits: list[Sequence[Real]] = field(default_factory=list)
    """The values that fill each hole."""
    pole: Location | None = None
    doubt: str = ""

    seams: list[Term] = field(default_factory=list)
    """In several inputs, the holes lie where one of these is 0."""

    @property
    def outside_holes(self) -> Term:
        points = (any_of(compare(variable(name), "!=", x) for name, x in hole.items()) for hole in self.holes)
        return all_of([*points, *(compare(u, "!=", 0) for u in self.seams)])


def unbounded(at: Location) -> Bounded:
    return Bounded("refuted", "the error's expansion at that place", at=at, attained=False, unbounded=True)


def _directions(names: Sequence[str]) -> Iterator[dict[str, Fraction]]:
    for way in (_1, -_1):
        yield from ({name: way} for name in names[:_RAYS])
        if len(names) > 1:
            yield dict.fromkeys(names, way)


def _on_ray(terms: Sequence[Term], ray: rays.Ray) -> Sequence[Real] | str:
    """The errors' limits; or "outside" the domain, "undefined", "pole" or "unclear".

    The terms are the conditions of being inside and of being defined, and then the errors.
    """
    for germs, (inside, defined, *errors) in rays.close_up(terms, ray):
        if (is_inside := rays.truth_of(germs, inside)) is False:
            return "outside"
        if is_inside and rays.truth_of(germs, defined) is False:
            return "undefined"
        if is_inside and rays.truth_of(germs, defined):
            limits = [limit for error in errors if (limit := germs.limit(error)) is not None]
            if any(map(germs.diverges, errors)):
                return "pole"
            if len(limits) == len(errors):
                return limits
    return "unclear"


def _pole_between(terms: Sequence[Term], corners: tuple[Point, Point]) -> Location | None:
    """A pole at a place that has no exact form, to 12 digits.

    A continuous part that changes sign between the corners takes every small positive value there. So an
    error that diverges as that part falls to 0, wherever in the box the inputs are, is unbounded.
    """
    ends = {name: [end for corner in corners for end in exact.bounds(corner[name])] for name in corners[0]}
    germs = Germs(Fraction(1, 2**400), 3)
    for part in dict.fromkeys(node.args[0] for node in postorder(terms) if is_partial(node)):
        while part.op == "apply" and isinstance(part.data, Fraction) and part.data > 0:
            part = part.args[0]
        nodes = postorder([part])
        if part.closed or any(node.op == "select" or (is_partial(node) and not node.closed) for node in nodes):
            continue
        with suppress(Undecided):
            if sorted(exact.sign(exact.evaluate([part], corner)[0]) for corner in corners) == [-1, 1]:
                given = {
                    x: germs.between(min(ends[x.data]), max(ends[x.data]))
                    for x in postorder(terms)
                    if x.op == "variable"
                }
                assumed, defined, *errors = germs.of(terms, given | {part: germs.line(_0, _1)})
                if rays.truth_of(germs, assumed) and rays.truth_of(germs, defined) and any(map(germs.diverges, errors)):
                    return {name: rounded(found[0], 12, up=False) for name, found in ends.items()}
    return None


def _sides(space: Space, terms: Sequence[Term], point: Point) -> list[Sequence[Real] | str]:
    """What is seen from the point, along each ray that stays in the domain."""
    seen = []
    for direction in _directions(list(space.continuous)):
        moving = {x: (point[x.data], direction.get(x.data, _0)) for x in variables(terms)}
        seen.append(_on_ray(terms, moving))
    return [side for side in seen if side != "outside"]


def _common_limits(sides: Sequence[Sequence[Real] | str]) -> Sequence[Real] | None:
    limits = [side for side in sides if not isinstance(side, str)]
    agree = all(not exact.compare(a, b) for side in limits for a, b in zip(side, limits[0]))
    return limits[0] if limits and agree and len(limits) == len(sides) else None


def _seam_through(premises: Premises, errors: Sequence[Term], point: Point) -> Term | None:
    """The u of a part such as sin(u)/u that has its hole at the point, if some of the domain lies off that hole."""
    for found in fill(errors)[1]:
        if not exact.sign(exact.evaluate([found.u], point)[0]):
            return found.u if isinstance(decide(premises.goal(compare(found.u, "==", 0))), Fails) else None
    return None


def _refuse_undefined_region(premises: Premises, formulas: Sequence[Expr], defined: Goal, pole: Point) -> None:
    """A pole is a finding about the error, but a whole region without values is a mistake in the claim."""
    if extent(defined, pole)[0] == "region":
        elsewhere = all_of(compare(variable(name), "!=", pole[name]) for name in defined.space.continuous)
        goal = Goal(defined.space, implies(elsewhere, defined.condition))
        found = decide(goal)
        raise premises.undefined(formulas, goal, found.point if isinstance(found, Fails) else pole)


def survey(premises: Premises, formulas: Sequence[Expr], errors: Sequence[Term], *, integrating: bool) -> Survey:
    """Find where the formulas are undefined. For an integral over one input, any isolated point is a hole."""
    space, defined, found = premises.setting.space, premises.lowering.defined(formulas), Survey()
    inside = all_of([*(axis.holds(variable(name)) for name, axis in space.continuous.items()), premises.assumed])
    terms = [inside, defined, *errors]
    while defined is not ONE:
        goal = premises.goal(implies(found.outside_holes, defined))
        outcome = decide(goal)
        if isinstance(outcome, Holds):
            break
        if not isinstance(outcome, Fails):
            found.pole = _pole_between(terms, outcome.near) if outcome.near and not integrating else None
            found.doubt = f"it is not known whether the error is defined on the whole domain: {outcome.reason}"
            break
        point, sides = outcome.point, _sides(space, terms, outcome.point)
        if len(space.continuous) > 1 and (seam := _seam_through(premises, errors, point)) is not None:
            found.seams.append(seam)
        elif len(space.continuous) == 1 and "undefined" in sides:
            raise premises.undefined(formulas, goal, point)
        elif "pole" in sides and not integrating:
            _refuse_undefined_region(premises, formulas, goal, point)
            found.pole = point
            break
        elif len(space.continuous) == 1 and sides and (integrating or _common_limits(sides)):
            found.holes.append(point)
            found.limits.append(_common_limits(sides) or [])
        else:
            raise premises.undefined(formulas, goal, point)
    return found


def pole_on_edge(patch: Patch) -> Location | None:
    """A place on an open edge of the patch, or at infinity, towards which an error grows without bound.

    The patch's terms are the condition that narrows the domain, and then the errors.
    """
    if not any(is_partial(node) and not node.closed for node in postorder(patch.terms)):
        return None
    n = len(patch.closed)
    open_faces = [(i, end) for i, ends in enumerate(patch.closed) for end in (0, 1) if not ends[end]]
    centres = [tuple(Fraction(end) if j == i else _HALF for j in range(n)) for i, end in open_faces]
    corners = (c for c in itertools.product((_0, _1), repeat=n) if any(c[i] == end for i, end in open_faces))
    for start in dict.fromkeys([*centres, *itertools.islice(corners, _RAYS if 1 < n < 12 else 0)]):
        if (
            _on_ray(
                [patch.terms[0], ONE, *patch.terms[1:]], {x: (s, _HALF - s) for x, s in zip(patch.coordinates, start)}
            )
            == "pole"
        ):
            return patch.location(start)
    return None
