"""How the domain of a bound was cut up."""

from __future__ import annotations

from dataclasses import dataclass

from uatproof.algebra.term import Real, Term
from uatproof.model.domain import Interval


@dataclass(frozen=True)
class Stretch:
    """A part of one input's range on which the error is one polynomial."""

    interval: Interval
    error: Term
    """Output minus target, as a term in the input."""
    largest: Real
    """The supremum of its size there."""
    at: Real
    """Where that is reached, or approached."""


@dataclass(frozen=True)
class Subdivision:
    """Boxes that cover the domain, on each of which the error was enclosed."""

    boxes: int
    deepest: int
    """The most halvings that led to one box."""
    degree: int
    """Of the Taylor models."""
