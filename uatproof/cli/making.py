"""The commands that make a network."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from uatproof import building
from uatproof.api import making
from uatproof.cli.answering import answer
from uatproof.cli.options import ANSWERING, ON, SAVING, WHERE, Option, examples, option, together


@click.command(
    epilog=examples('smallest --equals "x1 xor x2"', 'smallest --equals "majority(x)" --inputs 5 --on signs')
)
@option("--equals", "SPEC", "A formula, a .csv table or a network.", required=True)
@option("--inputs", "N", "How many inputs x stands for.", type=int)
@together(ON, WHERE)
@option("--max-weight", "W", "Allow only whole weights from -W to W.", type=int)
@option("--at-most", "K", "Claim only that K hidden units are enough.", type=int)
@together(SAVING, ANSWERING)
def smallest(**options: Any) -> None:
    """Find the threshold network with the fewest hidden units."""
    answer(making.smallest, **options)


@click.command(
    epilog=examples(
        'approximate --target "x^2" --on "[0,1]" --within 1e-3',
        'approximate --target "sin(x)" --on "[0,pi]" --width 3 --activation tanh',
    )
)
@option("--target", "FORMULA", "A function of one or two inputs.", required=True)
@option("--on", "BOX", "Such as [0,1], or [0,1]x[-1,1].", required=True)
@option("--within", "E", "The largest error allowed.")
@option("--width", "N", "The most units in a hidden layer.", type=int)
@option("--activation", "NAME", "A name or a formula in z; relu by default.")
@option("--depth", "L", "The number of hidden layers; 1 by default.", type=int)
@option("--method", "NAME", "fit (the default), interpolant, pulses, sigmoids or bumps.")
@together(SAVING, ANSWERING)
def approximate(**options: Any) -> None:
    """Find a small network whose certified error meets a tolerance."""
    answer(building.approximate, **options)


@click.group(epilog=examples("build parity 4", "build sawtooth 3"), subcommand_metavar="KIND [ARGS]...")
def build() -> None:
    """Make a textbook network, and prove the claim that it meets.

    The kinds are listed as commands.
    """


def _option(parameter: inspect.Parameter) -> Option:
    """A construction's positional parameters are arguments, and the others options."""
    kind = {"int": int, "bool": bool}.get(str(parameter.annotation).partition(" ")[0], str)
    is_required = parameter.default is parameter.empty
    if parameter.kind is not parameter.KEYWORD_ONLY:
        return click.argument(parameter.name, type=kind, required=is_required)
    usual = "" if is_required or parameter.default in (None, False) else f"By default, {parameter.default}."
    flag = f"--{parameter.name.replace('_', '-')}"
    return click.option(flag, type=kind, is_flag=kind is bool, required=is_required, help=usual)


def _add(kind: str, function: Callable[..., Any]) -> None:
    def run(**options: Any) -> None:
        answer(partial(building.build, kind), **options)

    options = together(*map(_option, inspect.signature(function).parameters.values()), SAVING, ANSWERING)
    explanation = (inspect.getdoc(function) or "").partition(">>>")[0].replace("``", "")
    settings = {"ignore_unknown_options": True}  # An argument may start with a minus sign.
    build.command(kind.replace("_", "-"), help=explanation, context_settings=settings)(options(run))


for _kind, _function in building.KINDS.items():
    _add(_kind, _function)
