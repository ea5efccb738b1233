"""What an answer does: a failing input worked through, and the meaning of each hidden unit."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from uatproof import clock
from uatproof.algebra.exact import Undecided
from uatproof.grading.task import Claim, Task
from uatproof.grading.wiring import Wiring
from uatproof.model.claim import Approximation, Assertion
from uatproof.model.evidence import Bounded, Checked
from uatproof.provers.premises import Premises
from uatproof.render import passes, verdicts
from uatproof.render.values import location

_SECONDS = 2.0


def _largest_error(claim: Approximation, found: Bounded) -> list[str]:
    lines = list(verdicts.bounded(claim, found).lines)
    point = {name: value for name, value in (found.at or {}).items() if not isinstance(value, float)}
    if point.keys() >= claim.setting.space.axes.keys() and found.attained and not found.unbounded:
        worked = passes.worked(claim.setting.network, Premises(claim.setting).forward(point, claim.targets))
        lines += ["", f"at {location(point)}", *(f"  {line}" for line in worked)]
    return lines


def failure(claim: Claim, found: Checked | Bounded) -> tuple[str, ...]:
    """One input only: the whole table would hand out the specification's values, row by row."""
    if found.verdict == "refuted":
        with clock.deadline(_SECONDS), suppress(clock.OutOfTime, Undecided):
            if isinstance(claim, Approximation) and isinstance(found, Bounded):
                return tuple(_largest_error(claim, found))
            assert isinstance(claim, Assertion) and isinstance(found, Checked)
            report = verdicts.checked(claim, replace(found, table=()))
            return (*([f"It is {report.remark}."] if report.remark else []), *report.lines)
    return ()


def hidden_units(task: Task, wiring: Wiring) -> Iterator[str]:
    yield from ()
