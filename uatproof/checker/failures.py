"""The two ways in which a replay can fail."""

from typing import TypeVar

T = TypeVar("T")


class Rejected(Exception):
    """The certificate does not stand. The message says which step fails."""


class Unchecked(Exception):
    """The certificate may be right, but this checker cannot tell. The message says why."""


def require(fact: object, otherwise: str) -> None:
    if not fact:
        raise Rejected(otherwise)


def given(evidence: T | None, name: str) -> T:
    if evidence is None:
        raise Rejected(f"the evidence has no '{name}'")
    return evidence
