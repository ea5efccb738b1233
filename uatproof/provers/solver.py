"""Runs z3 in a child process. Its own time-outs are cooperative, so only killing it keeps a deadline."""

from __future__ import annotations

import atexit
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

from uatproof import clock
from uatproof.algebra.exact import ordered
from uatproof.algebra.roots import real_roots
from uatproof.algebra.term import Real
from uatproof.formats.smtlib import Encoder

_WORKER = (
    "import json, runpy, sys; sys.path[:] = json.loads(sys.argv[1]); runpy.run_path(sys.argv[2], run_name='__main__')"
)
_idle: dict[int, list[subprocess.Popen[str]]] = {}
"""Workers waiting for a query, by the process that started them: a forked copy must not share their pipes."""


class GaveUp(Exception):
    """z3 has no answer."""


def _worker() -> subprocess.Popen[str]:
    with suppress(IndexError):
        while (process := _idle.setdefault(os.getpid(), []).pop()).poll() is not None:
            _stop(process)
        return process
    paths = json.dumps([path for path in sys.path if path])
    command = [sys.executable, "-I", "-S", "-c", _WORKER, paths, str(Path(__file__).with_name("z3_worker.py"))]
    pipe = subprocess.PIPE
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True, start_new_session=True
    )


def _stop(process: subprocess.Popen[str]) -> None:
    process.kill()
    with suppress(OSError), process:
        pass


@atexit.register
def _stop_idle() -> None:
    for process in _idle.pop(os.getpid(), []):
        _stop(process)


def _exchange(query: str) -> str:
    clock.tick()
    process, reply = _worker(), ""
    assert process.stdin and process.stdout
    timer = threading.Timer(min(clock.remaining(), threading.TIMEOUT_MAX), process.kill)
    try:
        timer.start()
        with suppress(OSError):
            print(query, file=process.stdin, flush=True)
            reply = process.stdout.readline()
    finally:
        timer.cancel()
        if reply.endswith("\n") and clock.remaining() > 0.01:
            _idle[os.getpid()].append(process)
        else:
            _stop(process)
    if not reply.endswith("\n"):
        clock.tick()
        raise GaveUp("z3 stopped without an answer")
    return reply


def _real(value: Any) -> Real:
    if isinstance(value, str):
        top, _, bottom = value.partition("/")
        return Fraction(Decimal(top)) / Fraction(Decimal(bottom or 1))
    roots = ordered(real_roots(tuple(_real(c) for c in value["polynomial"])))
    return roots[int(value["index"])]


def satisfy(encoder: Encoder, names: Sequence[str], assertions: Iterable[str]) -> dict[str, Real] | None:
    """Values for the names that meet the assertions, or None if z3 proves that there are none."""
    wanted = [(encoder.symbols[name], encoder.sorts[name]) for name in names]
    answer = json.loads(_exchange(json.dumps({"script": encoder.script(names, assertions), "wanted": wanted})))
    if answer["status"] == "unsat":
        return None
    if answer["status"] != "sat":
        raise GaveUp(f"z3 gave up: {answer['reason'].strip('()')}")
    return dict(zip(names, map(_real, answer["values"])))
