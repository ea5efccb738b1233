"""The kinds of claim."""

from collections.abc import Callable
from typing import NamedTuple

from campaign.kinds import bounds, finite, real, searches, sequences, shapes, smooth


class Kind(NamedTuple):
    make: Callable
    share: int
    """Of 1,000 claims. The dear kinds are the rare ones."""
    seconds: float = 1.0
    """For the default choice of method."""
    forced_seconds: float = 0.2
    """For each other method. Subdivision uses all of its time on a tie."""


KINDS = {
    "check: finite sets": Kind(finite.sets, 170),
    "check: gates": Kind(finite.gates, 25),
    "check: tables": Kind(finite.tables, 30),
    "check: quotients": Kind(finite.quotients, 20),
    "check: long ranges": Kind(finite.long_ranges, 2, 1, 0.1),
    "check: wide sums": Kind(finite.detectors, 1, 1, 0.1),
    "check: smooth, finite": Kind(finite.smooth, 5, 1, 0.05),
    "check: piecewise linear": Kind(real.piecewise_linear, 60, 1, 0.03),
    "check: convex, 3 to 5 inputs": Kind(real.cube_corners, 5, 1, 0.03),
    "check: 22 ReLUs": Kind(real.many_relus, 1, 0.5, 0.1),
    "check: polynomial": Kind(real.polynomial, 10, 0.5, 0.03),
    "check: smooth inequalities": Kind(smooth.inequalities, 3, 0.5, 0.1),
    "check: smooth identities": Kind(smooth.identities, 3, 0.2, 0.03),
    "check: smooth ties": Kind(smooth.ties, 2, 0.3, 0.1),
    "check: automata": Kind(sequences.automata, 25),
    "check: running averages": Kind(sequences.averages, 1, 0.3),
    "bound: sup, exact": Kind(bounds.one_input, 160),
    "bound: L^p, exact": Kind(bounds.norms, 60),
    "bound: sup, two inputs": Kind(bounds.two_inputs, 4, 0.3, 0.05),
    "bound: sup, smooth": Kind(smooth.bounds, 4, 0.3, 0.1),
    "bound: sup, tails": Kind(smooth.tails, 1, 0.3, 0.1),
    "bound: sup, holes": Kind(smooth.holes, 1, 0.3, 0.1),
    "bound: sup, smooth, two inputs": Kind(smooth.bounds_in_two_inputs, 1, 0.3, 0.1),
    "bound: L^p, smooth": Kind(smooth.norms, 1, 0.3, 0.1),
    "collapse: polynomial": Kind(shapes.polynomials, 120),
    "collapse: affine": Kind(shapes.affine, 50),
    "pieces": Kind(shapes.pieces, 120),
    "solve: finite": Kind(searches.solve, 55),
    "solve: intervals": Kind(searches.solve_on_intervals, 2, 0.3),
    "separates": Kind(finite.separates, 55),
    "smallest": Kind(searches.smallest, 3),
}
