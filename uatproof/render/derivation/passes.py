"""A network at work: one input worked through, and tables of inputs."""

from __future__ import annotations

from collections.abc import Sequence

from uatproof.algebra.graph import postorder
from uatproof.algebra.term import Real
from uatproof.model.evidence import Pass
from uatproof.model.expression import Call, Expr, Name, Previous, Sum, Unit, is_unit
from uatproof.model.network import Network
from uatproof.render.derivation.networks import UNITS
from uatproof.render.derivation.page import Page
from uatproof.render.typesetting.formulas import Formulas
from uatproof.render.typesetting.steps import Equations, Math, Table, chain, thinned

ROWS = 32
_COLUMNS = 14


def _known(found: Pass, node: Name | Previous | Unit) -> Real | None:
    values = found.earlier or {} if isinstance(node, Previous) else found.units if is_unit(node) else found.point
    return values.get(node.name)


def at_point(page: Page, found: Pass) -> Formulas:
    """Prints formulas with the values put in."""
    return page.with_leaves(lambda node: page.plain(_known(found, node)))


def _with_argument(page: Page, formula: Expr, found: Pass) -> list[str]:
    """An activation at the value of its weighted sum, where that is a step of its own."""
    if not (isinstance(formula, Call) and len(formula.args) == 1 and isinstance(formula.args[0], Sum)):
        return []
    values: dict[Expr, Real] = {}
    for node in postorder(formula.args, is_unit):
        if isinstance(node, Sum):
            values[node] = sum((values[arg] * weight for arg, weight in zip(node.args, node.weights)), node.bias)
        elif (
            value := _known(found, node) if isinstance(node, Name | Previous | Unit) else getattr(node, "value", None)
        ) is None:
            return []
        else:
            values[node] = value
    inside = page.plain(values[formula.args[0]])
    return [page.with_leaves(lambda _: inside).side(Call(formula.function, (Name("z"),)))]


def worked(page: Page, network: Network, found: Pass) -> Equations:
    rows, filled = list[tuple[str, str]](), at_point(page, found)
    for i in thinned(len(network.units), UNITS, 6):
        if i is None:
            rows.append(("", r"\;\vdots"))
            continue
        unit = network.units[i]
        sides = [filled.side(unit.formula), *_with_argument(page, unit.formula, found)]
        rows.append(chain(page.name(unit.name), *sides, page.plain(found.units[unit.name]).signed))
    return Equations(rows)


def table(
    page: Page,
    network: Network,
    passes: Sequence[Pass],
    expected: Sequence[str],
    *,
    marks: bool = False,
    numbered: bool = False,
) -> Table:
    """``expected`` heads the columns of the expected values. Hidden units are left out of the middle to fit."""
    states = [] if numbered else list(passes[0].earlier or ())
    inputs, outputs = list(passes[0].point), [unit.name for unit in network.outputs]
    room = max(4, _COLUMNS - len(states) - min(len(inputs), 8) - min(len(outputs), 4) - len(expected))

    def some(names: Sequence[str], most: int) -> list[str | None]:
        return [None if i is None else names[i] for i in thinned(len(names), most)]

    groups = [some(states, 8), some(inputs, 8), some([u.name for u in network.hidden], room), some(outputs, 4)]
    dots = Math(r"\cdots")

    def row(step: int, found: Pass) -> list[str]:
        sources = (found.earlier or {}, found.point, found.units, found.units)
        cells = [
            Math(page.plain(known[n]).signed) if n else dots for known, group in zip(sources, groups) for n in group
        ]
        wanted = [Math(page.plain(value).signed) for value in found.expected][: len(expected)]
        return [*[Math(step + 1)] * numbered, *cells, *wanted, *["" if found.correct else "wrong"] * marks]

    heads = [
        (page.formula(Previous(name)) if group is groups[0] else page.name(name)) if name else dots
        for group in groups
        for name in group
    ]
    sizes = [int(numbered), len(groups[0]), len(groups[1]), len(groups[2]), len(groups[3]) + len(expected)]
    columns = "|".join("c" * size for size in sizes if size) + "l" * marks
    rows = [None if i is None else row(i, passes[i]) for i in thinned(len(passes), ROWS if len(passes) <= ROWS else 12)]
    return Table([*[Math("t")] * numbered, *heads, *expected, *[""] * marks], rows, columns)
