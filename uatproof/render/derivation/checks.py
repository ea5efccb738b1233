"""Why a network meets a condition throughout a domain, or where it does not."""

from __future__ import annotations

from collections.abc import Sequence

from uatproof.model.claim import Assertion
from uatproof.model.evidence import Checked, Pass
from uatproof.provers.explaining import tables
from uatproof.provers.explaining.cases import essential
from uatproof.provers.explaining.substitution import polynomials
from uatproof.render.derivation import boolean, passes, targets
from uatproof.render.derivation.cases import case_table, substituted
from uatproof.render.derivation.page import Page, Steps, by_machine, count, if_within_reach, opening, several
from uatproof.render.typesetting.steps import Words, say, series, words

_EXTENTS = {
    "boundary": " The inputs that fail lie on a boundary of measure zero, so random samples would miss them.",
    "region": " The claim fails on a whole region of inputs.",
}


def statement(page: Page, claim: Assertion, found: Checked) -> Words:
    condition, wanted = targets.assertion(page, claim)
    steps = ", at every step of every sequence" * found.recurrent
    return words("{}{}{}{}", condition, page.everywhere(claim.setting), steps, wanted.explanation)


def _agreement(claim: Assertion) -> str:
    if claim.readout is None:
        return "the condition holds"
    return "the output agrees with the target" if claim.readout.kind == "equal" else "the output reads as the target"


def _by_table(page: Page, claim: Assertion, found: Checked, rows: Sequence[Pass], heads: Sequence[str]) -> Steps:
    setting, network = claim.setting, claim.setting.network
    assert all(row.correct for row in rows), "the table contradicts the verdict"
    if len(rows) == 1:
        yield opening(found, "At {},", page.point(rows[0].point)) if rows[0].point else opening(found, "We have")
        yield passes.worked(page, network, rows[0])
        yield say("So {}.", _agreement(claim), ends_proof=True)
        return
    if not page.is_new("table", [(row.point, row.units) for row in rows]) and not heads:
        yield opening(found, "In every row of the table above, {}.", _agreement(claim), ends_proof=True)
        return
    yield opening(found, "There are {} inputs, and we evaluate the network exactly at each.", count(len(rows)))
    yield passes.table(page, network, rows, heads)
    if logic := tables.logic(setting, rows):
        yield from boolean.gates(page, network, logic)
    hidden = ", those left out included," if len(rows) > passes.ROWS else ""
    yield say("In every row{} {}.", hidden, _agreement(claim), ends_proof=True)
    if logic:
        yield from boolean.grouping(page, network, logic)
        yield from boolean.design(page, setting, rows) if claim.readout and claim.readout.kind == "equal" else ()


def _by_expansion(page: Page, claim: Assertion, found: Checked, heads: Sequence[str]) -> Steps:
    """If both sides expand to the same polynomials."""
    network, count = claim.setting.network, len(claim.setting.network.units)
    if not claim.readout or claim.readout.kind != "equal" or claim.setting.space.rows:
        return
    expanded = if_within_reach(lambda: polynomials(claim.setting, [*network.units, *claim.expected]))
    if expanded and [expanded[network.units.index(y)] for y in network.outputs] == expanded[count:]:
        yield opening(found, "Substitute each unit into the next, and expand:")
        yield substituted(page, claim.setting, expanded[:count])
        yield say("The target expands to the same. The expansions were done by computer.", ends_proof=True)


def _by_states(page: Page, claim: Assertion, found: Checked, heads: Sequence[str]) -> Steps:
    rows = if_within_reach(lambda: tables.state_table(claim, found.states))
    if rows:
        yield opening(
            found,
            "A state is what the network remembers from the step before. From the start it can reach {}. "
            "The table has a row for each state and input.",
            several(len(found.states), "state"),
        )
        yield passes.table(page, claim.setting.network, rows, heads)
        template = (
            "Every row leads to a state of the table, and in every row {}. By induction, that is so at every step."
        )
        yield say(template, _agreement(claim), ends_proof=True)
    elif found.invariants:
        invariants = if_within_reach(lambda: essential(found.invariants)) or found.invariants
        yield opening(found, "These conditions on the remembered values hold at the start, and every step keeps them:")
        yield say("{}.", series(list(map(page.condition, invariants)), 12))
        yield say("From them, induction on the length gives the claim. {}", by_machine(found), ends_proof=True)
    else:
        template = "The claim holds at the first step, and is carried from each step to the next. {}"
        yield opening(found, template, by_machine(found), ends_proof=True)


def _by_solver(page: Page, claim: Assertion, found: Checked, heads: Sequence[str]) -> Steps:
    space = claim.setting.space
    if found.method != "rewriting" and (table := case_table(page, claim.setting, claim.expected, heads)):
        yield opening(found, "Split the domain at the kinks and jumps:")
        yield table
        template = "These are all the cases, and in each of them {}. {}"
        yield say(template, _agreement(claim), by_machine(found, "both"), ends_proof=True)
        return
    inputs = "no input" if space.continuous else words("none of the {} inputs", count(space.combinations))
    if found.method == "rewriting":
        yield opening(
            found, "With the units' formulas put in, a computer simplified the claim to an identity.", ends_proof=True
        )
    else:
        yield opening(found, "{}", by_machine(found, words("that {} breaks the claim", inputs)), ends_proof=True)


def _failure(page: Page, claim: Assertion, last: Pass) -> Words:
    if claim.readout is None:
        return words("Then the condition reads {}, which is false.", passes.at_point(page, last)(claim.condition))
    wanted = page.tuple([page.plain(value).signed for value in last.expected])
    verb = "But the target is {}." if claim.readout.kind == "equal" else "That does not read as the target, {}."
    return words(verb, wanted)


def _refutation(page: Page, claim: Assertion, found: Checked, heads: Sequence[str]) -> Steps:
    network, last = claim.setting.network, found.counterexample[-1]
    if found.recurrent:
        yield opening(
            found, "This sequence of {} is a shortest one that fails.", several(len(found.counterexample), "step")
        )
        yield passes.table(page, network, found.counterexample, heads, marks=True, numbered=True)
        yield say("At its last step,")
    else:
        yield opening(found, "Take {}. Then", page.point(last.point)) if last.point else opening(found, "We have")
    yield passes.worked(page, network, last)
    tally = (
        words(
            " In all, {} of the {} inputs {}.",
            count(found.wrong),
            count(found.total),
            "fails" if found.wrong == 1 else "fail",
        )
        if found.wrong and found.total and found.total > 1
        else ""
    )
    yield say("{}{}{}", _failure(page, claim, last), tally, _EXTENTS.get(found.extent or "", ""), ends_proof=True)
    if len(found.table) > 1:
        page.is_new("table", [(row.point, row.units) for row in found.table])
        yield passes.table(page, network, found.table, heads, marks=True)
        if logic := tables.logic(claim.setting, found.table):
            yield from boolean.gates(page, network, logic)


def argument(page: Page, claim: Assertion, found: Checked) -> Steps:
    heads = targets.assertion(page, claim)[1].heads
    if found.verdict == "refuted":
        yield from _refutation(page, claim, found, heads)
    elif found.recurrent:
        yield from _by_states(page, claim, found, heads)
    elif rows := if_within_reach(lambda: tables.table(claim)):
        yield from _by_table(page, claim, found, rows, heads)
    else:
        yield from list(_by_expansion(page, claim, found, heads)) or _by_solver(page, claim, found, heads)
