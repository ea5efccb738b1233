"""Smooth claims and bounds on real inputs, judged by Arb.

A counterexample and a lower bound are confirmed at their point. A proof and an upper bound are held against the worst
point that a search finds, to about 50 digits: that can expose a lie, and does not show that there is none.
"""

from contextlib import suppress
from fractions import Fraction
from itertools import product
from math import factorial

from flint import acb, arb

from campaign import writing
from campaign.drawing import TINY
from campaign.kinds import statements
from campaign.kinds.bounds import METHODS as ARITHMETICS
from campaign.kinds.bounds import judge_of_norm, judge_of_sup
from campaign.kinds.claim import Setting
from campaign.kinds.finite import SMOOTH, names
from campaign.kinds.real import METHODS
from campaign.oracles.domains import Interval, has
from campaign.oracles.formulas import Undefined, Unsure, ball, difference, linear, nearby, precision

_GRID, _NARROWINGS = 24, 130
_GOLDEN = Fraction(1597, 4181)
_SERIES = {
    "sin": [0, 1, 0, Fraction(-1, 6), 0, Fraction(1, 120)],
    "cos": [1, 0, Fraction(-1, 2), 0, Fraction(1, 24)],
    "exp": [Fraction(1, factorial(k)) for k in range(5)],
    "tanh": [0, 1, 0, Fraction(-1, 3), 0, Fraction(2, 15)],
    "atan": [0, 1, 0, Fraction(-1, 3), 0, Fraction(1, 5)],
    "sigmoid": [Fraction(1, 2), Fraction(1, 4), 0, Fraction(-1, 48)],
    "gaussian": [1, 0, -1, 0, Fraction(1, 2)],
    "silu": [0, Fraction(1, 2), Fraction(1, 4), 0, Fraction(-1, 48)],
}
_HOLES = [
    lambda z: ("/", ("sin", z), z),
    lambda z: ("/", linear((1, ("exp", z)), bias=-1), z),
    lambda z: ("/", linear((-1, ("cos", z)), bias=1), ("square", z)),
    lambda z: ("*", z, ("log", ("abs", z))),
    lambda z: ("/", ("tanh", z), z),
]


def _marks(axis, centres=()):
    """An even grid, and points ever closer to the ends and the centres, or ever farther out."""
    low = (-8 if axis.high is None else axis.high - 8) if axis.low is None else axis.low
    high = low + 16 if axis.high is None else axis.high
    marks = {low + (high - low) * Fraction(i, _GRID) for i in range(_GRID + 1)}
    steps = [way * Fraction(10) ** k for way in (-1, 1) for k in (-70, -45, -22, -12, -6, -2, 1, 2, 3)]
    marks |= {centre + step for centre in [*axis.ends(), *centres] for step in [0, *steps]}
    return sorted(x for x in marks if has(axis, x))


def worst(setting, formula, centres=()):
    """The greatest value that is found. In one input, the best mark is improved by golden sections."""

    def height(*row):
        with suppress(Undefined, Unsure):
            if ball(value := setting.at(dict(zip(setting.domain, row))).value(formula)).is_finite():
                return ball(value).lower()
        return arb("-inf")

    if len(setting.domain) > 1:
        grids = [_marks(axis) for axis in setting.domain.values()]
        return max(height(*row) for row in product(*([*grid[::4], grid[-1]] for grid in grids)))
    marks = _marks(*setting.domain.values(), centres)
    best, i = max((height(x), i) for i, x in enumerate(marks))
    low, x, high = (ball(marks[k]).mid() for k in (max(i - 1, 0), i, min(i + 1, len(marks) - 1)))
    for _ in range(_NARROWINGS if 0 < i < len(marks) - 1 else 0):
        trial = (x + ball(_GOLDEN) * (high - x if high - x > x - low else low - x)).mid()
        if (there := height(trial)) > best:
            best, x, trial = there, trial, x
        low, high = (trial, high) if trial < x else (low, trial)
    return best


def _setting(draw, count, infinite=0.0, activations=(*SMOOTH, "relu", "step")):
    domain = {name: draw.interval(infinite) for name in names(count)}
    setting = Setting(domain, draw.network(domain, activations, draw.choice([[1], [2]]), draw.small))
    setting.units["h1"] = draw.choice([name for name in activations if name in SMOOTH]), setting.units["h1"][1]
    return setting


def _checked(setting, options, condition, excess, centres=()):
    """The claim is false if the excess is positive somewhere."""
    judge = setting.judge_of(condition, lambda: worst(setting, excess, centres) > 0)
    return setting.claim("check", options, judge, methods=METHODS)


def inequalities(draw):
    setting, way = _setting(draw, 1), draw.choice([-1, 1])
    level = way * statements.beside(draw, worst(setting, linear((way, "y"))))
    condition = draw.choice(["<=", "<"] if way > 0 else [">=", ">"]), "y", level
    return _checked(setting, {"satisfies": writing.text(condition)}, condition, linear((way, "y"), bias=-way * level))


def identities(draw):
    setting = _setting(draw, 1, 0.4)
    options, condition = statements.equal(draw, setting, None)
    return _checked(setting, options, condition, ("abs", difference(*condition[1:])))


def ties(draw):
    """A function against the start of its series, whose last coefficient may be a little off."""
    name, centre, reach = draw.choice(list(_SERIES)), draw.choice([0, draw.small()]), draw.choice([1, 2, None])
    terms = _SERIES[name][: draw.randint(2, len(_SERIES[name]))]
    terms[-1] += draw.choice([0, 0, *TINY, *(-tiny for tiny in TINY)])
    z, high = linear((abs(draw.small()), "x1"), bias=0), reach and centre + reach
    z = *z[:3], -z[1][0] * centre
    axis = Interval(draw.choice([centre, centre, centre - 1]), high, draw.chance(0.7), bool(reach))
    series = linear(*((c, ("^", z, k)) for k, c in enumerate(terms) if k), bias=terms[0])
    setting = Setting({"x1": axis}, {"y": (name, z)})
    is_above = setting.at({"x1": centre + Fraction(1, 8)}).value((">", "y", series))
    op = "<>"[is_above] + "=" * draw.chance(0.7)
    excess = difference("y", series) if "<" in op else difference(series, "y")
    if "=" not in op and has(axis, centre):
        excess = "if", ("==", "x1", centre), 1, excess
    return _checked(setting, {"satisfies": writing.text((op, "y", series))}, (op, "y", series), excess, [centre])


def _bounded(draw, setting, target, centres=(), gaps=("1e-3", "1e-6")):
    error = "abs", difference("y", target)
    found, options = worst(setting, error, centres), {"target": writing.text(target)}
    if draw.chance(0.5):
        options[draw.choice(["at_most", "below"])] = writing.number(abs(statements.beside(draw, found)))
    else:
        options["gap"] = draw.choice(gaps)
    judge = judge_of_sup(setting, error, options, lambda level, strict: found > ball(level))
    return setting.claim("bound", options, judge, methods=ARITHMETICS)


def bounds(draw):
    """Huge weights may cancel, so that doubles see only noise."""
    setting = _setting(draw, 1)
    target = draw.choice([("sin", draw.sum_of(["x1"], draw.small)), ("square", "x1"), ("abs", "x1"), 0])
    if draw.hard == "huge":
        size, (activation, z) = 10 ** draw.choice([6, 12, 17]), setting.units["h1"]
        shifted = activation, (*z[:3], z[3] + Fraction(1, size))
        setting.units["y"] = linear((size, shifted), (-size, "h1"), (1, setting.units["y"]))
    return _bounded(draw, setting, target, gaps=("1e-3", "1e-6", "1e-14"))


def tails(draw):
    setting = _setting(draw, 1, 0.7, ("sigmoid", "tanh", "gaussian", "atan", "erf", "step"))
    setting.units["y"] = draw.sum_of([name for name in setting.units if name != "y"], draw.small)
    return _bounded(draw, setting, draw.choice([0, ("step", "x1"), ("tanh", "x1")]), [0])


def holes(draw):
    setting = _setting(draw, 1)
    centre, slope = draw.landmark(setting.domain["x1"]), draw.small()
    return _bounded(draw, setting, draw.choice(_HOLES)(linear((slope, "x1"), bias=-slope * centre)), [centre])


def bounds_in_two_inputs(draw):
    return _bounded(draw, _setting(draw, 2), draw.choice([("*", "x1", "x2"), 0]), gaps=("1e-3",))


def norms(draw):
    """An even power of an analytic error, which Arb integrates rigorously."""
    setting = _setting(draw, 1, 0, ("sigmoid", "tanh", "sin", "cos", "exp", "gaussian", "erf"))
    target, power, axis = draw.choice([0, ("square", "x1")]), draw.choice([2, 2, 4]), setting.domain["x1"]
    error = "^", difference("y", target), power
    with precision(100):
        total = acb.integral(lambda x, _: setting.at({"x1": x}).value(error), ball(axis.low), ball(axis.high)).real
    options = {"target": writing.text(target), "norm": f"L{power}"}
    if draw.chance(0.3):
        level = nearby(abs(total).upper().root(power)) * (1 + draw.choice([-1, 1]) * Fraction(1, 10**7))
        options["at_most"] = writing.number(level.limit_denominator(10**15))
    return setting.claim("bound", options, judge_of_norm(total, power, options), methods=ARITHMETICS)
