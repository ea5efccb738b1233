"""Lower bounds on the error of every network of some shape. Floats pick the points, and exact values give the bound."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

import numpy as np
from scipy import optimize

from uatproof.algebra import exact
from uatproof.algebra.exact import Point, Undecided
from uatproof.algebra.piecewise import TooManyPieces, cells
from uatproof.algebra.term import Real, Term, lift, linear, plain, variable
from uatproof.arithmetic.rational import bits, rounded
from uatproof.model.domain import Space
from uatproof.model.evidence import Obstacle
from uatproof.provers import rays
from uatproof.provers.extrema import size_of
from uatproof.provers.making.samples import Array, Target, simple
from uatproof.provers.making.splines import bend, least_error, off_chord, reach

_ALTERNATION_GRID = 2401
_PIECES_GRID = 2**14 + 1


def chebyshev_fit(t: Array, y: Array, degree: int) -> tuple[Array, Array]:
    """The best polynomial on these points of [-1, 1] in Chebyshev's basis, and each point's dual share."""
    basis, ones, scale = np.polynomial.chebyshev.chebvander(t, degree), np.ones((len(t), 1)), np.abs(y).max() or 1.0
    start = np.linalg.lstsq(basis, y)[0]
    gaps = y - basis @ start
    scale = np.abs(gaps).max() or scale
    costs, limits = np.append(np.zeros(degree + 1), 1), np.concatenate([gaps, -gaps]) / scale
    found = optimize.linprog(costs, np.block([[basis, -ones], [-basis, -ones]]), limits, bounds=(None, None))
    if not found.success:
        return start, np.abs(gaps)
    return start + scale * found.x[:-1], np.abs(found.ineqlin.marginals).reshape(2, -1).sum(axis=0)


class Obstacles:
    """The target is defined and bounded on the space, apart from holes."""

    def __init__(self, target: Target, space: Space, defined: Term) -> None:
        self.target, self.space, self.defined = target, space, defined

    def _lines(self) -> Iterator[tuple[Sequence[Fraction], Sequence[Fraction]]]:
        """Segments across the box: its diagonals, and in two inputs also its sides and middles."""
        lows, highs = self.target.lows, self.target.highs
        yield lows, highs
        if len(lows) == 2:
            yield (lows[0], highs[1]), (highs[0], lows[1])
            for share in (Fraction(0), Fraction(1, 2), Fraction(1)):
                a, b = (low + share * (high - low) for low, high in zip(lows, highs))
                yield from (((lows[0], b), (highs[0], b)), ((a, lows[1]), (a, highs[1])))

    def _sampled(self, line: tuple[Sequence[Fraction], Sequence[Fraction]], count: int) -> tuple[Array, Array]:
        """Shares of the way along the line, and the target there."""
        start, end = (np.array(corner, dtype=float) for corner in line)
        points, values = self.target.at(start + np.linspace(0, 1, count)[:, None] * (end - start))
        return (points - start) @ (end - start) / ((end - start) ** 2).sum(), values

    def _point(self, line: tuple[Sequence[Fraction], Sequence[Fraction]], share: Fraction) -> tuple[Fraction, Point]:
        """The point so far along, or one right beside it if that is a hole or an open end."""
        for moved in (share, share + Fraction(1 if share < 1 else -1, 10**9)):
            point = {name: a + moved * (b - a) for name, a, b in zip(self.target.names, *line)}
            if self.space.contains(point) and exact.holds(self.defined, point):
                return moved, point
        raise Undecided

    def _levelled(
        self, line: tuple[Sequence[Fraction], Sequence[Fraction]], shares: Sequence[Fraction]
    ) -> tuple[Real, list[Point]]:
        """The least error, on these d + 2 points of a line, of any polynomial of degree d.

        Their divided difference is a sum of c_i f(x_i) that is 0 for each such polynomial. So it is also that of
        the error, which is therefore somewhere at least |sum c_i f(x_i)| / sum |c_i|.
        """
        ts, points = zip(*(self._point(line, share) for share in shares))
        if len(set(ts)) < len(ts):
            raise Undecided
        factors = [Fraction(1) / math.prod(t - other for other in ts if other != t) for t in ts]
        values = [lift(exact.evaluate([self.target.term], point)[0]) for point in points]
        return size_of(
            plain(linear([(c / Fraction(sum(map(abs, factors))), value) for c, value in zip(factors, values)]))
        ), list(points)

    def alternation(self, degree: int) -> Obstacle | None:
        """Along a line, a polynomial of the inputs is one of no higher degree in the way along it."""
        found = []
        for line in self._lines():
            shares, values = self._sampled(line, _ALTERNATION_GRID)
            touching = np.sort(np.argsort(chebyshev_fit(2 * shares - 1, values, degree)[1])[-degree - 2 :])
            with suppress(Undecided):
                error, points = self._levelled(line, [simple(shares[i], 1e-12) for i in touching])
                found.append((exact.bounds(error)[0], Obstacle("alternation", error, points, degree)))
        return max(found, key=lambda pair: pair[0])[1] if found else None

    def _bends(self, shares: Array, values: Array, error: float, most: int) -> list[tuple[int, int, int]]:
        """Triples of points that no line fits within the error. They do not overlap, but may share their ends."""
        triples, start = list[tuple[int, int, int]](), 0
        while (
            len(triples) < most
            and start < len(shares) - 2
            and (end := reach(shares, values, start, bend, error) + 1) < len(shares)
        ):
            triples.append(
                (start, start + int(np.abs(off_chord(shares[start : end + 1], values[start : end + 1])).argmax()), end)
            )
            start = end
        return triples

    def pieces(self, error: float | None, kinks: int) -> Obstacle | None:
        """A continuous broken line needs a kink inside each such triple. Up to ``kinks`` triples are sought: for the
        given error, or else for the largest that has so many."""
        best = None
        for line in self._lines():
            shares, values = self._sampled(line, _PIECES_GRID)
            if not np.ptp(values):
                continue

            def are_fewer(level: float, shares: Array = shares, values: Array = values) -> bool:
                return len(self._bends(shares, values, level, kinks)) < kinks

            level = least_error(are_fewer, float(np.ptp(values))) * 0.999 if error is None else error
            with suppress(Undecided):
                triples = self._bends(shares, values, level, kinks)
                levelled = [self._levelled(line, [simple(shares[i], 1e-12) for i in triple]) for triple in triples]
                if levelled:
                    least = min(exact.bounds(size)[0] for size, _ in levelled)
                    least = least if bits(least) < 12 else rounded(least, 10 if error else 4, up=False)
                    found = Obstacle(
                        "pieces", least, [point for _, points in levelled for point in points], len(levelled)
                    )
                    best = max(best or (0, least, found), (len(levelled), least, found), key=lambda entry: entry[:2])
        return best and best[2]

    def jump(self) -> Obstacle | None:
        """A continuous function is off by half of any jump, on one side or the other."""
        if len(self.target.names) > 1:
            return None
        [(name, interval)], found = self.space.continuous.items(), []
        x, term = variable(name), self.target.term
        with suppress(TooManyPieces, Undecided):
            stretches = cells([term], x, *interval.edges, 2000)
            for place in dict.fromkeys(cell.start[0] for cell in stretches[1:]):
                seen = exact.evaluate([term], {name: place}) if exact.holds(self.defined, {name: place}) else []
                for way, end in (-1, interval.low), (1, interval.high):
                    germs, [germ] = next(rays.close_up([term], {x: (place, Fraction(way))}))
                    if end is not None and exact.compare(place, end) and (limit := germs.limit(germ)) is not None:
                        seen.append(limit)
                heights = exact.ordered(seen)
                found += (
                    [Obstacle("jump", plain((heights[-1] - heights[0]) / 2), [{name: place}])]
                    if len(heights) > 1
                    else []
                )
        return max(found, key=lambda obstacle: obstacle.at_least, default=None)
