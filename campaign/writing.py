"""The campaign's formulas, domains and networks as the text that uatproof reads, with few brackets."""

from campaign.oracles.domains import Interval
from campaign.oracles.formulas import COMPARISONS

_SUM, _PRODUCT, _POWER, _ATOM = 6, 7, 9, 10
_LEVELS = {"->": 0, "or": 1, "xor": 2, "and": 3, **dict.fromkeys(COMPARISONS, 5), "*": 7, "/": 7, "^": _POWER}


def number(x):
    """A decimal if it has a few digits or is a power of ten apart from one; otherwise a quotient."""
    top, bottom = x.numerator, x.denominator
    if bottom == 1:
        return str(top)
    if 100 % bottom == 0:
        return f"{'-' * (top < 0)}{abs(top) // bottom}.{abs(top) % bottom * 100 // bottom:02}"
    return f"{top}e-{len(str(bottom)) - 1}" if str(bottom).rstrip("0") == "1" else f"{top}/{bottom}"


def _sum(weights, args, bias):
    parts = [(w < 0, f"{number(abs(w))}*" * (abs(w) != 1) + text(arg, _PRODUCT + 1)) for w, arg in zip(weights, args)]
    parts += [(bias < 0, number(abs(bias)))] * (bias != 0)
    return "-" * parts[0][0] + parts[0][1] + "".join(f" {'+-'[minus]} {part}" for minus, part in parts[1:])


def _with_level(formula):
    if type(formula) is str:
        return formula, _ATOM
    if type(formula) is not tuple:
        return number(formula), _ATOM if formula >= 0 and formula.denominator == 1 else _SUM
    op, *args = formula
    if op == "linear":
        return _sum(*args), _SUM
    if op == "not":
        return f"not {text(args[0], 4)}", 4
    if op not in _LEVELS:
        return f"{op}({', '.join(map(text, args))})", _ATOM
    level = _LEVELS[op]
    left, right = level + (op in ("->", "^") or op in COMPARISONS), level + (op != "->")
    return f"{text(args[0], left)} {op} {text(args[1], right)}", level


def text(formula, least=0):
    written, level = _with_level(formula)
    return f"({written})" if level < least else written


def _axis(axis):
    if isinstance(axis, Interval):
        low, high = "-inf" if axis.low is None else number(axis.low), "inf" if axis.high is None else number(axis.high)
        return f"{'(['[axis.has_low]}{low}, {high}{')]'[axis.has_high]}"
    if isinstance(axis, range):
        return f"{{{axis[0]}..{axis[-1]}}}"
    return {(0, 1): "bits", (-1, 1): "signs"}.get(axis) or f"{{{', '.join(map(number, axis))}}}"


def domain(axes):
    return " x ".join(map(_axis, axes))


def network(inputs, units, parameters=()):
    """The outputs are the units whose names start with y."""
    lists = {"inputs": inputs, "parameters": parameters, "outputs": [name for name in units if name[0] == "y"]}
    lines = [f"{key}: {', '.join(names)}" for key, names in lists.items() if names]
    return "; ".join(lines + [f"{name} = {text(formula)}" for name, formula in units.items()])


def table(inputs, rows):
    """A row is a point and the value there."""
    lines = [[*inputs, "y"], *([*(number(point[name]) for name in inputs), number(y)] for point, y in rows)]
    return "".join(",".join(line) + "\n" for line in lines)
