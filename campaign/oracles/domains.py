"""The values of one input: a tuple of numbers, or an interval."""

from fractions import Fraction
from typing import NamedTuple

from campaign.oracles.formulas import Scope, minus, sign


class Interval(NamedTuple):
    """An infinite end is None."""

    low: Fraction | int | None = None
    high: Fraction | int | None = None
    has_low: bool = False
    has_high: bool = False

    def conditions(self, x):
        lower = [] if self.low is None else [(">=" if self.has_low else ">", x, self.low)]
        return lower + ([] if self.high is None else [("<=" if self.has_high else "<", x, self.high)])

    def ends(self):
        return [end for end in self[:2] if end is not None]

    def closure(self):
        return Interval(self.low, self.high, True, True)


def has(axis, x):
    if isinstance(axis, Interval):
        return all(map(Scope({}, {}).value, axis.conditions(x)))
    return any(sign(minus(x, member)) == 0 for member in axis)


def inside(domain, point):
    return all(has(axis, point[name]) for name, axis in domain.items())


def two_inner(low, high):
    """Two points strictly between the ends."""
    if low is None or high is None:
        return (0, 1) if low is high else (high - 2, high - 1) if low is None else (low + 1, low + 2)
    return Fraction(2 * low + high, 3), Fraction(low + 2 * high, 3)
