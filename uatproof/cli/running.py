"""Runs proof scripts, with a line for each claim and a total."""

from __future__ import annotations

import json
import sys
import textwrap
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from uatproof.api.scripts import ScriptRun, find_scripts, run_script
from uatproof.api.statements import Statement
from uatproof.cli.terminal import say
from uatproof.errors import counted, printable


def _line(statement: Statement) -> None:
    result = statement.result
    say(
        printable(
            f"  {'ok' if statement.stands else 'FAILED':<6} {result.verdict:<8} {statement.title or result.claim}"
        )
    )
    if not statement.stands:
        say(textwrap.indent(printable(statement.complaint), " " * 9))


def _shown(path: Path) -> ScriptRun:
    say(printable(str(path)))
    run = run_script(path, _line)
    if run.error:
        say(f"  FAILED {textwrap.indent(printable(run.error), ' ' * 9).lstrip()}")
    return run


def run_all(paths: Sequence[Path], *, as_json: bool) -> int:
    """The exit status: 0 if all is as stated, 3 if the only trouble is unknown verdicts, and otherwise 1."""
    scripts = find_scripts(paths)
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        runs = [run_script(path) if as_json else _shown(path) for path in scripts]
    statements = [(run.path, statement) for run in runs for statement in run.statements]
    fallen, errors = [s for _, s in statements if not s.stands], [run for run in runs if run.error]
    if as_json:
        claims = [
            {
                "script": str(path),
                "title": s.title,
                "claim": s.result.claim,
                "stated": s.stated,
                "verdict": s.result.verdict,
                "ok": s.stands,
            }
            for path, s in statements
        ]
        print(
            json.dumps({"claims": claims, "errors": [{"script": str(run.path), "error": run.error} for run in errors]})
        )
    else:
        stopped = f"; {counted(len(errors), 'script')} failed" if errors else ""
        standing = f"{len(statements) - len(fallen):,} of {counted(len(statements), 'claim')}"
        say(f"{standing} as stated, in {counted(len(runs), 'script')}{stopped}")
    return 1 if errors or any(s.result.verdict != "unknown" for s in fallen) else 3 if fallen else 0
