"""Claims of ``solve`` and ``smallest``."""

import re
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, product

from campaign import writing
from campaign.drawing import BENDS, JUMPS
from campaign.kinds import statements
from campaign.kinds.claim import Claim, Setting, require
from campaign.kinds.finite import names, points
from campaign.kinds.real import at_vertices
from campaign.oracles.domains import Interval, has, two_inner
from campaign.oracles.formulas import inlined, linear
from campaign.oracles.second_opinion import is_possible
from campaign.oracles.stretches import cuts


def _intervals(text):
    for part in text.split(" U ") if text != "{}" else ():
        ends = [None if "inf" in end else Fraction(end) for end in part[1:-1].split(", ")]
        yield Interval(ends[0], ends[-1], part[0] != "(", part[-1] != ")")


def _judge_of_values(places, works):
    """Between two of the places, either every value works or none does."""

    def judge(result):
        shown = list(_intervals(result.values or "{}"))
        require(bool(shown) == (result.verdict == "proved"), "the verdict does not go with the values")
        marks = sorted({*places, *(end for interval in shown for end in interval.ends())})
        for b in [*marks, *(two_inner(*ends)[0] for ends in pairwise([None, *marks, None]))]:
            require(works(b) == any(has(interval, b) for interval in shown), f"the values are wrong about {b}")

    return judge


def solve(draw):
    """The parameter is added to a unit's bias, or to a weight of an input."""
    domain = {name: draw.choice([(0, 1), draw.members()]) for name in names(draw.randint(1, 2))}
    setting = Setting(domain, draw.network(domain, JUMPS * 2 + BENDS, draw.choice([[1], [2], [1, 1]])))
    rows = points(setting)
    statement = draw.choice([statements.extreme, statements.extreme, statements.tolerance])
    options, condition = statement(draw, setting, lambda formula: [setting.at(row).value(formula) for row in rows])
    if draw.chance(0.5):
        spec = draw.rewritten(inlined("y", setting.units), 0.3)
        options, condition = {"equals": writing.text(spec)}, ("==", "y", spec)
    op, z, *rest = setting.units["h1"]
    setting.units["h1"] = op, linear((1, z), (draw.weight(), draw.choice(["b", ("*", "b", "x1")]))), *rest
    setting.domain, setting.parameters = domain | {"b": Interval()}, ["b"]
    places = {b for row in rows for b in cuts(setting.units, [condition], "b", Interval(), row)[1:-1]}
    judge = _judge_of_values(places, lambda b: all(setting.at(row | {"b": b}).value(condition) for row in rows))
    return setting.claim("solve", options, judge)


def solve_on_intervals(draw):
    """The parameter shifts the output, so the answer ends at an extreme, which may be only approached."""
    domain = {"x1": draw.interval(closed=0.5)}
    setting = Setting(domain, draw.network(domain, JUMPS + BENDS, [draw.randint(1, 2)]))
    values = at_vertices(draw, setting)("y")
    width = max(values) - min(values) + draw.margin()
    condition = "and", (draw.choice([">", ">="]), "y", 0), (draw.choice(["<", "<="]), "y", width * draw.choice([1, 2]))
    setting.units["y"] = linear((1, setting.units["y"]), (1, "b"))
    setting.domain, setting.parameters = domain | {"b": Interval()}, ["b"]
    judge = _judge_of_values(
        {-min(values), condition[2][2] - max(values)},
        lambda b: not is_possible(domain | {"b": (b,)}, setting.units, [("not", condition)]),
    )
    return setting.claim("solve", {"satisfies": writing.text(condition)}, judge)


_CUBE = list(product((0, 1), repeat=3))


@cache
def _functions(largest):
    """Those of three bits, as masks, that need no hidden unit; and those that need at most two.

    Weights up to 2 give every threshold function of three bits. One hidden unit adds nothing, and the threshold
    functions of two units are "and" and "or", up to negations that the units can take over.
    """
    sums = [[sum(map(int.__mul__, w, x)) for x in _CUBE] for w in product(range(-largest, largest + 1), repeat=3)]
    single = {sum((s >= level) << i for i, s in enumerate(row)) for row in sums for level in range(-7, 8)}
    return single, single | {f for a, b in combinations(single, 2) for f in (a & b, a | b)}


def _output(text, row):
    """Of a threshold network that is written with whole numbers."""
    known = dict(zip(names(3), row)) | {"": 1}
    for name, total in re.findall(r"(\w+) = step\((.*)\)", text):
        terms = re.findall(r"([+-]?)(?=\w)([0-9]*)\*?(\w*)", total.replace(" ", ""))
        known[name] = int(sum(int(sign + (size or "1")) * known[x] for sign, size, x in terms) >= 0)
    return known["y"]


def smallest(draw):
    wanted = {i: draw.randrange(2) for i in sorted(draw.sample(range(8), draw.randint(5, 8)))}
    options = draw.choice([{}, {}, {"max_weight": 1}]) | draw.choice([{}, {}, {"at_most": draw.randint(0, 2)}])
    fits = [
        any(all(f >> i & 1 == y for i, y in wanted.items()) for f in functions)
        for functions in _functions(options.get("max_weight", 2))
    ]
    fewest = 0 if fits[0] else 2 if fits[1] else 3

    def judge(result):
        require((result.verdict == "proved") == (fewest <= options.get("at_most", 3)), f"it takes {fewest} units")
        require(min(result.fewest, 3) <= fewest, "the lower bound is too high")
        if result.verdict == "proved":
            require(result.hidden <= options.get("at_most", result.fewest), "the network has too many units")
            text = result.to_json()["network"]
            require(all(_output(text, _CUBE[i]) == y for i, y in wanted.items()), "the network is wrong")

    rows = [(dict(zip(names(3), _CUBE[i])), y) for i, y in wanted.items()]
    return Claim("smallest", None, options, judge, table=writing.table(names(3), rows))
