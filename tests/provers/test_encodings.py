"""Claims that fail only at the very edge of what a solver is told, so that one case left out would prove them."""

import pytest

import uatproof as up


@pytest.mark.parametrize("root", ["sqrt(x - 1/7)", "(x - 1/7)^(1/3)", "(x - 1/7)^(3/2)"])
def test_z3_knows_that_a_root_can_be_zero(root):
    assert up.check(f"y = {root}", satisfies="y > 0", on="[1/7, 1]", method="z3").verdict == "refuted"
    assert up.check(f"y = {root}", satisfies="y > 0", on="(1/7, 1]", method="z3")
