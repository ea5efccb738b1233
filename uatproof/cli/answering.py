"""What every proving command does around its own work: shared options, progress, printing, files and exit status."""

import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from uatproof import limits
from uatproof.api.outputs import Outputs, check_place
from uatproof.api.results import Result
from uatproof.cli.options import Figure, Fragment, Json, Latex, Plot, Style, Timeout, finish, text_option
from uatproof.cli.terminal import progress_bar
from uatproof.formats.files import SAVED_ENDINGS

_KEYWORD = inspect.Parameter.KEYWORD_ONLY
_FILES = {
    "latex": (Latex, None),
    "fragment": (Fragment, False),
    "style": (Style, None),
    "plot": (Plot, None),
    "figure": (Figure, None),
    "certificate": (Annotated[Path | None, text_option("--certificate", "FILE", "Write JSON for recheck.")], None),
    "smtlib": (Annotated[Path | None, text_option("--smtlib", "FILE", "Write the claim for any SMT solver.")], None),
}
_SHARED = {"timeout": (Timeout, limits.DEFAULT_SECONDS), "as_json": (Json, False), **_FILES}


def answering(prove: Callable[..., Result], own: Sequence[inspect.Parameter]) -> Callable[..., None]:
    """A command with these parameters and the shared ones. All but ``output`` go to ``prove``, with ``timeout``."""

    def command(*, as_json: bool, output: Path | None = None, **options: Any) -> None:
        files = {name: options.pop(name) for name in _FILES}
        outputs = Outputs(files, [*options.values(), output])
        if output:
            check_place(output, SAVED_ENDINGS, options.values())
        with progress_bar(options["timeout"]):
            result = prove(**options)

        def write() -> None:
            if output and (network := getattr(result, "network", None)):
                network.save(output)
            with progress_bar():
                outputs.write(result, options["timeout"])

        finish(result, as_json, write)

    parameters = [parameter.replace(kind=_KEYWORD) for parameter in own]
    parameters += [
        inspect.Parameter(n, _KEYWORD, annotation=kind, default=value) for n, (kind, value) in _SHARED.items()
    ]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def proving_command(
    app: typer.Typer, prove: Callable[..., Result], epilog: str
) -> Callable[[Callable[..., None]], None]:
    """Makes a command of a function that only lists the options and explains the command."""

    def register(declaration: Callable[..., None]) -> None:
        own = list(inspect.signature(declaration).parameters.values())
        app.command(prove.__name__, help=declaration.__doc__, epilog=epilog)(answering(prove, own))

    return register
