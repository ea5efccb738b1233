"""What a network is compared with, and the claim that it meets that."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from uatproof.algebra.graph import postorder
from uatproof.model.claim import Assertion, Setting
from uatproof.model.expression import Expr, Name, Previous, Sum, Unit, names_in
from uatproof.model.layers import numbered
from uatproof.model.lowering import is_condition
from uatproof.model.network import fresh_names
from uatproof.model.notation import PRODUCT
from uatproof.render.derivation.networks import UNITS
from uatproof.render.derivation.page import Page, Steps
from uatproof.render.typesetting.formulas import Formulas, Piece, bracketed, total
from uatproof.render.typesetting.steps import Equations, Math, Words, chain, series, thinned, words
from uatproof.render.typesetting.widths import width

_WIDEST_HEAD = 9


@dataclass(frozen=True)
class Target:
    values: Sequence[Piece]
    heads: Sequence[Math]
    """Short enough to stand over a column."""
    explanation: Words
    """Follows the claim: ", where t is given by the table"."""


def _as_typed(setting: Setting, value: Expr) -> Expr:
    """On signs, a condition was scaled to give -1 and +1."""
    is_scaled = isinstance(value, Sum) and value.weights == (Fraction(2),) and value.bias == -1 and setting.on_signs
    return value.args[0] if is_scaled and is_condition(value.args[0]) else value


def _primed(page: Page, values: Sequence[Expr]) -> tuple[list[Unit], Formulas]:
    """The units of a second network, and a printer that marks them with a prime."""
    units = [node for node in postorder(values) if isinstance(node, Unit)]
    names = {unit.name: re.sub(r"_v\d+$", "", unit.name) + "'" for unit in units}

    def leaf(node: Name | Previous | Unit) -> Piece | None:
        kind = Previous if isinstance(node, Previous) else Name
        return page.formula.piece(kind(names[node.name])) if node.name in names else None

    return units, page.with_leaves(leaf)


def second_network(page: Page, values: Sequence[Expr]) -> Steps:
    units, primed = _primed(page, values)
    shown = (None if i is None else units[i] for i in thinned(len(units), UNITS, 6))
    rows = [chain(primed(u), primed.side(u.formula)) if u else ("", r"\;\vdots") for u in shown]
    if rows and page.is_new("second network", rows):
        yield Equations(rows)


def target(page: Page, setting: Setting, values: Sequence[Expr], text: str) -> Target:
    units, primed = _primed(page, values)
    if units:
        pieces = list(map(primed.piece, values))
        return Target(pieces, [Math(piece.text) for piece in pieces], words(", where a prime marks {}", text))
    if any(node.name not in setting.names for node in names_in(values)):
        stems = fresh_names(numbered("t", len(values)), setting.network.names)
        heads = [page.name(name) for name in stems.values()]
        source = words(", where {} {} given by {}", series(heads), "is" if len(heads) == 1 else "are", text)
        return Target([Piece(head, PRODUCT) for head in heads], heads, source)
    typed = [_as_typed(setting, value) for value in values]
    sides = [page.formula.side(value) for value in typed]
    heads = [side if width(side) <= _WIDEST_HEAD and "cases" not in side else Math(r"\text{target}") for side in sides]
    signs = words(", with {} for true and {} for false", Math("+1"), Math("-1")) if typed != list(values) else []
    return Target([page.formula.piece(value) for value in typed], heads, signs)


def difference(page: Page, setting: Setting, wanted: Target) -> Math:
    """Output minus target; for several, as tuples."""
    outputs = page.names([unit.name for unit in setting.network.outputs])
    if len(wanted.values) > 1:
        return Math(f"{outputs} - {page.tuple([value.signed for value in wanted.values], 6)}")
    [value] = wanted.values
    subtracted = Piece(bracketed(value.signed), PRODUCT) if value.minus else value
    return Math(total([Piece(outputs, PRODUCT), subtracted._replace(minus=True)]).signed)


def size(difference: Math, count: int) -> Math:
    """The absolute value, or for several outputs the largest of them."""
    return Math(
        bracketed(difference, r"\lvert", r"\rvert")
        if count == 1
        else bracketed(difference, r"\lVert", r"\rVert") + r"_\infty"
    )


def assertion(page: Page, claim: Assertion) -> tuple[Words, Target]:
    """The condition, without its domain."""
    readout, outputs = claim.readout, [unit.name for unit in claim.setting.network.outputs]
    if readout is None:
        return [page.formula(claim.condition)], Target([], [], [])
    wanted, left = target(page, claim.setting, claim.expected, readout.target_text), page.names(outputs)
    right = page.tuple([page.formula.as_side(value) for value in wanted.values], 6)
    level = page.formula(readout.level) if readout.level else ""
    if readout.kind == "tolerance":
        return [Math(rf"{size(difference(page, claim.setting, wanted), len(outputs))} \le {level}")], wanted
    if readout.kind == "threshold" and len(outputs) == 1:
        return words("{} exactly where {} holds,", Math(rf"{left} \ge {level}"), Math(wanted.values[0].signed)), wanted
    read = {
        "equal": left,
        "threshold": rf"\mathbf{{1}}[{left} \ge {level}]",
        "round": rf"\operatorname{{round}}{left if len(outputs) > 1 else f'({left})'}",
        "argmax": rf"\operatorname{{argmax}}{left}",
    }[readout.kind]
    remarks = {"argmax": ", counting from 0 and with no tie", "round": ", with no output halfway between integers"}
    explanation = [*wanted.explanation, remarks.get(readout.kind, "")]
    return [Math(f"{read} = {right}")], Target(wanted.values, wanted.heads, explanation)
