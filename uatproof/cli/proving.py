"""The commands that prove something of a given network."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import click

import uatproof
from uatproof.cli.answering import answer
from uatproof.cli.options import (
    ANSWERING,
    ASSERTION,
    NET,
    NET_HELP,
    ON,
    WHERE,
    Option,
    examples,
    flag,
    option,
    together,
)


def _command(name: str, explanation: str, options: Sequence[Option], *lines: str) -> click.Command:
    """The command that calls the public function of this name."""

    def run(**given: Any) -> None:
        answer(getattr(uatproof, name), **given)

    decorated: Callable[..., None] = together(NET, *options, ANSWERING)(run)
    return click.command(name, help=f"{explanation}\n\n{NET_HELP}", short_help=explanation, epilog=examples(*lines))(
        decorated
    )


def _method(*names: str) -> Option:
    return option("--method", "NAME", f"Use only this method, such as {' or '.join(names)}.")


check = _command(
    "check",
    "Prove that a network meets a specification or a condition.",
    [ASSERTION, _method("z3", "evaluation")],
    'check "y = step(x1 + x2 - 1.5)" --equals "x1 and x2"',
    'check "y = relu(x1 - x2) + x2" --equals "max(x)" --on reals',
    'check "y = sigmoid(10x1 + 10x2 - 5)" --equals "x1 or x2" --threshold 0.5',
    'check "y = relu(x)" --satisfies "y < 1" --on "[-1,1)" --latex proof.tex',
)
collapse = _command(
    "collapse",
    "Prove that a network is one polynomial, or one affine layer.",
    [ON, flag("--to-unit", "Claim one unit under the last activation instead.")],
    'collapse "h = (x + 1)^2; y = h^2 - h"',
    'collapse "y = relu(x) - relu(-x)"',
    'collapse "h = 2x + 1; y = step(3h - 4)" --to-unit',
)
bound = _command(
    "bound",
    "Certify a network's error against a target.",
    [
        option("--target", "FORMULA", "A formula for each output, or another network.", required=True),
        ON,
        WHERE,
        option("--at-most", "E", "Claim that the error is at most E."),
        option("--below", "E", "Claim that the error is less than E."),
        option("--gap", "G", "Relative width: 1e-6, or 1e-3 for Lp in several inputs."),
        option("--norm", "NORM", "sup (the default), L1, L2, or another Lp."),
        _method("mpmath", "doubles"),
    ],
    'bound "y = 0.5x + relu(x - 0.5)" --target "x^2" --on "[0,1]" --plot error.png',
    'bound "y = x sigmoid(1.702x)" --target "gelu(x)" --on reals --at-most 0.021',
    'bound "y = x1 x2" --target "sin(x1) sin(x2)" --on "[-1,1]" --norm L2',
)
solve = _command(
    "solve",
    "Find the values of the parameters for which a claim holds.",
    [ASSERTION],
    'solve "parameters: b; y = step(x1 + x2 + b)" --equals "x1 and x2"',
    'solve "parameters: u, v, b; y = step(u x1 + v x2 + b)" --equals "x1 or x2"',
)
pieces = _command(
    "pieces",
    "List the linear pieces of a network of one input.",
    [ON],
    'pieces "y = 2 relu(x) - 4 relu(x - 1/2)" --on "[0,1]"',
)
separates = _command(
    "separates",
    "Prove that a first layer loses nothing that a target needs.",
    [option("--equals", "SPEC", "The target: formulas, a .csv table or a network.", required=True), ON, WHERE],
    'separates "h1 = step(x1 + x2 - 0.5); h2 = step(x1 + x2 - 1.5)" --equals "x1 xor x2"',
)
