"""The commands that set homework."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from uatproof import limits
from uatproof.cli.options import Timeout, command_group, examples, text_option
from uatproof.cli.terminal import say
from uatproof.errors import printable

app = command_group(
    "Start a homework problem, or write the students' copy.",
    examples("problem list", "problem new xor.yaml --from xor", "problem handout xor.yaml"),
)


def _report(files: Iterable[Path]) -> None:
    for file in files:
        say(printable(f"wrote {file}"))


@app.command()
def new(
    problem: Annotated[Path, typer.Argument(metavar="PROBLEM", help="The YAML file to write.")],
    classic: Annotated[str | None, text_option("--from", "NAME", "Start from this classic problem.")] = None,
) -> None:
    """Write a problem to edit, and a blank answer sheet. No file is overwritten."""
    from uatproof.grading.sheets import start_problem

    _report(start_problem(problem, classic))


@app.command("list")
def list_classics() -> None:
    """List the classic problems."""
    from uatproof.grading.problem import read_problem
    from uatproof.grading.sheets import classics

    width = max(map(len, classics()))
    for name, path in classics().items():
        say(f"{name:<{width}}  {read_problem(path).title}")


@app.command()
def handout(
    problem: Annotated[Path, typer.Argument(metavar="PROBLEM", help="The problem's YAML file.")],
    folder: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where to write.")] = Path("handout"),
    timeout: Timeout = limits.DEFAULT_SECONDS,
) -> None:
    """Prove the solution, then write a copy without it and a blank answer sheet. No file is overwritten."""
    from uatproof.api.calls import Call
    from uatproof.grading.problem import read_problem
    from uatproof.grading.sheets import write_handout

    _report(write_handout(read_problem(problem), folder, Call(timeout, None).remaining))
