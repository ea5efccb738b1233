"""The formula grammar. This is the only way in which text becomes a formula."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import Any

import lark

from uatproof import limits
from uatproof.algebra.graph import fold
from uatproof.arithmetic.rational import Ratio
from uatproof.errors import InputError, Place, counted, quoted, suggestion
from uatproof.formats.numbers import DECIMAL, NOT_NUMBERS, not_finite, read_decimal
from uatproof.model.expression import Call, Expr, Name, Number, Previous, Sum
from uatproof.model.functions import FUNCTIONS
from uatproof.model.notation import text as written

_LETTER = "A-Za-zÀ-ÖØ-öø-ɏΑ-ορ-ω"
_REST = f"[{_LETTER}0-9_']"
NAME = rf"[{_LETTER}]{_REST}*(?:(?<=_)\{{[0-9]+\}})?"
KEYWORDS = ("not", "and", "or", "xor")

_GRAMMAR = rf"""
formulas: implication ("," implication)*
?implication: disjunction (IMPLIES implication)?
?disjunction: exclusion (OR exclusion)*
?exclusion: conjunction (XOR conjunction)*
?conjunction: negation (AND negation)*
?negation: NOT negation | comparison
?comparison: sum (RELATION sum)*
?sum: product ((PLUS | MINUS) product)*
?product: signed ((TIMES | OVER) signed | power)*
?signed: (PLUS | MINUS) signed | power
?power: atom (POWER signed)?
?atom: NUMBER -> number | NAME -> name | CALL formulas? CLOSE -> call | OPEN implication CLOSE -> brackets

IMPLIES.3: /->|→|⇒/
OR.3: /(?i:or)(?!{_REST})|\|\|?|∨/
XOR.3: /(?i:xor)(?!{_REST})|⊕/
AND.3: /(?i:and)(?!{_REST})|&&?|∧/
NOT.3: /(?i:not)(?!{_REST})|[~¬]|!(?!=)/
RELATION: /[<>=!]=|[<>≤≥≠]/
POWER.2: /\^|\*\*/
CALL.2: /{NAME}\(/
NAME: /{NAME}|π/
NUMBER: /{DECIMAL}/
PLUS: "+"
MINUS: /[-−–]/
TIMES: /[*×·⋅]/
OVER: /[\/÷]/
OPEN: "("
CLOSE: ")"
%ignore /\s+/
"""

_SPELLINGS = {"≤": "<=", "≥": ">=", "≠": "!="}
_CONNECTIVES = {"implication": "->", "disjunction": "or", "exclusion": "xor", "conjunction": "and", "negation": "not"}
_SYNONYMS = {"ln": "log", "heaviside": "step", "sgn": "sign", "logistic": "sigmoid", "swish": "silu", "arctan": "atan"}
_HINTS = {
    "=": "Compare with '=='.",
    "|": "Write an absolute value as abs(...).",
    "²": "Write a power as ^2.",
    "³": "Write a power as ^3.",
    "[": "Use round brackets.",
    "{": "Use round brackets.",
    "\\": "Write the formula as plain text, not LaTeX.",
    ",": "Write decimals with a point.",
    ")": "Check that the brackets match, and that each operator has its operands.",
}


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, start="formulas", parser="lalr", lexer="basic")


def canonical(name: str) -> str:
    """x_1 and x_{1} are x1."""
    return "pi" if name == "π" else re.sub(r"(?<=[^\W\d_])_\{?([0-9]+)\}?$", r"\1", name)


def read_name(text: str, place: Place | str | None) -> Name:
    if not re.fullmatch(NAME, text) or text.lower() in KEYWORDS:
        raise InputError(f"{quoted(text)} cannot be a name. Use a letter, then letters, digits or _.", place)
    return Name(canonical(text), place if isinstance(place, Place) else None)


def call(name: str, args: list[Expr], place: Place | None) -> Expr:
    """A call of a function by name, whatever its case."""
    if name == "prev":
        if len(args) != 1 or not isinstance(args[0], Name):
            raise InputError("prev() takes the name of one unit or input, as in prev(h).", place)
        return Previous(args[0].name, args[0].place)
    function = FUNCTIONS.get(name.lower())
    if function is None:
        fix = suggestion(_SYNONYMS.get(name.lower(), name), FUNCTIONS) or f" For a product, write {name[:40]} * (...)."
        raise InputError(f"unknown function {quoted(name)}.{fix}", place)
    fewest, most = function.arity
    if not fewest <= len(args) <= (most or len(args)):
        fix = {"leaky_relu": "Write leaky_relu(z, slope).", "if": "Write if(condition, then, otherwise)."}.get(
            name.lower(), "Commas separate arguments; write decimals with a point." if args else "Give it one."
        )
        raise InputError(f"{name} takes {counted(fewest, 'argument')}, not {len(args)}. {fix}", place)
    return Call(name.lower(), tuple(args), place)


@dataclass
class _Part:
    """A formula, with the stretch of text that it came from."""

    formula: Expr
    start: int
    end: int
    bracketed: bool = False

    @property
    def number(self) -> Fraction | None:
        return self.formula.value if isinstance(self.formula, Number) and not self.bracketed else None

    def weighted(self, sign: int) -> tuple[Expr, Fraction]:
        formula = self.formula
        if isinstance(formula, Sum) and len(formula.args) == 1 and not self.bracketed:
            return formula.args[0], type(formula.weights[0])(sign * formula.weights[0])
        return formula, Fraction(sign)


class _Builder:
    """Turns a parse tree into formulas. It has one method for each rule of the grammar."""

    def __init__(self, whole: Place) -> None:
        self.whole = whole

    def place(self, start: int, end: int) -> Place:
        return Place(self.whole.source, self.whole.text, self.whole.start + start, self.whole.start + end)

    def at(self, token: Any) -> Place:
        return self.place(token.start_pos, token.end_pos)

    def build(self, tree: lark.Tree[lark.Token]) -> list[Expr]:
        parts: dict[int, Any] = {}
        for node in tree.iter_subtrees():
            children = [parts.pop(id(child)) if isinstance(child, lark.Tree) else child for child in node.children]
            if node.data == "formulas":
                parts[id(node)] = [child.formula for child in children]
                continue
            first, last = children[0], children[-1]
            start = first.start if isinstance(first, _Part) else first.start_pos
            end = last.end if isinstance(last, _Part) else last.end_pos
            if node.data in _CONNECTIVES:
                operands = tuple(child.formula for child in children if isinstance(child, _Part))
                formula: Expr = Call(_CONNECTIVES[node.data], operands, self.place(start, end))
            else:
                formula = getattr(self, node.data)(*children)
            parts[id(node)] = _Part(formula, start, end, node.data == "brackets")
        return list(parts[id(tree)])

    def number(self, token: lark.Token) -> Expr:
        return Number(read_decimal(str(token), self.at(token)))

    def name(self, token: lark.Token) -> Expr:
        if token.lower() in NOT_NUMBERS:
            raise not_finite(token, self.at(token))
        if re.fullmatch(r"(x_?[0-9]+){2,}", token):
            spaced = token.replace("x", " x").strip()
            raise InputError(f"{quoted(token)} reads as one name. For a product, write {spaced[:60]}.", self.at(token))
        return Name(canonical(str(token)), self.at(token))

    def call(self, token: Any, *rest: Any) -> Expr:
        return call(token[:-1], rest[0] if len(rest) > 1 else [], self.place(token.start_pos, token.end_pos - 1))

    def brackets(self, _: lark.Token, inner: _Part, __: lark.Token) -> Expr:
        return inner.formula

    def power(self, base: _Part, token: lark.Token, exponent: _Part) -> Expr:
        return Call(str(token), (base.formula, exponent.formula), self.place(base.start, exponent.end))

    def signed(self, token: lark.Token, part: _Part) -> Expr:
        if token.type == "PLUS":
            return part.formula
        return Sum((part.formula,), (Fraction(-1),)) if part.number is None else Number(-part.number)

    def _refuse_ambiguous(self, items: tuple[Any, ...], i: int) -> None:
        """Item i stands right after an operand, with no operator between them."""
        left, right = items[i - 1], items[i]
        a, b = written(left.formula, 30), written(right.formula, 30)
        if i > 1 and getattr(items[i - 2], "type", None) == "OVER":
            top = written(items[i - 3].formula, 30)
            top, a, b = (f"({s})" if " " in s else s for s in (top, a, b))
            choice = f"({top}/{a})*{b}, or {top}/({a}*{b})"
        elif left.number is not None and right.number is not None:
            choice = f"{a}*{b}, or one number"
        elif left.end == right.start and not left.bracketed and (match := re.fullmatch(r"e\^(-?[0-9.]+)", a)):
            choice = f"e^({match[1]}*{b}), or {a}*{b}"
        else:
            return
        raise InputError(f"this could mean two things. Write {choice}.", self.place(left.start, right.end))

    def product(self, *items: Any) -> Expr:
        result = items[0].formula
        for i, item in enumerate(items):
            if not i or not isinstance(item, _Part):
                continue
            if isinstance(items[i - 1], _Part):
                self._refuse_ambiguous(items, i)
            place = self.place(items[0].start, item.end)
            if getattr(items[i - 1], "type", None) == "OVER":
                whole = isinstance(result, Number) and item.number and item.number.denominator == result.value.denominator == 1
                result = Number(Ratio(result.value, item.number)) if whole else Call("/", (result, item.formula), place)
            elif isinstance(result, Number):
                result = Sum((item.formula,), (result.value,))
            else:
                result = Call("*", (result, item.formula), place)
        return result  # type: ignore[no-any-return]

    def sum(self, *items: Any) -> Expr:
        signs = [1, *(1 if token.type == "PLUS" else -1 for token in items[1::2])]
        args, weights = zip(*(part.weighted(sign) for part, sign in zip(items[::2], signs)))
        return Sum(args, weights)

    def comparison(self, *items: Any) -> Expr:
        links = [
            Call(_SPELLINGS.get(token, str(token)), (left.formula, right.formula), self.place(left.start, right.end))
            for token, (left, right) in zip(items[1::2], pairwise(items[::2]))
        ]
        return links[0] if len(links) == 1 else Call("and", tuple(links))


def _check_brackets(text: str, builder: _Builder) -> None:
    opened: list[int] = []
    for match in re.finditer(r"[()]", text):
        if match[0] == "(":
            opened.append(match.start())
        elif not opened:
            raise InputError("this bracket closes nothing. Delete it, or add '('.", builder.place(*match.span()))
        else:
            opened.pop()
        if len(opened) > limits.BRACKETS:
            fault = f"brackets are nested more than {limits.BRACKETS} deep. Name the inner parts as units."
            raise InputError(fault, builder.place(*match.span()))
    if opened:
        raise InputError("this bracket is never closed. Add ')'.", builder.place(opened[-1], opened[-1] + 1))


def check_depth(formulas: list[Expr], place: Place | str) -> None:
    if max(fold(formulas, lambda _, depths: 1 + max(depths, default=0))) > limits.OPERATION_DEPTH:
        raise _too_deep(place)


def _too_deep(place: Place | str) -> InputError:
    return InputError(f"operations are nested more than {limits.OPERATION_DEPTH:,} deep. Name the inner parts as units.", place)


def parse_at(place: Place) -> list[Expr]:
    """The formulas, separated by commas, in a stretch of text."""
    text, builder = place.text[place.start : place.end], _Builder(place)
    if len(text) > limits.FORMULA_CHARACTERS:
        fault = f"this formula has more than {limits.FORMULA_CHARACTERS:,} characters. Save the network as layers."
        raise InputError(fault, place.source)
    _check_brackets(text, builder)
    try:
        parser = _parser().parse_interactive(text)
        for _ in parser.iter_parse():
            if len(parser.parser_state.state_stack) > 3 * limits.OPERATION_DEPTH:
                raise _too_deep(place)
        formulas = builder.build(parser.feed_eof())
    except lark.UnexpectedInput as error:
        token = getattr(error, "token", None)
        if token is not None and token.type == "$END":
            fault = "the formula ends too early. Finish it." if text.strip() else "a formula is missing here. Write one."
            raise InputError(fault, builder.place(len(text.rstrip()), len(text))) from None
        start = error.pos_in_stream or 0
        word = str(token or text[start])
        hint = _HINTS.get(word, "Delete it, or put brackets or an operator around it.")
        raise InputError(f"unexpected {quoted(word)}. {hint}", builder.place(start, start + len(word))) from None
    check_depth(formulas, place)
    return formulas


def parse_one_at(place: Place) -> Expr:
    first, *others = parse_at(place)
    if others:
        raise InputError("one formula is wanted here, but a comma makes several. Write decimals with a point, and join conditions with 'and'.", place)
    return first


def whole_of(text: str, source: str) -> Place:
    return Place(source, text, 0, len(text))
