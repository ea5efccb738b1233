"""Follows the plain parts of a Python script on its syntax tree. What any other part may change is forgotten."""

from __future__ import annotations

import ast
import math
from collections import ChainMap, defaultdict
from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from uatproof.clock import tick
from uatproof.errors import InputError, Place
from uatproof.formats.written.activations import function_named, is_activation
from uatproof.formats.written.arrays import Fault
from uatproof.formats.written.labels import Label, label_of
from uatproof.formats.written.scripts import library
from uatproof.formats.written.scripts.effects import Effects, shared_with
from uatproof.formats.written.scripts.values import (
    Function,
    Imported,
    Thing,
    Unknown,
    Unmodelled,
    as_expr,
    is_number,
    is_symbolic,
    reachable,
    spoil,
)
from uatproof.formats.written.sheet import Named, Reference
from uatproof.model.expression import Call, Expr, Number

MOST_WORK = 400_000
_DEEPEST_CALL = 8
_RELATIONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
FAILURES = (Unmodelled, ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
"""What following a line may raise, as running it might."""

Scope = MutableMapping[str, Any]


@dataclass(frozen=True)
class Origin:
    """Where the lines of a block of code start in the text."""

    whole: Place
    starts: Sequence[int]

    def place(self, node: Any) -> Place:
        start = self.starts[node.lineno - 1]
        end = self.starts[node.lineno] - 1 if node.end_lineno > node.lineno else start + node.end_col_offset
        return replace(self.whole, start=start + node.col_offset, end=end)


class _Returned(Exception):
    """Its argument is the value."""


class Interpreter:
    def __init__(self, origin: Origin, given: Sequence[str]) -> None:
        self.origin, self._given = origin, set(map(label_of, given))
        self.variables: dict[str, Any] = {}
        self.written: dict[tuple[int, str], tuple[Place, frozenset[Label]]] = {}
        """For a container's id and a key, where it was last set, and from which names."""
        self.reads: set[Label] = set()
        self.called: set[ast.FunctionDef] = set()
        self.layers: list[Thing] = []
        self._definitions: dict[str, list[ast.FunctionDef]] = defaultdict(list)
        self.last_variables: dict[str, Any] = {}
        """Those of the function that returned last."""
        self._work, self._depth = 0, 0

    def run(self, code: ast.Module, origin: Origin) -> None:
        self.origin = origin
        for node in ast.walk(code):
            if isinstance(node, ast.FunctionDef):
                self._definitions[node.name].append(node)
        self._block(code.body, ChainMap(self.variables))

    def _spend(self, amount: int, node: Any) -> None:
        self._work += amount
        if self._work > MOST_WORK:
            raise InputError(
                "this script does too much to be followed. Keep only the weights.", self.origin.place(node)
            )

    def _block(self, body: list[ast.stmt], scope: ChainMap[str, Any]) -> None:
        for node in body:
            tick()
            if not self._depth:
                self.reads = set()
            try:
                self._statement(node, scope)
            except FAILURES:
                self._forget(node, scope)
                if self._depth and any(isinstance(part, ast.Return) for part in ast.walk(node)):
                    raise Unmodelled from None
            except Fault as fault:
                raise InputError(str(fault), self.origin.place(node)) from None

    def _forget(self, node: Any, scope: ChainMap[str, Any]) -> Unknown:
        place = self.origin.place(node)
        self._spend(len(scope.maps[0]) + 5 * sum(1 for _ in ast.walk(node)), node)
        models = {name for name, value in scope.items() if isinstance(value, Thing) and value.kind != "class"}
        effects = Effects(node, self._definitions, models)
        names = list(scope) if effects.anything else effects.changed
        spoil([scope[name] for name in names if name in scope], place)
        shared = shared_with(node)
        result = Unknown(place, [scope[name] for name in shared if name in scope])
        if not shared.isdisjoint(self._definitions):  # A function of the script may return a global.
            result.holds += self.variables.values()
        targets = {
            name
            for part in ast.walk(node)
            if isinstance(part, ast.For | ast.comprehension)
            for name in shared_with(part.target)
        }
        for name in list(scope) if effects.anything else effects.rebound:
            if name in scope or name not in targets:
                scope[name] = result
        return result

    def _statement(self, node: ast.stmt, scope: ChainMap[str, Any]) -> None:
        if isinstance(node, ast.Assign | ast.AnnAssign):
            if node.value:
                before, self.reads = self.reads, set()
                value = self.value(node.value, scope)
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    self._assign(target, value, scope)
                self.reads |= before
        elif isinstance(node, ast.AugAssign):
            old = self._evaluate(node.target, scope)
            new = library.binary(type(node.op), old, self.value(node.value, scope))
            if isinstance(old, np.ndarray | list):
                library.store(old, ..., new) if isinstance(old, np.ndarray) else old.__setitem__(slice(None), new)
            self._assign(node.target, old if isinstance(old, np.ndarray | list) else new, scope)
        elif isinstance(node, ast.Expr):
            self.value(node.value, scope)
        elif isinstance(node, ast.Return) and self._depth:
            raise _Returned(self.value(node.value, scope) if node.value else None)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            scope.update(
                {alias.asname or alias.name.split(".")[0]: Imported(prefix + alias.name) for alias in node.names}
            )
        elif isinstance(node, ast.FunctionDef):
            scope[node.name] = Function(node, scope, self.origin)  # type: ignore[arg-type]
        elif isinstance(node, ast.ClassDef):
            scope[node.name] = made = Thing("class")
            self._block(node.body, scope.new_child(made.attributes))
        elif _always_runs(node):
            self._block(node.body, scope)  # type: ignore[attr-defined]
        elif not isinstance(node, ast.Pass):
            raise Unmodelled

    def _assign(self, target: ast.expr, value: Any, scope: ChainMap[str, Any]) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            count = len(target.elts)
            if isinstance(value, Expr):
                value = [Call("entry", (value, Number(Fraction(count)), Number(Fraction(i)))) for i in range(count)]
            for part, entry in zip(target.elts, [value] * count if isinstance(value, Unknown) else value, strict=True):
                self._assign(part, entry, scope)
            return None
        if isinstance(target, ast.Name):
            container, key = scope.maps[0], target.id
        else:
            container = self._evaluate(target.value, scope)  # type: ignore[attr-defined]
            key = target.attr if isinstance(target, ast.Attribute) else self._evaluate(target.slice, scope)  # type: ignore[attr-defined]
        owner = target.value if isinstance(target, ast.Subscript) and isinstance(key, str) else None
        if (
            isinstance(owner, ast.Name)
            and isinstance(container, Imported | Unknown)
            and not any(isinstance(v, dict) for v in reachable([container]))
        ):
            container = scope[owner.id] = {}  # The dict comes from a template that was not handed in.
        if isinstance(container, np.ndarray):
            if not isinstance(key, str) or key == "data":
                return library.store(container, ... if isinstance(key, str) else key, value)
            if key == "requires_grad":
                return None
        container = container.attributes if isinstance(container, Thing) else container
        if not isinstance(container, dict | list):
            raise Unmodelled
        if isinstance(key, str):
            self.written[id(container), key] = self.origin.place(target), frozenset(self.reads)
            if isinstance(value, Expr) or (isinstance(value, np.ndarray) and is_symbolic(value)):
                value = Named(label_of(key), (as_expr(value),))
        container[key] = value
        return None

    def value(self, node: ast.expr, scope: ChainMap[str, Any]) -> Any:
        try:
            return self._evaluate(node, scope)
        except FAILURES:
            return self._forget(node, scope)

    def _evaluate(self, node: Any, scope: ChainMap[str, Any]) -> Any:
        method = getattr(self, f"_of_{type(node).__name__.lower()}")
        result = method(node, scope)
        self._spend(
            1 + (result.size if isinstance(result, np.ndarray) else len(result) if isinstance(result, list) else 0),
            node,
        )
        return result

    def _of_constant(self, node: ast.Constant, _: Scope) -> Any:
        if isinstance(node.value, float):
            return Fraction(repr(node.value)) if math.isfinite(node.value) else Unknown(self.origin.place(node))
        return node.value

    def _of_name(self, node: ast.Name, scope: Scope) -> Any:
        label = label_of(node.id)
        self.reads.add(label)
        if node.id in scope:
            return scope[node.id]
        is_input = label.stem in ("x", "X") or label in self._given
        return Reference(label, self.origin.place(node)) if is_input else Imported(node.id)

    def _of_list(self, node: ast.List | ast.Tuple, scope: ChainMap[str, Any]) -> Any:
        if any(isinstance(part, ast.Starred) for part in node.elts):
            raise Unmodelled
        return [self.value(part, scope) for part in node.elts]

    def _of_tuple(self, node: ast.Tuple, scope: ChainMap[str, Any]) -> Any:
        return tuple(self._of_list(node, scope))

    def _of_dict(self, node: ast.Dict, scope: ChainMap[str, Any]) -> Any:
        result: dict[Any, Any] = {}
        for key, part in zip(node.keys, node.values):
            name = self._evaluate(key, scope)
            result[name] = self.value(part, scope)
            self.written[id(result), name] = self.origin.place(part), frozenset()
        return result

    def _of_slice(self, node: ast.Slice, scope: ChainMap[str, Any]) -> Any:
        return slice(*(part and self._evaluate(part, scope) for part in (node.lower, node.upper, node.step)))

    def _of_unaryop(self, node: ast.UnaryOp, scope: ChainMap[str, Any]) -> Any:
        operand = self._evaluate(node.operand, scope)
        sign = {ast.USub: -1, ast.UAdd: 1}[type(node.op)]
        if isinstance(operand, list | tuple):
            raise Unmodelled
        return sign * operand if is_number(operand) else library.binary(ast.Mult, sign, operand)

    def _of_binop(self, node: ast.BinOp, scope: ChainMap[str, Any]) -> Any:
        return library.binary(type(node.op), self.value(node.left, scope), self.value(node.right, scope))

    def _of_compare(self, node: ast.Compare, scope: ChainMap[str, Any]) -> Any:
        [operator], [right] = node.ops, node.comparators
        sides = self._evaluate(node.left, scope), self._evaluate(right, scope)
        if not any(map(is_symbolic, sides)):
            raise Unmodelled
        return Call("indicator", (Call(_RELATIONS[type(operator)], tuple(map(as_expr, sides))),))

    def _of_ifexp(self, node: ast.IfExp, scope: ChainMap[str, Any]) -> Any:
        if any(isinstance(part, ast.Call) for branch in (node.body, node.orelse) for part in ast.walk(branch)):
            raise Unmodelled
        return library.choice(*(self._evaluate(part, scope) for part in (node.test, node.body, node.orelse)))

    def _of_subscript(self, node: ast.Subscript, scope: ChainMap[str, Any]) -> Any:
        container, key = self._evaluate(node.value, scope), self._evaluate(node.slice, scope)
        if isinstance(container, Expr) and isinstance(key, int):
            return Call("item", (container, Number(Fraction(key))))
        if isinstance(container, Thing):
            return container.attributes[str(key)]
        if isinstance(key, str):
            self.reads.add(label_of(key[:100]))
        return container[key]

    def _of_attribute(self, node: ast.Attribute, scope: ChainMap[str, Any]) -> Any:
        return self._member(self._evaluate(node.value, scope), node.attr)

    def _member(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Imported):
            return None if name == "newaxis" else Imported(f"{owner.path}.{name}")
        if isinstance(owner, Thing):
            self.reads.add(label_of(name))
            found = owner.attributes[name]
            return replace(found, bound=owner) if isinstance(found, Function) and owner.kind == "object" else found
        if isinstance(owner, Expr) and name == "T":
            return Call("transposed", (owner,))
        if isinstance(owner, np.ndarray) and name in ("T", "data", "shape"):
            return owner if name == "data" else getattr(owner, name)
        raise Unmodelled

    def _of_call(self, node: ast.Call, scope: ChainMap[str, Any]) -> Any:
        args: list[Any] = []
        if isinstance(node.func, ast.Attribute):
            owner = self._evaluate(node.func.value, scope)
            if isinstance(owner, Imported | Thing):
                callee = self._member(owner, node.func.attr)
            else:
                callee, args = Imported(f"method.{node.func.attr}"), [owner]
        else:
            callee = self._evaluate(node.func, scope)
        if any(isinstance(arg, ast.Starred) for arg in node.args) or not all(option.arg for option in node.keywords):
            raise Unmodelled
        args += [self.value(arg, scope) for arg in node.args]
        options = {option.arg or "": self.value(option.value, scope) for option in node.keywords}
        return self.call(callee, args, options, self.origin.place(node))

    def call(self, callee: Any, args: list[Any], options: dict[str, Any], place: Place) -> Any:
        if isinstance(callee, Imported):
            if "random" in callee.path or callee.path in ("method.step", "method.max", "method.min"):
                raise Unmodelled
            result = library.apply(callee.name, args, options, Unknown(place))
            self.layers += [result] if callee.name == "Linear" else []
            return result
        if isinstance(callee, Function):
            name = function_named(callee.node.name)
            if (
                is_activation(name)
                and len(args) == 1 == len(callee.node.args.args) - bool(callee.bound)
                and not _uses_weights(callee.node)
            ):
                return library.apply(callee.node.name, args, options, Unknown(place))
            return self.follow(callee, args, options)
        if not isinstance(callee, Thing):
            raise Unmodelled
        if callee.kind == "class":
            made = Thing("object", dict(callee.attributes))
            if "__init__" in made.attributes:
                self.follow(self._member(made, "__init__"), args, options)
            return made
        if callee.kind == "object":
            return self.follow(
                self._member(callee, "forward" if "forward" in callee.attributes else "__call__"), args, options
            )
        [value] = args
        if callee.kind == "Linear":
            return library.binary(
                ast.Add, library.binary(ast.MatMult, callee.attributes["weight"], value), callee.attributes["bias"]
            )
        for module in callee.attributes.values():
            value = self.call(module, [value], {}, place)
        return value

    def follow(self, function: Function, args: list[Any], options: dict[str, Any]) -> Any:
        """What the script's own function returns."""
        node, outer = function.node, self.origin
        names = [parameter.arg for parameter in node.args.args]
        args = [function.bound, *args] if function.bound else args
        is_plain = not any(isinstance(part, ast.Yield | ast.Global | ast.Nonlocal) for part in ast.walk(node))
        if self._depth >= _DEEPEST_CALL or node.decorator_list or len(args) > len(names) or not is_plain:
            raise Unmodelled
        self.called.add(node)
        self._spend(10 * len(node.body), node)
        scope = function.scope.new_child()  # type: ignore[attr-defined]
        self.origin, self._depth = function.origin, self._depth + 1
        try:
            defaults = {name: self.value(d, scope) for name, d in zip(names[::-1], node.args.defaults[::-1])}
            bound = defaults | dict(zip(names, args)) | options
            scope.update({name: bound[name] for name in names})
            self._block(node.body, scope)
        except _Returned as returned:
            self.last_variables = scope.maps[0]
            return returned.args[0]
        finally:
            self.origin, self._depth = outer, self._depth - 1
        self.last_variables = scope.maps[0]
        return None


def _uses_weights(node: ast.FunctionDef) -> bool:
    roles = (label_of(part.id).role for part in ast.walk(node) if isinstance(part, ast.Name))
    return any(role and role.sure and role.kind == "weights" for role in roles)


def _always_runs(node: ast.stmt) -> bool:
    """``with torch.no_grad():`` and ``if __name__ == "__main__":``"""
    if isinstance(node, ast.With):
        return all(ast.unparse(item) in ("torch.no_grad()", "no_grad()") for item in node.items)
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
