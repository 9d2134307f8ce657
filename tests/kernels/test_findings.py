"""What a check says beside its verdict: causes, the least --atol, truncation, and results out of range."""

import re

import numpy as np
import pytest

X = np.float32(np.r_[np.linspace(-110, 110, 8001), np.linspace(-3, 3, 20_001), np.geomspace(1e-9, 1, 500)])


def said(act, line, kernel, x=X):
    with np.errstate(all="ignore"):
        np.savez("a.npz", x=x, y=kernel(x))
    return act(f"check {line} -i a.npz:x --got a.npz:y --format csv").err


def exactly(kernel):
    return lambda x: kernel(x.astype(float)).astype("f4")


def exp(x):
    """Correctly rounded, so that no result depends on the processor."""
    return exactly(np.exp)(x)


def silu_slope(x):
    return (x * (1 / (1 + exp(x))) + 1) / (1 + exp(-x))


@pytest.mark.parametrize(
    ("line", "kernel", "words"),
    [
        ("silu", lambda x: x / (1 + exp(-x)), "only at x ≤ -88.7"),
        ("sigmoid", lambda x: exp(x) / (1 + exp(x)), "only at x ≥ 88.7"),
        (
            "sigmoid",
            lambda x: 1 / (1 + exp(-x)),
            "only where the result is subnormal. If the hardware flushes",
        ),
        ("elu", lambda x: np.where(x > 0, x, exp(x) - 1), "only beside the root at x = 0."),
        ("silu --deriv --range -10:10", silu_slope, "only beside the root at x = -1.278."),
        ("tanh", lambda x: (exp(2 * x) - 1) / (exp(2 * x) + 1), "failures are at x ≥ 44.3"),
        ("tanh", lambda x: (exp(2 * x) - 1) / (exp(2 * x) + 1), "failures are beside the root at x = 0."),
    ],
)
def test_a_failure_names_its_cause(act, line, kernel, words):
    assert words in said(act, line, kernel)


def test_a_failure_at_infinite_inputs_alone(act):
    x = np.float32([-np.inf, 1, 2])
    words = said(act, "silu", lambda x: x / (1 + exp(-x)), x)
    assert "only at infinite or NaN inputs" in words
    assert "--atol" not in words


@pytest.mark.parametrize(
    ("line", "kernel"),
    [
        ("tanh", exactly(lambda x: np.tanh(x) * 1.001)),
        ("tanh --range -1:1", exactly(lambda x: np.tanh(x) * (1 + 5e-6))),  # its ULPs do not soar at the root
        ("tanh", exactly(lambda x: np.where(abs(x) < 0.5, x * 0.99, np.tanh(x)))),  # no rounding is so large
        ("tanh", exactly(lambda x: np.tanh(x) + 1e-6 * (abs(x - 0.6) < 0.1))),  # it does not peak at the root
        ("tanh", exactly(lambda x: np.tanh(x) * (abs(x - 20) > 0.1))),  # it recovers
        ("sigmoid --range -80:80", lambda x: 1 - 1 / (1 + exp(x))),  # it cancels gradually
    ],
)
def test_no_cause_is_named_where_none_shows(act, line, kernel):
    first, last = said(act, line, kernel).splitlines()[-2:]
    assert "--atol" in first
    assert last.startswith("FAIL")
    assert not re.search("root|overflow|subnormal", said(act, line, kernel))


@pytest.mark.parametrize("more", ["", "--rtol 1e-6"])
def test_the_atol_that_is_named_is_the_least_that_passes(act, more):
    line = f"silu --deriv --range -10:10 {more}"
    atol = float(re.search(r"--atol (\S+)\.", said(act, line, silu_slope))[1])
    assert "PASS" in said(act, f"{line} --atol {atol}", silu_slope)
    assert "FAIL" in said(act, f"{line} --atol {atol * 0.989}", silu_slope)


def test_no_atol_is_named_where_none_would_do(act):
    assert "--atol" not in said(act, "sigmoid", lambda x: exp(x) / (1 + exp(x)))


@pytest.mark.parametrize(
    ("cut", "words"),
    [(np.trunc, "truncated toward 0"), (np.floor, "truncated downward"), (np.rint, None)],
)
def test_truncation_is_told_from_rounding(act, cut, words):
    def kernel(x):
        fraction, exponent = np.frexp(np.sin(x.astype(float)))
        return np.ldexp(cut(fraction * 2**24), exponent - 24).astype("f4")

    found = said(act, "sin(x)", kernel)
    assert words in found if words else "truncated" not in found


def test_a_bias_or_a_noisy_kernel_is_not_truncation(act):
    assert "truncated" not in said(act, "sin(x)", exactly(lambda x: np.sin(x) * (1 - 2e-7)))
    assert "truncated" not in said(act, "sin(x)", exactly(lambda x: np.sin(x) * (1 - 1e-8)))


def test_results_outside_the_range_are_named_even_on_a_pass(act):
    words = said(act, "tanh", exactly(lambda x: np.tanh(x) * (1 + 1e-7 * (x > 0))))
    assert "1.00000012 is outside the function's range, which ends at 1." in words
    assert "PASS" in words
    assert "outside" not in said(act, "tanh --range -2:2", exactly(lambda x: np.tanh(x) * (1 + 1e-7)))
    silu = exactly(lambda x: x / (1 + np.exp(-x)))
    assert "outside" not in said(
        act, "silu", lambda x: silu(x) * np.float32(1 + 1e-7)
    )  # a ULP under its minimum
    assert "ends at -0.27846" in said(act, "silu", lambda x: silu(x) * np.float32(1.01))
    assert "ends at 0." in said(
        act, "log_softmax", lambda _: np.float32([[1e-9, -50]]), np.float32([[50, 0]])
    )
