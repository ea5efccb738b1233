"""The values of the parameters that work, and inequalities that add up to a contradiction."""

from __future__ import annotations

from collections.abc import Sequence

from uatproof.algebra.term import ONE, total
from uatproof.model.claim import Assertion
from uatproof.model.evidence import Solved
from uatproof.provers.explaining.demands import Summand, contradiction, demands
from uatproof.render.derivation import targets
from uatproof.render.derivation.page import Page, Steps, by_machine, if_within_reach, opening
from uatproof.render.typesetting.steps import Equations, Items, Math, Table, Words, say, series, thinned, words

_RELATIONS = {(True, False): r"\ge", (True, True): ">", (False, False): r"\le", (False, True): "<"}
_CONSTRAINTS = 12


def added_up(page: Page, summands: Sequence[Summand], origins: Sequence[str] = ()) -> Steps:
    """``origins`` says where each inequality comes from."""
    is_weighted = any(one.times > 1 for one in summands)
    order = sorted(range(len(summands)), key=lambda i: not summands[i].above)
    rows = [
        [
            f"({number})",
            *origins[i : i + 1],
            Math(f"{page.expanded(summands[i].left)} {_RELATIONS[summands[i].above, summands[i].strict]} 0"),
            *[Math(summands[i].times)] * is_weighted,
        ]
        for number, i in enumerate(order, 1)
    ]
    header = ["", *["Input"] * bool(origins), "Demand", *["Times"] * is_weighted]
    yield Table(
        header,
        [None if i is None else rows[i] for i in thinned(len(rows), 24)],
        "l" + "c" * bool(origins) + "r" + "c" * is_weighted,
    )
    sums, first = [], 1
    for above in (True, False):
        group = [one for one in summands if one.above == above]
        if group:
            left, relation = (
                total(one.left * one.times for one in group),
                _RELATIONS[above, any(one.strict for one in group)],
            )
            numbers = " + ".join(f"({k})" for k in range(first, first + len(group)))
            label = numbers if len(group) <= 4 else rf"({first}) + \cdots + ({first + len(group) - 1})"
            sums.append((label + r"\colon", rf"\quad {page.expanded(left)} {relation} 0"))
        first += len(group)
    yield say("Add them up{}:", ", each so many times" * is_weighted)
    yield Equations(sums)


def statement(page: Page, claim: Assertion, found: Solved) -> Words:
    condition, wanted = targets.assertion(page, claim)
    names = series([page.name(name) for name in claim.setting.network.parameters], 6, ", ")
    everywhere = page.everywhere(claim.setting, with_parameters=False)
    return words("for some real {}, we have {}{}{}", names, condition, everywhere, wanted.explanation)


def _constraints(page: Page, found: Solved) -> Items:
    known = found.constraints or []
    return Items(
        [[Math(r"\dots") if i is None else page.condition(known[i])] for i in thinned(len(known), _CONSTRAINTS)]
    )


def argument(page: Page, claim: Assertion, found: Solved) -> Steps:
    if found.verdict == "refuted":
        if not found.constraints:
            yield opening(found, "For all values, some input fails. {}", by_machine(found), ends_proof=True)
            return
        yield opening(found, "Among other things, the claim demands the following.")
        if summands := if_within_reach(lambda: contradiction(found.constraints or [])):
            yield from added_up(page, summands)
            yield say("This is a contradiction, so no values work.", ends_proof=True)
        else:
            yield _constraints(page, found)
            yield say(
                "No values meet {}. {}",
                "that" if len(found.constraints) == 1 else "all of these",
                by_machine(found),
                ends_proof=True,
            )
        return
    if rows := if_within_reach(lambda: demands(claim)):
        heads, inputs = targets.assertion(page, claim)[1].heads, claim.setting.network.inputs
        yield opening(found, "Each input makes one demand.")
        cells = [
            [
                *map(page.value, [*row.point.values(), *row.expected]),
                "nothing" if row.condition is ONE else page.condition(row.condition),
            ]
            for row in rows
        ]
        columns = "|".join(filter(None, ["c" * len(inputs), "c" * len(heads), "l"]))
        yield Table([*map(page.name, inputs), *heads, "Demand"], cells, columns)
        lead = "All of them are met"
    else:
        yield opening(found, "A computer eliminated the inputs (method: {}).", found.method)
        if found.constraints and not found.values:
            yield say("It leaves exactly these demands.")
            yield _constraints(page, found)
        lead = "The claim holds"
    if found.values:
        [name] = claim.setting.network.parameters
        union = r" \cup ".join(map(page.axis, found.values))
        yield say("{} exactly for {}.", lead, Math(rf"{page.name(name)} \in {union}"), ends_proof=True)
    else:
        yield say("{}, for example, with {}.", lead, page.point(found.example or {}), ends_proof=True)
