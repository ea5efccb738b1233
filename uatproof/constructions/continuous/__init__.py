"""Networks for real functions."""

from uatproof.constructions.continuous.grids import bumps, interpolant, pulses, sigmoids

__all__ = ["bumps", "interpolant", "pulses", "sigmoids"]
