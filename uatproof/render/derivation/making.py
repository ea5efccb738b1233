"""Smallest networks, approximants and lost information; and why no network of some shape will do."""

from __future__ import annotations

from dataclasses import replace

from uatproof.model.claim import Assertion, Fewest, Separation, Wanted
from uatproof.model.evidence import Approximated, Location, Obstacle, Separated, Smallest
from uatproof.model.expression import Call
from uatproof.model.notation import ATOM
from uatproof.provers.explaining import tables
from uatproof.provers.explaining.demands import of_one_unit
from uatproof.provers.explaining.obstacles import levelled
from uatproof.render.derivation import boolean, bounds, networks, passes, targets
from uatproof.render.derivation.page import Page, Steps, by_machine, count, if_within_reach, opening, sentence, several
from uatproof.render.derivation.solutions import added_up
from uatproof.render.typesetting.formulas import Piece, product, total
from uatproof.render.typesetting.steps import BEFORE_RELATION, Equations, Math, Table, Words, chain, say, thinned, words


def smallest_statement(page: Page, claim: Fewest, found: Smallest) -> Words:
    wanted = targets.target(page, claim.setting, [claim.target], claim.target_text)
    limit = words(", with whole weights of size at most {}", count(claim.max_weight)) if claim.max_weight else ""
    job = words(
        "{}{}{}{}",
        Math(page.formula.as_side(wanted.values[0])),
        page.everywhere(claim.setting),
        limit,
        wanted.explanation,
    )
    number = found.fewest if claim.at_most is None else claim.at_most
    if claim.at_most is None and found.verdict != "proved":
        return words("we know the fewest hidden threshold units that compute {}", job)
    if not number:
        return words("a single threshold unit can compute {}", job)
    fewer = "" if claim.at_most is not None else ", and no fewer,"
    return words("one hidden layer of {}{} can compute {}", several(number, "threshold unit"), fewer, job)


def _no_single_unit(page: Page, claim: Fewest, found: Smallest) -> Steps:
    inputs = claim.setting.network.inputs
    terms = [product(Piece(page.name(f"w{i + 1}"), ATOM), Piece(page.name(x), ATOM)) for i, x in enumerate(inputs)]
    form = total([*terms, Piece(page.name("b"), ATOM)], 5).signed
    yield say("A single unit fires where {}. These inputs make these demands of it.", Math(rf"{form} \ge 0"))
    summands = [of_one_unit(one.point, one.on, one.times) for one in found.contradiction]
    yield from added_up(
        page, summands, [page.tuple([page.value(x) for x in one.point.values()]) for one in found.contradiction]
    )


def smallest_argument(page: Page, claim: Fewest, found: Smallest) -> Steps:
    if found.verdict == "unknown":
        yield opening(found, "{} It takes at least {}.", sentence(found.reason), several(found.fewest, "hidden unit"))
        yield from networks.views(page, found.network, "the smallest network that was found:") if found.network else ()
        return
    yield opening(found, "" if found.network or found.verdict == "refuted" else "A computer found such a network.")
    if found.network:
        yield from networks.views(page, found.network, "this network, which a computer found:")
        setting = replace(claim.setting, network=found.network)
        meets = Assertion(setting, Call("==", (found.network.outputs[0], claim.target)), "", (claim.target,))
        if rows := if_within_reach(lambda: tables.table(meets)):
            yield say("It is right at every input:")
            yield passes.table(page, found.network, rows, targets.target(page, setting, [claim.target], "").heads)
            if logic := tables.logic(setting, rows):
                yield from boolean.gates(page, found.network, logic)
    needs_lower_bound = found.fewest and (found.verdict == "refuted" or claim.at_most is None)
    if not needs_lower_bound:
        yield say("So it can be done.", ends_proof=True)
        return
    too_few = found.fewest - 1 if claim.at_most is None else claim.at_most
    if found.contradiction and too_few <= 1:
        is_new = page.is_new("contradiction", found.contradiction)
        yield from _no_single_unit(page, claim, found) if is_new else ()
        more = " One hidden unit under the output adds nothing to a single unit, so it takes two." * too_few
        yield say(
            "{} no single unit will do.{}",
            "This is a contradiction, so" if is_new else "By the contradiction above,",
            more,
            ends_proof=True,
        )
    else:
        template = "For {}, the demands of all the inputs on the weights have no solution. {}"
        yield say(
            template,
            several(too_few, "hidden unit") if too_few else "a single unit",
            by_machine(found),
            ends_proof=True,
        )


def approximant_statement(page: Page, wanted: Wanted, found: Approximated) -> Words:
    claim = wanted.claim
    goal = targets.target(page, claim.setting, claim.targets, claim.target_text)
    layers = "one hidden layer" if wanted.depth == 1 else f"{wanted.depth} hidden layers"
    width = words("at most {} ", count(wanted.width)) if wanted.width else ""
    units = (
        words("units {}", page.formula(wanted.activation))
        if "-of-" not in wanted.units_text
        else f"{wanted.units_text} units"
    )
    upper = found.error.upper if found.error and found.verdict == "proved" else None
    size = (
        page.exactly(claim.limit)
        if claim.limit is not None
        else "a finite distance"
        if upper is None
        else page.bound(upper, up=True)
    )
    job = Math(page.formula.as_side(goal.values[0]))
    return words(
        "{} of {}{} can come within {} of {}{}{}",
        layers,
        width,
        units,
        size,
        job,
        page.everywhere(claim.setting),
        goal.explanation,
    )


def _alternation(page: Page, wanted: Wanted, obstacle: Obstacle) -> Steps:
    line = " along the line through these points" if len(wanted.claim.setting.names) > 1 else ""
    template = "Whatever its width, such a network is a polynomial {} of degree at most {}{}. Write {} for the target,"
    yield say(template + " and take these points and factors.", Math("p"), count(obstacle.count), line, Math("f"))
    factors, values = levelled(wanted.claim, obstacle.points)
    rows = [
        [page.tuple([*map(page.value, p.values())]), page.value(c), page.value(f)]
        for p, c, f in zip(obstacle.points, factors, values)
    ]
    shown = [None if i is None else rows[i] for i in thinned(len(rows), 12)]
    yield Table([Math("x_i"), Math("c_i"), Math("f(x_i)")], shown, "ccc")
    yield say(
        "The factors alternate in sign, and {}. They form a divided difference of order {}, so {} for every "
        "such {}. Hence",
        Math(r"\sum_i \lvert c_i\rvert = 1"),
        count(obstacle.count + 1),
        Math(r"\sum_i c_i\,p(x_i) = 0"),
        Math("p"),
    )
    left = r"\max_i \lvert f(x_i) - p(x_i)\rvert"
    middle = r"\Bigl\lvert \sum_i c_i \bigl(f(x_i) - p(x_i)\bigr)\Bigr\rvert"
    last = chain("", r"\Bigl\lvert \sum_i c_i\,f(x_i)\Bigr\rvert", page.value(obstacle.error))[1]
    yield Equations([(left, rf"\ge {middle} {BEFORE_RELATION}{last}.")])


def _stretches(page: Page, obstacle: Obstacle) -> Steps:
    size = len(obstacle.points) // obstacle.count
    change, piece = ("step", "constant") if size == 2 else ("kink", "straight line")
    template = (
        "Each hidden unit makes at most one {} along a line. On each of these stretches, every {} misses the "
        "target by {} or more at one of the points shown:"
    )
    yield say(template, change, piece, page.value(obstacle.error))

    def place(point: Location) -> Math:
        return page.tuple([page.value(x) for x in point.values()])

    rows = [
        None if i is None else [count(i + 1), *map(place, obstacle.points[size * i : size * (i + 1)])]
        for i in thinned(obstacle.count, 8)
    ]
    yield Table(["Stretch", "From", *["Through"] * (size == 3), "To"], rows, "c" * (size + 1))
    yield say(
        "To do better, a network needs a {} inside each, and so {}.", change, several(obstacle.count, "hidden unit")
    )


def _obstacle(page: Page, wanted: Wanted, obstacle: Obstacle) -> Steps:
    place = page.point(obstacle.points[0])
    if obstacle.kind == "pole":
        yield say(
            "The target is unbounded near {}, as its expansion there shows, and every such network is bounded.", place
        )
    elif obstacle.kind == "jump":
        template = "The target jumps at {}. Such a network is continuous, so it is off by half the jump, {}, or more."
        yield say(template, place, page.value(obstacle.error))
    else:
        yield from (
            _alternation(page, wanted, obstacle) if obstacle.kind == "alternation" else _stretches(page, obstacle)
        )


def approximant_argument(page: Page, wanted: Wanted, found: Approximated) -> Steps:
    yield opening(found, "{}", sentence(found.reason) if found.verdict == "unknown" else "")
    if found.network and found.error and found.verdict != "refuted":
        yield from networks.views(
            page, found.network, "this network:" if found.verdict == "proved" else "the best network that was found:"
        )
        fitted = replace(wanted.claim, setting=replace(wanted.claim.setting, network=found.network))
        yield from bounds.reasoning(page, fitted, found.error) if found.error.method else ()
        if found.verdict == "proved":
            yield say("A computer proposed the weights, but the bound does not depend on how.", ends_proof=True)
    if (
        (obstacle := found.obstacle)
        and obstacle.at_least
        and (found.verdict != "proved" or obstacle.kind == "alternation")
    ):
        yield from _obstacle(page, wanted, obstacle)
    if found.verdict == "refuted":
        yield say("So no such network comes that close.", ends_proof=True)


def separation_statement(page: Page, claim: Separation, found: Separated) -> Words:
    wanted, outputs = (
        targets.target(page, claim.setting, claim.targets, claim.target_text),
        claim.setting.network.outputs,
    )
    job = page.tuple([page.formula.as_side(value) for value in wanted.values], 6)
    return words(
        "the value of {} determines {}{}{}",
        page.names([y.name for y in outputs]),
        job,
        page.everywhere(claim.setting),
        wanted.explanation,
    )


def separation_argument(page: Page, claim: Separation, found: Separated) -> Steps:
    if found.verdict == "proved":
        template = "No two inputs have the same outputs and different targets. {}"
        yield opening(found, template, by_machine(found), ends_proof=True)
        return
    yield opening(found, "Take these two inputs.")
    heads = targets.target(page, claim.setting, claim.targets, claim.target_text).heads
    yield passes.table(page, claim.setting.network, found.pair, heads)
    yield say(
        "The outputs are the same and the targets differ, so no later layers can get both right.", ends_proof=True
    )
