"""Claims and networks as text. Every claim is stated whole, with its domain."""

from __future__ import annotations

from uatproof.errors import counted, listed
from uatproof.model import notation
from uatproof.model.claim import Approximation, Setting
from uatproof.model.domain import Space
from uatproof.model.network import Network
from uatproof.model.unlowering import exactly
from uatproof.render.values import elided


def outputs(network: Network) -> str:
    return listed(unit.name for unit in network.outputs)


def domain(setting: Setting, *, for_all_parameters: bool = True) -> str:
    network, space = setting.network, setting.space
    inputs = str(Space({name: space.axes[name] for name in network.inputs}))
    parts = [
        f"on its {counted(len(space.rows), 'row')}"
        if space.rows and not _is_complete(setting)
        else f"on {inputs}"
        if inputs
        else ""
    ]
    if network.parameters and for_all_parameters:
        parts.append(f"for all {listed(network.parameters)}")
    if setting.where:
        parts.append(
            f"where {' and '.join(_bracketed(text, len(setting.where)) for text in notation.texts(setting.where, most=200))}"
        )
    return " ".join(part for part in parts if part)


def _bracketed(condition: str, count: int) -> str:
    return f"({condition})" if count > 1 and any(word in condition for word in (" or ", " xor ", " -> ")) else condition


def _is_complete(setting: Setting) -> bool:
    space = setting.space
    return len(space.rows or ()) == Space({name: space.axes[name] for name in setting.network.inputs}).combinations


def error_size(claim: Approximation) -> str:
    """What is measured, such as |y - x^2|."""
    names, target = outputs(claim.setting.network), claim.target_text
    simple = len(claim.targets) == 1 and not any(sign in target for sign in ("+", "-", " or ", " and ", "<", ">", "="))
    difference = f"{names if len(claim.targets) == 1 else f'({names})'} - {target if simple else f'({target})'}"
    return f"|{difference}|" if claim.power is None else f"the L{exactly(claim.power)} norm of {difference}"


def approximation(claim: Approximation) -> str:
    size, where = error_size(claim), domain(claim.setting)
    if claim.limit is not None:
        return f"{size} {'<' if claim.strict else '<='} {exactly(claim.limit)} {where}"
    return (
        f"{'sup ' if claim.power is None else ''}{size} {where} is enclosed to a relative gap of {exactly(claim.gap)}"
    )


def describe(network: Network, most: int = 60) -> str:
    """A summary line, then the units."""
    parts = [
        f"{counted(len(network.inputs), 'input')} ({listed(network.inputs)})" if network.inputs else "no inputs",
        counted(len(network.hidden), "hidden unit"),
        f"{counted(len(network.outputs), 'output')} ({outputs(network)})",
        *([f"parameters {listed(network.parameters)}"] if network.parameters else []),
        *(["recurrent"] if network.is_recurrent else []),
    ]
    width = max(len(unit.name) for unit in network.units)
    formulas = notation.texts([unit.formula for unit in network.units], most=200)
    lines = [f"{unit.name:<{width}} = {formula}" for unit, formula in zip(network.units, formulas)]
    return "\n  ".join([", ".join(parts), *elided(lines, most, "units")])
