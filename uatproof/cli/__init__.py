"""The command line: a thin door onto the public functions."""

from __future__ import annotations

import io
import sys
import traceback

from uatproof.cli.commands import app
from uatproof.errors import InputError


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="uatproof")
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except Exception:
        # Python's own status for a crash is 1, which would read as "refuted".
        traceback.print_exc()
        print("This is a bug in uatproof. Nothing was proved or refuted.", file=sys.stderr)
        sys.exit(3)
