"""Claims about recurrent networks, judged by a search of their states or by a geometric series."""

from fractions import Fraction

from campaign import writing
from campaign.drawing import JUMPS
from campaign.kinds.claim import Setting, require
from campaign.oracles.domains import Interval
from campaign.oracles.formulas import linear


def _next(setting, state, point):
    scope = setting.at(point | {("prev", name): value for name, value in zip(setting.units, state)})
    return tuple(scope[name] for name in setting.units)


def _claim(setting, condition, is_false, shortest=None):
    def judge(result):
        if result.verdict == "proved":
            require(not is_false, "a false claim is proved")
            return
        state = (0,) * len(setting.units)
        for point in result.counterexample:
            state = _next(setting, state, setting.point(point))
        require(not setting.at(dict(zip(setting.units, state))).value(condition), "the last step is right")
        require(shortest in (None, len(result.counterexample)), f"{shortest} steps are enough")

    return setting.claim("check", {"satisfies": writing.text(condition)}, judge)


def automata(draw):
    """Threshold units, and a counter that stops at both ends."""
    domain, top = {"x": draw.members()}, draw.randint(1, 5)
    sources = ["x", ("prev", "h1"), ("prev", "h2")]
    units = {"h1": (draw.choice(JUMPS), linear((1, draw.sum_of(draw.sample(sources, 2))), bias=draw.small()))}
    units["h2"] = "min", ("relu", linear((1, sources[2]), (draw.choice([-1, 1, 2]), "h1"), bias=draw.randrange(2))), top
    setting = Setting(domain, units | {"y": draw.sum_of([*units, *sources[1:]])})
    steps, fresh, count = {}, {(0, 0, 0)}, 0
    while fresh:
        count += 1
        fresh = {_next(setting, state, {"x": x}) for state in fresh for x in domain["x"]} - set(steps)
        steps |= dict.fromkeys(fresh, count)
    op, pick = draw.choice([("<=", max), ("<", max), (">=", min), ("!=", draw.choice)])
    condition = op, "y", pick(sorted(y for *_, y in steps)) + draw.margin()
    wrong = [count for (*_, y), count in steps.items() if not setting.at({"y": y}).value(condition)]
    return _claim(setting, condition, bool(wrong), min(wrong, default=None))


def averages(draw):
    """y = a prev(y) + w x, with x in [0, top], rises towards w top / (1 - a) and never gets there."""
    decay, weight, top = Fraction(1, draw.choice([2, 3, 10, 1000])), abs(draw.weight()), abs(draw.small())
    domain = {"x": draw.choice([Interval(0, top, True, draw.chance(0.5)), (0, top)])}
    setting = Setting(domain, {"y": linear((decay, ("prev", "y")), (weight, "x"))})
    margin = draw.margin()
    return _claim(setting, (draw.choice(["<", "<="]), "y", weight * top / (1 - decay) * (1 + margin)), margin < 0)
