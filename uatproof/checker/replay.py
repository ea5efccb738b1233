"""Reduces a certificate's verdict to goals, and shows each with the proof that the certificate has for it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from uatproof import clock, limits
from uatproof.algebra import exact
from uatproof.algebra.term import ONE
from uatproof.checker import approximation, conditions, polynomials, second_solver, shapes, thresholds
from uatproof.checker.failures import Rejected, Unchecked, require
from uatproof.checker.goals import MOST_POINTS, Goal, Steps, check_listable
from uatproof.errors import InputError, quoted
from uatproof.model.certificate import OMISSIONS, Certificate, Proof, Support

_FEW_POINTS = 256
_REDUCTIONS: dict[str, Callable[[Any, bool, Support], Steps]] = {
    "check": conditions.check,
    "solve": conditions.solve,
    "separates": conditions.separates,
    "collapse": shapes.collapse,
    "matrices": shapes.matrices,
    "pieces": shapes.pieces,
    "bound": approximation.bound,
    "approximate": approximation.approximate,
    "smallest": thresholds.smallest,
}


def steps(certificate: Certificate) -> Steps:
    if certificate.verdict == "unknown":
        raise Unchecked("the certificate's own verdict is unknown")
    if certificate.support.omitted:
        raise Unchecked(f"the verdict cannot be replayed: {OMISSIONS[certificate.support.omitted]}")
    require(certificate.claim, "there is no claim")
    return _REDUCTIONS[certificate.kind](certificate.claim, certificate.verdict == "proved", certificate.support)


def _evaluate(goal: Goal) -> str:
    """A small space point by point; a large one in integers if that can be done, and by cvc5 if nothing else can."""
    space = goal.space
    require(not space.continuous, "the domain is not finite")
    if space.combinations > _FEW_POINTS and sum(map(len, space.free.values())) <= 2 * limits.SET_MEMBERS:
        from uatproof.checker.finite import check_finite

        with suppress(Unchecked):
            return check_finite(space, goal.condition)
    if space.combinations > MOST_POINTS:
        return second_solver.replay(goal)
    require(all(exact.holds(goal.condition, point) for point in space.settings()), "it fails at a point")
    return "exact evaluation at every point"


def _show(goal: Goal, proof: Proof) -> str:
    """Returns the kind of check that was made."""
    space, condition = goal.space, goal.condition
    require(proof["by"] == "cvc5" or not goal.is_quantified, "only cvc5 takes a quantifier")
    if proof["by"] in ("splits", "subdivision"):
        check_listable(space)
    match proof["by"]:
        case "evaluation":
            return _evaluate(goal)
        case "identity":
            require(polynomials.is_identity(condition), "it is no polynomial identity")
            return "polynomial identities"
        case "rewriting":
            if not polynomials.is_rewritten_to_truth(condition):
                raise Unchecked("no rule of rewriting shows it")
            return "rewriting"
        case "splits":
            from uatproof.checker import splits

            return splits.replay(space, condition, proof)
        case "subdivision":
            from uatproof.checker import subdivision

            return subdivision.replay(space, condition, proof)
        case "cvc5":
            return second_solver.replay(goal)
    raise Rejected(f"there is no proof by {quoted(proof['by'])} for it")


def replay(certificate: Certificate) -> list[str]:
    """The kinds of check that confirmed the verdict. Raises Rejected or Unchecked otherwise."""
    checks, doubt = [], None
    for step in steps(certificate):
        clock.tick()
        if isinstance(step, str):
            checks.append(step)
        elif step.condition is not ONE:
            clock.report(f"checking '{step.name}'")
            try:
                checks.append(_show(step, certificate.proofs.get(step.name, {"by": "cvc5"})))
            except (Rejected, InputError) as error:
                raise Rejected(f"the goal '{step.name}' is not shown: {str(error).rstrip('.')}") from None
            except (Unchecked, exact.Undecided, clock.OutOfTime) as error:
                doubt = doubt or Unchecked(f"the goal '{step.name}' is not checked: {str(error) or 'time ran out'}")
                if clock.remaining() <= 0:
                    break
    if doubt:
        raise doubt
    return list(dict.fromkeys(checks)) or ["simplification"]
