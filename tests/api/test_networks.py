from fractions import Fraction

import numpy as np
import pytest
import sympy

import uatproof as up


def test_outputs_are_exact():
    net = up.network("y1 = 0.1a + 0.2b; y2 = sqrt(a + b)")
    assert net(1, 1) == (Fraction(3, 10), sympy.sqrt(2))
    assert net(2, 2)[1] == 2
    assert (net.inputs, net.outputs, net.parameters) == (("a", "b"), ("y1", "y2"), ())


@pytest.mark.parametrize(
    "call", [lambda f: f(1, 3), lambda f: f([1, 3]), lambda f: f(np.array([1, 3])), lambda f: f(1, b=3)]
)
def test_inputs_go_by_position_list_or_name(call):
    assert call(up.network("y = a - b")) == -2


def test_widths_count_the_units_at_each_depth():
    assert up.network("a = relu(x); b = relu(-x); c = relu(a - 1); y = c + b + x").widths == [2, 1, 1]


def test_parameters_go_by_name():
    assert up.network("parameters: w; y = w x")("1/3", w=6) == 2


@pytest.mark.parametrize("call", [lambda f: f(1), lambda f: f(1, 2, 3), lambda f: f(1, a=2), lambda f: f(1, 2, c=3)])
def test_the_wrong_values_are_refused(call):
    with pytest.raises(up.InputError, match="takes a, b"):
        call(up.network("y = a - b"))


def test_an_undefined_output_is_an_error_and_an_untaken_branch_is_not():
    with pytest.raises(up.InputError, match="undefined at x = 0"):
        up.network("y = 0 * (1/x)")(0)
    assert up.network("y = if(x == 0, 7, 1/x)")(0) == 7


def test_connectives_take_signs():
    net = up.network("y = a and b")
    assert [net(*point) for point in [(1, 1), (1, 0), (1, -1), (-1, -1)]] == [1, 0, 0, 0]
    with pytest.raises(up.InputError, match="truth value"):
        net(0, -1)


def test_a_recurrent_network_runs_on_a_sequence():
    adder = up.network("carry = majority(a, b, prev(carry)); y = a xor b xor prev(carry)")
    assert adder.run([(1, 1), (1, 0), (0, 0)]) == [0, 0, 1]
    with pytest.raises(up.InputError, match="run"):
        adder(1, 1)


@pytest.mark.parametrize("name", ["n.net", "n.yaml", "n.json"])
def test_a_composition_is_saved_without_loss(name, tmp_path):
    net = up.network([([["1/3", 1e-30]], [0.1], "tanh")]).then("y = relu(2x - 1)")
    net.save(tmp_path / name)
    assert up.check(tmp_path / name, equals="relu(2 tanh(x1/3 + 1e-30 x2 + 0.1) - 1)", on="reals")
    assert not up.check(tmp_path / name, equals="relu(2 tanh(x1/3 + 0.1) - 1)", on="{2}")


@pytest.mark.parametrize(("limit", "name"), [("FORMULA_CHARACTERS", "a.net"), ("FILE_BYTES", "a.json")])
def test_no_file_is_saved_that_could_not_be_read_back(tmp_path, monkeypatch, limit, name):
    net = up.network("y = step(x1 + x2 - 1.5)")
    monkeypatch.setattr(f"uatproof.limits.{limit}", 10)
    with pytest.raises(up.InputError, match="read back"):
        net.save(tmp_path / name)
    assert not list(tmp_path.iterdir())
