"""A whole process that proves XOR, against one that only imports z3."""

import subprocess
import sys
from functools import partial

from benchmarks.harness import Row

XOR = "h1 = step(x1 - x2 - 0.5); h2 = step(-x1 + x2 - 0.5); y = step(h1 + h2 - 0.5)"


def process(*arguments):
    return lambda: subprocess.run([sys.executable, *arguments], stdout=subprocess.DEVNULL).returncode


def rows(scratch, further):
    yield Row(
        "`uatproof check` on XOR, whole process",
        partial(process, "-m", "uatproof", "check", XOR, "--equals", "x1 xor x2"),
        is_right=lambda status: status == 0,
        peers=[("`import z3`", partial(process, "-c", "import z3"))],
        ratio=1 / 5,
    )
