"""The options that commands share."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from uatproof.api.results import Result
from uatproof.cli.terminal import say


def examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  uatproof {line}" for line in lines)


def command_group(explanation: str, epilog: str) -> typer.Typer:
    return typer.Typer(
        help=explanation,
        epilog=epilog,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def text_option(name: str, metavar: str, explanation: str) -> Any:
    return typer.Option(name, metavar=metavar, help=explanation, show_default=False)


Net = Annotated[
    str, typer.Argument(metavar="NET", help='A file, or the formulas themselves: "y = step(x1 + x2 - 1.5)".')
]
Activation = Annotated[
    str | None, text_option("--activation", "NAME", "The hidden activation, if NET holds only weights.")
]
Equals = Annotated[
    str | None, text_option("--equals", "SPEC", "A formula for each output, a .csv table or another network.")
]
Satisfies = Annotated[str | None, text_option("--satisfies", "CONDITION", "A condition on inputs, units and outputs.")]
On = Annotated[
    str | None, text_option("--on", "DOMAIN", "bits, signs, reals, [0,1], (0,inf), {0,1,2}, {-5..5}, [0,1]x[-1,1].")
]
Where = Annotated[
    str | None, text_option("--where", "CONDITION", "Narrow the domain by a condition on inputs or parameters.")
]
Threshold = Annotated[str | None, text_option("--threshold", "T", "Read an output as true if it is at least T.")]
Tolerance = Annotated[str | None, text_option("--tolerance", "E", "Let each output be off by at most E.")]
Round = Annotated[bool, typer.Option("--round", help="Read an output as the nearest integer.")]
Argmax = Annotated[bool, typer.Option("--argmax", help="Read the outputs as the position of the largest, from 0.")]
Method = Annotated[str | None, text_option("--method", "NAME", "Use only this method, such as z3.")]
Timeout = Annotated[float, typer.Option("--timeout", metavar="SECONDS", help="After this long, answer unknown.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Latex = Annotated[Path | None, text_option("--latex", "FILE", "Write the derivation: .tex, .pdf or .md.")]
Fragment = Annotated[bool, typer.Option("--fragment", help="Make the .tex a fragment for \\input.")]
Style = Annotated[Path | None, text_option("--style", "FILE", "A YAML file of your course's notation.")]
Plot = Annotated[Path | None, text_option("--plot", "FILE", "Draw a figure: .pdf, .svg or .png.")]
Figure = Annotated[str | None, text_option("--figure", "KIND", "Which figure, such as diagram, regions or error.")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="NET", help="Save the network: .net, .yaml, .json or .onnx.")
]


def finish(result: Result, as_json: bool, then: Callable[[], None] = lambda: None) -> None:
    """Print the result, do what comes after, and exit with the verdict."""
    say(json.dumps(result.to_json()) if as_json else str(result))
    then()
    raise typer.Exit({"proved": 0, "refuted": 1, "unknown": 3}[result.verdict])
