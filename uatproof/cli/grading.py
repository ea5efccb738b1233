"""The commands for homework."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from uatproof.cli import problems
from uatproof.cli.options import Json, examples
from uatproof.errors import InputError, printable
from uatproof.formats.files import write_bytes
from uatproof.grading import grade as grading

app = typer.Typer()
app.add_typer(problems.app, name="problem")

Problem = Annotated[Path, typer.Argument(metavar="PROBLEM", help="The problem's YAML file.")]
Timeout = Annotated[
    float, typer.Option("--timeout", metavar="SECONDS", help="For each student. After this long, a person decides.")
]


@contextmanager
def _counting_bar() -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = ("{task.description}", BarColumn(30), MofNCompleteColumn(), TimeRemainingColumn(compact=True))
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("grading", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@app.command(epilog=examples("grade xor.yaml my-answer.tex", "grade xor.yaml submissions.zip -o marks"))
def grade(
    problem: Problem,
    answers: Annotated[
        list[Path],
        typer.Argument(metavar="ANSWER...", help="Files, folders, or a zip from Canvas, Moodle or Gradescope."),
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FOLDER", help="Write the gradebook, the feedback and a report here."),
    ] = None,
    timeout: Timeout = grading.ANSWER_SECONDS,
    jobs: Annotated[int | None, typer.Option("--jobs", metavar="N", help="Mark in this many processes.")] = None,
    as_json: Json = False,
) -> None:
    """Mark one answer to a problem, or a whole class."""
    with _counting_bar() as progress:
        result = grading.grade(problem, *answers, output=output, timeout=timeout, jobs=jobs, progress=progress)
    typer.echo(json.dumps(result.to_json()) if as_json else str(result))
    if output and not as_json:
        typer.echo(printable(f"Wrote gradebook.csv, report.html and feedback/ in {output}"))


@app.command(epilog=examples("gradescope xor.yaml -o autograder.zip"))
def gradescope(
    problem: Problem,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="ZIP", help="Where to write it.")] = Path(
        "autograder.zip"
    ),
    timeout: Timeout = 3 * grading.ANSWER_SECONDS,
) -> None:
    """Make the autograder of a problem for Gradescope."""
    from uatproof.grading.classes.autograder import autograder, is_autograder
    from uatproof.grading.problem import read_problem

    if output.suffix.lower() != ".zip" or not output.parent.is_dir():
        raise InputError("name a .zip file in a folder that exists.", str(output))
    if output.exists() and not is_autograder(output):
        raise InputError("this exists, and is not an autograder that uatproof made. Name another file.", str(output))
    read = read_problem(problem)
    write_bytes(output, autograder(read, grading.checked_seconds(timeout)))
    typer.echo(printable(f"Wrote {output}. In Gradescope, set the autograder points to {float(read.points):g}."))
