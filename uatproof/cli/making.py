"""The commands that make a network."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import typer

from uatproof import building
from uatproof.api import making
from uatproof.cli.answering import answering, proving_command
from uatproof.cli.options import (
    On,
    Output,
    Where,
    command_group,
    examples,
    text_option,
)

app = typer.Typer()


@proving_command(
    app,
    making.smallest,
    examples('smallest --equals "x1 xor x2"', 'smallest --equals "majority(x)" --inputs 5 --on signs'),
)
def _smallest(
    equals: Annotated[str, text_option("--equals", "SPEC", "A formula, a .csv table or a network.")],
    inputs: Annotated[int | None, text_option("--inputs", "N", "How many inputs x stands for.")] = None,
    on: On = None,
    where: Where = None,
    max_weight: Annotated[
        int | None, text_option("--max-weight", "W", "Allow only whole weights from -W to W.")
    ] = None,
    at_most: Annotated[int | None, text_option("--at-most", "K", "Claim only that K hidden units are enough.")] = None,
    output: Output = None,
) -> None:
    """Find the threshold network with the fewest hidden units."""


@proving_command(
    app,
    building.approximate,
    examples(
        'approximate --target "x^2" --on "[0,1]" --within 1e-3',
        'approximate --target "sin(x)" --on "[0,pi]" --width 3 --activation tanh',
    ),
)
def _approximate(
    target: Annotated[str, text_option("--target", "FORMULA", "A function of one or two inputs.")],
    on: Annotated[str, text_option("--on", "BOX", "Such as [0,1], or [0,1]x[-1,1].")],
    within: Annotated[str | None, text_option("--within", "E", "The largest error allowed.")] = None,
    width: Annotated[int | None, text_option("--width", "N", "The most units in a hidden layer.")] = None,
    activation: Annotated[
        str | None, text_option("--activation", "NAME", "A name or a formula in z; relu by default.")
    ] = None,
    depth: Annotated[int, typer.Option("--depth", metavar="L", help="The number of hidden layers.")] = 1,
    method: Annotated[
        str, typer.Option("--method", metavar="NAME", help="fit, interpolant, pulses, sigmoids or bumps.")
    ] = "fit",
    output: Output = None,
) -> None:
    """Find a small network whose certified error meets a tolerance."""


def _command(kind: str, function: Callable[..., Any]) -> Callable[..., None]:
    """A command with the construction's parameters: the positional ones as arguments, the others as options."""
    keyword, parameters = inspect.Parameter.KEYWORD_ONLY, []
    for parameter in inspect.signature(function).parameters.values():
        kinds: Any = {"int": int, "bool": bool}.get(str(parameter.annotation).partition(" ")[0], str)
        flag = f"--{parameter.name.replace('_', '-')}"
        role = typer.Option(flag) if parameter.kind is keyword else typer.Argument()
        parameters.append(parameter.replace(kind=keyword, annotation=Annotated[kinds, role]))
    parameters.append(inspect.Parameter("output", keyword, annotation=Output, default=None))
    return answering(partial(building.build, kind), parameters)


@app.command(add_help_option=False, context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def build(context: typer.Context) -> None:
    """Make a textbook network, and prove the claim that it meets."""
    # The kinds are set up only here, so that the other commands start sooner.
    kinds = command_group(
        f"{build.__doc__} The kinds are listed as commands.", examples("build parity 4", "build sawtooth 3")
    )
    for kind, function in building.KINDS.items():
        explanation = (inspect.getdoc(function) or "").partition(">>>")[0].replace("``", "")
        settings = {"ignore_unknown_options": True}  # An argument may start with a minus sign.
        kinds.command(kind.replace("_", "-"), help=explanation, context_settings=settings)(_command(kind, function))
    kinds(context.args, prog_name="uatproof build")
