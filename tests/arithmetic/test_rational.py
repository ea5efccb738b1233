import math
import random
from fractions import Fraction

from uatproof.arithmetic import rational


def test_text_reads_back_exactly():
    rng = random.Random(0)
    for _ in range(500):
        number = Fraction(rng.randint(-999, 999), rng.choice([1, 2, 3, 64, 625])) * Fraction(10) ** rng.randint(-30, 30)
        assert Fraction(rational.number_text(number)) == number


def test_an_integer_too_long_for_str():
    assert rational.integer_text(-(10**5000)) == "-1" + "0" * 5000


def test_rounding_goes_the_way_asked():
    for number in Fraction(2, 3), Fraction(-2, 3), Fraction(10**400, 7), Fraction(1, 3 * 10**400):
        low, high = (rational.rounded(number, 3, up=up) for up in (False, True))
        assert low < number < high < low + abs(number) / 99


def test_simplest_between_has_the_smallest_denominator():
    rng = random.Random(0)
    for _ in range(300):
        low = Fraction(rng.randint(-300, 300), 97)
        high = low + Fraction(rng.randint(0, 20), 200)
        found = rational.simplest_between(low, high)
        assert low <= found <= high
        assert all(math.ceil(low * d) > high * d for d in range(1, found.denominator))


def test_exact_roots():
    for degree in 2, 3, 17:
        for base in Fraction(2), Fraction(10**20 + 1, 3):
            assert rational.exact_root(base**degree, degree) == base
            assert rational.exact_root(base**degree + 1, degree) is None
    assert rational.exact_root(Fraction(2), 10**100) is None
