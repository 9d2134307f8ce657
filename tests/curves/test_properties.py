"""The claims of `info` and `compare`, against published and closed-form values."""

import math

import mpmath as mp
import pytest

from actcli.core import CATALOGUE, get
from tests import reference
from tests.curves.asking import figures


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("sigmoid", {"max_slope": 0.25, "max_slope_x": 0, "saturates_above": 5.986, "saturates_below": -5.986, "mean": 0.5}),
        ("step", {"min": 0, "max": 1, "max_slope": 0, "monotone": True}),
        ("tanh", {"gain": 1.5925, "mean": 0, "zero_centred": True}),
        ("relu", {"gain": 1.4142, "mean": 0.3989, "zero_centred": False, "saturates_below": 0, "saturates_above": None}),
        ("elu", {"mean": 0.1605, "zero_centred": False, "saturates_below": math.log(0.01)}),
        ("elu --alpha 3", {"min": -3, "max_slope": 3, "max_slope_x": 0}),
        ("selu", {"mean": 0, "gain": 1}),
        ("gelu", {"gain": 1.5335, "extremum_x": -0.75179, "min": -0.16997, "monotone": False, "max_slope_x": 2**0.5}),
        ("silu", {"gain": 1.6765}),
        ("silu:100", {"extremum_x": -0.01278465}),
        ("exp", {"mean": math.exp(0.5), "gain": math.exp(-1), "max": "inf"}),
        ("prelu:-1", {"min": 0, "monotone": False, "extremum_x": 0}),
        ("threshold:1,5", {"min": 1, "monotone": False}),
        ("hard_tanh:1,2", {"max_slope": 1, "max_slope_x": None}),
        ("threshold:20", {"zero_centred": False}),
        ("hard_swish", {"min": -0.375, "max_slope": 1.5, "max_slope_x": 3}),
        ("sigmoid --dtype f16", {"at_limit_above": math.log(2**12 - 1)}),
        ("sigmoid --dtype bf16", {"at_limit_above": math.log(2**9 - 1)}),
        ("sigmoid --dtype f32", {"at_limit_above": 17.33, "at_limit_below": -150 * math.log(2)}),
        ("sigmoid --dtype f64", {"at_limit_above": 37.43}),
        ("exp --dtype f16", {"at_limit_above": 11.09}),
    ],
)  # fmt: skip
def test_info_figures(act, line, expected):
    (row,) = figures(act, f"info {line}")
    for name, value in expected.items():
        assert row[name] == (pytest.approx(value, rel=2e-4) if type(value) in (int, float) else value), name


@pytest.mark.parametrize("text", ["mish", "hard_shrink:0.7", "softplus:30"])
def test_the_mean_agrees_with_quadrature(act, text):
    function = get(text)
    mean = mp.quad(lambda x: reference.true_value(function, x, 80) * mp.npdf(x), [-14, -0.7, 0, 0.7, 14])
    assert figures(act, f"info {text}")[0]["mean"] == pytest.approx(float(mean), abs=1e-12)


@pytest.mark.parametrize(
    ("name", "words"),
    [("sigmoid", "(0, 1)"), ("relu", "[0, ∞)"), ("relu6", "[0, 6]"), ("elu", "(-1, ∞)"), ("softsign", "(-1, 1)"), ("step", "{0, 1}"), ("threshold:1,5", "(1, ∞)"), ("log_sigmoid", "(-∞, 0)")],
)  # fmt: skip
def test_ranges_say_whether_their_ends_are_reached(act, name, words):
    assert f"| range | {words} |" in act(f"info {name} --format markdown").out.replace("\\", "")


@pytest.mark.parametrize("function", CATALOGUE, ids=repr)
def test_every_function_has_a_card_that_fits(act, function):
    done = act(f"info {function.name}")
    assert (done.status, done.err) == (0, "")
    assert all(word in done.out for word in ("formula", "strengths", "weaknesses", "┌"))
    assert max(map(len, done.out.splitlines())) <= 80


def test_the_largest_gap_is_refined(act):
    first, second = figures(act, "compare gelu gelu_tanh --time")
    assert (second["max_gap"], second["max_gap_x"]) == pytest.approx((4.7324e-4, 2.6989), rel=2e-5)
    assert first["max_gap"] == 0 < first["ns_per_value"]
    assert "±2.6989" in act("compare gelu gelu_tanh -o gap.svg").out


def test_the_gap_at_a_jump(act):
    assert figures(act, "compare relu threshold:0.3")[1]["max_gap"] == 0.3
