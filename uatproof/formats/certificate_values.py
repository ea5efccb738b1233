"""The values in a certificate: numbers, formulas, networks and intervals, to and from JSON data.

A reader takes whatever JSON held, and returns a value that keeps the model's promises, or raises InputError.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeVar

from uatproof.algebra import exact
from uatproof.algebra.graph import postorder
from uatproof.algebra.term import Real, Term, plain
from uatproof.arithmetic.rational import Ratio, bits, fraction_text, number_text
from uatproof.clock import tick
from uatproof.errors import InputError, listed, quoted
from uatproof.formats.formula import read_name
from uatproof.formats.numbers import DECIMAL, read_decimal
from uatproof.model import unlowering
from uatproof.model.domain import Interval
from uatproof.model.expression import Call, Expr, Name, Number, Previous, Sum, Unit, rewrite
from uatproof.model.functions import DEFINITIONS
from uatproof.model.lowering import constant
from uatproof.model.network import Network, check_input_count

T = TypeVar("T")

_DIGITS = 40_000
_NESTING = 20
"""How deep operations are written inside each other. Deeper parts get a name."""
_FRACTION = re.compile(rf"(-?[0-9]{{1,{_DIGITS}}})(?:/([1-9][0-9]{{0,{_DIGITS - 1}}}))?")
_KINDS = {list: "a list", dict: "an object", str: "a string", int: "a whole number", bool: "true or false"}


class Unwritable(Exception):
    """The format has no form for this value. The argument is a key of ``OMISSIONS``."""


def _shown(value: Any) -> str:
    return _KINDS[type(value)] if isinstance(value, list | dict) else "null" if value is None else quoted(value)


def typed(value: Any, kind: type[T]) -> T:
    if type(value) is not kind:
        raise InputError(f"{_KINDS[kind]} is wanted, not {_shown(value)}.")
    return value


def each(read: Callable[[Any], T], value: Any, length: int | None = None) -> list[T]:
    tick()
    if length is not None and len(typed(value, list)) != length:
        raise InputError(f"a list of length {length} is wanted, not of length {len(value)}.")
    return [read(item) for item in typed(value, list)]


def fields(value: Any, required: Iterable[str], optional: Iterable[str] = ()) -> dict[str, Any]:
    if missing := [name for name in required if name not in typed(value, dict)]:
        raise InputError(f"{quoted(missing[0])} is missing.")
    if stray := sorted(typed(value, dict).keys() - {*required, *optional}):
        raise InputError(f"{quoted(stray[0])} does not belong here.")
    return dict(value)


def read_count(value: Any, least: int = 0) -> int:
    if typed(value, int) < least:
        raise InputError(f"a whole number of at least {least} is wanted, not {value}.")
    return int(value)


def read_fraction(value: Any) -> Fraction:
    if match := _FRACTION.fullmatch(typed(value, str)):
        tick()
        return (Ratio if match[2] else Fraction)(int(Decimal(match[1])), int(Decimal(match[2] or 1)))
    if not re.fullmatch(f"-?{DECIMAL}", value):
        raise InputError(f'a number of up to {_DIGITS:,} digits, such as "-3/4", is wanted, not {quoted(value)}.')
    return read_decimal(value, None)


def write_fraction(value: Fraction) -> str:
    if bits(value) > _DIGITS * 3.3:
        raise Unwritable("size")
    return number_text(value) if bits(value) < 1000 else fraction_text(value)


def read_names(value: Any) -> tuple[str, ...]:
    """Distinct names, none of which could be mistaken for a formula when it is printed."""
    names = tuple(each(lambda name: typed(name, str), value))
    for name, count in Counter(names).items():
        if read_name(name, None).name != name or count > 1:
            raise InputError(f"the name {quoted(name)} is {'used twice' if count > 1 else 'not in its plain form'}.")
    return names


class Writer:
    """Writes formulas that share parts. Each unit, and each part that is used twice, is defined once under a name."""

    def __init__(self, roots: Sequence[Expr], taken: Iterable[str] = ()) -> None:
        self._uses = Counter([*roots, *(arg for node in postorder(roots) for arg in node.args)])
        self._written: dict[Expr, tuple[Any, int]] = {}
        self._taken, self._parts = set(taken), 0

    def __call__(self, formula: Expr) -> Any:
        return self._written[formula][0]

    def _data(self, node: Expr) -> Any:
        match node:
            case Number():
                return write_fraction(node.value)
            case Name():
                return node.name
            case Previous():
                return ["prev", node.name]
            case Sum():
                weights = list(map(write_fraction, node.weights))
                return ["linear", weights, list(map(self, node.args)), write_fraction(node.bias)]
            case Call():
                return [node.function, *map(self, node.args)]
        return self(node.args[0])

    def definitions(self, formulas: Sequence[Expr]) -> list[Any]:
        """What has to be defined, beyond the earlier definitions, before these formulas can be written."""
        found = []
        for node in postorder(formulas, self._written.__contains__):
            if node not in self._written:
                data, depth = self._data(node), 1 + max((self._written[arg][1] for arg in node.args), default=0)
                if isinstance(node, Unit) and node.name not in self._taken:
                    self._taken.add(node.name)
                    found.append([node.name, data])
                elif node.args and (self._uses[node] > 1 or depth >= _NESTING):
                    self._parts += 1
                    found.append([f"#{self._parts}", data])
                else:
                    self._written[node] = data, depth
                    continue
                self._written[node] = found[-1][0], 0
        return found

    def network(self, network: Network) -> dict[str, Any]:
        return {
            "inputs": list(network.inputs),
            "parameters": list(network.parameters),
            "units": self.definitions(network.units),
            "outputs": [unit.name for unit in network.outputs],
        }


class Reader:
    """Reads formulas that may use these variables, and whatever is defined on the way."""

    def __init__(self, variables: Iterable[str] = ()) -> None:
        self.known: dict[str, Expr] = {name: Name(name) for name in variables}

    def __call__(self, value: Any, depth: int = 0) -> Expr:
        if isinstance(value, str):
            if value not in self.known and not re.match(r"[-.0-9]", value):
                raise InputError(f"{quoted(value)} is not defined here.")
            return self.known.get(value) or Number(read_fraction(value))
        if depth > _NESTING or not typed(value, list):
            raise InputError(f"a formula is empty, or nested more than {_NESTING} deep.")
        head, rest = typed(value[0], str), value[1:]
        if head == "prev" and len(rest) == 1:
            return Previous(read_names(rest)[0])
        if head == "linear" and len(rest) == 3:
            args = tuple(each(lambda arg: self(arg, depth + 1), rest[1]))
            return Sum(args, tuple(each(read_fraction, rest[0], len(args))), read_fraction(rest[2]))
        fewest, most = DEFINITIONS[head].arity if head in DEFINITIONS else (1, 0)
        if len(rest) < fewest or (most is not None and len(rest) > most):
            raise InputError(f"there is no function {quoted(head)} of {len(rest)} arguments.")
        return Call(head, tuple(each(lambda arg: self(arg, depth + 1), rest)))

    def define(self, definitions: Any, *, units: bool = True) -> list[Unit]:
        found = []
        for name, data in each(lambda pair: each(lambda part: part, pair, 2), definitions):
            is_part = re.fullmatch("#[0-9]+", typed(name, str))
            if name in self.known or not (is_part or units):
                raise InputError(f"{quoted(name)} cannot be defined here.")
            if not is_part:
                found.append(Unit(read_names([name])[0], (self(data),)))
            self.known[name] = self(data) if is_part else found[-1]
        return found

    def network(self, value: Any) -> Network:
        data = fields(value, ("inputs", "parameters", "units", "outputs"))
        inputs, parameters = read_names(data["inputs"]), read_names(data["parameters"])
        check_input_count(len(inputs), "inputs")
        self.known |= {name: Name(name) for name in read_names([*inputs, *parameters])}
        units, outputs = {unit.name: unit for unit in self.define(data["units"])}, read_names(data["outputs"])
        if not outputs or not units.keys() >= set(outputs):
            raise InputError(f"the outputs ({listed(outputs)}) must be one or more of the units.")
        return Network(inputs, tuple(units.values()), tuple(units[name] for name in outputs), parameters)


def formula_of(value: Real) -> Expr:
    """A term as a formula, with prev() for the variables of a recurrent state."""
    if not isinstance(value, Term):
        return Number(value)
    if any(node.op == "root" for node in postorder([value])):
        raise Unwritable("algebraic")

    def change(node: Expr) -> Expr:
        return Previous(node.name[5:]) if isinstance(node, Name) and node.name.startswith("prev ") else node

    return rewrite([unlowering.formula(value)], change)[0]


def write_formula(formula: Expr) -> Any:
    """A formula that stands alone."""
    writer = Writer([formula])
    parts = writer.definitions([formula])
    return {"let": parts, "in": writer(formula)} if parts else writer(formula)


def read_formula(value: Any, variables: Iterable[str] = ()) -> Expr:
    reader = Reader(variables)
    if isinstance(value, dict):
        reader.define(fields(value, ("let", "in"))["let"], units=False)
    return reader(value["in"] if isinstance(value, dict) else value)


def write_real(value: Real) -> Any:
    value = plain(value) if isinstance(value, Term) else value
    return write_formula(formula_of(value)) if isinstance(value, Term) else write_fraction(value)


def read_real(value: Any) -> Real:
    return read_fraction(value) if isinstance(value, str) else constant(read_formula(value), None)


def write_point(point: Mapping[str, Real]) -> dict[str, Any]:
    return {name: write_real(value) for name, value in point.items()}


def read_point(value: Any) -> dict[str, Real]:
    return {name: read_real(x) for name, x in typed(value, dict).items()}


def write_interval(interval: Interval) -> list[Any]:
    low = "-inf" if interval.low is None else write_real(interval.low)
    high = "inf" if interval.high is None else write_real(interval.high)
    return ["[" if interval.closed_low else "(", low, high, "]" if interval.closed_high else ")"]


def read_interval(value: Any) -> Interval:
    opening, low, high, closing = each(lambda part: part, value, 4)
    if opening not in (("(",) if low == "-inf" else ("(", "[")) or closing not in (
        (")",) if high == "inf" else (")", "]")
    ):
        raise InputError('an interval is written as in ["[", "0", "inf", ")"].')
    ends = Interval(None if low == "-inf" else read_real(low), None if high == "inf" else read_real(high))
    is_closed = opening == "[" and closing == "]"
    if ends.low is not None and ends.high is not None and exact.compare(ends.low, ends.high) >= is_closed:
        raise InputError("an interval is empty.")
    return replace(ends, closed_low=opening == "[", closed_high=closing == "]")
