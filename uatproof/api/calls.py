"""One call to a proving function: its time, and the files that it writes."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from uatproof import clock
from uatproof.algebra.exact import Undecided
from uatproof.api.outputs import Outputs
from uatproof.api.pages import Shown
from uatproof.errors import InputError
from uatproof.model.evidence import Evidence
from uatproof.provers.goal import OUT_OF_TIME

E = TypeVar("E", bound=Evidence)
R = TypeVar("R", bound=Shown)


class Call:
    """One call's time, which starts before its arguments are read."""

    def __init__(
        self,
        timeout: float,
        progress: clock.Progress | None,
        files: Mapping[str, Any] = {},
        sources: Iterable[Any] = (),
    ) -> None:
        if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not timeout > 0:
            raise InputError("give a positive number of seconds.", "--timeout")
        self._end, self._progress = time.monotonic() + timeout, progress
        self._timeout, self._outputs = timeout, Outputs(files, sources)

    @property
    def remaining(self) -> float:
        return max(self._end - time.monotonic(), 1e-9)

    def written(self, result: R) -> R:
        """The result, once its files are written. The search for a certificate gets the whole time anew."""
        self._outputs.write(result, self._timeout)
        return result

    def prove(self, prover: Callable[[], E], kind: type[E]) -> E:
        with clock.reporting(self._progress), clock.deadline(self.remaining):
            try:
                return prover()
            except (clock.OutOfTime, Undecided) as error:
                return kind("unknown", reason=str(error) or OUT_OF_TIME)
