"""Recognises a stack of layers in a network's formulas."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from uatproof.algebra.graph import fold, postorder
from uatproof.errors import InputError, listed
from uatproof.model.expression import Call, Expr, Name, Number, Previous, Sum, Unit, is_unit
from uatproof.model.layers import Layer, Weight, Z
from uatproof.model.network import Network, spread
from uatproof.model.notation import text


def _affine(formula: Expr, parameters: set[str]) -> dict[str | None, Weight] | None:
    """The weight of each input or unit in a formula, and under None its bias, if it is written as such a sum."""

    def is_weight(node: Expr) -> bool:
        return not any(
            is_unit(n) or (isinstance(n, Name | Previous) and n.name not in parameters) for n in postorder([node], is_unit)
        )

    def times(a: Weight, b: Weight) -> Weight:
        if isinstance(a, Fraction) and isinstance(b, Fraction):
            return b if a == 1 else a if b == 1 else a * b
        if isinstance(a, Expr) and isinstance(b, Expr):
            return Call("*", (a, b))
        number, other = (a, b) if isinstance(a, Fraction) else (b, a)
        return other if number == 1 else Sum((other,), (number,))  # type: ignore[arg-type]

    def as_formula(weight: Weight) -> Expr:
        return Number(weight) if isinstance(weight, Fraction) else weight

    found: dict[str | None, Weight] = {}

    def add(key: str | None, weight: Weight) -> None:
        old = found.get(key, Fraction(0))
        if isinstance(old, Fraction) and isinstance(weight, Fraction):
            found[key] = old + weight if old else weight
        else:
            found[key] = weight if old == 0 else Sum((as_formula(old), as_formula(weight)), (Fraction(1), Fraction(1)))

    stack: list[tuple[Weight, Expr]] = [(Fraction(1), formula)]
    while stack:
        weight, node = stack.pop()
        function = node.function if isinstance(node, Call) else None
        if isinstance(node, Sum):
            add(None, times(weight, node.bias) if node.bias else node.bias)
            stack += [(times(weight, w), arg) for w, arg in zip(node.weights, node.args)]
        elif isinstance(node, Unit) or (isinstance(node, Name) and node.name not in parameters):
            add(node.name, weight)
        elif is_weight(node):
            add(None, times(weight, node.value if isinstance(node, Number) else node))
        elif function == "*" and any(map(is_weight, node.args)):
            factor, rest = node.args if is_weight(node.args[0]) else node.args[::-1]
            stack.append((times(weight, factor.value if isinstance(factor, Number) else factor), rest))
        elif function == "/" and isinstance(node.args[1], Number) and node.args[1].value:
            stack.append((times(weight, 1 / node.args[1].value), node.args[0]))
        else:
            return None
    return found


def _split(unit: Unit, parameters: set[str]) -> tuple[Expr, dict[str | None, Weight]] | None:
    """The unit as an activation in z, and the sum that it is applied to."""
    sums: dict[Expr, dict[str | None, Weight]] = {}

    def is_sum(node: Expr) -> bool:
        if node not in sums and (found := _affine(node, parameters)) and found.keys() - {None}:
            sums[node] = found
        return node in sums

    postorder([unit.formula], is_sum)
    if len({text(node) for node in sums}) != 1:
        return None
    marked = {node: Z for node in sums}
    [activation] = fold([unit.formula], lambda n, args: marked.get(n) or replace(n, args=tuple(args)), marked.__contains__)  # type: ignore[type-var]
    if any(isinstance(node, Previous) for node in postorder([activation])) or "z" in parameters:
        return None
    return activation, next(iter(sums.values()))


def to_layers(network: Network) -> list[Layer]:
    """The network as layers. Raises InputError if it has skip edges or is otherwise not such a stack."""

    def refuse(cause: str) -> InputError:
        return InputError(f"{network.source} is not a stack of layers: {cause}. Save it as formulas, in a .net file.")

    depths: dict[str, int] = dict.fromkeys(network.inputs, 0)
    rows: dict[int, list[tuple[str, Expr, dict[str | None, Weight]]]] = {}
    for unit in spread(network.units, network.inputs):
        assert isinstance(unit, Unit)
        parts = _split(unit, set(network.parameters))
        used = [name for name in parts[1] if name is not None] if parts else []
        if parts is None or any(name not in depths for name in used):
            raise refuse(f"{unit.name} is not an activation of one weighted sum")
        if len({depths[name] for name in used}) > 1:
            raise refuse(f"{unit.name} has a skip edge")
        depths[unit.name] = depths[used[0]] + 1
        rows.setdefault(depths[unit.name], []).append((unit.name, *parts))
    outputs = [unit.name for unit in network.outputs]
    if {name for name, _, _ in rows[len(rows)]} != set(outputs):
        raise refuse(f"its last layer is not just the outputs, {listed(outputs)}")
    rows[len(rows)].sort(key=lambda row: outputs.index(row[0]))
    layers, sources, zero = [], list(network.inputs), Fraction(0)
    for depth, units in sorted(rows.items()):
        if len({text(activation) for _, activation, _ in units}) > 1:
            raise refuse(f"layer {depth} mixes activations")
        weights = [[found.get(name, zero) for name in sources] for _, _, found in units]
        sources = [name for name, _, _ in units]
        layers.append(Layer(weights, [found.get(None, zero) for _, _, found in units], units[0][1], sources))
    return layers
