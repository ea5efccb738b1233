"""What a network is compared with, and the claim that it meets that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from uatproof.algebra.graph import postorder
from uatproof.model.claim import Assertion, Setting
from uatproof.model.expression import Expr, Name, Sum, Unit
from uatproof.model.lowering import is_condition
from uatproof.model.network import fresh_names
from uatproof.model.notation import PRODUCT
from uatproof.render.derivation.page import Page
from uatproof.render.typesetting.formulas import Piece, bracketed, total
from uatproof.render.typesetting.steps import Math, Words, series, words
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


def target(page: Page, setting: Setting, values: Sequence[Expr], text: str) -> Target:
    known = set(setting.names)
    if any(isinstance(n, Unit) or (isinstance(n, Name) and n.name not in known) for n in postorder(values)):
        stems = fresh_names(
            ["t" if len(values) == 1 else f"t{i + 1}" for i in range(len(values))], setting.network.names
        )
        heads = [page.name(name) for name in stems.values()]
        verb = "is" if len(heads) == 1 else "are"
        return Target(
            [Piece(head, PRODUCT) for head in heads],
            heads,
            words(", where {} {} given by {}", series(heads), verb, text),
        )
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
