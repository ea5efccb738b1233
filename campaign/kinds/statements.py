"""What is claimed of a network: things that are barely true or barely false.

Each function takes the setting, and a function that lists a formula's values at the points where it may be extreme. It
returns the options of ``check`` and the condition that they mean, and may change the network's outputs.
"""

from fractions import Fraction
from functools import reduce

from campaign import writing
from campaign.drawing import HALF, JUMPS
from campaign.oracles.formulas import difference, inlined, linear, nearby

_SLIPS = 0.0, 0.1, 0.3


def _level(draw, values, pick):
    return pick(map(nearby, values), default=0) + draw.margin()


def _satisfies(condition):
    return {"satisfies": writing.text(condition)}, condition


def _copy(draw, setting, name="y"):
    return draw.rewritten(inlined(name, setting.units), draw.choice(_SLIPS))


def _as_spec(setting, condition):
    """The number that a true-or-false specification is compared with."""
    on_signs = all(setting.domain[name] == (-1, 1) for name in setting.inputs)
    return linear((2, condition), bias=-1) if on_signs else condition


def extreme(draw, setting, values):
    ops, pick = draw.choice([(["<=", "<=", "<", "!="], max), ([">=", ">=", ">", "!="], min)])
    return _satisfies((draw.choice(ops), "y", _level(draw, values("y"), pick)))


def near_extreme(draw, setting, values):
    """For a smooth network, whose extreme has no exact form."""
    op, pick = draw.choice([("<=", max), ("<", max), (">=", min), (">", min)])
    return _satisfies((op, "y", beside(draw, pick(map(nearby, values("y"))))))


def beside(draw, value):
    """A decimal a little above or below the value."""
    digits = draw.choice([3, 9, 13, 17, 17, 40])
    return Fraction(round(nearby(value) * 10 ** (digits + 2)) + draw.choice([-100, 100]), 10 ** (digits + 2))


def conditional(draw, setting, values):
    """An extreme on one side of a unit's level, said with one connective or another."""
    test = draw.choice([">", ">=", "<", "==", "!="]), "h1", draw.choice([0, 0, 1])
    lowest = min(values("y"), default=0)
    bound = draw.choice(["<=", "<=", "<"]), "y", _level(draw, values(("if", test, "y", lowest)), max)
    forms = [("->", test, bound), ("or", ("not", test), bound), ("not", ("xor", test, ("and", test, bound)))]
    return _satisfies(draw.choice(forms))


def equal(draw, setting, values):
    if draw.chance(0.5) or setting.parameters:
        spec = _copy(draw, setting)
        return {"equals": writing.text(spec)}, ("==", "y", spec)
    slips = draw.choice(_SLIPS)
    other = {name: draw.rewritten(unit, slips) for name, unit in setting.units.items()}
    return {"equals": writing.network(setting.inputs, other)}, ("==", "y", inlined("y", other))


def tolerance(draw, setting, values):
    spec = draw.sum_of(setting.inputs)
    error = "abs", difference("y", spec)
    level = abs(_level(draw, values(error), max))
    return {"equals": writing.text(spec), "tolerance": writing.number(level)}, ("<=", error, level)


def threshold(draw, setting, values):
    level = nearby(draw.choice(values("y") or [0]))
    spec = draw.choice([">=", ">=", ">"]), _copy(draw, setting), level + draw.margin() * draw.chance(0.3)
    return {"equals": writing.text(spec), "threshold": writing.number(level)}, ("==", (">=", "y", level), spec)


def rounded(draw, setting, values):
    whole = linear((draw.randint(1, 3), (draw.choice(JUMPS), inlined("h1", setting.units))), bias=draw.randint(-2, 2))
    size = max(values(("abs", "y")), default=0) or 1
    setting.units["y"] = linear((1, whole), ((HALF + draw.margin()) / size, setting.units["y"]))
    spec = draw.rewritten(whole)
    return {"equals": writing.text(spec), "round": True}, ("<", ("abs", difference("y", spec)), HALF)


def argmax(draw, setting, values):
    level, copy = draw.choice(values("y") or [0]) + draw.margin(), _copy(draw, setting)
    setting.units |= {"y1": setting.units.pop("y"), "y2": linear((0, setting.inputs[0]), bias=level)}
    spec = "if", (">", copy, level), 0, 1
    return {"equals": writing.text(spec), "argmax": True}, ("if", spec, (">", "y2", "y1"), (">", "y1", "y2"))


def gate(draw, setting, values):
    """A threshold unit against the normal form of its table, on two-valued inputs."""
    points = [dict(zip(setting.inputs, row)) for row in zip(*map(values, setting.inputs))]
    activation = "bipolar" if _as_spec(setting, 1) != 1 else "step"
    setting.units["y"] = activation, linear((1, setting.units["y"]), bias=-draw.choice(values("y") or [0]))
    true = [point for point in points if (setting.at(point)["y"] > 0) != draw.chance(0.1)]
    terms = [reduce(lambda a, b: ("and", a, b), [x if p[x] > 0 else ("not", x) for x in p]) for p in true]
    first, join = setting.inputs[0], draw.choice(["or", "xor"])
    spec = reduce(
        lambda a, b: (join, a, b), terms, draw.choice([("parity", first, first), ("majority", first, ("not", first))])
    )
    return {"equals": writing.text(spec)}, ("==", "y", _as_spec(setting, spec))


ANY = extreme, extreme, extreme, conditional, equal, equal, equal, tolerance, threshold, rounded, argmax
