"""Python values as numbers, formulas and domains: ints, floats, fractions, NumPy arrays and sympy expressions."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from uatproof.algebra.term import Real
from uatproof.arithmetic.rational import Ratio
from uatproof.errors import InputError
from uatproof.formats.domain_text import finite_set, integer_range, interval, read_domain
from uatproof.formats.formula import parse_at, parse_one_at, whole_of
from uatproof.formats.numbers import NOT_NUMBERS, SIGNED, not_finite, read_decimal
from uatproof.model.domain import Axis
from uatproof.model.expression import Expr, Number
from uatproof.model.layers import Weight
from uatproof.model.lowering import constant
from uatproof.model.specification import Cell, Oracle


def comes_from(value: object, package: str) -> bool:
    """Whether the value's class is that package's, without importing it."""
    return any(cls.__module__.partition(".")[0] == package for cls in type(value).__mro__)


def as_lists(value: Any) -> Any:
    """An array or matrix as nested lists. Narrow floats stay NumPy scalars, to keep their binary value."""
    if comes_from(value, "torch"):
        value = value.detach().cpu().double().tolist()
        return _mapped(value, lambda x: Fraction(x) if math.isfinite(x) else x)
    if comes_from(value, "numpy") and value.ndim:
        import numpy as np

        return [as_lists(part) for part in np.asarray(value)]
    if comes_from(value, "sympy") and getattr(value, "is_Matrix", False):
        return value.tolist() if hasattr(value, "tolist") else value.as_explicit().tolist()
    if isinstance(value, list | tuple):
        return [as_lists(part) if hasattr(part, "shape") else list(part) if isinstance(part, tuple) else part for part in value]
    return value


def _mapped(value: Any, function: Callable[[Any], Any]) -> Any:
    return [_mapped(part, function) for part in value] if isinstance(value, list) else function(value)


def _number(value: Any, place: str) -> Fraction | None:
    if isinstance(value, Fraction):
        return value
    if comes_from(value, "numpy") and value.ndim == 0:
        value = value[()]
        if getattr(value, "dtype", None) is not None and value.dtype.kind == "b":
            return Fraction(bool(value))
    if isinstance(value, float | Decimal):
        value = repr(float(value)) if isinstance(value, float) else str(value)
    if isinstance(value, str):
        if value.strip().lower().lstrip("+-.") in NOT_NUMBERS:
            raise not_finite(value, place)
        return read_decimal(value.strip(), place) if SIGNED.fullmatch(value.strip()) else None
    if isinstance(value, numbers.Rational):
        return (Fraction if value.denominator == 1 else Ratio)(int(value.numerator), int(value.denominator))
    if comes_from(value, "numpy") and isinstance(value, numbers.Real):
        if not math.isfinite(value):
            raise not_finite(value, place)
        return Fraction(*value.as_integer_ratio())  # type: ignore[attr-defined]
    return None


def as_weight(value: Any, place: str) -> Weight:
    """A number, or a formula. The float 0.1 is 1/10; a float32 is its binary value."""
    if (number := _number(value, place)) is not None:
        return number
    if isinstance(value, str):
        formula = parse_one_at(whole_of(value, place))
    elif comes_from(value, "sympy"):
        from uatproof.formats.sympy_objects import from_sympy

        formula = from_sympy(value, place)
    else:
        found = "nothing" if value is None else f"a {type(value).__name__}"
        raise InputError(f"a number or a formula is wanted here, but there is {found}. Write one.", place)
    return formula.value if isinstance(formula, Number) else formula


def as_formula(value: Any, place: str) -> Expr:
    weight = as_weight(value, place)
    return Number(weight) if isinstance(weight, Fraction) else weight


def as_formulas(value: Any, place: str) -> tuple[Expr, ...]:
    """Formulas from text with commas, from a list, or from a single value."""
    if isinstance(value, str):
        return tuple(parse_at(whole_of(value, place)))
    parts = as_lists(value)
    parts = parts if isinstance(parts, list) else [parts]
    return tuple(as_formula(part[0] if isinstance(part, list) and len(part) == 1 else part, place) for part in parts)


def as_real(value: Any, place: str) -> Real:
    return constant(as_formula(value, place), place)


def as_domain(value: Any, place: str) -> list[Axis]:
    """Text; a set or a range; a pair of ends, for a closed interval; or a list of these, one for each input."""
    if isinstance(value, str):
        return read_domain(value, place)
    if isinstance(value, range) and value.step == 1:
        return [integer_range(Fraction(value.start), Fraction(value.stop - 1), place)]
    if isinstance(value, set | frozenset | range):
        return [finite_set([as_real(member, place) for member in value], place)]
    parts = as_lists(value)
    if isinstance(parts, list) and parts:
        if all(isinstance(part, str | set | frozenset | range | list) for part in parts):
            return [axis for part in parts for axis in as_domain(part, place)]
        if len(parts) == 2:
            low, high = (None if end == side else as_real(end, place) for end, side in zip(parts, (-math.inf, math.inf)))
            return [interval(low, high, (True, True), place)]
    raise InputError('this is not a domain. Give text such as "bits" or "[0,1]", a set, a range or a pair of ends.', place)


def as_oracle(function: Callable[..., Any]) -> Oracle:
    """A function that takes one argument for each input, as ints where they are whole and else as fractions."""
    name = getattr(function, "__name__", type(function).__name__)

    def cell(value: Any) -> Cell:
        if isinstance(value, bool) or getattr(getattr(value, "dtype", None), "kind", None) == "b":
            return bool(value)
        number = None if isinstance(value, str) else _number(value, name)
        if number is None:
            raise InputError(f"it returned a {type(value).__name__}. Return a number or a bool for each output.", name)
        return number

    def values(point: Sequence[Real]) -> tuple[Cell, ...]:
        if not all(isinstance(x, Fraction) for x in point):
            raise InputError("a Python function takes only rational inputs. Give a formula instead.", name)
        args = [int(x) if isinstance(x, Fraction) and x.denominator == 1 else x for x in point]
        try:
            result = as_lists(function(*args))
        except Exception as error:
            fault = f"called with {tuple(args)}, one argument for each input, it raised {error!r}."
            raise InputError(f"{fault} Make it return a value on the whole domain.", name) from error
        return tuple(map(cell, result if isinstance(result, list) else [result]))

    return Oracle(values, name)
