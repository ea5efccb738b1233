"""Threshold networks for Boolean functions and for regions of the plane."""

from uatproof.constructions.discrete.boards import chessboard
from uatproof.constructions.discrete.circuits import circuit
from uatproof.constructions.discrete.gates import detector, gate
from uatproof.constructions.discrete.near_cylinders import cylinders
from uatproof.constructions.discrete.normal_forms import dnf, lookup
from uatproof.constructions.discrete.parities import parity
from uatproof.constructions.discrete.polygons import halfplane, polygon, union

__all__ = [
    "chessboard",
    "circuit",
    "cylinders",
    "detector",
    "dnf",
    "gate",
    "halfplane",
    "lookup",
    "parity",
    "polygon",
    "union",
]
