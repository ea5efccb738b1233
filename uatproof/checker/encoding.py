"""Goals as standard SMT-LIB, in which "unsat" means that they hold.

Each root, reciprocal and smooth function becomes a variable with facts about it. Those about roots and reciprocals
pin them down. Those about smooth functions are true but incomplete, and then "sat" shows nothing.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations

from uatproof.algebra import exact
from uatproof.algebra.graph import fold, postorder
from uatproof.algebra.logic import all_of, any_of, compare, implies, negation
from uatproof.algebra.smooth import FACTS
from uatproof.algebra.term import ONE, Term, is_transcendental, lift, rebuild, select, variable
from uatproof.arithmetic.rational import bits
from uatproof.checker.failures import Unchecked
from uatproof.checker.goals import Goal
from uatproof.formats.smtlib import Encoder
from uatproof.model.domain import BITS, Axis, Finite, Interval, Space

_LISTED_MEMBERS = 8
_PAIRED = 32
_LONGEST_BITS = 4000


def _sort(axis: Axis) -> str:
    is_range = isinstance(axis, Finite) and isinstance(axis.members, range) and len(axis) > _LISTED_MEMBERS
    return "Int" if is_range else "Bool" if axis == BITS else "Real"


def _inside(space: Space) -> Iterator[Term]:
    """The space as conditions. Their variables promise nothing, or they would simplify to true."""
    for name, axis in space.continuous.items():
        yield axis.holds(variable(name))
    for name, members in space.free.items():
        if _sort(members) == "Int":
            yield Interval(members[0], members[-1], True, True).holds(variable(name))
        elif members != BITS:
            yield any_of(compare(variable(name), "==", member) for member in members)
    if space.rows:
        columns = list(map(variable, space.tabled))
        yield any_of(all_of(compare(x, "==", value) for x, value in zip(columns, row)) for row in space.rows)


class Query:
    """The assertion that one goal fails."""

    def __init__(self, goal: Goal, prefix: str = "v") -> None:
        self._names: list[str] = []
        self._facts: list[Term] = []
        self._points: dict[str, list[tuple[Term, Term]]] = {}
        self.is_exact, self.is_quantified = True, goal.is_quantified
        inner = goal.inner or Space({})
        failure = all_of([*_inside(goal.space), implies(all_of(_inside(inner)), negation(goal.condition))])
        [term] = fold([failure], self._visit, lambda node: node.closed and is_transcendental(node))
        for name, points in self._points.items():
            for (a, u), (b, v) in combinations(points[:_PAIRED], 2):
                rises = select(a - b, compare(u, "<", v), compare(u, "==", v), compare(u, ">", v))
                exist = all_of(compare(z, ">", 0) if name == "log" else ONE for z in (a, b))
                self._facts.append(implies(exist, rises if FACTS[name].increasing else select(a - b, 1, rises, 1)))
        sorts = {name: _sort(axis) for name, axis in {**goal.space.axes, **inner.axes}.items()}
        self.sorts = sorts | dict.fromkeys(self._names, "Real")
        encoder, facts = Encoder(self.sorts, prefix), all_of(self._facts)
        if self.is_quantified and not self.is_exact:
            raise Unchecked("a quantifier over smooth functions has no form in SMT-LIB")
        bound = [*inner.axes, *self._names] if self.is_quantified else []
        self.symbols = {name: encoder.symbols[name] for name in self.sorts if name not in bound}
        self.assertion = encoder.for_all(bound, implies(facts, term) if bound else all_of([facts, term]))
        self.is_linear = not any(node.op in ("product", "apply") for node in postorder([facts, term]))

    def _fresh(self) -> Term:
        self._names.append(f"value {len(self._names)}")
        return variable(self._names[-1])

    def _power(self, base: Term, exponent: Fraction) -> Term:
        """Where a root or a reciprocal does not exist, its variable is free, and no defined formula depends on it."""
        if exponent.denominator > 1:
            z, base = base, self._fresh()
            is_root = all_of([compare(base, ">=", 0), compare(base**exponent.denominator, "==", z)])
            self._facts.append(implies(compare(z, ">=", 0), is_root))
        if exponent < 0:
            z, base = base, self._fresh()
            self._facts.append(implies(compare(z, "!=", 0), compare(base * z, "==", 1)))
        return base ** abs(exponent.numerator)

    def _visit(self, node: Term, args: list[Term]) -> Term:
        if node.op == "apply" and isinstance(node.data, Fraction):
            return self._power(args[0], node.data)
        if not is_transcendental(node):
            return rebuild(node, args)
        value, self.is_exact = self._fresh(), False
        if node.closed:
            # It may sit in a branch that is never taken, and have no value. Bounds alone contradict nothing.
            with suppress(exact.Undecided):
                low, high = exact.bounds(node, 80)
                if low <= high and max(bits(low), bits(high)) < _LONGEST_BITS:
                    self._facts += [compare(value, ">=", low), compare(value, "<=", high)]
            return value
        facts, strict = FACTS[node.data], "" if FACTS[node.data].increasing else "="
        ends = ((">", facts.low), ("<", facts.high))
        self._facts += [compare(value, relation + strict, end) for relation, end in ends if end is not None]
        known = [(lift(facts.rational_point[0]), lift(facts.rational_point[1]))] if facts.rational_point else []
        self._points.setdefault(node.data, known).append((args[0], value))
        if facts.mirror:
            a, b, c = facts.mirror
            self._points[node.data].append((-args[0], a * value + b * args[0] + c))
        return value


def script(queries: Sequence[Query]) -> str:
    """It is satisfiable if one of the goals fails. The queries must have different prefixes."""
    quantifiers = "" if any(query.is_quantified for query in queries) else "QF_"
    degree = "L" if all(query.is_linear for query in queries) else "N"
    numbers = "IRA" if any("Int" in query.sorts.values() for query in queries) else "RA"
    logic = f"{quantifiers}{degree}{numbers}"
    failures = [query.assertion for query in queries]
    lines = [
        f"(set-logic {'AUF' * logic.startswith(('LI', 'NI'))}{logic})",
        *(f"(declare-const {symbol} {q.sorts[name]})" for q in queries for name, symbol in q.symbols.items()),
        f"(assert {failures[0]})" if len(failures) == 1 else "(assert (or\n" + "\n".join(failures) + "))",
        "(check-sat)",
    ]
    return "\n".join(lines) + "\n"
