"""The derivation of a finding: the network, the claim, and the argument."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from uatproof.model import evidence
from uatproof.model.claim import Approximation, Assertion, Fewest, Finding, Setting, Stack, Wanted
from uatproof.model.expression import Expr
from uatproof.model.network import Network
from uatproof.render.derivation import bounds, checks, collapses, making, networks, solutions, stacks
from uatproof.render.derivation.page import Page, Steps, opening, sentence
from uatproof.render.typesetting.steps import Paragraph, Step, Words, say, words
from uatproof.render.typesetting.style import Style

_Parts = tuple[Callable[[Page, Any, Any], Words], Callable[[Page, Any, Any], Steps]]
_PARTS: dict[type, _Parts] = {
    evidence.Checked: (checks.statement, checks.argument),
    evidence.Solved: (solutions.statement, solutions.argument),
    evidence.Bounded: (bounds.statement, bounds.argument),
    evidence.Collapsed: (collapses.statement, collapses.argument),
    evidence.Pieced: (bounds.pieces_statement, bounds.pieces_argument),
    evidence.Smallest: (making.smallest_statement, making.smallest_argument),
    evidence.Approximated: (making.approximant_statement, making.approximant_argument),
    evidence.Separated: (making.separation_statement, making.separation_argument),
}
_KNOW_SOMETHING = (evidence.Bounded, evidence.Smallest, evidence.Approximated)
"""These have more to tell of an unknown verdict than its reason."""
_HEADS = {"proved": "Claim", "refuted": "False claim", "unknown": "Open claim"}


def _joined(steps: Iterable[Step]) -> list[Step]:
    """A heading with no words of its own takes those of the next paragraph."""
    result: list[Step] = []
    for step in steps:
        last = result[-1] if result else None
        if isinstance(last, Paragraph) and isinstance(step, Paragraph) and not any(last.words):
            result[-1] = replace(step, head=last.head)
        else:
            result.append(step)
    return result


def _stated(claim: Any) -> Sequence[Expr]:
    """The formulas of the claim itself."""
    claim = claim.claim if isinstance(claim, Wanted) else claim
    if isinstance(claim, Assertion):
        return [claim.condition]
    return claim.targets if isinstance(claim, Approximation) else []


def _derivation(finding: Finding, style: Style, title: Words, seen: set[Hashable] | None) -> list[Step]:
    claim, found = finding.claim, finding.evidence
    assert claim
    inner = claim.claim if isinstance(claim, Wanted) else claim
    setting = None if isinstance(inner, Stack) else inner if isinstance(inner, Setting) else inner.setting
    network = None if setting is None or isinstance(claim, Fewest | Wanted) else setting.network
    made = getattr(found, "network", None) or network
    page = Page(style, [*(made.units if made else ()), *_stated(claim)], seen)
    statement, argument = (stacks.statement, stacks.argument) if setting is None else _PARTS[type(found)]
    steps = list(networks.views(page, network) if network else ())
    remarks = [*networks.meanings(page, _stated(claim)), *(f"{note} " for note in (setting.notes if setting else ()))]
    named = words("({}) ", title) if title else ""
    steps.append(say("{}{}. {}", named, statement(page, claim, found), remarks, head=_HEADS[found.verdict]))  # type: ignore[arg-type]
    if found.verdict == "unknown" and not isinstance(found, _KNOW_SOMETHING):
        return [*steps, opening(found, "{}", sentence(found.reason))]
    return _joined([*steps, *argument(page, claim, found)])  # type: ignore[arg-type]


def explained(
    subject: Finding | Network, style: Style, title: Words = (), seen: set[Hashable] | None = None
) -> list[Step]:
    """``seen`` has the networks and activations that earlier derivations have shown, and is added to."""
    if isinstance(subject, Finding):
        return _derivation(subject, style, title, seen)
    return list(networks.views(Page(style, subject.units, seen), subject))
