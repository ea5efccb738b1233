"""Networks as stacks of layers, each computing activation(W x + b)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from uatproof.algebra.graph import fold, postorder
from uatproof.errors import InputError, counted, listed, quoted
from uatproof.model.expression import Call, Expr, Name, Number, Previous, Sum, Unit, bind, is_unit, names_in
from uatproof.model.network import Network, assemble, constants_besides, fresh_names, natural_order, spread
from uatproof.model.notation import text

Weight = Fraction | Expr
"""A number, or a formula in parameters."""

Z = Name("z")


@dataclass(frozen=True)
class Layer:
    weights: Sequence[Sequence[Weight]]
    """One row for each unit."""
    bias: Sequence[Weight]
    activation: Expr = Z
    """A formula in z."""
    names: Sequence[str] | None = None


def _check_shape(layer: Layer, width: int, place: str, sources: str) -> None:
    rows, columns = len(layer.weights), len(layer.weights[0]) if layer.weights else 0
    if not columns:
        raise InputError("the weights are empty. Give one row for each unit, such as [[1, -1], [-1, 1]].", place)
    for i, row in enumerate(layer.weights):
        if len(row) != columns:
            fault = f"row {i + 1} of the weights has {counted(len(row), 'number')}, but row 1 has {columns}."
            raise InputError(f"{fault} Make them equally long.", place)
    if columns != width:
        fix = "Transpose them: W has one row for each unit." if rows == width else "Give one column for each."
        raise InputError(f"the weights have {counted(columns, 'column')}, but there {sources}. {fix}", place)
    for what, entries in ("bias", layer.bias), ("names", layer.names or layer.bias):
        if len(entries) != rows:
            fault = f"the weights have {counted(rows, 'row')}, but '{what}' has length {len(entries)}."
            raise InputError(f"{fault} Give one row, and one entry of '{what}', for each unit.", place)


def _pre_activation(row: Sequence[Weight], bias: Weight, sources: tuple[Expr, ...]) -> Expr:
    numbers = tuple(weight for weight in row if isinstance(weight, Fraction))
    if len(numbers) == len(row) and isinstance(bias, Fraction):
        return Sum(sources, numbers, bias)
    pairs = [(x, w) if isinstance(w, Fraction) else (Call("*", (w, x)), Fraction(1)) for w, x in zip(row, sources)]
    pairs += [] if isinstance(bias, Fraction) else [(bias, Fraction(1))]
    return Sum(tuple(x for x, _ in pairs), tuple(w for _, w in pairs), bias if isinstance(bias, Fraction) else Fraction(0))


def numbered(stem: str, count: int) -> list[str]:
    return [stem] if count == 1 else [f"{stem}{i + 1}" for i in range(count)]


def from_layers(
    layers: Sequence[Layer],
    source: str = "the network",
    inputs: Sequence[str] | None = None,
    parameters: Sequence[str] | None = None,
) -> Network:
    """The network of these layers. Without ``parameters``, every name in a weight is one."""
    if not layers:
        raise InputError("there are no layers. Give at least one.", source)
    inputs = inputs or numbered("x", len(layers[0].weights[0]) if layers[0].weights else 0)
    places = [f"{source}, layer {i + 1}" for i in range(len(layers))]
    symbolic = [w for layer in layers for row in (*layer.weights, layer.bias) for w in row if isinstance(w, Expr)]
    mentioned = [*names_in(symbolic), *(n for n in names_in(layer.activation for layer in layers) if n.name != "z")]
    if parameters is None:
        parameters = sorted({node.name for node in mentioned} - constants_besides(()).keys(), key=natural_order)
    constants = constants_besides(parameters)
    for node in mentioned:
        if isinstance(node, Previous) or node.name not in (*parameters, *constants):
            fix = f"Write a number, or declare it with 'parameters: [{node.name}]'."
            raise InputError(f"unknown name {quoted(node.name)}. {fix}", node.place or source)
    widths = [len(layer.weights) for layer in layers]
    hidden = iter(f"h{i + 1}" for i in range(sum(widths)))
    units: list[Unit] = []
    taken = {*inputs, *parameters, *(name for layer in layers for name in layer.names or ())}
    sources: tuple[Expr, ...] = tuple(Name(name) for name in inputs)
    for depth, (layer, place) in enumerate(zip(layers, places)):
        count = counted(len(sources), "unit" if depth else "input")
        feeding = f"{'is' if len(sources) == 1 else 'are'} {count}{' in the layer before' if depth else ''}"
        _check_shape(layer, len(sources), place, feeding)
        usual = numbered("y", widths[-1]) if depth == len(layers) - 1 else [next(hidden) for _ in layer.weights]
        names = layer.names or list(fresh_names(usual, taken).values())
        sums = [_pre_activation(row, bias, sources) for row, bias in zip(layer.weights, layer.bias)]
        sums = bind(sums, constants) if symbolic else sums
        made = [Unit(name, tuple(bind([layer.activation], {**constants, "z": z}))) for name, z in zip(names, sums)]
        units, sources = units + made, tuple(made)
    zero = Number(Fraction(0))
    declarations = {"inputs": [Name(name) for name in inputs], "parameters": [Name(name) for name in parameters]}
    checked = assemble([(Name(unit.name), zero) for unit in units], declarations, source)
    return replace(checked, units=tuple(units), outputs=tuple(units[-widths[-1] :]))
