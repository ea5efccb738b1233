"""Plants one bug at a time in a copy of the package. A test that passes without it has to fail."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from campaign.planted import FAULTS
from campaign.running import ROOT, Trials, table


def _first_failure(copy, tests):
    command = [sys.executable, "-m", "pytest", "-x", "-q", "--tb=no", "-rf", "-p", "no:cacheprovider", *tests]
    done = subprocess.run(command, cwd=copy, env=os.environ | {"PYTHONPATH": str(copy)}, capture_output=True, text=True)
    if done.returncode == 0:
        return None
    if not (failed := re.search(r"^FAILED ([^\s\[]+)", done.stdout, re.MULTILINE)):
        raise RuntimeError(f"the tests did not run:\n{done.stdout}{done.stderr}")
    return failed[1]


def trial(faults, index):
    """The fault's name, and the test that catches it or None."""
    fault = faults[index]
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for part in "uatproof", "tests", "campaign":
            shutil.copytree(ROOT / part, copy / part)
        shutil.copy(ROOT / "pyproject.toml", copy)
        original, planted = (root / "uatproof" / fault.file for root in (ROOT, copy))
        before, after = original.read_text("utf-8").split(fault.text)
        planted.write_text(before + fault.replacement + after, "utf-8")
        test = _first_failure(copy, [f"tests/{name}" for name in fault.tests])
        shutil.copy2(original, planted)
        if test and _first_failure(copy, [test]):
            raise RuntimeError(f"{test} fails without the fault too")
    print(f"{fault.name}: {test or 'SURVIVED'}", file=sys.stderr)
    return fault.name, test


def run(seed, count, jobs, start=0, only=""):
    """Returns the number of faults that survive. Nothing here is random."""
    faults = [fault for fault in FAULTS if only in f"{fault.name} {fault.file}"]
    trials = Trials(partial(trial, faults), jobs)
    rows = [[name, test or "SURVIVED"] for name, test in trials.over(range(len(faults))[start : start + count])]
    survivors = sum(test == "SURVIVED" for _, test in rows)
    print(table(["Fault", "Caught by"], rows))
    print(f"\n{len(rows)} faults, {survivors} not caught, in {trials.seconds:,.0f} s of CPU.")
    return survivors
