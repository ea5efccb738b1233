"""Terms in floating point, for drawing only. No number that a figure prints comes from here."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uatproof.algebra import exact
from uatproof.algebra.graph import postorder
from uatproof.algebra.term import Term, is_partial
from uatproof.arithmetic.rational import simplest_between
from uatproof.clock import tick
from uatproof.render.figures.style import as_float

Floats = NDArray[np.float64]

_BATCH = 4096
_GRID, _MOST_SAMPLES, _MOST_DOTS = 1201, 300_000, 40
_NARROW, _BESIDE_HOLE = 1e-12, 1e-5
"""As shares of the width: how closely a kink or jump is located, and how near to a hole floats are trusted."""


def _erf(z: Floats) -> Any:
    from scipy.special import erf

    return erf(z)


_SMOOTH: dict[str, Callable[[Floats], Any]] = {
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "softplus": lambda z: np.logaddexp(0, z),
    "erf": _erf,
    "atan": np.arctan,
    **{name: getattr(np, name) for name in ("exp", "log", "sin", "cos")},
}


class Sampler:
    """A term as a function on arrays, which is NaN where a condition fails."""

    def __init__(self, term: Term, inside: Term) -> None:
        self._roots, self._nodes = (term, inside), postorder([term, inside])
        self._weights = {n: [float(w) for w in (n.data[1], *n.data[0])] for n in self._nodes if n.op == "linear"}
        self._tests = list(dict.fromkeys(n.args[0] for n in self._nodes if n.op == "select" or is_partial(n)))
        self.may_have_poles = any(map(is_partial, self._nodes))

    def _value(self, node: Term, args: list[Any]) -> Any:
        match node.op:
            case "linear":
                bias, *weights = self._weights[node]
                return sum((weight * arg for weight, arg in zip(weights, args)), np.float64(bias))
            case "product":
                return args[0] * args[1]
            case "select":
                return np.where(args[0] > 0, args[3], np.where(args[0] < 0, args[1], args[2]))
            case "apply":
                return _SMOOTH[node.data](args[0]) if isinstance(node.data, str) else args[0] ** float(node.data)
        return np.float64(as_float(node))

    def branches(self, point: Mapping[str, Floats]) -> tuple[Floats, NDArray[np.int64]]:
        """The values, and a hash of the signs of all tests: it changes at every kink, jump and simple pole."""
        size = len(next(iter(point.values())))
        found, codes = np.empty(size), np.zeros(size, np.int64)
        with np.errstate(all="ignore"):
            for start in range(0, size, _BATCH):
                tick()
                part, values = slice(start, start + _BATCH), dict[Term, Any]()
                for node in self._nodes:
                    args = [values[arg] for arg in node.args]
                    values[node] = point[node.data][part] if node.op == "variable" else self._value(node, args)
                value, inside = (values[root] for root in self._roots)
                found[part] = np.where((inside > 0) & np.isfinite(value), value, np.nan)
                for test in self._tests:
                    codes[part] = codes[part] * 1_000_003 + (values[test] > 0) + 2 * (values[test] < 0)
        return found, codes

    def __call__(self, point: Mapping[str, Floats]) -> Floats:
        return self.branches(point)[0]

    def is_noisy(self, point: Mapping[str, Floats]) -> bool:
        """Whether rounding shows: as where large terms cancel, the values change with the last bits of the inputs."""
        values = self(point)
        changes = np.abs(self({name: xs * (1 + 2.0**-46) for name, xs in point.items()}) - values)
        known = np.isfinite(changes)
        return bool(known.any() and np.percentile(changes[known], 80) > 0.003 * np.abs(values[known]).max())


@dataclass(frozen=True)
class Trace:
    xs: Floats
    ys: Floats
    """NaN where the pen is lifted."""
    closed: list[tuple[float, float]]
    open: list[tuple[float, float]]
    """At jumps and holes: the values, and the limits that are not values."""
    limits: tuple[float, float]
    """The range worth showing, which leaves out the flanks of a pole."""
    is_resolved: bool
    """False if there are too many pieces to find them all."""


def _between(xs: Floats, chosen: Any, parts: int) -> Floats:
    left, right = xs[:-1][chosen], xs[1:][chosen]
    return np.linspace(left, right, parts + 1)[1:-1].ravel()


def _limits(ys: Floats, even: Floats, may_have_poles: bool) -> tuple[float, float]:
    if np.isnan(even).all():
        return 0.0, 0.0
    low, high = np.nanmin(ys), np.nanmax(ys)
    first, last = np.nanpercentile(even, [3, 97])
    if may_have_poles and high - low > 30 * (last - first) > 0:
        low, high = max(low, first - (last - first) / 2), min(high, last + (last - first) / 2)
    return float(low), float(high)


def _samples(sampler: Sampler, name: str, grid: Floats, narrow: float) -> tuple[Floats, Floats, Any, bool]:
    """The grid, made finer where the curve is steep, and with a narrow gap round each change of branch."""
    xs = grid
    ys, codes = sampler.branches({name: xs})
    low, high = _limits(ys, ys, sampler.may_have_poles)
    for attempt in range(40):
        changes, is_wide = codes[1:] != codes[:-1], np.diff(xs) > narrow
        is_steep = (np.abs(np.diff(np.clip(ys, low, high))) > (high - low) / 25) & (attempt < 2)
        new = _between(xs, (changes | is_steep) & is_wide, 8)
        if not len(new) or len(xs) + len(new) > _MOST_SAMPLES:
            break
        if attempt >= 2:
            keep = np.isin(xs, grid) | np.append(changes, True) | np.append(True, changes)
            xs, ys, codes = xs[keep], ys[keep], codes[keep]
        more, more_codes = sampler.branches({name: new})
        xs, order = np.unique(np.append(xs, new), return_index=True)
        ys, codes = np.append(ys, more)[order], np.append(codes, more_codes)[order]
        grid = xs if attempt < 2 else grid
    return xs, ys, (codes[1:] != codes[:-1]) & (np.diff(xs) <= narrow), not len(new)


def trace(term: Term, inside: Term, name: str, span: Sequence[Fraction], through: Sequence[float] = ()) -> Trace:
    """The graph of a term in one variable. It is sampled most finely near the points ``through``."""
    sampler, (start, stop) = Sampler(term, inside), map(float, span)
    width, even = stop - start, np.linspace(start, stop, _GRID)
    narrow = max(width * _NARROW, 16 * math.ulp(max(abs(start), abs(stop))))
    offsets = width * np.geomspace(_BESIDE_HOLE, 1e-3, 12)
    near = np.add.outer(np.array(through[:_MOST_DOTS], float), [0, *offsets, *-offsets]).ravel()
    xs, ys, gaps, is_resolved = _samples(sampler, name, np.union1d(even, near[(start < near) & (near < stop)]), narrow)
    if not gaps.any() and sampler.is_noisy({name: even}):
        xs = even[::6][~np.isnan(sampler({name: even[::6]}))]
        ys = np.array([as_float(exact.evaluate([term], {name: Fraction(x)})[0]) for x in xs])
        return Trace(xs, ys, [], [], (ys.min(), ys.max()), is_resolved)
    # Narrow gaps that touch are one event: a sample has hit the very point.
    edges = np.flatnonzero(np.diff(np.concatenate([[0], gaps, [0]]))).reshape(-1, 2)
    scale = np.ptp(_limits(ys, ys[np.isin(xs, even)], sampler.may_have_poles)) * 1e-4 + 1e-13
    keep, closed, opened = np.ones(len(xs), bool), [], []
    lifts = [j for i, j in edges if not abs(ys[i] - ys[j]) <= scale]
    for i, j in edges:
        keep[i + 1 : j] = False
    for i, j in edges if len(edges) <= _MOST_DOTS else ():
        x = simplest_between(Fraction(xs[i] - narrow / 4), Fraction(xs[j] + narrow / 4))
        sides = [ys[k] for k in (i, j) if start < xs[k] < stop]
        if x.denominator > 10**4 / min(1, width):
            continue
        if exact.holds(inside, {name: x}):
            value = as_float(exact.evaluate([term], {name: x})[0])
            sides = [side for side in sides if abs(side - value) > scale]
            closed += [(float(x), value)] * bool(sides)
        else:
            keep &= np.abs(xs - float(x)) >= width * _BESIDE_HOLE
            beside = float(x) + width * _BESIDE_HOLE * np.array([-1, 1])
            sides = list(sampler({name: beside[(start < beside) & (beside < stop)]}))
            lifts.append(j)
        xs[i] = xs[j] = float(x)
        opened += [(float(x), float(side)) for side in sides if np.isfinite(side)]
    limits = _limits(np.append(ys[keep], [y for _, y in closed]), ys[np.isin(xs, even) & keep], sampler.may_have_poles)
    opened = [(x, y) for x, y in opened if limits[0] - 20 * scale <= y <= limits[1] + 20 * scale]
    keep = np.insert(keep, lifts, True)
    return Trace(
        np.insert(xs, lifts, np.nan)[keep], np.insert(ys, lifts, np.nan)[keep], closed, opened, limits, is_resolved
    )
