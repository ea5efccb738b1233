"""The command that replays a certificate."""

from pathlib import Path
from typing import Annotated, Any

import typer

from uatproof import limits
from uatproof.api import certificates
from uatproof.api.networks import network
from uatproof.cli.options import (
    Argmax,
    Equals,
    Json,
    On,
    Round,
    Satisfies,
    Threshold,
    Timeout,
    Tolerance,
    Where,
    examples,
    finish,
    text_option,
)
from uatproof.cli.terminal import progress_bar

app = typer.Typer()


def _count(name: str, command: str) -> Any:
    return typer.Option(name, metavar="N", help=f"As for {command}.", show_default=False)


def _at_most(text: str | None) -> str | int | None:
    """For smallest it is a count, and for bound any number."""
    return int(text) if text and text.isascii() and text.isdigit() and len(text) < 20 else text


@app.command(
    epilog=examples(
        'check "y = step(x1 + x2 - 1.5)" --equals "x1 and x2" --certificate and.json',
        "recheck and.json",
        'recheck and.json "y = step(x1 + x2 - 1.5)" --equals "x1 and x2"',
    )
)
def recheck(
    certificate: Annotated[Path, typer.Argument(metavar="CERTIFICATE", help="A file that --certificate wrote.")],
    net: Annotated[
        str | None, typer.Argument(metavar="[NET]", help="Confirm that this is the certified network.")
    ] = None,
    equals: Equals = None,
    satisfies: Satisfies = None,
    on: On = None,
    where: Where = None,
    threshold: Threshold = None,
    tolerance: Tolerance = None,
    round: Round = False,
    argmax: Argmax = False,
    target: Annotated[str | None, text_option("--target", "FORMULA", "As for bound and approximate.")] = None,
    at_most: Annotated[str | None, text_option("--at-most", "E", "As for bound and smallest.")] = None,
    below: Annotated[str | None, text_option("--below", "E", "As for bound.")] = None,
    gap: Annotated[str | None, text_option("--gap", "GAP", "As for bound.")] = None,
    norm: Annotated[str | None, text_option("--norm", "NORM", "As for bound.")] = None,
    to_unit: Annotated[bool, typer.Option("--to-unit", help="As for collapse.")] = False,
    inputs: Annotated[int | None, _count("--inputs", "smallest")] = None,
    max_weight: Annotated[int | None, _count("--max-weight", "smallest")] = None,
    within: Annotated[str | None, text_option("--within", "E", "As for approximate.")] = None,
    width: Annotated[int | None, _count("--width", "approximate")] = None,
    depth: Annotated[int | None, _count("--depth", "approximate")] = None,
    activation: Annotated[
        str | None, text_option("--activation", "NAME", "As for approximate; else for a NET that holds only weights.")
    ] = None,
    timeout: Timeout = limits.DEFAULT_SECONDS,
    as_json: Json = False,
) -> None:
    """Replay a certificate, and print the claim that it establishes.

    Given a network, or a claim in the options that proved it, confirm that these are the certified ones.

    Exit status: 0 or 1 for the verdict confirmed, 2 if the certificate does not stand, 3 if it could not be checked.
    """
    is_sought = within is not None or width is not None
    claim: dict[str, Any] = {"equals": equals, "satisfies": satisfies, "on": on, "where": where, "to_unit": to_unit}
    claim |= {"threshold": threshold, "tolerance": tolerance, "round": round, "argmax": argmax}
    claim |= {"target": target, "at_most": _at_most(at_most), "below": below, "gap": gap, "norm": norm}
    claim |= {"inputs": inputs, "max_weight": max_weight, "within": within, "width": width, "depth": depth}
    claim |= {"activation": activation if is_sought or net is None else None}
    given = net if net is None or activation is None or is_sought else network(net, activation=activation)
    with progress_bar(timeout):
        result = certificates.recheck(certificate, given, timeout=timeout, **claim)
    finish(result, as_json)
