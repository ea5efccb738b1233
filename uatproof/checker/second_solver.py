"""Gives a goal to cvc5, in a child process that is killed at the deadline."""

from __future__ import annotations

import importlib.util
import json
import subprocess
import sys

from uatproof import clock
from uatproof.checker.encoding import Query, script
from uatproof.checker.failures import Unchecked, require
from uatproof.checker.goals import Goal

_LONGEST_SECONDS = 10**6
_CHILD = """
import json, sys
sys.path[:], milliseconds, text = json.load(sys.stdin)
import cvc5
if sys.platform == "linux":
    import resource
    if resource.getrlimit(resource.RLIMIT_DATA)[0] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
solver = cvc5.Solver(cvc5.TermManager())
solver.setOption("tlimit-per", milliseconds)  # In case the parent is killed first.
parser = cvc5.InputParser(solver)
parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "goal")
while not (command := parser.nextCommand()).isNull():
    print(command.invoke(solver, parser.getSymbolManager()), end="")
"""


def answer(text: str) -> str:
    """All that cvc5 prints for a script."""
    if importlib.util.find_spec("cvc5") is None:
        raise Unchecked("it needs the second solver, cvc5. Install that with: pip install 'uatproof[cvc5]'")
    clock.tick()
    seconds = min(clock.remaining(), _LONGEST_SECONDS)
    job = json.dumps([[path for path in sys.path if path], str(int(1000 * seconds) + 1000), text])
    try:
        command = [sys.executable, "-I", "-S", "-c", _CHILD]
        done = subprocess.run(command, input=job, capture_output=True, text=True, timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        raise Unchecked("cvc5 had no answer when time ran out") from None
    return "" if done.returncode else done.stdout.strip()


def replay(goal: Goal) -> str:
    query = Query(goal)
    reply = answer(script([query]))
    require(reply != "sat" or not query.is_exact, "cvc5 finds that it fails")
    if reply != "unsat":
        raise Unchecked("cvc5 knows too little about the smooth functions" if reply == "sat" else "cvc5 gave no answer")
    return "the second solver, cvc5"
