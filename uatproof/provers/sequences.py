"""Claims about recurrent networks, for sequences of every length.

A state is what prev() gives. A claim is proved by closing the set of reachable states, or by induction over
the length, and refuted by a shortest sequence.
"""

from __future__ import annotations

import math
import random
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from uatproof import clock
from uatproof.algebra import exact
from uatproof.algebra.exact import Point, Undecided
from uatproof.algebra.graph import postorder
from uatproof.algebra.logic import all_of, any_of, compare, implies, negation
from uatproof.algebra.term import Real, Term, substitute, variable
from uatproof.errors import InputError, counted
from uatproof.model.claim import Assertion
from uatproof.model.domain import REALS, Space, variable_on
from uatproof.model.evidence import Checked, Pass
from uatproof.model.expression import Expr, Name, Previous, Unit
from uatproof.provers.decide import decide, in_turn
from uatproof.provers.goal import Attempt, Fails, Goal, Holds, Open, Outcome
from uatproof.provers.invariants import candidates
from uatproof.provers.premises import Premises
from uatproof.provers.simple_points import simple_points
from uatproof.provers.witnesses import simplest

State = tuple[Real, ...]

_LISTED_INPUTS = 1024
_LISTED_STATES = 500_000
_SOLVED_STATES = 32
_INDUCTION_STEPS = 3


def _at(name: str, step: int) -> str:
    return f"{name} at {step}"


def _decided(goal: Goal) -> Outcome:
    """Like decide, but a method that the clock interrupts must not take that for giving up."""
    outcome = decide(goal)
    if isinstance(outcome, Open):
        clock.tick()
    return outcome


class _Machine:
    """One step of the network as terms in the inputs and the state, and the methods that reason about many."""

    def __init__(self, claim: Assertion) -> None:
        setting = claim.setting
        self.inputs, self.space = setting.network.inputs, setting.space
        self.premises = Premises(setting, setting.lowering(lambda name: variable(f"prev {name}")))
        lowering, roots = self.premises.lowering, [claim.condition, *setting.network.outputs]
        nodes = postorder([*roots, *setting.where, *setting.network.units])
        meanings: dict[str, Expr] = {name: Name(name) for name in self.inputs} | {
            n.name: n for n in nodes if isinstance(n, Unit)
        }
        self.names = list(dict.fromkeys(node.name for node in nodes if isinstance(node, Previous)))
        carried = [meanings[name] for name in self.names]
        self.states, self.successor = [variable(f"prev {name}") for name in self.names], lowering.values(carried)
        self.formulas, self.assumed = [*setting.where, *roots, *carried], self.premises.assumed
        where = lowering.values(setting.where)
        self.defined = all_of(
            [
                *(implies(all_of(where[:i]), lowering.defined([c])) for i, c in enumerate(setting.where)),
                implies(self.assumed, lowering.defined([*roots, *carried])),
            ]
        )
        self.safe = all_of([self.defined, implies(self.assumed, lowering.values([claim.condition])[0])])
        self.start: State = (Fraction(0),) * len(self.states)
        self.safe_steps = 0
        """No sequence of this length or less is a counterexample."""
        self._parents: dict[State, tuple[State, Point] | None] = {self.start: None}
        self._frontier = deque[tuple[State, int]]([(self.start, 0)])
        self._invariants: list[Term] | None = None

    def given(self, state: Sequence[Real]) -> dict[str, Real]:
        return {x.data: value for x, value in zip(self.states, state)}

    def after(self, state: State, point: Point) -> State:
        return tuple(map(exact.simplified, exact.evaluate(self.successor, {**point, **self.given(state)})))

    def list_states(self) -> Outcome:
        """Visit the reachable states, breadth first. The inputs are few."""
        while self._frontier and len(self._parents) < _LISTED_STATES:
            (state, depth), found = self._frontier[0], dict[State, tuple[State, Point]]()
            clock.report(counted(len(self._parents), "state"))
            self.safe_steps = max(self.safe_steps, depth)
            for point in self.space.settings():
                try:
                    safe, assumed = map(
                        exact.sign, exact.evaluate([self.safe, self.assumed], point | self.given(state))
                    )
                except Undecided as error:
                    return Open(str(error))
                if not safe:
                    return Fails("a search of the reachable states", self._sequence(state, point))
                if assumed and (reached := self.after(state, point)) not in self._parents:
                    found.setdefault(reached, (state, point))
            self._parents |= found
            self._frontier.popleft()
            self._frontier.extend((reached, depth + 1) for reached in found)
        return Open("") if self._frontier else Holds(f"closing the {counted(len(self._parents), 'reachable state')}")

    def _sequence(self, state: State, last: Point) -> Point:
        points = [last]
        while parent := self._parents[state]:
            state, point = parent
            points.append(point)
        return {_at(name, t): point[name] for t, point in enumerate(reversed(points)) for name in self.inputs}

    def _unrolled(self, steps: int, state: Sequence[Real]) -> tuple[Space, Term]:
        """The space of sequences, and the condition that the last step is safe if the earlier ones are."""
        axes = {name: axis for name, axis in self.space.axes.items() if name not in self.inputs}
        earlier = []
        for t in range(steps):
            inputs = {name: variable_on(_at(name, t), self.space.axes[name]) for name in self.inputs}
            axes |= {_at(name, t): self.space.axes[name] for name in self.inputs}
            safe, assumed, *state = substitute([self.safe, self.assumed, *self.successor], inputs | self.given(state))
            earlier += [assumed, safe]
        return Space(axes), implies(all_of(earlier[:-2]), earlier[-1])

    def _one_step_more(self) -> Outcome:
        goal = Goal(*self._unrolled(self.safe_steps + 1, self.start))
        outcome = _decided(goal)
        self.safe_steps += isinstance(outcome, Holds)
        return replace(outcome, point=simplest(goal, outcome.point)) if isinstance(outcome, Fails) else outcome

    def unroll(self) -> Outcome:
        """Look for a counterexample of each length in turn."""
        while isinstance(outcome := self._one_step_more(), Holds):
            clock.report(f"sequences of {counted(self.safe_steps, 'step')}")
        return outcome

    def _anywhere(self, space: Space, condition: Term) -> Outcome:
        return _decided(Goal(space.with_axes({x.data: REALS for x in self.states}), condition))

    def solve_states(self) -> Outcome:
        """Let the solver find states outside the known ones, until there are none. The inputs may be real."""
        known = [self.start]

        def is_known(state: Sequence[Term]) -> Term:
            return any_of(all_of(compare(x, "==", value) for x, value in zip(state, other)) for other in known)

        for state in known:
            while len(known) <= _SOLVED_STATES:
                closed = all_of([self.safe, implies(self.assumed, is_known(self.successor))])
                outcome = _decided(Goal(self.space, substitute([closed], self.given(state))[0]))
                if isinstance(outcome, Holds):
                    break
                if isinstance(outcome, Open) or (reached := self.after(state, outcome.point)) in known:
                    return Open("")
                known.append(reached)
            else:
                return Open("")
        return Holds(f"closing the {counted(len(known), 'reachable state')}")

    def _samples(self) -> list[State]:
        points, chance, samples = list(islice(simple_points(self.space), 40)), random.Random(0), [self.start]
        for _ in range(6):
            state = self.start
            for point in chance.choices(points, k=4 + len(self.states)):
                with suppress(Undecided):
                    if exact.holds(all_of([self.defined, self.assumed]), point | self.given(state)):
                        samples.append(state := self.after(state, point))
        return list(dict.fromkeys(samples))

    def _invariant(self) -> Term:
        """The guesses that, taken together, hold at the start and are kept by every step."""
        if self._invariants is None:
            self._invariants = candidates(self.states, self._samples(), [self.safe, *self.successor])
        while True:
            kept = substitute(self._invariants, self.given(self.successor))
            before = all_of([*self._invariants, self.defined, self.assumed])
            outcome = self._anywhere(self.space, implies(before, all_of(kept)))
            if not isinstance(outcome, Fails):
                return all_of(self._invariants if isinstance(outcome, Holds) else [])
            values = exact.evaluate(kept, outcome.point)
            self._invariants = [guess for guess, value in zip(self._invariants, values) if value == 1]

    def induct(self) -> Outcome:
        """If k safe steps from any state that meets the invariant are followed by a safe one, all steps are safe."""
        invariant = self._invariant()
        for k in range(_INDUCTION_STEPS + 1):
            while self.safe_steps < k:
                if not isinstance(outcome := self._one_step_more(), Holds):
                    return outcome
            space, step = self._unrolled(k + 1, self.states)
            if isinstance(outcome := self._anywhere(space, implies(invariant, step)), Holds):
                return Holds(f"induction on the length, with {outcome.method}")
        return Open("")

    def methods(self) -> list[tuple[Attempt, float]]:
        if not self.space.continuous and self.space.combinations <= _LISTED_INPUTS:
            return [(self.list_states, 0.3), (self.induct, 2), (self.unroll, 0.1)]
        closing = [] if self.premises.setting.network.parameters else [(self.solve_states, 0.5)]
        return [(self.unroll, 0.2), (self.induct, 2), *closing]


def _replayed(machine: _Machine, claim: Assertion, found: Fails) -> Checked:
    """Run the sequence through the network, and confirm that it goes wrong at its last step."""
    premises, state, passes = machine.premises, machine.start, list[Pass]()
    while True:
        point = {
            name: found.point[_at(name, len(passes)) if name in machine.inputs else name]
            for name in claim.setting.names
        }
        whole = point | machine.given(state)
        if not exact.holds(machine.defined, whole):
            raise premises.lowering.undefined(
                machine.formulas, whole, point | {f"prev({n})": v for n, v in zip(machine.names, state)}
            )
        safe = exact.holds(machine.safe, whole)
        passes.append(
            replace(premises.forward(whole, claim.expected, correct=safe), earlier=dict(zip(machine.names, state)))
        )
        if not safe:
            return Checked("refuted", found.method, counterexample=passes, recurrent=True)
        state = machine.after(state, point)


def check_sequences(claim: Assertion) -> Checked:
    if claim.setting.space.rows:
        raise InputError("a table or a function says nothing about sequences. Compare with a formula or a network.")
    machine = _Machine(claim)
    [first] = substitute([negation(machine.assumed)], machine.given(machine.start))
    empty = decide(Goal(machine.space, first))
    if isinstance(empty, Holds):
        raise InputError("no first input meets this condition, so there is nothing to prove. Loosen it.", "--where")
    outcome = in_turn(machine.methods()) if isinstance(empty, Fails) else empty
    if isinstance(outcome, Fails):
        with clock.deadline(math.inf):
            return _replayed(machine, claim, outcome)
    if isinstance(outcome, Holds):
        return Checked("proved", outcome.method, recurrent=True)
    known = f"no sequence of up to {counted(machine.safe_steps, 'step')} is a counterexample"
    return Checked("unknown", reason=f"{outcome.reason}; {known}", recurrent=True)
