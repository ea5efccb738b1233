"""Corrupts a stored certificate of each kind. Whatever ``recheck`` still confirms has to be true."""

import random
import traceback
from collections import Counter, defaultdict
from functools import cache, partial

from campaign.running import Trials, from_tests, table

corruption = from_tests("corruption")
_stored = cache(corruption.stored)
_OUTCOMES = "refused", "unknown", "true", "wrong"


def trial(seed, kinds, index):
    rng, kind = random.Random(f"{seed} {index}"), kinds[index % len(kinds)]
    text = corruption.corrupted(rng, _stored()[kind], rng.choice(list(_stored().values())))
    try:
        return kind, corruption.outcome(text), None
    except Exception:
        return kind, "wrong", f"Certificate {index} of seed {seed}, {kind}: {text[:3000]}\n{traceback.format_exc(-4)}"


def run(seed, count, jobs, start=0, only=""):
    """Returns the number that established a false claim, or crashed the checker."""
    trials = Trials(partial(trial, seed, [kind for kind in _stored() if only in kind]), jobs)
    counts = defaultdict(Counter)
    for kind, outcome, complaint in trials.over(range(start, start + count)):
        counts[kind][outcome] += 1
        if complaint:
            print(complaint, flush=True)
    counts["all"] = total = sum(counts.values(), Counter())
    print(table(["Certificate", *_OUTCOMES], [[kind, *map(n.__getitem__, _OUTCOMES)] for kind, n in counts.items()]))
    print(
        f"\n{count:,} corrupted certificates, {total['wrong']:,} answered wrongly, in {trials.seconds:,.0f} s of CPU."
    )
    return total["wrong"]
