"""Whatever act prints as a formula has the values of `eval`, which other tests hold to mpmath."""

import math
import random

import numpy as np
import pytest

from actcli.core import get
from actcli.core.functions.catalogue import ACTIVATIONS
from actcli.curves.reports.catalogue import settings_text
from actcli.curves.reports.formula_text import derivative_of, formula_of
from actcli.errors import ActError
from tests.curves.notations import by_act, by_c, by_numpy, printed
from tests.kernels.compiling import needs_cc

pytestmark = pytest.mark.filterwarnings("ignore::actcli.errors.UnsettledWarning")

CORNERS = np.array([-3, -2, -1, -0.5, -1e-6, 0, 0.5, 1, 3, 6])
BETWEEN = np.array([-7.3, -2.6, -1.4, -0.7, -0.2, 0.15, 0.8, 1.7, 4.4, 11.9])
EVERYWHERE = np.concatenate([CORNERS, BETWEEN])


def assert_same(got, expected, text, tolerance):
    np.testing.assert_allclose(got, expected, rtol=tolerance, atol=0, err_msg=text)


def assert_same_in_float64(got, expected, text):
    """x - tanh(x) cancels at -1e-6, where it is good only to an ULP of x."""
    np.testing.assert_allclose(got, expected, rtol=1e-9, atol=np.spacing(1e-6), err_msg=text)


@pytest.mark.parametrize("function", ACTIVATIONS, ids=lambda function: function.name)
def test_the_card_and_the_list_read_back(function):
    settings = settings_text(function).split(", ")
    for order, text in enumerate([formula_of(function), derivative_of(function)]):
        given = ",".join(each for each in settings if each and each.partition("=")[0] in text)
        again = get(f"{text}:{given}" if given else text)
        assert_same(again(EVERYWHERE), function.evaluate(EVERYWHERE, order), text, 1e-13)


@pytest.mark.parametrize("function", ACTIVATIONS, ids=lambda function: function.name)
def test_the_catalogue_reads_back_from_text_latex_and_numpy(function):
    for order in range(3):
        expected = function.evaluate(EVERYWHERE, order)
        for form in ("text", "latex"):
            assert_same(by_act(text := printed(function, form, order), EVERYWHERE), expected, text, 1e-12)
        assert_same_in_float64(
            by_numpy(text := printed(function, "numpy", order), EVERYWHERE), expected, text
        )


@pytest.mark.parametrize("form", ["numpy", "torch", "c"])
def test_act_reads_its_own_code(form):
    for function in ACTIVATIONS:
        for order in range(2):
            text = printed(function, form, order)
            assert_same(by_act(text, BETWEEN), function.evaluate(BETWEEN, order), text, 1e-12)


@needs_cc
def test_the_catalogue_in_c(tmp_path):
    wanted = [(function, order) for function in ACTIVATIONS for order in range(3)]
    texts = [printed(function, "c", order) for function, order in wanted]
    for (function, order), text, got in zip(wanted, texts, by_c(texts, EVERYWHERE, tmp_path), strict=True):
        assert_same_in_float64(got, function.evaluate(EVERYWHERE, order), text)


def test_the_catalogue_in_pytorch():
    torch = pytest.importorskip("torch")
    for function in [*ACTIVATIONS, *map(get, ["clip(x, -1, x^2)", "logaddexp(1, x)", "min(2, max(x, x^3))"])]:
        for order in range(3):
            text = printed(function, "torch", order)
            got = eval(text, {"torch": torch, "x": torch.tensor(EVERYWHERE)})
            assert got.dtype == torch.float64
            assert_same_in_float64(got.numpy(), function.evaluate(EVERYWHERE, order), text)


@pytest.mark.parametrize("text", ["elu", "cbrt(x)", "sqrt(x) if x > 1 else x", "0 if x < 0 else x^1.5"])
def test_autograd_gets_no_nan_from_a_piece_that_is_not_taken(text):
    torch = pytest.importorskip("torch")
    x = torch.tensor([-8.0, 1000.0], requires_grad=True)
    eval(printed(get(text), "torch"), {"torch": torch, "x": x}).sum().backward()
    np.testing.assert_allclose(x.grad, get(text).deriv([-8, 1000]), rtol=1e-3)


@pytest.mark.parametrize(
    "name", ["gelu", "gelu_tanh", "silu", "mish", "softplus", "log_sigmoid", "sigmoid", "tanh"]
)
def test_code_keeps_its_digits_in_the_tails(name):
    x = np.array([-200, -20, -1e-12, 20, 200, 800])
    for order in range(2):
        text = printed(get(name), "numpy", order)
        assert_same(by_numpy(text, x), get(name).evaluate(x, order), text, 1e-11)


UNARY = [
    "exp",
    "expm1",
    "log",
    "log1p",
    "sqrt",
    "sin",
    "cos",
    "tan",
    "atan",
    "asinh",
    "sinh",
    "cosh",
    "sech",
    "tanh",
    "sigmoid",
    "softplus",
    "erf",
    "erfc",
    "Phi",
    "abs",
    "sign",
    "cbrt",
    "exp2",
    "log2",
    "square",
    "relu",
    "relu6",
    "elu",
    "gelu",
    "mish",
    "hard_swish",
    "leaky_relu",
    "sigmoid'",
    "relu'",
    "-",
]
BINARY = [
    *["({} + {})", "({} - {})", "({} * {})", "({} / {})"] * 3,
    *["max({}, {})", "min({}, {})", "clip({}, -1, {})", "logaddexp({}, {})", "copysign({}, {})"],
    "({} if x > 0.5 else {})",
    "({} if x == 0 or not -1 <= x < 1 else {})",
    "(({} < 1) * {})",
]


def random_formula(rng, depth):
    kind = rng.random()
    if depth == 0 or kind < 0.1:
        return rng.choice(["x"] * 8 + ["a", "beta", "1", "2", "0.1", "1.5", "2.5e-5", "pi", "(e)"])
    inner = random_formula(rng, depth - 1)
    if kind < 0.45:
        return f"{rng.choice(UNARY)}({inner})"
    if kind < 0.57:
        return f"({inner})^{rng.choice([2, 3, -1, -2, 0.5, 1.5, 'a'])}"
    return rng.choice(BINARY).format(inner, random_formula(rng, depth - 1))


def random_functions(seeds):
    for seed in seeds:
        text = random_formula(random.Random(seed), 3)
        given = [
            f"{name}={value}" for name, value in {"a": 2, "beta": -0.75}.items() if name in words_of(text)
        ]
        if "x" in words_of(text) and "sin(pi)" not in text:  # whose sign no precision settles
            yield get(f"f = {text}" + (":" + ",".join(given) if given else ""))


def words_of(text):
    return "".join(each if each.isalnum() else " " for each in text).split()


def steady(function, order, x):
    """Where the value is moderate and no rounding moves it much, so that plain float64 can be compared."""
    y = function.evaluate(x, order)
    beside = [function.evaluate(x * (1 + side * 1e-9), order) for side in (-1, 1)]
    return (abs(y) < 1e6) & (abs(function(x)) < 1e6) & np.isclose(*beside, rtol=1e-5, atol=1e-9)


def suits_float64(text, x):
    """Where no step cancels, as a longer float would show, and none divides by a zero, which has a sign."""
    suits = np.isclose(
        by_numpy(text, x), by_numpy(text, x.astype(np.longdouble)), 1e-8, 1e-10, equal_nan=True
    )
    for at in range(len(x)):
        with np.errstate(all="ignore", divide="call", call=lambda *_, at=at: suits.put(at, False)):
            eval(text, {"np": np, "math": math, "x": x[at : at + 1]})
    return suits


@needs_cc
@pytest.mark.parametrize("share", range(4))
@np.errstate(all="ignore")
def test_random_formulas_and_their_derivatives_read_back(share, thorough, tmp_path):
    x, in_c, too_long = np.array([-2.6, -1, -0.7, 0, 0.15, 0.5, 1, 1.7]), [], 0
    is_between = np.isin(x, BETWEEN)
    for function in random_functions(range(share, 3000 if thorough else 100, 4)):
        wanted = [(0, None), (1, None), (2, None), *((1, name) for name in function.settings)]
        for order, wrt in wanted:
            derivative, along_x = function.derivative_along(wrt, order)
            expected = derivative.evaluate(x, along_x)
            try:
                texts = {
                    form: printed(function, form, order, wrt) for form in ("text", "latex", "numpy", "c")
                }
            except ActError:
                too_long += 1
                continue
            where, has_value = f"{function.spelling}, order {order} along {wrt}: ", np.isfinite(expected)
            for text in (texts["text"], texts["latex"]):
                got = by_act(text, x)
                np.testing.assert_allclose(
                    got[has_value], expected[has_value], 1e-9, 1e-13, err_msg=where + text
                )
                assert not np.isfinite(got[np.isnan(function(x))]).any(), where + text
            compared = is_between & steady(derivative, along_x, x) & suits_float64(texts["numpy"], x)
            got = by_numpy(texts["numpy"], x)
            np.testing.assert_allclose(
                got[compared], expected[compared], 1e-6, 1e-8, err_msg=where + texts["numpy"]
            )
            in_c.append((texts["c"], expected, compared))
    for (text, expected, compared), got in zip(
        in_c, by_c([each[0] for each in in_c], x, tmp_path), strict=True
    ):
        np.testing.assert_allclose(got[compared], expected[compared], 1e-6, 1e-8, err_msg=text)
    assert sum(compared.sum() for *_, compared in in_c) > 2 * len(in_c)
    assert len(in_c) > 50 and too_long < len(in_c) / 20
