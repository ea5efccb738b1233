"""Trees of cases, written as their steps in preorder. docs/certificates.md lists the steps of each kind of tree."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from uatproof.checker.failures import require
from uatproof.clock import tick

Case = TypeVar("Case")


def leaves(
    roots: Iterable[Case], steps: Sequence[Any], divide: Callable[[Case, Any], Sequence[Case]]
) -> Iterator[tuple[Case, Any]]:
    """The cases that no step divides, each with its step.

    ``divide`` gives parts that cover a case, or none. So the leaves cover the roots, whatever the steps say.
    """
    waiting = list(reversed(steps))
    for root in roots:
        cases = [root]
        while cases:
            tick()
            require(waiting, "a case is missing")
            case, step = cases.pop(), waiting.pop()
            if parts := divide(case, step):
                cases += reversed(parts)
            else:
                yield case, step
    require(not waiting, "there are more steps than cases")
