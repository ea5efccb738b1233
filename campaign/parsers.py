"""Feeds mutated and generated text to every reader. Each input has to give a result or an InputError, promptly."""

import hashlib
import random
import re
import signal
import time
import traceback
from collections import Counter, defaultdict
from contextlib import contextmanager
from functools import cache, partial

from campaign.readers import READERS
from campaign.running import Trials, table
from uatproof import InputError
from uatproof.model.functions import FUNCTIONS

SECONDS = 2
_OUTCOMES = "read", "refused", "slow", "crashed"
_PIECES = [
    *"()[]{},;:=<>!&|^*/+-.#%$@`~?'\"\\ \n\t\r\0_01exyz−π∞²٣½σ\u2028\ufeff\u202e\u0301\U0001d465",
    *"x0 x3 x99999999999 h pi inf nan .. ... ** // -> := null true None [] {} () *a &a <<: !!set --- ```".split(),
    *r"\frac \left( \right) \begin{pmatrix} \end{pmatrix} \begin{cases} \\ ^{ _{ ^T \sum_{i=1}^{2} \text{ \def".split(),
    *"lambda for in if else def return import np. .T [::-1] [0] range( zeros( eye( prev( sum(x) inputs:".split(),
]
_NUMBERS = [
    *"0 1 2 -1 3 0.5 1/3 1e-17 1e999 1e9999 1e-9999 1e999999999 007 1_000 0x10 1j 9999 1000000 99999999999".split(),
    *("9" * 400, "9" * 5000, "0." + "3" * 5000),
]
_OPERATORS = "+ - * / ^ ** < <= == != and or xor -> % @".split()


class _Slow(BaseException):
    """No reader's own handler is to catch this."""


@contextmanager
def _cpu_limit(seconds):
    def interrupt(*_):
        raise _Slow

    before = signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def _formula(rng, depth):
    """Follows the grammar, with no regard for the number of arguments or for what has a value."""
    if depth <= 0:
        return rng.choice(rng.choice([_NUMBERS, _NUMBERS[:6], ["x1", "x2"], ["x", "z", "h", "a", "pi", "e"]]))
    parts, way = [_formula(rng, depth - rng.randint(1, 3)) for _ in range(3)], rng.randrange(6)
    if way < 2:
        return f"{rng.choice(sorted(FUNCTIONS))}({', '.join(parts[: rng.choice([1, 1, 1, 2, 3, 0])])})"
    if way < 5:
        return rng.choice(["({} {} {})", "{} {} {}"]).format(parts[0], rng.choice(_OPERATORS), parts[1])
    return rng.choice(["-{}", "not {}", "2({})", "({})^9999"]).format(parts[0])


def _tokens(text):
    return re.findall(r"\\?[A-Za-z_]\w*|[0-9.]+|[\s\S]", text)


def _mutated(rng, text, donor):
    tokens = _tokens(text)
    for _ in range(rng.choice([1, 1, 2, 3])):
        start = rng.randrange(len(tokens) + 1)
        span, way = slice(start, start + rng.choice([0, 1, 1, 1, 2, 3, 8])), rng.randrange(20)
        if way < 4 and (places := [i for i, token in enumerate(tokens) if token[:1].isdigit()]):
            tokens[rng.choice(places)] = rng.choice(_NUMBERS)
        elif way < 9:
            tokens[span] = [rng.choice(_PIECES)]
        elif way < 12:
            tokens[span] = []
        elif way < 16:
            others = _tokens(rng.choice([text, donor]))
            tokens[span] = others[(at := rng.randrange(len(others))) : at + rng.choice([1, 1, 3, 12])]
        elif way < 18:
            tokens[span] = ["".join(tokens[span])[:20] * rng.choice([2, 2, 2, 5, 30, 300, 2000])]
        elif way < 19:
            (opening, closing), depth = rng.choice(["()", "[]", "{}"]), rng.choice([1, 3, 60, 190, 3000])
            tokens[span] = [opening * depth, *tokens[span], closing * depth]
        else:
            del tokens[start:]
    return "".join(tokens)


@cache
def _warmed(kind):
    """The first reading builds grammars and imports libraries."""
    READERS[kind].read(READERS[kind].samples[0])
    return READERS[kind]


def trial(seed, kinds, index):
    rng, reader = random.Random(f"{seed} {index}"), _warmed(kind := kinds[index % len(kinds)])
    if reader.frames and rng.random() < 0.3:
        text = re.sub("@", lambda _: _formula(rng, rng.randrange(5)), rng.choice(reader.frames))
    else:
        text = _mutated(rng, rng.choice(reader.samples), rng.choice(reader.samples))
    outcome, complaint, start = "read", None, time.process_time()
    try:
        with _cpu_limit(SECONDS):
            reader.read(text)
    except InputError:
        outcome = "refused"
    except (Exception, _Slow) as error:
        outcome = "slow" if isinstance(error, _Slow) else "crashed"
        complaint = f"Input {index} of seed {seed}, {kind}: {text[:2000]!r}\n{traceback.format_exc(-5)}"
    return kind, hashlib.sha256(f"{kind} {text}".encode()).digest(), outcome, complaint, time.process_time() - start


def run(seed, count, jobs, start=0, only=""):
    """Returns the number of inputs that were slow or crashed. One that comes up again is not counted again."""
    trials = Trials(partial(trial, seed, [kind for kind in READERS if only in kind]), jobs)
    counts, slowest, seen = defaultdict(Counter), Counter(), set()
    for kind, digest, outcome, complaint, seconds in trials.over(range(start, start + count)):
        if digest not in seen:
            seen.add(digest)
            counts[kind][outcome] += 1
            slowest[kind] = max(slowest[kind], seconds)
            if complaint:
                print(complaint, flush=True)
    counts["all"], slowest["all"] = sum(counts.values(), Counter()), max(slowest.values())
    rows = [[kind, *map(n.__getitem__, _OUTCOMES), f"{slowest[kind]:.2f}"] for kind, n in counts.items()]
    failed = counts["all"]["slow"] + counts["all"]["crashed"]
    print(table(["Reader", *_OUTCOMES, "most seconds"], rows))
    print(f"\n{len(seen):,} distinct inputs, {failed:,} slow or crashed, in {trials.seconds:,.0f} s of CPU.")
    return failed
