"""The short cuts for units that share their arguments give what the general code gives."""

import random
from fractions import Fraction as F

from uatproof.algebra.graph import postorder
from uatproof.algebra.term import ONE, linear, sums_of, variable


def test_the_sums_of_a_layer_are_the_very_terms_that_linear_makes():
    rng, xs = random.Random(0), [variable(f"v{i}", whole=True) for i in range(4)]
    numbers, made = [F(0), F(1), F(-1), F(-2), F(1, 2), F(2**61), F(2**61 - 1)], {}
    for _ in range(1500):
        args = rng.choice([xs, xs[:2], xs[:1], rng.choices([*xs, ONE, xs[0] + xs[1]], k=3)])
        weights, bias = tuple(rng.choices(numbers, k=len(args))), rng.choice(numbers)
        term = sums_of(args)(weights, bias)
        assert term is linear(list(zip(weights, args)), bias)
        if args is xs:
            assert made.setdefault(term, (weights, bias)) == (weights, bias)
            assert term.whole == (F(1, 2) not in (*weights, bias))


def test_shared_arguments_come_once_and_before_every_user():
    xs = [variable(f"v{i}") for i in range(8)]
    first, second = (sums_of(xs)((F(k),) * 8, F(0)) for k in (2, 3))
    assert postorder([first, second]) == [*xs, first, second]
    assert postorder([first, second], lambda node: node is first) == [first, *xs, second]
