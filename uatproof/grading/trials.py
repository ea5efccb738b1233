"""Tries out changed versions of a wrong answer: first at inputs that are already known, and only then by proof."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction

from uatproof import clock
from uatproof.algebra import exact
from uatproof.algebra.exact import Point, Undecided
from uatproof.algebra.logic import all_of, implies, negation
from uatproof.algebra.term import Term, substitute, variable
from uatproof.errors import InputError
from uatproof.grading.parts import Part
from uatproof.grading.rules import Integers
from uatproof.grading.task import Sample
from uatproof.grading.wiring import Slot, Wiring
from uatproof.model.domain import REALS, Axis, Space, integers
from uatproof.model.evidence import Bounded, Checked
from uatproof.provers.goal import Fails, Goal, Holds
from uatproof.provers.smt import by_z3, exists_for_all
from uatproof.provers.solver import GaveUp

_ROUNDS = 12
_LARGEST_INTEGER = 1000


class Impossible(Exception):
    """It is proved that no real values of the weights will do."""


class Trials:
    def __init__(self, part: Part, found: Checked | Bounded) -> None:
        self._task, self._rules = part.task, part.rules
        self.samples: list[Sample] = list(self._task.samples)
        """Inputs of the domain, those at which something has failed first."""
        self._learn(found)

    def _learn(self, found: Checked | Bounded | Fails) -> bool:
        point = found.point if isinstance(found, Fails) else self._task.failing_point(found)
        if point is None or (sample := self._task.sample(point)) is None:
            return False
        self.samples = [sample, *(other for other in self.samples if other.point != sample.point)]
        return True

    def is_promising(self, wiring: Wiring) -> bool:
        """Whether it obeys the rules, and is right at the known inputs."""
        with suppress(Undecided):
            for i, sample in enumerate(self.samples):
                if not exact.holds(sample.demand, wiring.values(sample.point)):
                    self.samples.insert(min(i, 1), self.samples.pop(i))
                    return False
        return not any(self._rules.wrong_architecture(wiring))

    def is_right(self, wiring: Wiring) -> bool:
        """Whether it is proved to be a correct answer."""
        if not self.is_promising(wiring):
            return False
        with suppress(InputError, Undecided):
            outcome = self._task.outcome(self._task.about(wiring.network()))
            if isinstance(outcome, Fails | Bounded):
                self._learn(outcome)
            clock.tick()
            return isinstance(outcome, Holds)
        return False

    def first_right(self, wirings: Iterable[Wiring]) -> Wiring | None:
        return next(filter(self.is_right, wirings), None)

    def _demand(self, wiring: Wiring, slots: Sequence[Slot]) -> Term:
        """The claim's condition, in the inputs and in one unknown for each slot."""
        assert self._task.demand is not None
        unknown = wiring.with_weights({slot: variable(str(slot)) for slot in slots})
        return substitute([self._task.demand], unknown.terms())[0]

    def _axis(self, slot: Slot) -> Axis:
        allowed = self._rules.values_for(slot)
        return integers(-_LARGEST_INTEGER, _LARGEST_INTEGER) if isinstance(allowed, Integers) else allowed or REALS

    def fitted(self, wiring: Wiring, slots: Sequence[Slot]) -> Wiring | None:
        """The answer made right by changing these weights. Raises Impossible.

        z3 proposes weights that are right at the known inputs, and each failed proof adds an input. If there are none
        for these few inputs, then there are none for the whole domain.
        """
        demand = self._demand(wiring, slots)
        allowed, free = (Space({str(slot): axis(slot) for slot in slots}) for axis in (self._axis, lambda _: REALS))
        for _ in range(_ROUNDS):
            known = len(self.samples)
            missed = negation(all_of(substitute([demand], sample.point)[0] for sample in self.samples))
            proposal = by_z3(Goal(allowed, missed))
            if isinstance(proposal, Holds) and (allowed == free or isinstance(by_z3(Goal(free, missed)), Holds)):
                raise Impossible
            if not isinstance(proposal, Fails):
                break
            if self.is_right(changed := _with_values(wiring, slots, proposal.point)):
                return changed
            if len(self.samples) == known:
                break
        return None

    def solved(self, wiring: Wiring, slot: Slot) -> Wiring | None:
        """The answer made right by changing one weight, which may have to hit a boundary exactly."""
        demand = implies(self._task.assumed, self._demand(wiring, [slot]))
        with suppress(GaveUp, Undecided):
            if values := exists_for_all([str(slot)], self._task.setting.space, demand):
                return self.first_right([_with_values(wiring, [slot], values)])
        return None


def _with_values(wiring: Wiring, slots: Sequence[Slot], values: Point) -> Wiring:
    return wiring.with_weights({slot: values.get(str(slot), Fraction(0)) for slot in slots})
