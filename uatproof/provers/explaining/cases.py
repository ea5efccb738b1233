"""Splits a network with a few kinks and jumps into the cases in which it has none."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from uatproof.algebra.exact import Undecided
from uatproof.algebra.graph import postorder
from uatproof.algebra.logic import all_of, implies
from uatproof.algebra.term import ONE, ZERO, Term, is_algebraic, replace, select, variables
from uatproof.model.claim import Setting
from uatproof.model.domain import REALS, Space
from uatproof.model.expression import Expr
from uatproof.provers.decide import decide
from uatproof.provers.goal import Fails, Goal, Holds
from uatproof.provers.premises import Premises

_MOST_CASES = 9
_MOST_KINKS = 24


@dataclass(frozen=True)
class Case:
    conditions: Sequence[Term]
    values: Sequence[Term]


def _holds(space: Space, assumed: Sequence[Term], condition: Term) -> bool:
    outcome = decide(Goal(space, implies(all_of(assumed), condition)))
    if not isinstance(outcome, Holds | Fails):
        raise Undecided(outcome.reason)
    return isinstance(outcome, Holds)


def essential(conditions: Sequence[Term], space: Space | None = None, assumed: Term = ONE) -> list[Term]:
    """The conditions without those that follow from the others. By default their variables are real."""
    space, kept = space or Space({x.data: REALS for x in variables(conditions)}), list(dict.fromkeys(conditions))
    for condition in kept[::-1]:
        others = [other for other in kept if other is not condition]
        kept = others if _holds(space, [assumed, *others], condition) else kept
    return kept


def _split(premises: Premises, signs: dict[Term, Sequence[bool]], values: list[Term]) -> Iterator[Case]:
    """``signs`` has, for each test so far, whether it may be negative, zero and positive."""
    conditions = [select(test, *map(int, allowed)) for test, allowed in signs.items()]
    if _holds(premises.setting.space, [premises.assumed, *conditions], ZERO):
        return
    kink = next((node for node in postorder(values) if node.op == "select"), None)
    if kink is None:
        yield Case(conditions, values)
        return
    test, *branches = kink.args
    test, branches = (-test, branches[::-1]) if -test in signs else (test, branches)
    for branch in dict.fromkeys(branches):
        allowed = [may and other is branch for may, other in zip(signs.get(test, [True] * 3), branches)]
        yield from _split(premises, signs | {test: allowed}, replace(values, {kink: branch}))


def cases(setting: Setting, formulas: Sequence[Expr]) -> list[Case] | None:
    """Cases that cover the domain and do not overlap, with the value of each formula in each."""
    premises = Premises(setting)
    values = premises.lowering.values(formulas)
    kinks = sum(node.op == "select" for node in postorder(values))
    if not 0 < kinks <= _MOST_KINKS or not is_algebraic([*values, premises.assumed]) or setting.space.rows:
        return None
    found = []
    for case in _split(premises, {}, values):
        found.append(case)
        if len(found) > _MOST_CASES:
            return None
    return [Case(essential(case.conditions, setting.space, premises.assumed), case.values) for case in found]
