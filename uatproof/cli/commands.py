"""The commands and their options."""

import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from uatproof import limits
from uatproof.api import making as finding
from uatproof.api import proving
from uatproof.api.networks import network
from uatproof.api.outputs import Outputs
from uatproof.api.pages import style_of
from uatproof.api.results import Result
from uatproof.cli import grading, making, rechecking
from uatproof.cli.answering import proving_command
from uatproof.cli.options import (
    Activation,
    Argmax,
    Equals,
    Figure,
    Fragment,
    Json,
    Latex,
    Method,
    Net,
    On,
    Plot,
    Round,
    Satisfies,
    Style,
    Threshold,
    Tolerance,
    Where,
    command_group,
    examples,
    text_option,
)
from uatproof.cli.terminal import say
from uatproof.errors import printable
from uatproof.model import notation

app = command_group(
    "Prove what a small neural network computes, or get an exact counterexample.\n\n"
    "Exit status: 0 proved, 1 refuted, 2 bad input, 3 unknown.",
    examples(
        'check "y = step(x1 + x2 - 1.5)" --equals "x1 and x2"',
        'collapse "h = (x + 1)^2; y = h^2 - h"',
        'bound "y = 0.5x + relu(x - 0.5)" --target "x^2" --on "[0,1]"',
        "run proofs",
    ),
)


def _reading(prove: Callable[..., Result]) -> Callable[..., Result]:
    """The function, with the option that names the activation of bare weights."""

    @functools.wraps(prove)
    def with_activation(net: str, activation: str | None, **options: Any) -> Result:
        return prove(net if activation is None else network(net, activation=activation), **options)

    return with_activation


def _command(prove: Callable[..., Result], *lines: str) -> Callable[[Callable[..., None]], None]:
    return proving_command(app, _reading(prove), examples(*lines))


@_command(
    proving.check,
    'check "y = step(x1 + x2 - 1.5)" --equals "x1 and x2"',
    'check "y = relu(x1 - x2) + x2" --equals "max(x)" --on reals',
    'check "y = sigmoid(10x1 + 10x2 - 5)" --equals "x1 or x2" --threshold 0.5',
    'check "y = relu(x)" --satisfies "y < 1" --on "[-1,1)" --latex proof.tex',
)
def _check(
    net: Net,
    equals: Equals = None,
    satisfies: Satisfies = None,
    on: On = None,
    where: Where = None,
    threshold: Threshold = None,
    tolerance: Tolerance = None,
    round: Round = False,
    argmax: Argmax = False,
    activation: Activation = None,
    method: Method = None,
) -> None:
    """Prove that a network meets a specification or a condition."""


@_command(
    proving.collapse,
    'collapse "h = (x + 1)^2; y = h^2 - h"',
    'collapse "y = relu(x) - relu(-x)"',
    'collapse "h = 2x + 1; y = step(3h - 4)" --to-unit',
)
def _collapse(
    net: Net,
    on: On = "reals",
    to_unit: Annotated[
        bool, typer.Option("--to-unit", help="Claim one unit under the last activation instead.")
    ] = False,
    activation: Activation = None,
) -> None:
    """Prove that a network is one polynomial, or one affine layer."""


@_command(
    proving.bound,
    'bound "y = 0.5x + relu(x - 0.5)" --target "x^2" --on "[0,1]" --plot error.png',
    'bound "y = x sigmoid(1.702x)" --target "gelu(x)" --on reals --at-most 0.021',
    'bound "y = x1 x2" --target "sin(x1) sin(x2)" --on "[-1,1]" --norm L2',
)
def _bound(
    net: Net,
    target: Annotated[str, text_option("--target", "FORMULA", "A formula for each output, or another network.")],
    on: On = None,
    where: Where = None,
    at_most: Annotated[str | None, text_option("--at-most", "E", "Claim that the error is at most E.")] = None,
    below: Annotated[str | None, text_option("--below", "E", "Claim that the error is less than E.")] = None,
    gap: Annotated[
        str | None, text_option("--gap", "G", "Relative width: 1e-6, or 1e-3 for Lp in several inputs.")
    ] = None,
    norm: Annotated[str, typer.Option("--norm", metavar="NORM", help="sup, L1, L2, or another Lp.")] = "sup",
    activation: Activation = None,
) -> None:
    """Certify a network's error against a target."""


@_command(
    proving.solve,
    'solve "parameters: b; y = step(x1 + x2 + b)" --equals "x1 and x2"',
    'solve "parameters: u, v, b; y = step(u x1 + v x2 + b)" --equals "x1 or x2"',
)
def _solve(
    net: Net,
    equals: Equals = None,
    satisfies: Satisfies = None,
    on: On = None,
    where: Where = None,
    threshold: Threshold = None,
    tolerance: Tolerance = None,
    round: Round = False,
    argmax: Argmax = False,
    activation: Activation = None,
) -> None:
    """Find the values of the parameters for which a claim holds."""


@_command(proving.pieces, 'pieces "y = 2 relu(x) - 4 relu(x - 1/2)" --on "[0,1]"')
def _pieces(net: Net, on: On = "reals", activation: Activation = None) -> None:
    """List the linear pieces of a network of one input."""


@_command(finding.separates, 'separates "h1 = step(x1 + x2 - 0.5); h2 = step(x1 + x2 - 1.5)" --equals "x1 xor x2"')
def _separates(
    net: Net,
    equals: Annotated[str, text_option("--equals", "SPEC", "The target: formulas, a .csv table or a network.")],
    on: On = None,
    where: Where = None,
    activation: Activation = None,
) -> None:
    """Prove that a first layer loses nothing that a target needs."""


app.add_typer(making.app)
app.add_typer(rechecking.app)
app.add_typer(grading.app)


@app.command(epilog=examples('show "h = step(x_1 - x_2); y = 2h - 1"', 'show "y = step(x1 + x2 - 1.5)" --plot and.png'))
def show(
    net: Net,
    activation: Activation = None,
    as_json: Json = False,
    latex: Latex = None,
    fragment: Fragment = False,
    style: Style = None,
    plot: Plot = None,
    figure: Figure = None,
) -> None:
    """Print a network as it was read. --json leaves nothing out."""
    outputs = Outputs({"latex": latex, "fragment": fragment, "style": style, "plot": plot, "figure": figure}, [net])
    read = network(net, activation=activation)
    if as_json:
        units = read._model.units
        formulas = dict(zip((unit.name for unit in units), notation.texts([unit.formula for unit in units])))
        say(
            json.dumps(
                {"inputs": read.inputs, "parameters": read.parameters, "units": formulas, "outputs": read.outputs}
            )
        )
    else:
        say(repr(read))
    outputs.write(read, limits.DEFAULT_SECONDS)


@app.command(epilog=examples("run proofs", "run proofs --latex notes.pdf", "run proofs --recheck"))
def run(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Scripts, or folders of them.")],
    as_json: Json = False,
    recheck: Annotated[bool, typer.Option("--recheck", help="Certify each claim, and replay the certificate.")] = False,
    latex: Annotated[Path | None, text_option("--latex", "FILE", "Write lecture notes: .tex, .pdf or .md.")] = None,
    fragment: Fragment = False,
    style: Style = None,
) -> None:
    """Run proof scripts, and fail if any claim is not as stated."""
    from uatproof.cli.running import run_all

    Outputs({"latex": latex, "fragment": fragment, "style": style}, [path / "README.md" for path in paths])
    runs, status = run_all(paths, as_json=as_json, rechecks=recheck)
    if latex and status:
        typer.echo(printable(f"{latex} was not written, because not all is as stated."), err=True)
    elif latex:
        from uatproof.api.notes import write_notes

        write_notes(latex, paths, runs, style_of(style), fragment=fragment)
    raise typer.Exit(status)
