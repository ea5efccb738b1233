"""The time of one call to a proving function."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TypeVar

from uatproof import clock
from uatproof.algebra.exact import Undecided
from uatproof.errors import InputError
from uatproof.model.evidence import Evidence
from uatproof.provers.goal import OUT_OF_TIME

E = TypeVar("E", bound=Evidence)


class Call:
    """One call's time, which starts before its arguments are read."""

    def __init__(self, timeout: float, progress: clock.Progress | None) -> None:
        if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not timeout > 0:
            raise InputError("give a positive number of seconds.", "--timeout")
        self._end, self._progress = time.monotonic() + timeout, progress

    @property
    def remaining(self) -> float:
        return max(self._end - time.monotonic(), 1e-9)

    def prove(self, prover: Callable[[], E], kind: type[E]) -> E:
        with clock.reporting(self._progress), clock.deadline(self.remaining):
            try:
                return prover()
            except (clock.OutOfTime, Undecided) as error:
                return kind("unknown", reason=str(error) or OUT_OF_TIME)
