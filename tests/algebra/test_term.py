"""The constructors keep a term's value wherever it is defined."""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import oracle
import pytest

from uatproof.algebra import logic, term
from uatproof.algebra.exact import evaluate
from uatproof.algebra.smooth import FACTS
from uatproof.algebra.term import ONE, PI, ZERO, apply, lift, variable

X, Y, BIT = variable("x"), variable("y"), variable("bit", [Fraction(0), Fraction(1)], whole=True)


def _node(op, args, data=None):
    node = term.Term()
    node.op, node.args, node.data, node.closed = op, tuple(args), data, False
    return node


VERBATIM = SimpleNamespace(
    lift=lift,
    linear=lambda pairs, bias: _node("linear", [z for _, z in pairs], ([w for w, _ in pairs], bias)),
    product=lambda *args: _node("product", args),
    apply=lambda function, z: _node("apply", [z], function),
    select=lambda *args: _node("select", args),
)
"""Constructors that simplify nothing."""


def random_point(rng):
    return {"x": oracle.small_number(rng), "y": oracle.small_number(rng), "bit": Fraction(rng.randrange(2))}


def test_simplifying_and_evaluating_keep_the_value(seed=0):
    rng, compared = random.Random(seed), 0
    for _ in range(900):
        leaves = rng.choice([[X], [X, Y, BIT], [BIT], [PI], [X, ONE, ZERO, PI]])
        functions = rng.choice([oracle.NAMES + oracle.EXPONENTS, oracle.EXPONENTS, ("exp", "log"), ("sin", "cos")])
        recipe, depth, point = rng.random(), rng.randint(1, 4), random_point(rng)
        raw, built = (oracle.random_term(random.Random(recipe), leaves, depth, functions, m) for m in (VERBATIM, term))
        try:
            expected = oracle.value(raw, point)
        except oracle.NoValue:
            continue
        compared += 1
        assert oracle.agree(oracle.value(built, point), expected)
        assert oracle.agree(oracle.value(evaluate([built], point)[0]), expected)
        assert built.values is None or any(oracle.agree(v, expected) for v in built.values)
        assert not built.whole or oracle.ball(expected).contains_integer()
    assert compared > 500


@pytest.mark.parametrize("name", FACTS)
def test_comparisons_with_a_function_of_x(name):
    levels = [Fraction(k, 2) for k in range(-5, 6)]
    for level, way, x in itertools.product(levels, (1, -3), map(Fraction, ("1/9", "1", "2", "9", "-9", "-1/2", "0"))):
        if name != "log" or x > 0:
            found = oracle.value(term.select(way * (apply(name, X) - level), -1, 0, 1), {"x": x})
            assert found == oracle.sign(way * (oracle.function(name, x) - oracle.ball(level)))


@pytest.mark.parametrize("name", FACTS)
def test_facts(name):
    facts = FACTS[name]
    for z in map(oracle.ball, (1, 2, 30)):
        if facts.mirror:
            a, b, c = facts.mirror
            assert oracle.agree(oracle.function(name, -z), a * oracle.function(name, z) + b * z + c)
        for far, asymptote in zip((-z, z), facts.asymptotes):
            if asymptote:
                assert not abs(oracle.function(name, far) - asymptote[0] * far - asymptote[1]) > (-z).exp()


def test_sines_of_fractions_of_pi():
    for name, k in itertools.product(("sin", "cos"), range(-30, 31)):
        assert oracle.agree(oracle.value(apply(name, PI * k / 12)), oracle.function(name, oracle.value(PI) * k / 12))


def test_a_root_of_a_square_keeps_its_sign():
    assert oracle.value((X**2) ** Fraction(1, 2), {"x": Fraction(-3)}) == 3


def test_towers_of_powers_stay_symbolic():
    assert (lift(9) ** 9**9).op == "apply"
    z = 3 * X
    for _ in range(60):
        z = z * z
    assert evaluate([z], {"x": Fraction(0)}) == [0]


def test_numpy_integers_do_not_wrap():
    assert lift(np.int64(2**62 + 3)) * 4 is lift(2**64 + 12)


def test_deep_terms_need_no_recursion():
    z = X
    for _ in range(3000):
        z = logic.absolute(z) - 1
    assert evaluate([z], {"x": Fraction(3001)}) == [1]


def test_threads_build_the_same_terms():
    def build(_):
        return [oracle.random_term(random.Random(seed), [X, Y], 4) for seed in range(40)]

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(build, range(4))
    assert all(other == first for other in others)


def test_connectives_and_conjuncts(seed=0):
    rng = random.Random(seed)
    connectives = [
        (logic.all_of, all),
        (logic.all_of, all),
        (logic.any_of, any),
        (logic.odd_count, lambda truths: sum(truths) % 2),
        (lambda cs: logic.negation(cs[0]), lambda truths: not truths[0]),
        (lambda cs: logic.implies(*cs[:2]), lambda truths: truths[1] or not truths[0]),
    ]

    def condition(depth, point):
        if not depth:
            z, relation = oracle.random_term(rng, [X, Y, BIT], 1, [Fraction(2)]), rng.choice(list(logic.RELATIONS))
            return logic.compare(z, relation, 0), eval(f"z {relation} 0", {"z": oracle.value(z, point)})
        conditions, truths = zip(*(condition(rng.randrange(depth), point) for _ in range(rng.randint(2, 3))))
        build, meaning = rng.choice(connectives)
        return build(conditions), meaning(truths)

    for _ in range(400):
        point = random_point(rng)
        built, holds = condition(3, point)
        assert oracle.value(built, point) == holds
        for test, allowed in logic.conjuncts(built) if holds else ():
            assert allowed[oracle.sign(oracle.value(test, point)) + 1]


def test_conjuncts_visit_shared_conditions_once():
    condition = logic.compare(X, ">", 0)
    for k in range(60):
        condition = logic.all_of([condition, logic.all_of([condition, logic.compare(Y, "<", k)])])
    assert len(set(logic.conjuncts(condition))) == 61
