"""Each rewrite of a formula's tree, against the formula as it was typed, in mpmath."""

import mpmath as mp
import numpy as np
import pytest

from actcli.core import get
from actcli.core.arithmetic.goals import Within
from actcli.core.arithmetic.pairs import nearest
from actcli.core.formula.basis import BASIS
from actcli.core.formula.expression import Expression
from actcli.core.formula.textbook import Rules
from actcli.core.formula.tidying import tidy
from actcli.core.formula.tree import X, apply, node, number
from tests import reference

# No float holds either operand, and each takes both signs.
OPERANDS = {"U": "(x/3)", "V": "((1 - x)/7)"}
POINTS = [-40.3, -9.1, -3.2, -2.8, -0.4, -1e-9, 1e-12, 0.2, 0.7, 1.6, 4.3, 36.1]

NAMES = reference.BASIS | {"clip": reference.clip, "sign": mp.sign, "pi": mp.pi}


@pytest.fixture(autouse=True)
def precisely():
    with mp.workprec(640):
        yield


def spelled(template):
    return "".join(OPERANDS.get(character, character) for character in template)


def true_values(template, order=0):
    """Python reads the text, with mpmath's functions, so nothing is shared with our parser or rules."""

    def function(x):
        y = eval(spelled(template), NAMES | {"x": x})
        return mp.nan if isinstance(y, mp.mpc) else mp.mpf(y)

    return [
        mp.diff(function, mp.mpf(x), order, h=mp.ldexp(1, -100)) if order else function(mp.mpf(x))
        for x in POINTS
    ]


def assert_equal_to(template, expression, order=0):
    """By Arb alone, so that a wrong rule cannot hide behind rounding."""
    x, true = np.array(POINTS), true_values(template, order)
    with np.errstate(all="ignore"):
        by_arb = nearest(expression.evaluate_exactly(x, Within(0).agree))
    assert max(map(reference.ulp_error, by_arb, true)) <= 0.51
    assert sum(not mp.isnan(each) for each in true) >= 4


def assert_right_with_both_derivatives(template):
    function = get(f"f = {spelled(template)}")
    for order in range(3):
        assert_equal_to(template, function.expression.differentiate(order), order)
        got = function.evaluate(np.array(POINTS), order)
        assert max(map(reference.ulp_error, got, true_values(template, order))) <= 1


def basic_functions_in(template):
    return {each.value for each in get(f"f = {spelled(template)}").expression.steps if each.op == "apply"}


@pytest.mark.parametrize(
    ("template", "becomes"),
    [
        ("log(1 + exp(U))", "softplus"),
        ("log(exp(U) + 1)", "softplus"),
        ("log1p(exp(U))", "softplus"),
        ("exp(U)/(1 + exp(U))", "sigmoid"),
        ("1/(1 + exp(U))", "sigmoid"),
        ("V/(exp(-U) + 1)", "sigmoid"),
        ("exp(V)/(1 + exp(U))", "exp sigmoid"),
        ("1 + erf(U)", "erfc"),
        ("erf(-U) + 1", "erfc"),
        ("1 + tanh(U)", "sigmoid"),
        ("exp(U) - 1", "expm1"),
        ("1 - exp(U)", "expm1"),
        ("1 - erf(U)", "erfc"),
        ("1 - sigmoid(U)", "sigmoid"),
        ("1 - 1/(1 + exp(U))", "sigmoid"),
        ("log(1 + U)", "log1p"),
        ("log(U*V + 1)", "log1p"),
        ("log(sigmoid(U))", "softplus"),
        ("log(1 - exp(U))", "exp expm1 log log1p"),
        ("U - tanh(U)", "tanh_shrink"),
        ("tanh(U) - U", "tanh_shrink"),
        ("sqrt(2 + U*U) + U", "sqrt"),
        ("U + sqrt(U**2 - 1)", "sqrt"),
        ("U/sqrt(U*U + 2)", "sqrt"),
        ("U/(abs(U) + 2)", ""),
        ("log(cosh(U))", "cosh log"),
    ],
)
def test_an_identity_gives_the_stable_form_and_keeps_the_function(template, becomes):
    assert basic_functions_in(template) == set(becomes.split())
    assert_right_with_both_derivatives(template)


@pytest.mark.parametrize(
    "template",
    [
        "log(2 + exp(U))", "log(V + exp(U))", "log1p(-exp(U))", "exp(U)/(2 + exp(U))", "exp(U)/(1 - exp(U))",
        "(1 + exp(U))/V", "V/(1 + sinh(U))", "sqrt(1 + exp(U))", "V + erf(U)", "1 + erfc(U)", "erf(U) - 1",
        "2 - erf(U)", "1 - erfc(U)", "1 - tanh(U)", "tanh(U) - 1", "exp(U) - V", "V - exp(U)", "sigmoid(U) - 1",
        "V - sigmoid(U)", "log(1 - U)", "log(exp(U) - 1)", "log(-sinh(U))", "log(tanh(U))",
        "V/sqrt(U*U + 9)", "U/sqrt(U*U - 1)", "U/sqrt(U*V + 900)", "U/sqrt(U*U + V*V)", "V/(1 + abs(U))", "U/(V + abs(U))",
        "U/(-1 + abs(U))", "V + sqrt(U*U + 2)", "U - sqrt(U*U + 2)", "V - tanh(U)", "U + tanh(U)", "log(cosh(U) + V*V)",
    ],
)  # fmt: skip
def test_a_near_miss_is_not_mistaken_for_an_identity(template):
    assert_right_with_both_derivatives(template)


@pytest.mark.parametrize(
    "template",
    [
        "abs(U)*V", "max(U, V)**2", "min(U, V)**2", "clip(U, -1, V*V)", "sign(U)*V", "U**2", "U**7", "U**64", "U**65",
        "U**-3", "U**0 + V", "U**(1/2)", "U**V", "2**U", "(3 - 1)*U/(2*4 + -1)", "U - U + V/V + x", "U*V", "U/V", "-U*x",
        "0*U + 1*V/1 - 0", "U*U if U < V else V", "U*U if U <= V else V", "U*U if U > V else V", "U*U if U >= V else V",
        "U if U == V else V*V", "U if U != V else V*V", "U if not U > V else V*V", "U if U > -1 and V > 0 else V*V",
        "U if U < -1 or V < 0 else V*V", "U*V if -1 < U < V else 0",
    ],
)  # fmt: skip
def test_lowering_and_differentiating_keep_the_function(template):
    assert_right_with_both_derivatives(template)


@pytest.mark.parametrize("comparison", ["<", "<=", ">", ">=", "==", "!="])
def test_a_comparison_of_equal_inexact_sides(comparison):
    expected = [eval(f"{x} {comparison} 3") for x in (2, 3, 4)]
    assert get(f"1 if x/7 {comparison} (x + 3)/14 else 0")([2, 3, 4]).tolist() == expected


@pytest.mark.parametrize("name", BASIS)
def test_each_basic_function_and_its_slopes(name):
    tree = apply(name, node("div", X, number(3)))
    for order in range(3):
        assert_equal_to(f"{name}(U)", Expression(tree).differentiate(order), order)


@pytest.mark.parametrize(
    "template",
    [
        "tanh(U)*V", "sigmoid(U)/V", "abs(U)*U", "max(U, V)*x", "min(U, V)*x", "clip(U, -1, V*V)", "sign(U)*U*V",
        "U*U if U > V else V", "sqrt(U*U + 1)*U/sqrt(U*U + 1)**3", "U*V - V*U*3 + (x - (V - 2))", "-(-U)**3/(2*V)**2",
    ],
)  # fmt: skip
def test_the_printed_derivative_is_the_derivative(template):
    printed = tidy(Rules().derivative(get(f"f = {spelled(template)}").tree))
    assert_equal_to(template, Expression.of(printed, {}), order=1)
