"""Networks as formulas, one unit to a line: the .net format."""

from __future__ import annotations

import re

from uatproof.errors import InputError, Place, quoted, suggestion
from uatproof.formats.formula import parse_one_at, read_name
from uatproof.model.expression import Expr, Name
from uatproof.model.network import Network, assemble
from uatproof.model.notation import texts

_STATEMENT = re.compile(r"#[^\n]*|([^\s;#][^\n;#]*)")
_HEAD = re.compile(r"([^=:<>!]*)(:=|=(?!=)|:)")
_DECLARATIONS = ("inputs", "outputs", "parameters")


def read_net(text: str, source: str) -> Network:
    definitions: list[tuple[Name, Expr]] = []
    declarations: dict[str, list[Name]] = {}
    for statement in _STATEMENT.finditer(text):
        if not statement[1]:
            continue
        start, end = statement.span()
        head = _HEAD.match(text, start, end)
        if head is None:
            fix = "Write a unit as name = formula, on one line, and start a comment with #."
            raise InputError(f"this defines nothing. {fix}", Place(source, text, start, end))
        word = head[1].strip()
        place = Place(source, text, start, start + len(word))
        if head[2] != ":":
            definitions.append((read_name(word, place), parse_one_at(Place(source, text, head.end(), end))))
            continue
        kind = word.lower().removesuffix("s") + "s"
        if kind not in _DECLARATIONS:
            fix = suggestion(kind, _DECLARATIONS) or " Write inputs:, outputs: or parameters:, or start a comment with #."
            raise InputError(f"unknown declaration {quoted(word)}.{fix}", place)
        words = re.compile(r"[^\s,]+").finditer(text, head.end(), end)
        names = [read_name(match[0], Place(source, text, *match.span())) for match in words]
        if not names:
            raise InputError(f"'{kind}:' lists nothing. Name them after the colon, or delete the line.", place)
        declarations.setdefault(kind, []).extend(names)
    return assemble(definitions, declarations, source)


def write_net(network: Network) -> str:
    declared = {
        "inputs": network.inputs if network.declared else (),
        "parameters": network.parameters,
        "outputs": [unit.name for unit in network.outputs],
    }
    lines = [f"{kind}: {', '.join(names)}" for kind, names in declared.items() if names]
    formulas = texts([unit.formula for unit in network.units])
    return "\n".join([*lines, *(f"{unit.name} = {formula}" for unit, formula in zip(network.units, formulas))]) + "\n"
