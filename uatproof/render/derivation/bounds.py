"""How large the error of a network is: piece by piece, or by subdivision; and the linear pieces themselves."""

from __future__ import annotations

import bisect
from fractions import Fraction

from uatproof.algebra import exact
from uatproof.algebra.logic import compare
from uatproof.algebra.term import Real
from uatproof.model.claim import Approximation, Setting
from uatproof.model.evidence import Bounded, Monomials, Pieced
from uatproof.render.derivation import targets
from uatproof.render.derivation.page import Page, Steps, count, opening, sentence, several
from uatproof.render.typesetting.formulas import bracketed
from uatproof.render.typesetting.steps import Equations, Math, Table, Words, say, series, thinned, words

_PIECES = 12


def _difference(page: Page, claim: Approximation) -> tuple[Math, targets.Target]:
    wanted = targets.target(page, claim.setting, claim.targets, claim.target_text)
    return targets.difference(page, claim.setting, wanted), wanted


def _norm(page: Page, claim: Approximation) -> Math:
    difference = _difference(page, claim)[0]
    if claim.power is None:
        return Math(rf"\sup\, {targets.size(difference, len(claim.targets))}")
    return Math(bracketed(difference, r"\lVert", r"\rVert") + f"_{{{page.value(claim.power)}}}")


def _digits(claim: Approximation) -> int:
    return 4 + claim.gap.denominator.bit_length() // 3


def enclosure(page: Page, claim: Approximation, found: Bounded, size: str) -> Math:
    if found.exact is not None and "dots" not in page.value(found.exact):
        return Math(f"{size} = {page.in_full(found.exact)}")
    low, high = (
        page.bound(found.lower, up=False, digits=_digits(claim)),
        page.bound(found.upper, up=True, digits=_digits(claim)),
    )
    return Math(rf"{low} \le {size} \le {high}")


def statement(page: Page, claim: Approximation, found: Bounded) -> Words:
    (difference, wanted), everywhere = _difference(page, claim), list(page.everywhere(claim.setting))
    over = [piece.replace(" for all ", ", taken over all ") if type(piece) is str else piece for piece in everywhere]
    if claim.limit is not None:
        size = targets.size(difference, len(claim.targets)) if claim.power is None else _norm(page, claim)
        limit = Math(size + (" < " if claim.strict else r" \le ") + page.exactly(claim.limit))
        return words("{}{}{}", limit, everywhere if claim.power is None else over, wanted.explanation)
    if found.verdict == "proved":
        return words("{}{}{}", enclosure(page, claim, found, _norm(page, claim)), over, wanted.explanation)
    wish = (
        "is finite" if found.verdict == "refuted" else words("is known to a relative gap of {}", page.value(claim.gap))
    )
    return words("{}{}, {}{}", _norm(page, claim), over, wish, wanted.explanation)


def _around_the_worst(found: Bounded, name: str) -> list[int | None]:
    """The pieces to show: the first few, the last, and those that touch the worst point."""
    total, worst = len(found.stretches), (found.at or {}).get(name, 0.0)

    def lies_beyond(i: int) -> bool:
        low = found.stretches[i].interval.low
        return low is not None and not isinstance(worst, float) and exact.compare(low, worst) > 0

    if total <= _PIECES:
        return list(range(total))
    after = bisect.bisect(range(total), False, key=lies_beyond)
    kept = sorted({0, 1, 2, total - 1, *range(max(after - 2, 0), after)})
    return [i for before, at in zip([-1, *kept], kept) for i in [None] * (at > before + 1) + [at]]


def _stretches(page: Page, claim: Approximation, found: Bounded) -> Steps:
    [name], stretches = claim.setting.space.continuous, found.stretches
    where = words("On each of {} pieces, the", count(len(stretches))) if len(stretches) > 1 else "The"
    yield say("{} error is one polynomial. Its size is largest at an end, or where its derivative is 0:", where)
    shown = [None if i is None else stretches[i] for i in _around_the_worst(found, name)]
    rows = [
        None
        if one is None
        else [page.axis(one.interval), page.expanded(one.error), page.value(one.at), page.value(one.largest)]
        for one in shown
    ]
    difference = _difference(page, claim)[0]
    header = [
        "Piece",
        difference if len(difference) < 40 else "Error",
        words("Worst {}", page.name(name)),
        "Size there",
    ]
    yield Table(header, rows, "llcc")


def _subdivision(page: Page, claim: Approximation, found: Bounded) -> Steps:
    cut = found.subdivision
    if cut is None:
        yield say("The bound was worked out by computer (method: {}).", found.method)
        return
    yield say(
        "A computer enclosed the error on {}, halving the domain at most {}. On each it took a Taylor polynomial of "
        "degree {} with a bound on the remainder, in {}, with every rounding error bounded.{}",
        several(cut.boxes, "interval" if len(claim.setting.space.continuous) == 1 else "cell"),
        words("{} times", count(cut.deepest)) if cut.deepest != 1 else "once",
        count(cut.degree),
        cut.arithmetic,
        " With neighbours taken together:" * (len(cut.spans) > 1),
    )
    if len(cut.spans) > 1:
        rows = [[page.axis(span.interval), page.bound(span.upper, up=True, digits=3)] for span in cut.spans]
        yield Table(["On", "The error is at most"], rows, "ll")


def _holes(page: Page, claim: Approximation, found: Bounded) -> Steps:
    if found.holes or found.seams:
        places = [*map(page.point, found.holes), *(page.condition(compare(seam, "==", 0)) for seam in found.seams)]
        fate = "There it stands for its limit." if claim.power is None else "The integral leaves that out."
        yield say("The error is undefined where {}. {}", series(places, last=" or "), fate)


def _worst(page: Page, claim: Approximation, found: Bounded) -> Words:
    if not found.at:
        return []
    what = "The supremum" if found.exact is not None else "The lower bound"
    verb = "is reached at" if found.attained else "is approached, but not reached, towards"
    return words("{} {} {}. ", what, verb, page.point(found.at))


def reasoning(page: Page, claim: Approximation, found: Bounded) -> Steps:
    """Up to the enclosure, in a display."""
    yield from _stretches(page, claim, found) if found.stretches else _subdivision(page, claim, found)
    yield from _holes(page, claim, found)
    is_exact = found.exact is not None and "dots" not in page.value(found.exact)
    yield say("So" if is_exact else "With the ends rounded outward,")
    yield Equations([("", enclosure(page, claim, found, _norm(page, claim)) + ".")])


def argument(page: Page, claim: Approximation, found: Bounded) -> Steps:
    if found.unbounded:
        fate = (
            "the error grows without bound"
            if claim.power is None
            else "the error grows so fast that its integral diverges"
        )
        template = "Towards {}, {}. The expansion there was done by computer."
        yield opening(found, template, page.point(found.at or {}), fate, ends_proof=True)
        return
    if found.verdict == "unknown":
        known = (
            words(" What is known is {}.", enclosure(page, claim, found, _norm(page, claim))) if found.method else ""
        )
        yield opening(found, "{}{}", sentence(found.reason), known)
        return
    if found.verdict == "refuted" and found.at and found.attained and not found.stretches and found.exact is None:
        size = targets.size(_difference(page, claim)[0], len(claim.targets))
        least = Math(rf"{size} \ge {page.bound(found.lower, up=False, digits=_digits(claim))}")
        template = "At {}, evaluation by computer, rounded outward, gives {}. That breaks the limit."
        yield opening(found, template, page.point(found.at), least, ends_proof=True)
        return
    first, *rest = reasoning(page, claim, found)
    yield opening(found, "{}", getattr(first, "words", ""))
    yield from rest
    ending = (
        "That is the claim." * (not found.at)
        if claim.limit is None
        else "That keeps to the limit."
        if found.verdict == "proved"
        else "That breaks the limit."
    )
    yield say("{}{}", _worst(page, claim, found), ending, ends_proof=True)


def pieces_statement(page: Page, setting: Setting, found: Pieced) -> Words:
    shape = (
        words("has exactly {}", several(len(found.pieces), "linear piece")) if found.pieces else "is piecewise linear"
    )
    return words("{} {} on {}", page.name(setting.network.outputs[0].name), shape, page.membership(setting.space.axes))


def pieces_argument(page: Page, setting: Setting, found: Pieced) -> Steps:
    def line(slope: Real, intercept: Real) -> Math:
        monomials: Monomials = {e: c for e, c in (((1,), slope), ((0,), intercept)) if c != Fraction(0)}
        return Math(page.polynomial(monomials, setting.network.inputs).signed)

    yield opening(
        found,
        "Cut the domain wherever a unit changes from one formula to another, and join the pieces that lie on one "
        "line. A computer did so exactly:",
    )
    shown = [None if i is None else found.pieces[i] for i in thinned(len(found.pieces), _PIECES)]
    rows = [
        None if piece is None else [page.axis(piece.interval), line(piece.slope, piece.intercept)] for piece in shown
    ]
    yield Table(["Piece", page.name(setting.network.outputs[0].name)], rows, "ll")
    yield say("No two neighbours lie on one line.", ends_proof=True)
