"""Networks: named units over inputs and parameters, some of which are the outputs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from uatproof import limits
from uatproof.algebra.graph import postorder
from uatproof.errors import InputError, Place, counted, listed, quoted, suggestion
from uatproof.model.expression import Call, Expr, Name, Previous, Unit, bind, is_unit, names_in, rewrite
from uatproof.model.functions import CONSTANTS, FUNCTIONS, OF_MANY_INPUTS

NUMBERED = re.compile(r"x(0|[1-9][0-9]*)")
_OUTPUT = re.compile(r"y([0-9]*)")


@dataclass(frozen=True, eq=False)
class Network:
    inputs: tuple[str, ...]
    units: tuple[Unit, ...]
    """Each after the units that it uses."""
    outputs: tuple[Unit, ...]
    parameters: tuple[str, ...] = ()
    declared: bool = True
    """Whether the inputs were listed. If they were only inferred, a claim may add numbered ones."""
    source: str = field(default="the network", compare=False)

    @property
    def is_recurrent(self) -> bool:
        return any(isinstance(node, Previous) for node in postorder(self.units))

    @property
    def hidden(self) -> list[Unit]:
        outputs = set(self.outputs)
        return [unit for unit in self.units if unit not in outputs]

    def widened(self, names: Iterable[str], place: Place | str | None = None) -> Network:
        """The network with the further inputs that a claim may bring: higher numbers, or x if there are none."""
        names = set(names) - {*self.inputs, *self.parameters, *(unit.name for unit in self.units)}
        numbered = {name for name in names if NUMBERED.fullmatch(name) and name != "x0"}
        if self.declared or (self.inputs and not any(map(NUMBERED.fullmatch, self.inputs))):
            return self
        more = numbered or (names & {"x"} if not self.inputs else set())
        return replace(self, inputs=_completed({*self.inputs, *more}, self, place))

    def renamed(self, names: Mapping[str, str], inputs: Mapping[str, Expr] | None = None) -> Network:
        """The same network under other names, with formulas put in for some inputs."""
        spread_out = spread(self.units, self.inputs)

        def change(node: Expr) -> Expr:
            if inputs and isinstance(node, Name) and node.name in inputs:
                return inputs[node.name]
            if isinstance(node, Name | Previous | Unit) and node.name in names:
                return replace(node, name=names[node.name])
            return node

        units = dict(zip(self.units, rewrite(spread_out, change)))
        return Network(
            tuple(names.get(name, name) for name in self.inputs),
            tuple(unit for unit in units.values() if isinstance(unit, Unit)),
            tuple(unit for output in self.outputs if isinstance(unit := units[output], Unit)),
            tuple(names.get(name, name) for name in self.parameters),
            source=self.source,
        )


def natural_order(name: str) -> list[tuple[str, int, str]]:
    """A key that puts x2 before x10."""
    return [(word.lower(), len(digits), digits) for word, digits in re.findall(r"(\D*)(\d*)", name)] + [(name, 0, "")]


def _completed(inputs: set[str], network: Network, place: Place | str | None) -> tuple[str, ...]:
    """The inputs in natural order, with the gaps between numbered ones filled."""
    digits = max((match[1] for name in inputs if (match := NUMBERED.fullmatch(name))), key=natural_order, default="0")
    if len(digits) > 9 or int(digits) > limits.INPUTS:
        raise InputError(f"{quoted('x' + digits)} would make more than {limits.INPUTS:,} inputs. Number them from x1.", place)
    taken = {*network.parameters, *(unit.name for unit in network.units)}
    return tuple(sorted(inputs | {f"x{i + 1}" for i in range(int(digits))} - taken, key=natural_order))


def passes_all_inputs(node: Expr) -> bool:
    """Whether it has the form parity(x), in which x may stand for x1, ..., xn."""
    if not (isinstance(node, Call) and node.function in OF_MANY_INPUTS and len(node.args) == 1):
        return False
    return isinstance(node.args[0], Name) and node.args[0].name == "x"


def spread(formulas: Sequence[Expr], inputs: Sequence[str]) -> list[Expr]:
    """Write out parity(x) as parity(x1, ..., xn)."""
    numbered = tuple(Name(name) for name in inputs if NUMBERED.fullmatch(name))
    if "x" in inputs or not numbered:
        return list(formulas)
    return rewrite(formulas, lambda n: replace(n, args=numbered) if isinstance(n, Call) and passes_all_inputs(n) else n)


def used_names(formulas: Sequence[Expr]) -> list[Name | Previous]:
    """The names in the formulas, without an x that may stand for all inputs."""
    return [n for n in postorder(formulas, lambda n: is_unit(n) or passes_all_inputs(n)) if isinstance(n, Name | Previous)]


def unknown_name(node: Name | Previous, known: Sequence[str], explanation: str) -> InputError:
    if node.name in FUNCTIONS:
        return InputError(f"'{node.name}' is a function. Write {node.name}(...), with no space.", node.place)
    return InputError(f"unknown name {quoted(node.name)}.{suggestion(node.name, known)} {explanation}", node.place)


def constants_besides(names: Iterable[str]) -> dict[str, Expr]:
    """pi and e, unless they are among these names."""
    return {name: Call(name, ()) for name in CONSTANTS.keys() - set(names)}


def _distinct(groups: Mapping[str, Sequence[Name]]) -> None:
    roles: dict[str, str] = {}
    for role, names in groups.items():
        for name in names:
            if name.name in FUNCTIONS or name.name == "prev":
                raise InputError(f"'{name.name}' is a function, so it cannot name {role}. Rename it.", name.place)
            if name.name in roles:
                raise InputError(f"{quoted(name.name)} is already {roles[name.name]}. Rename one of them.", name.place)
            roles[name.name] = role


def _outputs(units: Mapping[str, Unit], wanted: Sequence[Name] | None) -> list[Unit]:
    if wanted is not None:
        _distinct({"an output": wanted})
        for name in wanted:
            if name.name not in units:
                raise unknown_name(name, list(units), "An output must be a unit.")
        return [units[name.name] for name in wanted]
    if "y" in units:
        return [units["y"]]
    if named := sorted(filter(_OUTPUT.fullmatch, units), key=natural_order):
        return [units[name] for name in named]
    used = set(postorder([unit.formula for unit in units.values()], is_unit))
    return [unit for unit in units.values() if unit not in used]


def assemble(
    definitions: Sequence[tuple[Name, Expr]], declarations: Mapping[str, Sequence[Name]], source: str
) -> Network:
    """The network that these formulas define. ``declarations`` may list inputs, outputs and parameters."""
    if not definitions:
        raise InputError("there is no unit. Write one, such as y = step(x1 + x2 - 1.5).", source)
    declared, parameters = declarations.get("inputs"), declarations.get("parameters", ())
    _distinct({"an input": declared or (), "a parameter": parameters, "a unit": [name for name, _ in definitions]})
    given = [name.name for name in (*(declared or ()), *parameters)]
    defined = {name.name for name, _ in definitions}
    known = defined.union(given)
    meanings, units, inputs = constants_besides(known), dict[str, Unit](), set[str]()
    for name, formula in definitions:
        [formula] = bind([formula], meanings)
        for node in used_names([formula]):
            if isinstance(node, Name) and node.name in defined:
                fix = f"Define it first, or write prev({node.name}) for its value one step earlier."
                raise InputError(f"{quoted(node.name)} is used before it is defined. {fix}", node.place)
            if node.name not in known:
                if declared is not None or node.name in FUNCTIONS:
                    raise unknown_name(node, sorted(known), f"The inputs are {listed(n.name for n in declared or ())}.")
                inputs.add(node.name)
        meanings[name.name] = units[name.name] = Unit(name.name, (formula,))
    outputs = tuple(_outputs(units, declarations.get("outputs")))
    network = Network((), tuple(units.values()), outputs, tuple(p.name for p in parameters), declared is not None, source)
    if len(declared or inputs) > limits.INPUTS:
        raise InputError(f"there are more than {limits.INPUTS:,} inputs.", source)
    return replace(network, inputs=_completed(inputs, network, source) if declared is None else tuple(n.name for n in declared))


def fresh_names(wanted: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
    """For each wanted name, itself or a variant of it, such that none is taken and no two are alike."""
    used, chosen = set(taken), {}
    for name in wanted:
        variant, count = name, 1
        while variant in used:
            count += 1
            variant = f"{name}_v{count}"
        used.add(variant)
        chosen[name] = variant
    return chosen


def compose(first: Network, second: Network) -> Network:
    """The network that feeds the outputs of the first to the inputs of the second."""
    if len(first.outputs) != len(second.inputs):
        raise InputError(
            f"the first network has {counted(len(first.outputs), 'output')}, but the second has "
            f"{counted(len(second.inputs), 'input')}. They must be as many."
        )
    clash = set(first.inputs) & set(second.parameters)
    if clash:
        raise InputError(f"{listed(sorted(clash))} is an input of one network and a parameter of the other. Rename it.")
    parameters = tuple(dict.fromkeys((*first.parameters, *second.parameters)))
    outer = fresh_names((unit.name for unit in (*second.outputs, *second.hidden)), (*first.inputs, *parameters))
    inner = fresh_names((unit.name for unit in first.units), (*first.inputs, *parameters, *outer.values()))
    first = first.renamed(inner)
    feeds = dict(zip(second.inputs, first.outputs))
    second = second.renamed(outer | {name: unit.name for name, unit in feeds.items()}, feeds)
    return Network(first.inputs, (*first.units, *second.units), second.outputs, parameters)


def check_names(formulas: Sequence[Expr], known: Sequence[str], explanation: str) -> None:
    allowed = set(known)
    for node in names_in(formulas):
        if node.name not in allowed:
            raise unknown_name(node, known, explanation)
