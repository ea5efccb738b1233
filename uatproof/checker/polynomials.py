"""Identities, shown by multiplying out."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from typing import Any

from uatproof.algebra import exact
from uatproof.algebra.graph import fold
from uatproof.algebra.identities import vanishes
from uatproof.algebra.term import ONE, Real, Term, plain, rebuild
from uatproof.checker.failures import Unchecked
from uatproof.clock import tick

Polynomial = dict[int, Real]
"""The coefficient of each monomial. A monomial is its exponents, as the digits of one integer in base 2^32."""

_BASE_BITS = 32
_MOST_TERMS = 10**6


def whole_power(node: Term) -> int:
    """Its exponent, if it is a power with a positive whole one; else 0."""
    is_whole = node.op == "apply" and isinstance(node.data, Fraction) and node.data.denominator == 1
    return max(0, int(node.data)) if is_whole else 0


def degree_bounds(terms: Sequence[Term], inputs: Iterable[str]) -> list[int | None]:
    """A bound on each term's degree in the inputs; None if it is not written as a polynomial in them."""
    moving = set(inputs)

    def visit(node: Term, args: list[Any]) -> int | None:
        if None in args or not any(args):
            return None if None in args else int(node.op == "variable" and node.data in moving)
        return {"linear": max(args), "product": sum(args)}.get(node.op, args[0] * whole_power(node)) or None

    return fold(terms, visit)


def _sum(parts: Iterable[tuple[int, Real, Polynomial]]) -> Polynomial:
    """The sum of monomial * coefficient * polynomial."""
    found: Polynomial = {}
    for shift, factor, polynomial in parts:
        tick()
        for monomial, c in polynomial.items():
            key = monomial + shift
            found[key] = found[key] + factor * c if key in found else factor * c
        if len(found) > _MOST_TERMS:
            raise Unchecked("a polynomial is too large to multiply out")
    return {m: plain(c) if isinstance(c, Term) else c for m, c in found.items() if exact.sign(c)}


def _product(p: Polynomial, q: Polynomial) -> Polynomial:
    return _sum((monomial, c, q) for monomial, c in p.items())


def is_identity(condition: Term) -> bool:
    """Whether it comes to 1. What is no polynomial counts as one more variable, the same for the same arguments."""
    atoms: dict[Hashable, int] = {}

    def visit(node: Term, args: list[tuple[Polynomial, int]]) -> tuple[Polynomial, int]:
        """The polynomial, and a bound on its degree. While that is below the base, no digit carries."""
        ps, degrees = [p for p, _ in args], [degree for _, degree in args]
        degree = sum(degrees) if node.op == "product" else max(degrees, default=1) * (whole_power(node) or 1)
        if degree >> _BASE_BITS:
            raise Unchecked("a polynomial is too large to multiply out")
        if node.closed:
            return {} if plain(node) == 0 else {0: plain(node)}, 0
        if node.op == "linear":
            return _sum([*((0, w, p) for w, p in zip(node.data[0], ps)), (0, node.data[1], {0: Fraction(1)})]), degree
        if node.op == "product":
            return _product(*ps), degree
        if whole_power(node):
            result = ps[0]
            for digit in f"{whole_power(node):b}"[1:]:
                result = _product(result, result)
                result = _product(result, ps[0]) if digit == "1" else result
            return result, degree
        if node.op == "select" and ps[0].keys() <= {0}:
            return args[2 + exact.sign(ps[0].get(0, Fraction(0)))]
        key = (node.op, node.data, *(frozenset(p.items()) for p in ps))
        return {1 << _BASE_BITS * atoms.setdefault(key, len(atoms)): Fraction(1)}, 1

    return fold([condition], visit, lambda node: node.closed)[0][0] == {0: 1}


def is_rewritten_to_truth(condition: Term) -> bool:
    """Whether it comes to 1 once each test that the laws of the smooth functions make 0 is taken to be 0."""

    def visit(node: Term, args: list[Term]) -> Term:
        return args[2] if node.op == "select" and vanishes(args[0]) else rebuild(node, args)

    return fold([condition], visit)[0] is ONE
