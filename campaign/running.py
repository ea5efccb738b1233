"""What the parts share: running numbered trials in batches, counting CPU time, and printing a table."""

import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]
_BATCH = 200


def from_tests(module):
    """A helper of the tests. Those import each other by their bare names."""
    if str(ROOT / "tests") not in sys.path:
        sys.path.append(str(ROOT / "tests"))
    return import_module(module)


def _cpu_seconds():
    """Of this process and its children, such as the solvers."""
    total, own = 0.0, psutil.Process()
    for process in [own, *own.children()]:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def _batch(trial, indices):
    start = _cpu_seconds()
    return [trial(index) for index in indices], _cpu_seconds() - start


class Trials:
    """Runs a function of an index. The results do not depend on the number of processes, unless time runs out."""

    def __init__(self, trial, jobs):
        self._run, self._jobs, self.seconds = partial(_batch, trial), jobs, 0.0

    def over(self, indices):
        size = max(1, min(_BATCH, len(indices) // self._jobs))
        batches = [indices[start : start + size] for start in range(0, len(indices), size)]
        with ProcessPoolExecutor(self._jobs) as pool:
            for results, seconds in (pool.map if self._jobs > 1 else map)(self._run, batches):
                self.seconds += seconds
                yield from results


def table(header, rows):
    """In Markdown, with the columns aligned."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else cell for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)
