"""From terms back to formulas, so that exact numbers and derived conditions can be printed."""

from __future__ import annotations

from fractions import Fraction

from uatproof.algebra.exact import bounds
from uatproof.algebra.graph import fold
from uatproof.algebra.logic import RELATIONS
from uatproof.algebra.term import ONE, ZERO, Real, Term, is_truth, linear, plain
from uatproof.arithmetic.rational import Ratio, decimal_text, number_text, rounded
from uatproof.model.expression import Call, Expr, Name, Number, Sum
from uatproof.model.notation import text

_RELATION_OF = {signs: relation for relation, signs in RELATIONS.items()}


def _short(value: Fraction) -> Fraction:
    return Ratio(value) if value.denominator < 100 and value.denominator % 10 else value


def _sum(weights: tuple[Fraction, ...], args: list[Expr], bias: Fraction) -> Expr:
    def term(weight: Fraction, arg: Expr) -> tuple[Expr, Fraction]:
        if not isinstance(_short(weight), Ratio) or weight.denominator == 1:
            return arg, weight
        top = Sum((arg,), (Fraction(abs(weight.numerator)),))
        return Call("/", (top, Number(Fraction(weight.denominator)))), Fraction(1 if weight > 0 else -1)

    pairs = sorted((term(w, arg) for w, arg in zip(weights, args)), key=lambda pair: (pair[1] < 0, text(pair[0], 40)))
    if bias > 0 and pairs[0][1] < 0:
        pairs, bias = [(Number(_short(bias)), Fraction(1)), *pairs], Fraction(0)
    return Sum(tuple(arg for arg, _ in pairs), tuple(weight for _, weight in pairs), _short(bias))


def _condition(test: Term, written: Expr, signs: tuple[int, int, int]) -> Expr:
    if is_truth(test) and test.op == "select":
        return written if signs[2] else Call("not", (written,))
    if test.op != "linear":
        return Call(_RELATION_OF[signs], (written, Number(Fraction(0))))
    weights, bias = test.data
    way = -1 if all(weight < 0 for weight in weights) else 1
    left = formula(linear([(way * weight, arg) for weight, arg in zip(weights, test.args)]))
    return Call(_RELATION_OF[signs if way > 0 else signs[::-1]], (left, Number(_short(-way * bias))))


def _select(node: Term, args: list[Expr]) -> Expr:
    test, *branches = node.args
    written = dict(zip(branches, args[1:]))
    if branches == [ZERO, ZERO, test]:
        return Call("relu", (args[0],))
    *others, last = sorted(written, key=lambda branch: (branch is ZERO, branch is not ONE))
    result = written[last]
    for branch in others:
        negative, zero, positive = (int(b is branch) for b in branches)
        condition = _condition(test, args[0], (negative, zero, positive))
        if not is_truth(node) or len(others) > 1:
            result = Call("if", (condition, written[branch], result))
        elif last is ZERO:
            result = condition if branch is ONE else Call("and", (condition, written[branch]))
        else:
            result = Call("or", (condition, result)) if branch is ONE else Call("if", (condition, written[branch], result))
    return result


def _visit(node: Term, args: list[Expr]) -> Expr:
    match node.op:
        case "number":
            return Number(_short(node.data))
        case "variable":
            return Name(node.data)
        case "pi":
            return Call("pi", ())
        case "root":
            powers = [Call("^", (Name("t"), Number(Fraction(k)))) if k > 1 else Name("t") for k in range(len(node.data.coefficients))]
            weights = tuple(map(Fraction, node.data.coefficients))
            polynomial = text(Sum(tuple(powers[:0:-1]), weights[:0:-1], weights[0]))
            return Name(f"[the root of {polynomial} near {approximately(node)}]")
        case "linear":
            return _sum(node.data[0], args, node.data[1])
        case "product":
            return Call("*", tuple(sorted(args, key=lambda arg: text(arg, 40))))
        case "select":
            return _select(node, args)
    if isinstance(node.data, str):
        return Call("e", ()) if node.data == "exp" and node.args[0] is ONE else Call(node.data, tuple(args))
    if node.data == Fraction(1, 2):
        return Call("sqrt", tuple(args))
    return Call("/", (Number(Fraction(1)), args[0])) if node.data == -1 else Call("^", (args[0], Number(Ratio(node.data))))


def formula(term: Term) -> Expr:
    return fold([term], _visit)[0]


def approximately(value: Real, digits: int = 8) -> str:
    """A decimal near the value, for reading only."""
    low, high = bounds(value, 40)
    near = (low + high) / 2
    step = rounded(near, digits, up=True) - rounded(near, digits, up=False)
    return decimal(rounded(near + step / 2, digits, up=False))


def decimal(value: Fraction) -> str:
    return decimal_text(value) or number_text(value)


def exactly(value: Real, most: int | None = 400) -> str:
    """An exact number or a term, as text."""
    value = plain(value) if isinstance(value, Term) else value
    return text(formula(value), most) if isinstance(value, Term) else number_text(_short(value))
