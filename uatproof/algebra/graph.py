"""One traversal for every graph of shared nodes, without recursion."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeVar

from uatproof.clock import tick


class Node(Protocol):
    @property
    def args(self) -> tuple[Any, ...]: ...


N = TypeVar("N", bound=Node)
V = TypeVar("V")


def postorder(roots: Iterable[N], is_leaf: Callable[[N], bool] | None = None) -> list[N]:
    """Each node once, after its arguments. The walk does not go below a node for which ``is_leaf`` holds."""
    order: list[N] = []
    seen: set[N] = set()
    stack: list[tuple[N | None, Any]] = [(None, iter(roots))]
    while stack:
        parent, rest = stack[-1]
        for node in rest:
            if node not in seen:
                seen.add(node)
                stack.append((node, iter(() if is_leaf and is_leaf(node) else node.args)))
                break
        else:
            stack.pop()
            if parent is not None:
                order.append(parent)
    return order


def fold(roots: Sequence[N], visit: Callable[[N, list[V]], V], is_leaf: Callable[[N], bool] | None = None) -> list[V]:
    """The value of each root, where ``visit`` makes a node's value from those of its arguments."""
    values: dict[N, V] = {}
    for node in postorder(roots, is_leaf):
        tick()
        values[node] = visit(node, [] if is_leaf and is_leaf(node) else [values[arg] for arg in node.args])
    return [values[root] for root in roots]
