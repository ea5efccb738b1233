"""The commands and their options."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from uatproof import limits
from uatproof.api import making as finding
from uatproof.api import proving
from uatproof.api.networks import model_of, network
from uatproof.api.results import Result
from uatproof.cli import grading, making, rechecking
from uatproof.cli.options import (
    Activation,
    Argmax,
    Equals,
    Json,
    Net,
    On,
    Round,
    Satisfies,
    Threshold,
    Timeout,
    Tolerance,
    Where,
    command_group,
    examples,
    finish,
    text_option,
)
from uatproof.cli.running import run_all
from uatproof.cli.terminal import progress_bar, say
from uatproof.errors import printable
from uatproof.model import notation
from uatproof.render.claims import describe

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


def _answer(
    prove: Callable[..., Result], net: str, activation: str | None, as_json: bool, timeout: float, **options: Any
) -> None:
    with progress_bar(timeout):
        result = prove(net if activation is None else network(net, activation=activation), timeout=timeout, **options)
    finish(result, as_json)


def _claim_command(prove: Callable[..., Result], explanation: str, *lines: str) -> None:
    @app.command(prove.__name__, help=explanation, epilog=examples(*lines))
    def command(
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
        timeout: Timeout = limits.DEFAULT_SECONDS,
        as_json: Json = False,
    ) -> None:
        reading = {"threshold": threshold, "tolerance": tolerance, "round": round, "argmax": argmax}
        _answer(
            prove, net, activation, as_json, timeout, equals=equals, satisfies=satisfies, on=on, where=where, **reading
        )


_claim_command(
    proving.check,
    "Prove that a network meets a specification or a condition.",
    'check "y = step(x1 + x2 - 1.5)" --equals "x1 and x2"',
    'check "y = relu(x1 - x2) + x2" --equals "max(x)" --on reals',
    'check "y = sigmoid(10x1 + 10x2 - 5)" --equals "x1 or x2" --threshold 0.5',
    'check "y = relu(x)" --satisfies "y < 1" --on "[-1,1)"',
)


@app.command(
    epilog=examples(
        'collapse "h = (x + 1)^2; y = h^2 - h"',
        'collapse "y = relu(x) - relu(-x)"',
        'collapse "h = 2x + 1; y = step(3h - 4)" --to-unit',
    )
)
def collapse(
    net: Net,
    on: On = "reals",
    to_unit: Annotated[
        bool, typer.Option("--to-unit", help="Claim one unit under the last activation instead.")
    ] = False,
    activation: Activation = None,
    timeout: Timeout = limits.DEFAULT_SECONDS,
    as_json: Json = False,
) -> None:
    """Prove that a network is one polynomial, or one affine layer."""
    _answer(proving.collapse, net, activation, as_json, timeout, on=on, to_unit=to_unit)


@app.command(
    epilog=examples(
        'bound "y = 0.5x + relu(x - 0.5)" --target "x^2" --on "[0,1]"',
        'bound "y = x sigmoid(1.702x)" --target "gelu(x)" --on reals --at-most 0.021',
        'bound "y = x1 x2" --target "sin(x1) sin(x2)" --on "[-1,1]" --norm L2',
    )
)
def bound(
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
    timeout: Timeout = limits.DEFAULT_SECONDS,
    as_json: Json = False,
) -> None:
    """Certify a network's error against a target."""
    options = {"target": target, "on": on, "where": where, "at_most": at_most, "below": below, "gap": gap, "norm": norm}
    _answer(proving.bound, net, activation, as_json, timeout, **options)


_claim_command(
    proving.solve,
    "Find the values of the parameters for which a claim holds.",
    'solve "parameters: b; y = step(x1 + x2 + b)" --equals "x1 and x2"',
    'solve "parameters: u, v, b; y = step(u x1 + v x2 + b)" --equals "x1 or x2"',
)


@app.command(epilog=examples('pieces "y = 2 relu(x) - 4 relu(x - 1/2)" --on "[0,1]"'))
def pieces(
    net: Net,
    on: On = "reals",
    activation: Activation = None,
    timeout: Timeout = limits.DEFAULT_SECONDS,
    as_json: Json = False,
) -> None:
    """List the linear pieces of a network of one input."""
    _answer(proving.pieces, net, activation, as_json, timeout, on=on)


@app.command(epilog=examples('separates "h1 = step(x1 + x2 - 0.5); h2 = step(x1 + x2 - 1.5)" --equals "x1 xor x2"'))
def separates(
    net: Net,
    equals: Annotated[str, text_option("--equals", "SPEC", "The target: formulas, a .csv table or a network.")],
    on: On = None,
    where: Where = None,
    activation: Activation = None,
    timeout: Timeout = limits.DEFAULT_SECONDS,
    as_json: Json = False,
) -> None:
    """Prove that a first layer loses nothing that a target needs."""
    _answer(finding.separates, net, activation, as_json, timeout, equals=equals, on=on, where=where)


app.add_typer(making.app)
app.add_typer(rechecking.app)
app.add_typer(grading.app)


@app.command(epilog=examples('show "h = step(x_1 - x_2); y = 2h - 1"'))
def show(net: Net, activation: Activation = None, as_json: Json = False) -> None:
    """Print a network as it was read. --json leaves nothing out."""
    model = model_of(net, activation)
    if not as_json:
        say(printable(describe(model)))
        return
    units = dict(zip((unit.name for unit in model.units), notation.texts([unit.formula for unit in model.units])))
    outputs = [unit.name for unit in model.outputs]
    say(json.dumps({"inputs": model.inputs, "parameters": model.parameters, "units": units, "outputs": outputs}))


@app.command(epilog=examples("run proofs"))
def run(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Scripts, or folders of them.")],
    as_json: Json = False,
) -> None:
    """Run proof scripts, and fail if any claim is not as stated."""
    raise typer.Exit(run_all(paths, as_json=as_json))
