"""A limit is right or NaN. The expected ones are textbook limits."""

import math

import mpmath as mp
import numpy as np
import pytest

from actcli.core import get
from actcli.core.formula.asymptotics import limit_at_infinity
from actcli.core.formula.exact import nearest_pair
from actcli.core.functions.catalogue import ACTIVATIONS
from actcli.errors import UnsettledWarning

INF, NAN = math.inf, math.nan


@pytest.mark.parametrize(
    ("text", "left", "right"),
    [
        ("x^0.01/log(x)^20", NAN, INF),
        ("log(x)^20/x^0.01", NAN, 0),
        ("log(log(log(x)))", NAN, INF),
        ("1 + 1/log(log(x))", NAN, 1),
        ("x/(abs(x) + exp(3e13))", -1, 1),
        ("x/(x + exp(5e11)^60)", 1, 1),
        ("x*exp(-5e11)^60", -INF, INF),
        ("x*(1 + exp(-1e4)) - x", -INF, INF),
        ("(1 + 1/x)^x", math.e, math.e),
        ("x*((1 + 1/x)^x - e)", -math.e / 2, -math.e / 2),
        ("sqrt(x^2 + x) - x", INF, 0.5),
        ("sqrt(2*x^2 + 1) - sqrt(2)*x", INF, 0),
        ("x*(atan(x) - pi/2)", INF, -1),
        ("x*(atan(x) + pi/2)", -1, INF),
        ("max(log(relu(x)), -5)*x/(x + 1)", -5, INF),
        ("x^3*(1/x - sin(1/x))", 1 / 6, 1 / 6),
        ("x^4*(cos(1/x) - exp(-1/(2*x^2)))", -1 / 12, -1 / 12),
        ("x*erf(1/x)", 2 / math.sqrt(math.pi), 2 / math.sqrt(math.pi)),
        ("x^2*(x*Phi(-x)/Phi'(x) - 1)", -INF, -1),
        ("log(Phi(x))/x^2", -0.5, 0),
        ("exp(x + exp(-x)) - exp(x)", INF, 1),
        ("log(cosh(x)) - abs(x)", -math.log(2), -math.log(2)),
        ("log(softplus(x))/x", 1, 0),
        ("log(1 - tanh(x))/x", 0, -2),
        ("log(x)*0 + tanh(exp(x + 1/x))", NAN, 1),
        ("log(relu(x))", -INF, INF),
        ("(x^2)^0.5/x", -1, 1),
        ("x^101/x^100", -INF, INF),
        ("sin(x)", NAN, NAN),
        ("x*sin(x)", NAN, NAN),
        ("x*(1 + sin(x))", NAN, NAN),
        ("x*(2 + sin(x))", -INF, INF),
        ("x + sin(x)^2", -INF, INF),
        ("abs(sin(x))/x", 0, 0),
        ("sign(sin(x))", NAN, NAN),
        ("sin(log(log(abs(x))))", NAN, NAN),
    ],
)
def test_limits(text, left, right):
    np.testing.assert_allclose(get(text)([-INF, INF]), [left, right], rtol=3e-16)


def test_the_series_and_the_quick_route_agree_on_the_catalogue():
    for function in ACTIVATIONS:
        for order in range(3):
            root = function.expression.differentiate(order).root
            by_series = [nearest_pair(limit_at_infinity(root, side))[0] for side in (-1, 1)]
            np.testing.assert_equal(
                by_series, function.evaluate(np.array([-INF, INF]), order) + 0.0, function.name
            )


@pytest.mark.parametrize(
    ("text", "order", "x", "expected"),
    [
        ("sqrt(x^4)", 1, 0, 0),
        ("sqrt(x^4)", 2, 0, 2),
        ("x*sqrt(x)", 1, 0, 0),
        ("x*sqrt(x)", 2, 0, INF),
        ("(1 - x)*sqrt(1 - x) + 3*x", 1, 1, 3),
        ("sqrt(x^2)", 1, 0, NAN),
        ("sqrt(x)", 1, 0, INF),
        ("sin(x)/x", 1, 0, NAN),
    ],
)
def test_a_slope_where_the_chain_rule_meets_zero_times_infinity(text, order, x, expected):
    np.testing.assert_equal(get(text).evaluate(np.array([float(x)]), order), [expected])


def test_a_slope_at_a_patched_point_is_never_read_off_the_values_beside_it():
    assert get("0 if x == 0 else x/log(abs(x))").deriv(0) == 0
    with pytest.warns(UnsettledWarning):
        assert math.isnan(get("0 if x == 0 else x*sin(log(abs(x)))").deriv(0))


def test_a_slope_that_does_not_exist_gets_a_note(act):
    done = act("eval 'sqrt(x^2)' --deriv 0")
    assert (done.out, done.err) == ("nan\n", "act: sqrt(x^2) has a corner at 0, so it has no slope there.\n")
    assert act("eval 'sqrt(x^4)' --deriv 0").err == ""


@pytest.mark.parametrize("x", [-1.5e5, -1e7, -1e30, -1e150])
def test_the_logarithm_of_the_far_normal_tail(x):
    with mp.workprec(1200):
        t = mp.mpf(-x)
        mills = t + 1 / (t + 2 / (t + 3 / (t + 4 / (t + 5 / t))))  # Laplace's continued fraction
        true = -t * t / 2 - mp.log(mills * mp.sqrt(2 * mp.pi))
    function = get("log(Phi(x))")
    assert (function(x), function.deriv(x)) == (float(true), float(mills))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_tie_that_no_precision_proves_is_rounded_to_even(dtype):
    x = np.linspace(1.01, 2.9, 40).astype(dtype)
    assert (get("sqrt(x + 1)^2")(x) == x + 1).all()
