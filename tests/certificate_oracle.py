"""Judges what a certificate says from its JSON alone, by brute force. It shares no code with uatproof's checker.

A claim about all points is tried on every point of a finite domain, and on a grid with the ends and their
neighbours elsewhere. Arithmetic is in fractions, and in Arb's balls where those do not suffice.
"""

import itertools
import math
import operator
from decimal import Decimal
from fractions import Fraction

import oracle
from flint import arb

_NEAR = Fraction(1, 10**9)
_SIDES = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


class Undefined(Exception):
    pass


def _number(text):
    top, _, bottom = text.partition("/")
    return Fraction(Decimal(top)) / Fraction(Decimal(bottom or 1))


def _mixed(function, *args):
    return function(*(args if all(isinstance(a, Fraction) for a in args) else map(oracle.ball, args)))


def _sign(z):
    """A ball around 0 at this precision counts as 0."""
    return (z > 0) - (z < 0)


def _order(a, b):
    return _sign(_mixed(operator.sub, a, b))


def _dot(weights, values):
    total = Fraction(0)
    for pair in zip(weights, values, strict=True):
        total = _mixed(operator.add, total, _mixed(operator.mul, *pair))
    return total


def _smooth(name, z):
    try:
        return oracle.function(name, z)
    except oracle.NoValue:
        raise Undefined from None


def _power(base, exponent):
    if not isinstance(exponent, Fraction):
        return oracle.ball(base) ** exponent
    return _smooth(exponent, base) if exponent else Fraction(1)


def _best(way, values):
    return next(v for v in values if all(way * _order(v, other) >= 0 for other in values))


_FUNCTIONS = {
    **{name: lambda a, b, side=side: side(_order(a, b), 0) for name, side in _SIDES.items()},
    **{name: lambda z, name=name: _smooth(name, z) for name in oracle.NAMES},
    "step": lambda z: _sign(z) >= 0,
    "step_strict": lambda z: _sign(z) > 0,
    "sign": _sign,
    "relu": lambda z: z if _sign(z) > 0 else 0,
    "bipolar": lambda z: 1 if _sign(z) >= 0 else -1,
    "abs": abs,
    "square": lambda z: z * z,
    "sqrt": lambda z: _smooth(Fraction(1, 2), z),
    "pi": arb.pi,
    "max": lambda *zs: _best(1, zs),
    "min": lambda *zs: _best(-1, zs),
    "*": lambda a, b: _mixed(operator.mul, a, b),
    "/": lambda a, b: _mixed(operator.mul, a, _smooth(Fraction(-1), b)),
    "^": _power,
}
_CONNECTIVES = {"and": all, "or": any, "holds": all, "xor": lambda cs: sum(cs) % 2, "not": lambda cs: not cs[0]}


class Values(dict):
    """The values of names at one point. A unit is computed when it is first used."""

    def __init__(self, point, definitions=(), earlier=None, signs=False):
        super().__init__(point)
        self.definitions, self.earlier, self.signs = dict(definitions), earlier, signs

    def __missing__(self, name):
        self[name] = self.of(self.definitions[name]) if name in self.definitions else _number(name)
        return self[name]

    def true(self, formula):
        value = self.of(formula)
        if all(_order(value, Fraction(v)) for v in (0, 1, -self.signs)):
            raise Undefined
        return _sign(value) > 0

    def of(self, formula):
        if isinstance(formula, str):
            return self[formula]
        if isinstance(formula, dict):
            return Values(self, formula["let"], self.earlier, self.signs).of(formula["in"])
        head, *rest = formula
        if head == "prev":
            return self.earlier[rest[0]] if self.earlier is not None else Fraction(0)
        if head == "linear":
            return _dot([*map(_number, rest[0]), Fraction(1)], [*map(self.of, rest[1]), _number(rest[2])])
        if head == "if":
            return self.of(rest[1] if self.true(rest[0]) else rest[2])
        connective = _CONNECTIVES.get(head)
        value = connective(list(map(self.true, rest))) if connective else _FUNCTIONS[head](*map(self.of, rest))
        return Fraction(value) if isinstance(value, int) else value


def real(formula):
    return Values({}).of(formula)


def inside(interval, x):
    opening, low, high, closing = interval
    above = low == "-inf" or _order(x, real(low)) + (opening == "[") > 0
    return above and (high == "inf" or _order(real(high), x) + (closing == "]") > 0)


def _members(axis, fineness):
    [(kind, data)] = axis.items()
    if kind != "interval":
        return list(map(real, data)) if kind == "set" else list(map(Fraction, range(int(data[0]), int(data[1]) + 1)))
    ends = [real(end) for end in data[1:3] if end not in ("inf", "-inf")]
    near = [_mixed(operator.add, end, step) for end in ends for step in (Fraction(0), _NEAR, -_NEAR)]
    grid = [Fraction(k, fineness) for k in range(-2 * fineness, 2 * fineness + 1)]
    return [x for x in [*near, *grid, Fraction(-1000), Fraction(1000)] if inside(data, x)]


class Judge:
    """Each method named after a kind of claim says whether the verdict and what it reports are right."""

    def __init__(self, data):
        self.claim, self.evidence, self.proved = data["claim"], data["evidence"], data["verdict"] == "proved"
        self.network = data["network"] or {"inputs": [], "parameters": [], "units": []}
        self.inputs, self.parameters = self.network["inputs"], self.network["parameters"]
        self.domain = self.claim.get("domain", {})
        self.definitions = [*self.network["units"], *self.claim.get("definitions", ())]
        self.signs = bool(self.inputs) and all(self.domain[x] == {"set": ["-1", "1"]} for x in self.inputs)
        self.is_finite = not any("interval" in axis for axis in self.domain.values())

    def points(self, fineness=None):
        names = [*self.inputs, *sorted(self.domain.keys() - set(self.inputs))]
        fineness = fineness or (32 if len(names) == 1 else 2)
        rows = [map(real, row) for row in self.claim.get("table", ())]
        rows = rows or itertools.product(*(_members(self.domain[name], fineness) for name in names))
        return [dict(zip(names, row)) for row in rows]

    def weights(self):
        values = [Fraction(k, 2) for k in range(-6, 7)] if len(self.parameters) < 2 else map(Fraction, (-1, 0, 1))
        return [dict(zip(self.parameters, row)) for row in itertools.product(values, repeat=len(self.parameters))]

    def at(self, point, earlier=None):
        return Values(point, self.definitions, earlier, self.signs)

    def allowed(self, values):
        return all(values.true(condition) for condition in self.claim.get("where", ()))

    def everywhere(self):
        found = [self.at(point | weights) for weights in self.weights() for point in self.points()]
        return list(filter(self.allowed, found))

    def given(self):
        """The points of the evidence, which must be in the domain."""
        points = [{name: real(x) for name, x in point.items()} for point in self.evidence["points"]]
        for point in points:
            for name in self.inputs:
                axis, x = self.domain[name], point[name]
                assert inside(axis["interval"], x) if "interval" in axis else x in _members(axis, 1)
        rows = self.points() if "table" in self.claim else [{}]
        return [next(row | point for row in rows if row | point == point | row) for point in points]

    def outputs(self, values):
        return [values[name] for name in self.network["outputs"]]

    def last_is_wrong(self, sequence):
        values = None
        for point in sequence:
            if not self.allowed(values := self.at(point, values)):
                return False
        return not values.true(self.claim["condition"])

    def check(self):
        if not self.proved:
            return self.last_is_wrong(self.given())
        if '"prev"' not in str([self.definitions, self.claim]).replace("'", '"'):
            return all(values.true(self.claim["condition"]) for values in self.everywhere())
        steps = self.points(1)[:5]
        sequences = [*(s for n in (1, 2, 3) for s in itertools.product(steps, repeat=n)), *([x] * 30 for x in steps)]
        return not any(map(self.last_is_wrong, sequences))

    def works(self, weights):
        found = [self.at(point | weights) for point in self.points()]
        try:
            return all(values.true(self.claim["condition"]) for values in filter(self.allowed, found))
        except Undefined:
            return False

    def solve(self):
        if not self.proved:
            return not self.is_finite or not any(map(self.works, self.weights()))
        for weights in self.weights():
            said = (
                [any(inside(i, *weights.values()) for i in self.evidence["values"])]
                if "values" in self.evidence
                else []
            )
            said += (
                [all(map(self.at(weights).true, self.evidence["constraints"]))]
                if "constraints" in self.evidence
                else []
            )
            if any(self.works(weights) != works and (works or self.is_finite) for works in said):
                return False
        return self.works({name: real(x) for name, x in self.evidence["example"].items()})

    def separates(self):
        found = self.everywhere() if self.proved else list(map(self.at, self.given()))
        rows = [(self.outputs(values), list(map(values.of, self.claim["targets"]))) for values in found]
        return self.proved != any(y == z and s != t for (y, s), (z, t) in itertools.combinations(rows, 2))

    def collapse(self):
        if not self.proved:
            import sympy

            rows = [[1, *(p[x] for x in self.inputs), *self.outputs(self.at(p))] for p in self.given()]
            if any(isinstance(x, arb) for row in rows for x in row):
                return True
            return sympy.Matrix(rows).rank() > sympy.Matrix(rows)[:, : 1 + len(self.inputs)].rank()
        for values in self.everywhere():
            for i, terms in enumerate(self.evidence.get("polynomials", ())):
                powers = [math.prod(values[x] ** k for x, k in e.items()) for e, _ in terms]
                z = _dot([values.of(c) for _, c in terms], [Fraction(1) * p for p in powers])
                z = Values({**values, "z": z}).of(self.evidence["activations"][i]) if self.claim["to_unit"] else z
                if _order(z, self.outputs(values)[i]):
                    return False
        return self.evidence.get("degree", 2**40) == 2**40 or "polynomials" in self.evidence

    def matrices(self):
        scalars = {"x": 7} | {f"{s}{i}": n + i for i in range(99) for s, n in (("W", 100), ("b", 1000))}
        y = scalars["x"]
        for i, has in enumerate(self.claim["biases"], 1):
            y = scalars[f"W{i}"] * y + has * scalars[f"b{i}"]
        return self.proved and y == sum(math.prod(map(scalars.get, p)) for p in self.evidence["products"])

    def pieces(self):
        for values in self.everywhere():
            x = values[self.inputs[0]]
            lines = [_dot([real(a), real(b)], [x, Fraction(1)]) for i, a, b in self.evidence["pieces"] if inside(i, x)]
            if len(lines) != 1 or _order(lines[0], *self.outputs(values)):
                return False
        return self.proved

    def error(self, values):
        outputs, targets = self.outputs(values), map(values.of, self.claim["targets"])
        if "network" in self.evidence:
            found = self.evidence["network"]
            outputs = [Values({x: values[x] for x in self.inputs}, found["units"])[found["outputs"][0]]]
        return _best(1, [abs(_mixed(operator.sub, y, target)) for y, target in zip(outputs, targets)])

    def is_within(self, error):
        limit = self.claim.get("at_most") or self.claim.get("below") or self.evidence["upper"]
        return _order(error, real(limit)) + ("below" in self.claim) <= 0

    def bound(self):
        if not self.proved:
            return not self.is_within(self.error(self.at(*self.given())))
        if not self.claim.keys() & {"at_most", "below"} and self.claim["kind"] == "bound":
            lower, upper = real(self.evidence["lower"]), real(self.evidence["upper"])
            if _order(self.error(self.at(*self.given())), lower) < 0 or _order(lower, upper) > 0:
                return False
        return all(self.is_within(self.error(values)) for values in self.everywhere())

    def approximate(self):
        if self.proved:
            return self.bound() and len(self.evidence["network"]["units"]) <= 1 + self.claim.get("width", math.inf)
        import numpy as np

        xs = [float(point[self.inputs[0]]) for point in self.given()]
        ys = np.array([float(self.at(point).of(self.claim["targets"][0])) for point in self.given()])
        is_kinked = self.claim["activation"][0] in ("relu", "abs", "step", "bipolar", "step_strict")
        size = len(xs) if not is_kinked else 3 if self.claim["activation"][0] in ("relu", "abs") else 2
        for i in range(0, len(xs), size):
            # The best fit is off by the same amount at each point, with alternating signs.
            system = np.column_stack([np.vander(xs[i : i + size], size - 1), (-1) ** np.arange(size)])
            if abs(np.linalg.solve(system, ys[i : i + size])[-1]) < float(real(self.claim["at_most"])) * (1 - 1e-9):
                return False
        return not is_kinked or len(xs) // size > self.claim["width"]

    def smallest(self):
        rows = [([v[x] for x in self.inputs], v.of(self.claim["targets"][0]) == 1) for v in self.everywhere()]
        most = min(3, self.claim.get("max_weight", 3))
        sums = (
            [(sum(map(operator.mul, weights, point)), on) for point, on in rows]
            for weights in itertools.product(range(-most, most + 1), repeat=len(self.inputs))
        )
        one_will_do = any(all(a > b for a, on in found if on for b, off in found if not off) for found in sums)
        if not self.proved:
            return not one_will_do
        hidden = len(self.evidence["network"]["units"]) - 1
        is_small = hidden <= self.claim["at_most"] if "at_most" in self.claim else hidden == 0 or not one_will_do
        return is_small and not any(map(self.error, self.everywhere()))


def confirms(data):
    """Whether brute force agrees with a certificate's verdict."""
    try:
        return getattr(Judge(data), data["claim"]["kind"])()
    except Undefined:
        return False
