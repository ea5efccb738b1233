"""The derivation of a finding: the network, the claim, and the argument."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from uatproof.model import evidence
from uatproof.model.claim import Assertion, Claim, Fewest, Finding, Setting, Stack, Wanted
from uatproof.model.expression import Expr
from uatproof.model.network import Network
from uatproof.render.derivation import bounds, checks, collapses, making, networks, solutions, stacks, targets
from uatproof.render.derivation.page import Page, Seen, Steps, opening, sentence
from uatproof.render.typesetting.steps import Equations, Math, Paragraph, Step, Words, say, words
from uatproof.render.typesetting.style import Style
from uatproof.render.typesetting.widths import width

_INLINE = 34
_Parts = tuple[Callable[[Page, Any, Any], Words], Callable[[Page, Any, Any], Steps]]
_PARTS: dict[type, _Parts] = {
    Stack: (stacks.statement, stacks.argument),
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


def _goes_on(last: Paragraph, step: Paragraph) -> bool:
    """A few words that lead into a display join the paragraph before, and so does any paragraph after a bare head."""
    text = "".join(step.words).strip()
    return not (step.head or last.ends_proof) and (not any(last.words) or (len(text) < 40 and text[-1:] not in ".:"))


def _joined(steps: Iterable[Step]) -> list[Step]:
    result: list[Step] = []
    for step in steps:
        last = result[-1] if result else None
        if isinstance(last, Paragraph) and isinstance(step, Paragraph) and _goes_on(last, step):
            result[-1] = replace(
                last, words=[*last.words, " " * any(last.words), *step.words], ends_proof=step.ends_proof
            )
        else:
            result.append(step)
    return result


def _displayed(sentence: Words) -> Steps:
    """The sentence, with its mathematics in a display where that is longer than a line."""
    for is_long, group in itertools.groupby(sentence, lambda part: isinstance(part, Math) and width(part) > _INLINE):
        parts = list(group)
        yield Equations([("", part) for part in parts]) if is_long else Paragraph(parts)


def _theorem(page: Page, network: Network | None, stated: Words) -> list[Step]:
    """The claim, and in it the network, if that has not just been shown. It starts with a paragraph."""
    if network is None or "formulas" not in page.style.views or not networks.is_new(page, network):
        first = next(i for i, part in enumerate(stated) if part)
        opener = stated[first] if isinstance(stated[first], Math) else stated[first][0].upper() + stated[first][1:]
        steps = list(_displayed([opener, *stated[first + 1 :]]))
        return steps if isinstance(steps[0], Paragraph) else [say("We have"), *steps]
    formulas, then = (
        networks.formulas(page, network),
        words("{}Then {}", networks.meanings(page, network.units), stated),
    )
    if len(formulas.rows) == 1 and width(only := Math(" ".join(formulas.rows[0]))) <= _INLINE / 2:
        return list(_displayed(words("Let {}. {}", only, then)))
    return [
        say(
            "Let",
        ),
        formulas,
        *_displayed(then),
    ]


def _compared(claim: Claim) -> Sequence[Expr]:
    """What the network is compared with."""
    if isinstance(claim, Assertion):
        return claim.expected
    return [claim.target] if isinstance(claim, Fewest) else getattr(claim, "targets", [])


def _derivation(finding: Finding, style: Style, title: Words, seen: Seen | None) -> list[Step]:
    claim, found = finding.claim, finding.evidence
    assert claim
    inner = claim.claim if isinstance(claim, Wanted) else claim
    setting = None if isinstance(inner, Stack) else inner if isinstance(inner, Setting) else inner.setting
    network = None if setting is None or isinstance(claim, Fewest | Wanted) else setting.network
    stated = [inner.condition] if isinstance(inner, Assertion) else _compared(inner)
    made = getattr(found, "network", None) or network
    page = Page(style, [*(made.units if made else ()), *stated], seen)
    statement, argument = _PARTS[Stack if setting is None else type(found)]
    steps = list(networks.views(page, network)) if network and style.views != ("formulas",) else []
    first, *rest = _theorem(page, network, words("{}. ", statement(page, claim, found)))
    steps += [Paragraph(getattr(first, "words", ()), _HEADS[found.verdict], title=title), *rest]
    remarks = [*networks.meanings(page, stated), *(f"{note} " for note in (setting.notes if setting else ()))]
    if remarks and isinstance(last := steps[-1], Paragraph):
        steps[-1] = replace(last, words=[*last.words, *remarks])
    steps += targets.second_network(page, _compared(inner))
    if found.verdict == "unknown" and not isinstance(found, _KNOW_SOMETHING):
        return [*steps, opening(found, "{}", sentence(found.reason))]
    return _joined([*steps, *argument(page, claim, found)])


def explained(subject: Finding | Network, style: Style, title: Words = (), seen: Seen | None = None) -> list[Step]:
    """``seen`` has the networks and activations that earlier derivations have shown, and is added to."""
    if isinstance(subject, Finding):
        return _derivation(subject, style, title, seen)
    return list(networks.views(Page(style, subject.units, seen), subject))
