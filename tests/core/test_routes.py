"""Each route of the evaluator: that it rounds correctly, agrees with the others, and keeps values from Arb."""

import math
import random
import warnings
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest

from actcli.core import get
from actcli.core.arithmetic.number_formats import FLOAT32, FLOAT64, FORMATS
from actcli.core.formula.expression import Expression
from actcli.core.functions.catalogue import ACTIVATIONS
from tests import reference, samples
from tests.core.test_formulas import random_formula

SPECIAL = [0.0, -0.0, math.inf, -math.inf, math.nan, 1, -1, 3, -3, 6, 0.5, -2]
NAMES = reference.BASIS | {"gelu": reference.gelu, "abs": abs}
NAMES["gelu_tanh"] = lambda x: reference.DEFINITIONS["gelu_tanh"](x)
every_function = pytest.mark.parametrize("function", ACTIVATIONS, ids=lambda function: function.label)


@pytest.fixture
def sent_to_arb(monkeypatch):
    sent, evaluate = [], Expression.evaluate_exactly
    monkeypatch.setattr(
        Expression,
        "evaluate_exactly",
        lambda self, x, agree: sent.extend(x.tolist()) or evaluate(self, x, agree),
    )
    return sent


def bits(y):
    return np.where(np.isnan(y), np.nan, y).astype(np.float64).view(np.int64).tolist()


def typed(text):
    return get("f = " + text.replace("sech2(x)", "tanh'(x)").replace("phi(x)", "Phi'(x)"))


def nearest_floats(text, x, order=0, precision=400):
    """By mpmath, with Python reading the text. Subnormal results are rounded once, too."""

    def function(x):
        return eval(text, NAMES | {"x": x})

    with mp.workprec(precision):
        step = mp.ldexp(1, -precision // 4)
        true = [mp.diff(function, each, order, h=step) if order else function(mp.mpf(each)) for each in x]
        return [
            math.copysign(math.inf if abs(y) > 1 else 0.0, mp.sign(y))
            if reference.overflows(y, "f64") or abs(y) < mp.ldexp(1, -1100)
            else float(int(mp.sign(y)) * y.man * Fraction(2) ** y.exp)
            for y in true
        ]


@every_function
def test_compiled_code_gives_numpys_bits_in_every_order_and_format(function, take_route, thorough):
    """The input is strided, and fills no whole number of vectors. NumPy's bits are held to mpmath elsewhere."""
    x = np.concatenate([samples.inputs(function, 20), SPECIAL, np.random.default_rng(0).normal(0, 3, 900)])
    x = np.repeat(x[: len(x) // 8 * 8 - 3], 2)
    for order in range(3):
        for at, number_format in enumerate(FORMATS):
            given = number_format.round(x)[::2]
            take_route("numpy")
            expected = bits(function.evaluate(given, order, number_format))
            for route in ["compiled", "without fma"][: 2 if thorough or at < 1 + (order == 0) else 1]:
                take_route(route, from_count=0 if thorough else 1000)
                assert bits(function.evaluate(given, order, number_format)) == expected, (order, number_format, route)  # fmt: skip


@pytest.mark.parametrize("share", range(4))
def test_every_route_of_a_random_formula_compiles_to_the_same_bits(share, take_route, thorough):
    rng = random.Random(share)
    x = np.array([*SPECIAL, *(rng.gauss(0, 3) for _ in range(9)), 40, -720, 720, 1e-200, -1e200, 1e-310])
    for _ in range(100 if thorough else 2):
        function, order = get(f"f = x*{random_formula(rng, 2)[0]}"), rng.randrange(2)
        number_format, found = rng.choice([FLOAT64, FLOAT32]), []
        for route in ("numpy", rng.choice(["compiled", "without fma"])):
            take_route(route)
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                found.append(bits(function.evaluate(x, order, number_format)))
        assert found[0] == found[1], function


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("text", ["tanh(x)", "log1p(x*x)", "x*Phi(x)", "erf(x)", "sin(x)"])
def test_results_that_are_hardest_to_round(text, monkeypatch, sent_to_arb):
    """Of a million inputs, those whose results lie so near a tie that the first route leaves them in doubt."""
    from actcli.core import evaluation

    hard, settle = [], evaluation._settle_from

    def watch(route, root, inputs, goal):
        hard.extend(inputs[0].tolist() if route == evaluation.FULL else [])
        return settle(route, root, inputs, goal)

    monkeypatch.setattr(evaluation, "_settle_from", watch)
    rng = np.random.default_rng(5)
    x = rng.choice([-1, 1], 1_000_000) * 10 ** rng.uniform(-4, 0.7, 1_000_000)
    y = get(f"f = {text}")(x)
    at = np.flatnonzero(np.isin(x, hard))[:300]
    assert 0 < len(hard) < len(x) / 200
    assert not sent_to_arb
    assert y[at].tolist() == nearest_floats(text, x[at].tolist())


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("text", ["3*x + 1", "x/6 + 1/2", "(x + 3)*5/3", "sign(x)*(3*x - 1/4)"])
def test_exact_ties_go_to_even_without_arb(text, sent_to_arb):
    x = 3 * np.round(np.random.default_rng(0).uniform(0, 1, 400) * 2.0**50) / 2.0**52
    x[::2] = np.random.default_rng(1).uniform(0.3, 1, 200)
    true = [eval(text.replace("1/", "Fraction(1)/"), {"x": Fraction(each), "Fraction": Fraction, "sign": lambda _: 1}) for each in x]  # fmt: skip
    assert get(text)(x).tolist() == list(map(float, true))
    assert any(abs(each - Fraction(float(each))) * 2 == math.ulp(each) for each in true)
    assert not sent_to_arb


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("exp(x)", -750, -600), ("exp(x)", 700, 715), ("-expm1(x)", 705, 715), ("sinh(x)", -715, -700),
        ("cosh(x)*exp(-x)", 700, 9000), ("x*sigmoid(x)", -760, -600), ("softplus(x)", -750, -600),
        ("sech2(x)", 300, 380), ("x*Phi(x)", -39, -35), ("Phi(x)/phi(x)", -1e5, -30), ("erfc(x)", 24, 28),
        ("log(Phi(x))", -1e5, -30), ("sqrt(softplus(x))", -1500, -600), ("tanh(exp(x))", -750, -600),
        ("x/7", 1e-310, 1e-307), ("(x - tanh(x))*2**900", 1e-200, 1e-190), ("sqrt(x*x + 1)", 1e200, 1e300),
        ("x*sigmoid(x)", -1e300, -1e14), ("x*Phi(x)", -1e6, -40),
    ],
)  # fmt: skip
def test_tails_are_correctly_rounded_without_arb(text, low, high, sent_to_arb):
    x = np.random.default_rng(0).uniform(low, high, 40)
    assert bits(typed(text)(x)) == bits(np.array(nearest_floats(text, x.tolist(), precision=1800 if "- tanh" in text else 400)))  # fmt: skip
    assert not sent_to_arb


@pytest.mark.parametrize(
    ("text", "x"),
    [
        ("exp(-690*x/tanh(x))", 0.000460183),  # a tail magnifies its argument's error
        ("Phi(x)*exp(x*x)", -31.702083),  # where the continued fraction is least accurate
        ("log(1 + x*x)", 1e200),
        *((f"{name}(x*x)/x/x", x) for name in ("expm1", "log1p", "sin", "atan", "sinh", "tanh", "erf", "softplus") for x in (1e-200, 1e-100)),
        *((f"{name}(x*x)/x", 1e200) for name in ("log", "sqrt", "atan", "softplus")),
    ],
)  # fmt: skip
def test_arguments_and_results_beyond_float64(text, x):
    assert [typed(text)(x)] == nearest_floats(text.replace("softplus(x*x)/x", "(x*x + softplus(-x*x))/x") if x > 1 else text, [x])  # fmt: skip


@pytest.mark.parametrize(
    ("text", "order", "low", "high"),
    [
        ("gelu(x) - gelu_tanh(x)", 0, 7.5, 9), ("gelu(x) - gelu_tanh(x)", 1, 5, 30), ("gelu(x) - gelu_tanh(x)", 0, 3e-4, 6e-4),
        ("x/(1 - exp(-x))", 2, -0.01, 0.01), ("erf(x)", 0, -1e-9, 1e-9), ("sin(x)", 0, -1e-20, 1e-20),
        ("tanh(x) - 1", 0, 30, 300), ("erf(x) + erfc(2*x) - 1", 0, 6, 20), ("erfc(x) - 2", 0, -20, -6),
        ("(softplus(x) - x)/3", 0, 40, 600), ("expm1(x) + sigmoid(-2*x)", 0, -300, -50),
        ("exp(x) + exp(-x/2) - 2", 0, 1e-25, 1e-20), ("x - tanh(x) - x + 1", 0, 30, 200),
        ("1.5*gelu(x)", 0, 13, 30), ("3*x*sigmoid(x)", 0, 80, 120), ("x*log(1 + tanh(exp(x)))", 1, -300, -80),
        ("log(cosh(x))", 2, 50, 300), ("log(cosh(x))", 0, 1e-20, 1e-19), ("1 - cos(x)", 0, 1e-20, 1e-19),
        ("log(Phi(x))", 0, 15, 30), ("1 - sech2(x)", 0, 1e-20, 1e-19),
        ("x - tanh(x)", 0, -1e-30, 1e-30), ("tanh(x) - x", 1, -1e-30, 1e-30), ("x + sqrt(x*x + 4)", 0, -1e30, -1e20),
        ("x + sqrt(x*x + 4)", 2, -1e20, 1e20), ("x/sqrt(1 + x*x)", 1, 1e20, 1e30), ("x/(0.3 + abs(x))", 2, -1e40, 1e40),
    ],
)  # fmt: skip
def test_formulas_that_cancel_need_no_arb(text, order, low, high, sent_to_arb):
    x = np.random.default_rng(0).uniform(low, high, 60)
    assert typed(text).evaluate(x, order).tolist() == nearest_floats(text, x.tolist(), order, 2000)
    assert not sent_to_arb


@every_function
def test_ordinary_and_masked_values_need_no_arb(function, sent_to_arb):
    x = np.random.default_rng(0).normal(0, 3, 2000)
    if function.name not in ("logit", "log1mexp", "sqrtsoftplus"):
        x = np.concatenate([x, x * 1000, [-1e4, -1e9, -3.4e38, -math.inf, math.inf, math.nan]])
    x = x if function.name in ("logit", "log1mexp", "softsign", "soft_shrink") else np.append(x, 0.0)
    for order in range(3):
        for number_format in (FLOAT64, FLOAT32):
            function.evaluate(number_format.round(x), order, number_format)
    assert len(sent_to_arb) <= 2, sent_to_arb[:5]


@pytest.mark.parametrize(
    ("text", "limits"),
    [
        ("log(x*x)/1e15", [math.inf, math.inf]),
        ("abs(x)^1e-14", None),
        ("x/(abs(x) + exp(1e11))", [-1, 1]),
        ("x^40*exp(-x*x)", [0, 0]),
        ("x*(exp(1/x) - 1)", [1, 1]),
        ("sqrt(x*x + x) - abs(x)", [-0.5, 0.5]),
    ],
)
def test_a_vast_number_stands_for_infinity_only_where_it_gives_the_limit(text, limits):
    got = get(text)([-math.inf, math.inf]).tolist()
    assert got == limits if limits else not any(map(math.isfinite, got))


def test_the_sign_of_a_negligible_value_is_never_taken_for_a_root(act):
    assert act("solve '2*exp(x) - exp(x + 1)' 0").refused("never")
    assert act("solve '(x - 3e13)*exp(-x)' 0 --format plain").out.split()[1] == "30000000000000.0"
    assert act("solve '(x - 2e6)*(x - 5e6)*exp(-x*x)' 0 --format plain").rows == [[0, 2e6], [0, 5e6]]
    assert get("sign(erfc(x*x))")(5.7e281) != 0


@pytest.mark.parametrize("count", [3, 300])
def test_a_tie_is_decided_by_a_term_far_below_it(count):
    """A few such values go to Arb, and many take the last route."""
    x = np.arange(1, count + 1) * 2.0**-52
    assert get("sigmoid")(x).tolist() == nearest_floats("sigmoid(x)", x.tolist())


def test_an_underflow_that_only_arb_settles_keeps_its_sign():
    y = get("sin(x) - x + x^3/6 - x^5/60")(np.float32([1e-20, -1e-20]))
    assert bits(y) == bits(np.array([-0.0, 0.0]))


@pytest.mark.parametrize("dtype", ["f4", ">f8", "i8"])
def test_repeated_values_in_doubt_are_worked_out_once(dtype, sent_to_arb):
    x = np.random.default_rng(0).choice([2, 2**31, -(2**35), 2**40], 1000).astype(dtype)
    truths = {each: float(mp.sin(each)) for each in set(x.tolist())}
    np.testing.assert_allclose(get("sin(x)").evaluate(x), [truths[each] for each in x.tolist()], rtol=2e-16)
    assert len(sent_to_arb) == 3


def test_a_table_marks_roundings_in_far_tails_without_arb(act, sent_to_arb):
    assert "≈1" in act("table gelu --deriv --range 1e20:1e21 -n 20 --format table", terminal=True).out
    assert not sent_to_arb


def test_a_low_part_that_underflows_is_not_taken_for_exact():
    assert get("((x + 1e-300)/2^60/2^60 - x/2^60/2^60)*2^60*2^60")(1.0) == 1e-300


def test_an_exact_zero_of_a_derivative_has_no_sign():
    assert bits(np.array([get("sigmoid").deriv2(0.0), get("cos(x)").deriv(0.0)])) == [0, 0]


@every_function
def test_the_labs_plain_values_have_nine_digits(function):
    x = np.concatenate(
        [np.random.default_rng(0).normal(0, [[1e-6], [1], [30]], (3, 100)).ravel(), [0, 1, -3]]
    )
    for given in (x, np.array([-1e200, -800, 800, 1e200])):
        for order in (0, 1):
            with np.errstate(all="ignore"):
                got = function.estimate(given, order)
            np.testing.assert_allclose(got, function.evaluate(given, order), rtol=1e-9, atol=1e-300)
