"""Interval arithmetic at any precision, on mpmath's directed rounding.

Only + - * / and sqrt are taken from mpmath: its interval versions of exp, log and the rest can miss the true
value. The precision is an argument of each call, so mpmath's global settings are neither read nor changed.
Every point has at most ``bits`` bits, which mpmath's addition needs to round in the direction asked.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import numpy as np
from mpmath import MPContext, libmp

from uatproof.arithmetic.intervals import Arithmetic, Intervals, Points, SparseRows, concatenate
from uatproof.arithmetic.rational import fraction_of
from uatproof.clock import tick

_DOWN, _UP = libmp.round_floor, libmp.round_ceiling
_LONGEST = 2**17
"""The largest binary exponent that is written out as a fraction."""

# Points belong to a context of our own, so precise that negating or halving one is exact.
_context = MPContext()
_context.prec = 2**17
_point = _context.make_mpf


def _elementwise(function: Callable[..., Any], results: int, *arrays: Any) -> Any:
    tick()
    return np.frompyfunc(function, len(arrays), results)(*arrays)


class Multiprecision(Arithmetic):
    exp_limit = 2**40
    infinity = np.array([_point(libmp.finf)], dtype=object)
    zero = np.array([_point(libmp.fzero)], dtype=object)

    def __init__(self, bits: int) -> None:
        if not 64 <= bits <= _context.prec:
            raise ValueError(f"the precision must be from 64 to {_context.prec:,} bits, not {bits:,}")
        self.bits, self.name = bits, f"mpmath at {bits} bits"
        self._number = lru_cache(maxsize=4096)(lambda value: self.enclose([value]))

    def _map(self, function: Callable[..., tuple[Any, Any]], *arrays: Any) -> Intervals:
        lo, hi = _elementwise(function, 2, *arrays)
        return Intervals(lo, hi, self)

    def enclose(self, values: Any) -> Intervals:
        def bracket(value: Fraction | int | float) -> tuple[Any, Any]:
            top, bottom = fraction_of(value).as_integer_ratio()
            lo, hi = (libmp.from_rational(top, bottom, self.bits, way) for way in (_DOWN, _UP))
            return _point(lo), _point(hi)

        return self._map(bracket, np.asarray(values, dtype=object))

    def number(self, value: Fraction | int) -> Intervals:
        return self._number(value)

    def fraction(self, point: Any, *, up: bool) -> Fraction | None:
        if point < 0:
            size = self.fraction(-point, up=not up)
            return None if size is None else -size
        if point == self.infinity[0]:
            return None
        _, mantissa, exponent, length = point._mpf_
        if exponent + length > _LONGEST:
            return None if up else Fraction(2) ** _LONGEST
        if exponent + length < -_LONGEST:
            return Fraction(2) ** -_LONGEST if up else Fraction(0)
        return int(mantissa) * Fraction(2) ** int(exponent)

    def add(self, a: Intervals, b: Intervals) -> Intervals:
        bits, add = self.bits, libmp.mpf_add

        def one(p: Any, q: Any, r: Any, s: Any) -> tuple[Any, Any]:
            return _point(add(p._mpf_, r._mpf_, bits, _DOWN)), _point(add(q._mpf_, s._mpf_, bits, _UP))

        return self._map(one, a.lo, a.hi, b.lo, b.hi)

    def multiply(self, a: Intervals, b: Intervals) -> Intervals:
        bits, multiply = self.bits, libmp.mpi_mul

        def one(p: Any, q: Any, r: Any, s: Any) -> tuple[Any, Any]:
            lo, hi = multiply((p._mpf_, q._mpf_), (r._mpf_, s._mpf_), bits)
            return _point(lo), _point(hi)

        return self._map(one, a.lo, a.hi, b.lo, b.hi)

    def invert(self, a: Intervals) -> Intervals:
        def inverse(x: Any, way: str) -> Any:
            return _point(libmp.mpf_div(libmp.fone, x._mpf_, self.bits, way))

        return self._map(lambda lo, hi: (inverse(hi, _DOWN), inverse(lo, _UP)), a.lo, a.hi)

    def sqrt(self, a: Intervals) -> Intervals:
        def root(x: Any, way: str) -> Any:
            return _point(libmp.mpf_sqrt(x._mpf_, self.bits, way))

        return self._map(lambda lo, hi: (root(lo, _DOWN), root(hi, _UP)), a.lo, a.hi)

    def scale(self, a: Intervals, exponents: Points) -> Intervals:
        def shifted(x: Any, k: Any) -> Any:
            return _point(libmp.mpf_shift(x._mpf_, int(k)))

        return self._map(lambda lo, hi, k: (shifted(lo, k), shifted(hi, k)), a.lo, a.hi, exponents)

    def exponent(self, points: Points) -> Points:
        return np.asarray(_elementwise(lambda x: _point(libmp.from_int(x._mpf_[2] + x._mpf_[3])), 1, points))

    def floor(self, points: Points) -> Points:
        return np.asarray(_elementwise(lambda x: _point(libmp.mpf_floor(x._mpf_)), 1, points))

    def polynomial(self, coefficients: Sequence[Fraction], reach: Fraction) -> Callable[[Points], Intervals]:
        # Horner's rule in whole multiples of 2^-places. At degree k, the coefficient and the product each lose less
        # than one of those, which the later steps multiply by x^k. Cutting x short loses at most the slope.
        size = Fraction(math.ceil(reach * 64) + 1, 64)
        error = sum(math.ceil(size**k * (2 + math.ceil(k * abs(c) / size))) for k, c in enumerate(coefficients))
        places = self.bits + error.bit_length() + 4
        scaled = [math.floor(c * 2**places) for c in reversed(coefficients)]

        def at(point: Any) -> tuple[Any, Any]:
            x, total = libmp.to_fixed(point._mpf_, places), 0
            for c in scaled:
                total = (total * x >> places) + c
            lo = libmp.from_man_exp(total - error, -places, self.bits, _DOWN)
            return _point(lo), _point(libmp.from_man_exp(total + error, -places, self.bits, _UP))

        return lambda x: self._map(at, x)

    def matrix(self, rows: SparseRows, columns: int) -> Callable[[Intervals], Intervals]:
        enclosed = [(list(indices), self.enclose(list(values))) for indices, values in rows]

        def multiply(x: Intervals) -> Intervals:
            by_column = Intervals(np.moveaxis(x.lo, -2, 0), np.moveaxis(x.hi, -2, 0), self)
            spread = (slice(None),) + (None,) * (len(x.shape) - 1)
            sums = concatenate([(by_column[indices] * weights[spread]).sum() for indices, weights in enclosed])
            return Intervals(np.moveaxis(sums.lo, 0, -2), np.moveaxis(sums.hi, 0, -2), self)

        return multiply


@cache
def multiprecision(bits: int) -> Multiprecision:
    """The arithmetic of this precision. Argument reduction counts on at least 64 bits."""
    return Multiprecision(bits)
