"""The sup norm of an error: exact pieces, branch and bound on the rest, and the solver for what those cannot close."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from uatproof import clock
from uatproof.algebra import exact
from uatproof.algebra.exact import Point, Undecided
from uatproof.algebra.graph import postorder
from uatproof.algebra.identities import vanishes
from uatproof.algebra.logic import all_of, implies, within
from uatproof.algebra.term import ZERO, Real, Term, is_algebraic
from uatproof.arithmetic.rational import rounded, simplest_between
from uatproof.model.claim import Approximation
from uatproof.model.evidence import Bounded
from uatproof.provers.boxes import method_of
from uatproof.provers.decide import decide
from uatproof.provers.extrema import Peak, higher, polynomial_peaks, size_of
from uatproof.provers.goal import OUT_OF_TIME, Fails, Goal, Holds
from uatproof.provers.patches import Patch, Stretch, parts
from uatproof.provers.premises import Premises
from uatproof.provers.simple_points import simple_values
from uatproof.provers.singularities import Survey, pole_on_edge
from uatproof.provers.supremum import Bound, Supremum

_SOLVER_NODES = 400
_FEW_PATCHES = 4
_POLISH_SECONDS = 0.5


class SupNorm:
    """At every moment, lower <= sup |errors| <= upper."""

    def __init__(self, claim: Approximation, premises: Premises, errors: Sequence[Term], survey: Survey) -> None:
        self.claim, self.errors, self.holes = claim, errors, survey.holes
        self.space, self.assumed = claim.setting.space, all_of([survey.outside_holes(premises), premises.assumed])
        self.peak: Peak | None = None
        """The highest of the exact candidates."""
        self.searches: list[Supremum] = []
        self.covered = False
        self.unranked: Fraction = Fraction(0)
        """A bound on the exact candidates that could not be compared with the highest."""
        self.ceiling: Real | None = None
        """A bound that the solver proved."""
        self.within_limit = False
        self.methods: list[str] = []
        self._filled = [Peak(size_of(v), hole) for hole, values in zip(survey.holes, survey.limits) for v in values]

    def _offer(self, peak: Peak) -> None:
        try:
            self.peak = higher(self.peak, peak)
        except Undecided:
            assert peak.size is not None
            self.unranked = max(self.unranked, exact.bounds(peak.size)[1])

    def _offer_point(self, point: Point, errors: Sequence[Term]) -> None:
        for value in exact.evaluate(errors, point):
            try:
                self._offer(Peak(size_of(value), point))
            except Undecided:
                self.unranked = max(self.unranked, *map(abs, exact.bounds(value)))

    def _cover(self) -> None:
        """Go through the domain, taking the exact parts and setting up a search for each other one."""
        waiting: list[Patch] = []
        for peak in self._filled:
            self._offer(peak)
        for count, part in enumerate(parts(self.space, [self.assumed, *self.errors])):
            if not count % 256:
                clock.report(f"{count:,} pieces")
            peaks = polynomial_peaks(part) if isinstance(part, Stretch) else None
            for peak in peaks or ():
                self._offer(peak)
            for patch in () if peaks is not None else part.patches() if isinstance(part, Stretch) else [part]:
                assumed, *errors = patch.originals
                if assumed is ZERO:
                    continue
                errors = [ZERO if vanishes(error) else error for error in errors] if patch.intervals else errors
                if all(term.closed for term in (assumed, *errors)):
                    if exact.sign(assumed):
                        self._offer_point(
                            {**patch.fixed, **{n: simple_values(i)[0] for n, i in patch.intervals.items()}}, errors
                        )
                elif pole := pole_on_edge(patch):
                    self._offer(Peak(None, pole, attained=False))
                else:
                    waiting.append(Patch(patch.fixed, patch.intervals, [assumed, *errors]))
            if self.peak and self.peak.size is None:
                return
        self.searches = [Supremum(patch, alone=len(waiting) <= _FEW_PATCHES) for patch in waiting]
        self.covered = True

    @property
    def _peak_bounds(self) -> tuple[Fraction, Fraction]:
        accuracy = 64 + self.claim.gap.denominator.bit_length()
        return exact.bounds(self.peak.size if self.peak and self.peak.size is not None else Fraction(0), accuracy)

    @property
    def lower(self) -> Fraction:
        return max([self._peak_bounds[0], *(search.lower for search in self.searches)])

    @property
    def _inexact_upper(self) -> Bound:
        return max([self.unranked, *(search.upper for search in self.searches)]) if self.covered else math.inf

    @property
    def upper(self) -> Bound:
        found = max(self._peak_bounds[1], self._inexact_upper)
        return found if self.ceiling is None else min(found, exact.bounds(self.ceiling, 128)[1])

    def _exceeds(self, size: Real, *, attained: bool = True) -> bool:
        """Whether an error of this size, or one that tends to it, breaks the claimed limit."""
        assert self.claim.limit is not None
        return exact.compare(size, self.claim.limit) + (self.claim.strict and attained) > 0

    def verdict(self) -> bool | None:
        peak, claim = self.peak, self.claim
        if peak and peak.size is None:
            return False
        if claim.limit is None:
            return True if self.lower >= self.upper * (1 - claim.gap * Fraction(99, 100)) else None
        with suppress(Undecided):
            if peak and peak.size is not None and self._exceeds(peak.size, attained=peak.attained):
                return False
            if any(search.point and self._exceeds(search.lower) for search in self.searches):
                return False
            rest = self._inexact_upper
            exact_throughout = self.covered and not self.searches and not self.unranked
            if self.within_limit or exact_throughout or (isinstance(rest, Fraction) and not self._exceeds(rest)):
                return True
        return None

    def _search(self) -> None:
        """Split boxes until there is a verdict or none is left to split."""
        limit = None if self.claim.limit is None else exact.bounds(self.claim.limit, 128)[0]
        while self.searches and self.verdict() is None:
            highest = max(self.searches, key=lambda search: search.pending)
            if highest.pending < 0:
                return
            enough = self.lower * (1 + self.claim.gap * Fraction(9, 10)) if limit is None else limit
            highest.step(enough, strict=self.claim.strict)
            clock.report(f"error between {_rough(self.lower)} and {_rough(self.upper)}")

    def _goal(self, limit: Real, *, strict: bool = False) -> Goal:
        return Goal(
            self.space, implies(self.assumed, all_of(within(error, limit, strict=strict) for error in self.errors))
        )

    def _ask(self, limit: Real, *, strict: bool = False) -> str:
        """Put it to the provers of conditions that the error stays within a limit. Returns why they cannot say."""
        outcome = decide(self._goal(limit, strict=strict))
        if isinstance(outcome, Fails):
            self._offer_point(outcome.point, self.errors)
        elif isinstance(outcome, Holds):
            self.ceiling, self.within_limit = limit, limit is self.claim.limit
            self.methods = [outcome.method]
        else:
            return outcome.reason
        return ""

    def _consult(self) -> str:
        """Ties, jumps and errors of exactly 0 defeat enclosures. Ask about the limit, or bisect the gap."""
        if self.claim.limit is not None:
            return self._ask(self.claim.limit, strict=self.claim.strict)
        while self.verdict() is None:
            lower, upper = self.lower, self.upper
            if reason := self._ask(simplest_between(lower, lower * (1 + self.claim.gap / 2))):
                return reason
            middle = (
                simplest_between((2 * lower + upper) / 3, (lower + 2 * upper) / 3)
                if isinstance(upper, Fraction)
                else 2 * self.lower
            )
            if self.verdict() is None and middle > self.lower and (reason := self._ask(middle)):
                return reason
        return ""

    def run(self) -> str:
        """Work until there is a verdict. Returns the reason if there is none."""
        terms, seconds, reason = [self.assumed, *self.errors], 0.5, ""
        small = len(postorder(terms)) <= _SOLVER_NODES
        consult = small and (self.claim.limit is not None or is_algebraic(terms) or self._has_jumps())
        with suppress(clock.OutOfTime):
            self._cover()
            while self.verdict() is None:
                clock.tick()
                with clock.attempt(seconds if consult else clock.remaining()):
                    self._search()
                exhausted = all(search.pending < 0 for search in self.searches)
                if self.verdict() is None and (consult or exhausted):
                    with clock.attempt(clock.remaining() if exhausted else seconds / 2):
                        reason = self._consult()
                        consult = reason == OUT_OF_TIME
                    if exhausted and self.verdict() is None:
                        return reason or OUT_OF_TIME
                seconds *= 3
        return OUT_OF_TIME

    def _has_jumps(self) -> bool:
        return any(node.op == "select" for node in postorder(self.errors))

    def _size_at(self, point: Point) -> Fraction:
        ends = [
            exact.bounds(value, 64 + self.claim.gap.denominator.bit_length())
            for value in exact.evaluate(self.errors, point)
        ]
        return max(max(low, -high, Fraction(0)) for low, high in ends)

    def _shortened(self, point: Point, enough: Fraction) -> tuple[Fraction, Point] | None:
        """The shortest rounding of the point at which the error is still more than enough, and its size there."""
        for digits in (2, 5, 8, 12, 20, 40):
            short = {
                n: _nearest(exact.bounds(x)[0], digits) if n in self.space.continuous else x for n, x in point.items()
            }
            if (
                self.space.contains(short)
                and exact.holds(self.assumed, short)
                and (size := self._size_at(short)) > enough
            ):
                return size, short
        return None

    def _exact_value(self) -> Real | None:
        """The supremum itself, if an exact candidate is known to reach every bound."""
        if self.peak is None or self.peak.size is None:
            return None
        with suppress(Undecided):
            bounds = [bound for bound in (self._inexact_upper, self.ceiling) if isinstance(bound, Fraction | Term)]
            if any(exact.compare(self.peak.size, bound) >= 0 for bound in bounds):
                return self.peak.size
        return None

    def result(self, reason: str) -> Bounded:
        """What is known. A point that refutes a limit is one at which exact evaluation does."""
        claim, peak, verdict = self.claim, self.peak, self.verdict()
        used = [search.search for search in self.searches]
        method = ", and ".join([method_of(used) if used else "exact analysis of each piece", *self.methods])
        if peak and peak.size is None:
            return Bounded("refuted", "the error's expansion at that place", at=peak.at, attained=False, unbounded=True)
        lower, upper, value = self.lower, self.upper, self._exact_value()
        at, attained = (peak.at, peak.attained) if peak else (None, True)
        sampled = max((s for s in self.searches if s.point), key=lambda search: search.lower, default=None)
        if value is None and sampled and sampled.point and (peak is None or sampled.lower > self._peak_bounds[0]):
            at, attained, enough = sampled.point, True, lower * (1 - claim.gap / 20)
            if verdict is not None:
                floor = (
                    upper * (1 - claim.gap * Fraction(99, 100)) if claim.limit is None else exact.bounds(claim.limit)[1]
                )
                enough = max(enough, Fraction(floor)) if claim.limit is None or not verdict else enough
            with clock.attempt(_POLISH_SECONDS), suppress(Undecided):
                lower, at = self._shortened(sampled.point, enough) or (lower, at)
        if verdict is False and claim.limit is not None:
            goal = self._goal(claim.limit, strict=claim.strict)
            point = {name: x for name, x in (at or {}).items() if not isinstance(x, float)}
            if attained and point not in self.holes and not goal.fails_at(point):
                verdict, reason = None, "a point of too large an error could not be confirmed"
        return Bounded(
            "unknown" if verdict is None else "proved" if verdict else "refuted",
            method,
            reason if verdict is None else "",
            lower,
            upper if isinstance(upper, Fraction) else None,
            at,
            attained,
            value,
            holes=self.holes,
        )


def _nearest(value: Fraction, digits: int) -> Fraction:
    return min((rounded(value, digits, up=up) for up in (False, True)), key=lambda near: abs(near - value))


def _rough(value: Bound) -> str:
    return f"{float(min(value, 10**300)):.7g}" if value != math.inf else "inf"
