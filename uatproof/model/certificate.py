"""A certificate: a claim, a verdict, and what a checker needs to confirm it without searching."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from uatproof.algebra.exact import Point
from uatproof.algebra.term import Real
from uatproof.model.claim import Claim
from uatproof.model.domain import Interval
from uatproof.model.evidence import Piece, Verdict
from uatproof.model.expression import Expr
from uatproof.model.network import Network

Proof = Mapping[str, Any]
"""How one goal is shown. Its "by" names the kind of proof."""
Coefficients = Mapping[tuple[tuple[str, int], ...], Expr]
"""A polynomial: for each monomial, as inputs with positive exponents, a formula in the parameters."""

OMISSIONS = {
    "hole": "the error has a hole that was filled with its limit",
    "unbounded": "the error is unbounded",
    "integral": "the error is an integral",
    "jump": "the target jumps",
    "algebraic": "the evidence needs an algebraic number of degree over 2",
    "size": "the evidence is too large for a certificate",
    "unfound": "no evidence that can be replayed was found in time",
}
"""Why a certificate may lack the evidence for its verdict."""


@dataclass(frozen=True)
class Support:
    """The evidence of a certificate. docs/certificates.md says what each field means for each kind of claim."""

    omitted: str | None = None
    witness: Point | None = None
    points: Sequence[Point] | None = None
    multipliers: Sequence[Real] | None = None
    states: Sequence[Point] | None = None
    invariants: Sequence[Expr] | None = None
    steps: int | None = None
    example: Point | None = None
    values: Sequence[Interval] | None = None
    constraints: Sequence[Expr] | None = None
    polynomials: Sequence[Coefficients] | None = None
    activations: Sequence[Expr] | None = None
    degree: int | None = None
    products: Sequence[Sequence[str]] | None = None
    pieces: Sequence[Piece] | None = None
    lower: Real | None = None
    upper: Real | None = None
    network: Network | None = None


@dataclass(frozen=True)
class Certificate:
    kind: str
    """The command that makes such claims; or "matrices", or "none" if there is no claim."""
    claim: Claim | None
    """Its labels, such as ``statement``, are never stored, and are empty once it has been read."""
    verdict: Verdict
    support: Support = Support()
    proofs: Mapping[str, Proof] = field(default_factory=dict)
    """By the name of the goal."""
