"""Specifications, and how each kind is set beside a network to make a claim."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from uatproof import limits
from uatproof.algebra.exact import ordered
from uatproof.algebra.graph import postorder
from uatproof.algebra.term import Real
from uatproof.errors import InputError, counted, listed, quoted, suggestion
from uatproof.model.claim import Setting, all_signs
from uatproof.model.domain import BITS, REALS, SIGNS, Axis, Finite, Space
from uatproof.model.expression import Call, Expr, Name, Number, Previous, Sum, bind, names_in
from uatproof.model.functions import DEFINITIONS
from uatproof.model.lowering import is_condition, point_text
from uatproof.model.network import Network, check_names, constants_besides, fresh_names, spread, used_names
from uatproof.model.notation import texts

Cell = Fraction | bool


@dataclass(frozen=True)
class Table:
    """Rows of inputs followed by outputs. True and False become numbers once the domain is known."""

    columns: Sequence[str]
    rows: Sequence[tuple[Cell, ...]]
    lines: Sequence[int]
    source: str


@dataclass(frozen=True)
class Oracle:
    """A Python function, to be tabulated on a finite domain."""

    values: Callable[[Sequence[Real]], tuple[Cell, ...]]
    name: str


Specification = tuple[Expr, ...] | Network | Table | Oracle


@dataclass(frozen=True)
class Comparison:
    setting: Setting
    values: tuple[Expr, ...]
    """What the specification gives, as formulas of the setting's variables."""
    text: str


def resolved(formulas: Sequence[Expr], network: Network, option: str, *, sees_units: bool = False) -> list[Expr]:
    """The formulas with their names looked up in the network."""
    variables = [*network.inputs, *network.parameters]
    units: dict[str, Expr] = {unit.name: unit for unit in network.units}
    for node in names_in(formulas):
        if node.name in units and not sees_units:
            fix = "Use --satisfies for a condition on units."
            raise InputError(f"{quoted(node.name)} is a unit, and {option} sees only inputs. {fix}", node.place)
        if isinstance(node, Previous) and node.name in network.parameters:
            raise InputError(f"{quoted(node.name)} is a parameter, so it has no earlier value. Drop prev().", node.place)
    formulas = spread(bind(formulas, constants_besides([*variables, *units])), network.inputs)
    explanation = f"The network's inputs are {listed(network.inputs)}." if network.inputs else "The network has no inputs."
    check_names(formulas, [*variables, *units] if sees_units else variables, explanation)
    return bind(formulas, units)


def _settled(network: Network, formulas: Sequence[Expr], names: Sequence[str] = ()) -> Network:
    """The network with all the inputs that it and the claim use."""
    used = used_names(formulas)
    network = network.widened([*names, *(node.name for node in used)], used[0].place if used else None)
    everything = [*formulas, *(unit.formula for unit in network.units)]
    network = network.widened(node.name for node in names_in(everything))
    if any(node.name == "x" for node in names_in(everything)) and "x" not in network.inputs:
        network = replace(network.renamed({}), declared=network.declared)
    variables = [*network.inputs, *network.parameters, *(unit.name for unit in network.units)]
    check_names([unit.formula for unit in network.units], variables, "Only inputs x1, ..., xn can be passed as x.")
    return network


def _conjuncts(formula: Expr) -> list[Expr]:
    return [Call("holds", (part,)) for part in (formula.args if isinstance(formula, Call) and formula.function == "and" else [formula])]


def _setting(network: Network, space: Space, where: Expr | None, notes: Sequence[str] = ()) -> Setting:
    conditions = _conjuncts(resolved([where], network, "--where")[0]) if where else []
    return Setting(network, space.with_axes(dict.fromkeys(network.parameters, REALS)), tuple(conditions), tuple(notes))


def _needs_domain(why: str) -> InputError:
    return InputError(f"{why}, so say where the claim holds: --on bits, --on reals or --on \"[0,1]\", for example.")


def setting_for(network: Network, axes: Sequence[Axis] | None, where: Expr | None, others: Sequence[Expr] = ()) -> Setting:
    """The network on a domain, for a claim that also has the other formulas."""
    if axes is None:
        raise _needs_domain("this claim has no natural domain")
    network = _settled(network, [*others, *([where] if where else [])])
    return _setting(network, Space.of(network.inputs, axes), where)


def _is_boolean(formula: Expr) -> bool:
    nodes = postorder([formula])
    return any(isinstance(node, Name | Previous) for node in nodes) and all(
        isinstance(node, Name | Previous)
        or (isinstance(node, Number) and node.value in (0, 1))
        or (isinstance(node, Call) and (DEFINITIONS[node.function].takes_truths or node.function == "if"))
        for node in nodes
    )


def _paired(theirs: Sequence[str], ours: Sequence[str], source: str) -> tuple[dict[str, str], list[str]]:
    """Our input for each of theirs, and a note if they had to be paired by position."""
    by_lower = {name.lower(): name for name in ours}
    pairs = {name: name if name in ours else by_lower.get(name.lower()) for name in theirs}
    if any(pairs.values()) or not theirs:
        for name, match in pairs.items():
            if match is None:
                fix = f"The network's inputs are {listed(ours)}; rename it, or list it under 'inputs:'."
                raise InputError(f"{quoted(name)} is not an input of the network.{suggestion(name, ours)} {fix}", source)
        if len(set(pairs.values())) < len(theirs):
            raise InputError(f"two of {listed(theirs)} name the same input. Rename one.", source)
        return {name: match for name, match in pairs.items() if match}, []
    if len(theirs) != len(ours):
        fault = f"it has {counted(len(theirs), 'input')} ({listed(theirs)}), but the network has {len(ours)} ({listed(ours)})."
        raise InputError(f"{fault} Give both the same inputs.", source)
    return dict(zip(theirs, ours)), [f"Inputs paired by position: {listed((f'{a} = {b}' for a, b in zip(theirs, ours)), 40)}."]


def _output_order(theirs: Sequence[str], network: Network) -> list[int]:
    """Outputs are paired by name if they have the same names, and otherwise by position."""
    names, ours = [name.lower() for name in theirs], [unit.name.lower() for unit in network.outputs]
    by_name = sorted(names) == sorted(ours) and len(set(ours)) == len(ours)
    return [names.index(name) for name in ours] if by_name else list(range(len(names)))


def _with_network(network: Network, other: Network, axes: Sequence[Axis] | None, where: Expr | None) -> Comparison:
    if axes is None:
        raise _needs_domain("two networks can be compared on many domains")
    if len(network.inputs) < len(other.inputs) and not set(map(str.lower, other.inputs)).isdisjoint(network.inputs):
        network = network.widened(map(str.lower, other.inputs))
    network = _settled(network, [where] if where else [], [] if network.inputs else other.inputs)
    other = _settled(other, [], [] if other.inputs else network.inputs)
    pairs, notes = _paired(other.inputs, network.inputs, other.source)
    if clash := set(other.parameters) & {*network.inputs, *(unit.name for unit in network.units)}:
        raise InputError(f"its parameter {quoted(min(clash))} is no parameter of the network. Rename it.", other.source)
    network = replace(network, parameters=tuple(dict.fromkeys((*network.parameters, *other.parameters))))
    taken = [*network.inputs, *network.parameters, *(unit.name for unit in network.units)]
    order = _output_order([unit.name for unit in other.outputs], network)
    other = other.renamed(pairs | fresh_names((unit.name for unit in other.units), taken))
    # The wrapper keeps every unit of the other network in the graph, for prev() to find.
    values = [Sum((other.outputs[i], *other.units), (Fraction(1), *[Fraction(0)] * len(other.units))) for i in order]
    kept = values if other.is_recurrent else [other.outputs[i] for i in order]
    return Comparison(_setting(network, Space.of(network.inputs, axes), where, notes), tuple(kept), other.source)


def _number(cell: Cell, signs: bool) -> Fraction:
    return Fraction(1 if cell else -1 if signs else 0) if isinstance(cell, bool) else cell


def _tabulated(network: Network, rows: Sequence[tuple[Real, ...]], signs: bool) -> tuple[Space, tuple[Expr, ...]]:
    """The space of these rows, in which each expected value is one more variable."""
    expected = [f"expected {i + 1}" for i in range(len(rows[0]) - len(network.inputs))]
    axes: list[Axis] = [Finite(tuple(ordered(set(column)))) for column in zip(*rows)]
    axes[: len(network.inputs) * signs] = [SIGNS] * (len(network.inputs) * signs)
    return Space(dict(zip([*network.inputs, *expected], axes)), rows), tuple(map(Name, expected))


def _with_table(network: Network, table: Table, count: int, axes: Sequence[Axis] | None, where: Expr | None) -> Comparison:
    split = len(table.columns) - count
    if split < 1:
        fault = f"it has {counted(len(table.columns), 'column')}, too few for the inputs and {counted(count, 'output')}."
        raise InputError(f"{fault} Put the inputs first, then one column for each output.", table.source)
    columns = table.columns[:split]
    if not network.inputs or not {c.lower() for c in columns}.isdisjoint(name.lower() for name in network.inputs):
        network = network.widened(map(str.lower, columns))
    network = _settled(network, [where] if where else [])
    if stray := {c.lower() for c in table.columns[split:]} & {name.lower() for name in network.inputs}:
        fix = f"Put the inputs first, then {counted(count, 'column')} for the outputs."
        raise InputError(f"the input {quoted(min(stray))} stands where an output should. {fix}", table.source)
    pairs, notes = _paired(columns, network.inputs, table.source)
    position = {pairs[column]: i for i, column in enumerate(columns)}
    if missing := [name for name in network.inputs if name not in position]:
        raise InputError(f"it has no column for {listed(missing)}. Give one for each input.", table.source)
    order = [position[name] for name in network.inputs] + [split + i for i in _output_order(table.columns[split:], network)]
    domain = None if axes is None else Space.of(network.inputs, axes)
    typed = {cell for row in table.rows for cell in row[:split] if not isinstance(cell, bool)}
    signs = all_signs(domain, network.inputs) if domain else -1 in typed and typed <= {-1, 1}
    seen: dict[tuple[Fraction, ...], tuple[tuple[Fraction, ...], int]] = {}
    for cells, line in zip(table.rows, table.lines):
        row = tuple(_number(cells[i], signs) for i in order)
        point, (earlier, first) = dict(zip(network.inputs, row)), seen.setdefault(row[:split], (row, line))
        if earlier != row:
            fault = f"this row contradicts line {first}: both have {point_text(point)}, with different outputs."
            raise InputError(f"{fault} Delete one of them.", f"{table.source}:{line}")
        if domain and not domain.contains(point):
            fault = f"the row {point_text(point)} lies outside {domain}."
            raise InputError(f"{fault} Delete the row, or leave out --on.", f"{table.source}:{line}")
    space, values = _tabulated(network, [row for row, _ in seen.values()], signs)
    return Comparison(_setting(network, space, where, notes), values, f"the table {table.source}")


def _with_oracle(network: Network, oracle: Oracle, axes: Sequence[Axis] | None, where: Expr | None) -> Comparison:
    setting = setting_for(network, axes, where)
    inputs = Space({name: setting.space.axes[name] for name in setting.network.inputs})
    if inputs.continuous or inputs.combinations > limits.FUNCTION_POINTS:
        fault = f"a Python function can only be tabulated, on at most {limits.FUNCTION_POINTS:,} points, and {inputs} has more."
        raise InputError(f"{fault} Give a smaller domain, or a formula.")
    points = [tuple(point.values()) for point in inputs.settings()]
    rows = [(*point, *(_number(cell, setting.on_signs) for cell in oracle.values(point))) for point in points]
    if len({len(row) for row in rows}) > 1:
        raise InputError(f"{oracle.name} returns more values for some inputs than for others. Return one for each output.")
    space, values = _tabulated(setting.network, rows, setting.on_signs)
    return Comparison(_setting(setting.network, space, where), values, f"the function {oracle.name}")


def compare_with(
    network: Network, specification: Specification, axes: Sequence[Axis] | None, where: Expr | None, option: str, count: int | None = None
) -> Comparison:
    """Set a network beside a specification of ``count`` values; by default, one for each output."""
    wanted = count or len(network.outputs)
    if isinstance(specification, Network):
        comparison = _with_network(network, specification, axes, where)
    elif isinstance(specification, Table):
        comparison = _with_table(network, specification, wanted, axes, where)
    elif isinstance(specification, Oracle):
        comparison = _with_oracle(network, specification, axes, where)
    else:
        setting = setting_for(network, axes or [BITS], where, specification)
        values = resolved(specification, setting.network, option)
        if axes is None:
            setting.lowering(lambda name: setting.space.variable(name)).values(values)  # x1 ^ x2 has a better error.
            if not all(map(_is_boolean, values)):
                raise _needs_domain("the specification is not a Boolean formula of the inputs")
        comparison = Comparison(setting, tuple(values), ", ".join(texts(specification, most=300)))
    if len(comparison.values) != wanted:
        outputs = f"{counted(len(network.outputs), 'output')} ({listed(unit.name for unit in network.outputs)})"
        fault = f"the network has {outputs}, but this gives {counted(len(comparison.values), 'value')}."
        raise InputError(f"{fault} Give {wanted}{', separated by commas' if wanted > 1 else ''}.", option)
    return comparison


def as_numbers(comparison: Comparison) -> tuple[Expr, ...]:
    """The specification's values. On signs, true and false are +1 and -1."""
    return tuple(
        Sum((value,), (Fraction(2),), Fraction(-1)) if comparison.setting.on_signs and is_condition(value) else value
        for value in comparison.values
    )
