"""The campaign's own formulas, and their values: fractions where those suffice, and Arb's balls elsewhere.

A formula is a number, a name, ``("linear", weights, arguments, bias)``, or ``(function, argument, ...)``.
"""

import operator
from contextlib import contextmanager
from fractions import Fraction

from flint import arb, ctx, fmpq, fmpz_poly

RATIONAL = (int, Fraction)
COMPARISONS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}
THRESHOLDS = {"step": (0, 1, 1), "step_strict": (0, 0, 1), "sign": (-1, 0, 1), "bipolar": (-1, 1, 1)}
CONNECTIVES = {"and": operator.and_, "or": operator.or_, "xor": operator.xor, "->": operator.le}


class Undefined(Exception):
    """The formula has no value at the point."""


class Unsure(Exception):
    """The oracle cannot tell."""


@contextmanager
def precision(bits):
    before, ctx.prec = ctx.prec, bits
    try:
        yield
    finally:
        ctx.prec = before


def plain(number):
    """An int where that will do, since their arithmetic is far faster."""
    return number.numerator if number.denominator == 1 else number


def as_fmpq(number):
    return fmpq(number.numerator, number.denominator)


def ball(number):
    return arb(as_fmpq(number)) if isinstance(number, RATIONAL) else number


def nearby(number):
    """The number if it is rational, and otherwise the middle of its ball."""
    if isinstance(number, RATIONAL):
        return number
    mantissa, exponent = map(int, number.mid().man_exp())
    return mantissa * Fraction(2) ** exponent if exponent > -4000 else 0


def _alike(numbers):
    return numbers if all(isinstance(n, RATIONAL) for n in numbers) else [ball(n) for n in numbers]


def sign(z):
    if z > 0 or z < 0 or z == 0:
        return (z > 0) - (z < 0)
    raise Unsure


def minus(a, b):
    return operator.sub(*_alike([a, b]))


def exceeds(a, b):
    """Whether a > b for certain."""
    return minus(a, b) > 0


def _quotient(a, b):
    if b == 0:
        raise Undefined
    a, b = _alike([a, b])
    return Fraction(a, b) if isinstance(a, RATIONAL) else a / b


def _from(least, function):
    def partial(z):
        if sign(z) < least:
            raise Undefined
        return function(ball(z))

    return partial


def _sigmoid(z):
    return 1 / (1 + (-z).exp()) if not z.real < 0 else z.exp() / (1 + z.exp())


_SMOOTH = {
    "sigmoid": _sigmoid,
    "softplus": lambda z: z + (-z).exp().log1p() if z > 0 else z.exp().log1p(),
    "silu": lambda z: z * _sigmoid(z),
    "gelu": lambda z: z * (-z / arb(2).sqrt()).erfc() / 2,
    "gaussian": lambda z: (-z * z).exp(),
    "elu": lambda z: z if sign(z) >= 0 else z.expm1(),
    **{name: operator.methodcaller(name) for name in ("exp", "sin", "cos", "tanh", "atan", "erf")},
}
_FUNCTIONS = {
    **{name: lambda z, f=f: f(ball(z)) for name, f in _SMOOTH.items()},
    **{name: lambda z, levels=levels: levels[sign(z) + 1] for name, levels in THRESHOLDS.items()},
    **{name: lambda a, b, signs=signs: int(sign(minus(a, b)) in signs) for name, signs in COMPARISONS.items()},
    **{name: lambda a, b, f=f: int(f(a > 0, b > 0)) for name, f in CONNECTIVES.items()},
    "not": lambda a: int(a <= 0),
    "parity": lambda *args: sum(a > 0 for a in args) % 2,
    "majority": lambda *args: int(2 * sum(a > 0 for a in args) > len(args)),
    "relu": lambda z: z if sign(z) > 0 else 0,
    "leaky_relu": lambda z, slope: z if sign(z) > 0 else operator.mul(*_alike([z, slope])),
    "abs": abs,
    "max": lambda a, b: a if sign(minus(a, b)) > 0 else b,
    "min": lambda a, b: b if sign(minus(a, b)) > 0 else a,
    "square": lambda z: z * z,
    "*": lambda a, b: operator.mul(*_alike([a, b])),
    "/": _quotient,
    "^": lambda z, k: z**k if isinstance(z, RATIONAL) or k == 0 else z * _FUNCTIONS["^"](z, k - 1),
    "sqrt": _from(0, arb.sqrt),
    "log": _from(1, arb.log),
}


class Scope(dict):
    """The values at a point. A unit is worked out when it is first asked for."""

    def __init__(self, units, point):
        super().__init__(point)
        self._units = units

    def __missing__(self, name):
        self[name] = self.value(self._units[name])
        return self[name]

    def value(self, formula):
        if type(formula) is not tuple:
            return self[formula] if type(formula) is str else formula
        op, *args = formula
        if op == "linear":
            weights, values, bias = args[0], [self.value(arg) for arg in args[1]], args[2]
            if not all(isinstance(v, RATIONAL) for v in values):
                weights, values, bias = map(ball, weights), map(ball, values), ball(bias)
            return sum(map(operator.mul, weights, values), bias)
        if op == "if":
            return self.value(args[1] if self.value(args[0]) > 0 else args[2])
        return self[formula] if op == "prev" else _FUNCTIONS[op](*map(self.value, args))


def linear(*parts, bias=0):
    """The sum of these pairs of a weight and a formula."""
    return "linear", tuple(weight for weight, _ in parts), tuple(part for _, part in parts), bias


def difference(a, b):
    return linear((1, a), (-1, b))


def arguments(formula):
    if type(formula) is not tuple or formula[0] == "prev":
        return ()
    return formula[2] if formula[0] == "linear" else formula[1:]


def mapped(formula, change):
    """The formula with each part changed, from the inside out."""
    if args := tuple(mapped(arg, change) for arg in arguments(formula)):
        formula = ("linear", formula[1], args, formula[3]) if formula[0] == "linear" else (formula[0], *args)
    return change(formula)


def inlined(formula, units):
    return mapped(formula, lambda part: inlined(units[part], units) if type(part) is str and part in units else part)


def from_result(number):
    """A fraction, or a ball for the sympy expression that stands for an irrational number."""
    if isinstance(number, RATIONAL):
        return number
    if number.is_Rational:
        return Fraction(number.p, number.q)
    kind = type(number).__name__
    if kind == "ComplexRootOf":
        roots = fmpz_poly([int(c) for c in number.poly.all_coeffs()[::-1]]).complex_roots()
        return sorted(root.real for root, _ in roots if root.imag == 0)[number.index]
    args = [ball(from_result(arg)) for arg in number.args]
    known = {"Pi": arb.pi, "Exp1": arb.const_e, "Pow": pow, "Add": lambda *args: sum(args), "Abs": abs}
    if kind == "Mul":
        return args[0] * ball(from_result(number.func(*number.args[1:])))
    if kind not in known and kind not in _FUNCTIONS:
        raise Unsure
    return (known.get(kind) or _FUNCTIONS[kind])(*args)
