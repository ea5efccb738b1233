"""Networks that might meet a tolerance, from small to large. A refutation's point is sent back, to refine the next."""

from __future__ import annotations

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial

import numpy as np

from uatproof import clock, limits
from uatproof.algebra import exact, roots
from uatproof.algebra.graph import postorder
from uatproof.algebra.piecewise import Cell, TooManyPieces, cells
from uatproof.algebra.term import Term, is_partial, select, variable
from uatproof.model.claim import Wanted
from uatproof.model.domain import REALS
from uatproof.model.layers import Layer, from_layers
from uatproof.model.network import Network
from uatproof.provers.expansion import degrees
from uatproof.provers.making import splines
from uatproof.provers.making.fitting import Fitter, Stack
from uatproof.provers.making.obstacles import chebyshev_fit
from uatproof.provers.making.samples import Target, in_floats, simple

Proposals = Generator[Network, Sequence[float] | None, str]
"""It ends with the reason why there are no more."""

Z = variable("z")
_FITTED_WEIGHTS = 1200
_PATIENCE = 6


@dataclass(frozen=True)
class Activation:
    term: Term

    @cached_property
    def degree(self) -> int | None:
        return degrees([self.term], [Z])[0]

    @cached_property
    def pieces(self) -> Sequence[Cell]:
        try:
            return cells([self.term], Z, *REALS.edges, 100)
        except (TooManyPieces, exact.Undecided):
            return []

    @cached_property
    def is_continuous(self) -> bool:
        """Whether that is evident: each choice in it is made between formulas that agree where it changes."""
        nodes = postorder([self.term])
        if any(is_partial(node) and not node.closed for node in nodes):
            return False
        choices = [node for node in nodes if node.op == "select"]
        at_zero = [exact.evaluate(node.args[1:], {"z": Fraction(0)}) for node in choices]
        return all(node.args[0] is Z and len(set(values)) == 1 for node, values in zip(choices, at_zero))

    @property
    def has_one_kink(self) -> bool:
        """Whether it is two straight lines that meet, as relu is."""
        shapes = [cell.functions[0] for cell in self.pieces]
        return self.is_continuous and len(shapes) == 2 and all(isinstance(p, tuple) and len(p) <= 2 for p in shapes)

    @property
    def is_threshold(self) -> bool:
        return self.term.op == "select" and self.term.args[0] is Z and all(a.op == "number" for a in self.term.args[1:])


def _by_pieces(wanted: Wanted, target: Target, activation: Activation, tolerance: float | None) -> Proposals:
    most, count = wanted.width or limits.FITTED_UNITS, 2**14 + 1
    error, extra = 0.995 * (tolerance or 0), np.empty((0, 1))
    cut, allowed = (splines.levels, most + 1) if activation.is_threshold else (splines.knots, most)
    for _ in range(40):
        points, y = target.at(np.unique(np.concatenate([target.grid(count), extra]), axis=0))
        x, size = points[:, 0], float(np.ptp(y)) or 1.0
        # The fewest pieces that meet the error, or else the most allowed; then the least error that so many reach.
        enough = None if tolerance is None else cut(x, y, max(error, size * 1e-12), allowed)
        cut_at = partial(cut, x, y, most=len(enough) - 1 if enough else allowed)
        level = splines.least_error(cut_at, size)
        ends = cut_at(level) or [0, len(x) - 1]
        if activation.is_threshold:
            steps = in_floats(activation.term, ["z"])(np.array([-1.0, 0, 1]))
            layers = splines.staircase(target, x, y, ends, level, wanted.activation, steps)
        else:
            layers = splines.broken_line(target, x, y, ends, level, wanted.activation)
        worst = yield from_layers(layers, inputs=target.names)
        if not enough:
            break
        # Look more closely around the worst point, and aim a little lower.
        reaches = (x[-1] - x[0]) / count * np.geomspace(1e-6, 4, 40)
        near = np.add.outer(worst or [], np.concatenate([reaches, -reaches])).reshape(-1, 1).clip(x[0], x[-1])
        error, extra = error * 0.97, np.concatenate([extra, near])
        count = max(count, 2 ** math.ceil(math.log2(128 * len(layers[0].bias))) + 1)
    return f"no network of up to {most:,} units was found"


def _by_polynomial(wanted: Wanted, target: Target, activation: Activation) -> Proposals:
    """The best polynomial, made exactly from shifts of the activation: they span all polynomials of its degree."""
    import sympy

    assert activation.degree is not None
    degree, (low,), (high,) = activation.degree, target.lows, target.highs
    points, values = target.at(target.grid(2401))
    best = chebyshev_fit((2 * points[:, 0] - float(low + high)) / float(high - low), values, degree)[0]
    powers, nodes = np.polynomial.chebyshev.cheb2poly(best), [Fraction(k) for k in range(degree + 1)]
    for slack in (1e-5, 1e-9, 1e-14):
        wished = roots.trimmed([simple(float(c), slack * np.abs(values).max()) for c in powers])
        shifts = [Fraction(k - degree // 2) for k in range(degree)]
        table = [[*(exact.evaluate([activation.term], {"z": x + b})[0] for b in shifts), 1] for x in nodes]
        heights = [roots.value_at(wished, (2 * x - low - high) / (high - low)) for x in nodes]
        if not all(isinstance(entry, Fraction | int) for row in table for entry in row):
            break
        *weights, bias = (Fraction(int(w.p), int(w.q)) for w in sympy.Matrix(table).LUsolve(sympy.Matrix(heights)))
        layers = [Layer([[Fraction(1)]] * degree, shifts, wanted.activation), Layer([weights], [bias])]
        yield from_layers(layers, inputs=target.names)
    return "the tolerance is too close to the least error that a polynomial can have"


def _by_fitting(wanted: Wanted, target: Target, activation: Activation, tolerance: float | None) -> Proposals:
    fitter, inputs = Fitter(target, in_floats(activation.term, ["z"]), wanted.depth), len(target.names)
    aim, width, stalled = 0.97 * (tolerance or 0), 0, 0
    stack: Stack | None = None
    best: Stack | None = None
    reserve = 0.2 * min(clock.remaining(), 60)  # For certifying the best fit.
    while (
        width != wanted.width
        and stalled < (_PATIENCE if tolerance or width < 12 else 2)
        and clock.remaining() > reserve
    ):
        width += 1 + width // (8 if tolerance or width < 12 else 2)
        width = min(width, wanted.width or width)
        if width * (inputs + 2) + (wanted.depth - 1) * width**2 > _FITTED_WEIGHTS:
            break
        clock.report(f"fitting {width} units" + (f"; the error so far is {fitter.error(best):.3g}" if best else ""))
        with clock.attempt(clock.remaining() - reserve):
            stack = fitter.widen(stack, width)
            stalled = 0 if best is None or fitter.error(stack) < 0.9 * fitter.error(best) else stalled + 1
            best = min(best or stack, stack, key=fitter.error)
        candidate = stack
        while candidate and fitter.error(candidate) <= 3 * aim:
            if fitter.error(candidate := fitter.level(candidate, aim)) > aim:
                break
            worst = yield fitter.network(candidate, (aim + fitter.error(candidate)) / 2, wanted.activation)
            fitter.learn(np.array([worst] if worst else fitter.points[:1]))
            aim *= 0.98
    if best:
        with clock.attempt(clock.remaining() - reserve / 2):
            best = fitter.level(best, 0)
        yield fitter.network(best, 1.01 * fitter.error(best), wanted.activation)
    return f"no fit of up to {width} units was close enough" + ", and time ran out" * (clock.remaining() < reserve)


def proposals(wanted: Wanted, target: Target, activation: Activation, tolerance: float | None) -> Proposals:
    if wanted.depth == 1 and len(target.names) == 1:
        if activation.is_threshold or activation.term is select(Z, 0, 0, Z):
            return _by_pieces(wanted, target, activation, tolerance)
        if activation.degree and activation.degree <= min(wanted.width or 32, 32):
            return _by_polynomial(wanted, target, activation)
    return _by_fitting(wanted, target, activation, tolerance)
