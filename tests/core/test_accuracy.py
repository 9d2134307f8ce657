"""The accuracy promise, for every elementwise function, against mpmath."""

import math

import mpmath as mp
import numpy as np
import pytest

from actcli.core import get, sigmoid
from actcli.core.arithmetic.number_formats import BFLOAT16, FLOAT16, FLOAT32
from actcli.core.functions.catalogue import ACTIVATIONS
from actcli.curves.zeros import places_of_joins
from tests import reference, samples

OTHER_PARAMETERS = """
    leaky_relu:-0.3 leaky_relu:0 prelu:2.7 elu:1e-3 elu:-999.9 rrelu:-0.3,0.7 threshold:-0.1,7.3 selu:-3.3,999
    celu:1e-3 celu:0.7 celu:999 silu:1e-3 silu:1.7 silu:1e3 softplus:1e-3 softplus:777.7 squareplus:1e-3
    squareplus:1e3 hard_sigmoid:5,0.2 hard_sigmoid:0.7,0.3 hard_sigmoid:999,-1e-3 hard_tanh:-0.1,700.3
    soft_shrink:0.1 soft_shrink:999.9 hard_shrink:1e-3
"""
FUNCTIONS = [*ACTIVATIONS, *map(get, OTHER_PARAMETERS.split())]
every_function = pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.label)


def three_orders(function, x):
    return function(x), function.deriv(x), function.deriv2(x)


def test_every_function_has_a_reference():
    assert {function.name for function in ACTIVATIONS} == set(reference.DEFINITIONS)
    assert len(ACTIVATIONS) == 40


@every_function
@pytest.mark.parametrize(("dtype", "name"), [(np.float64, "f64"), (np.float32, "f32"), (np.float16, "f16")])
def test_correctly_rounded(function, dtype, name, thorough):
    x = samples.inputs(function, 20 * (100 if thorough else 1), dtype)
    errors = samples.errors(function, x, three_orders(function, x), name)
    order, worst = np.unravel_index(errors.argmax(), errors.shape)
    assert errors.max() <= 0.5 + 1e-9, f"order {order} at {x[worst]!r}"


@pytest.mark.parametrize("order", [0, 1])
def test_the_measure_fails_textbook_formulas(order):
    x = samples.inputs(sigmoid, 20)
    with np.errstate(all="ignore"):
        y = 1 / (1 + np.exp(-x))
    assert samples.errors(sigmoid, x, [y, y * (1 - y)], "f64")[order].max() > 1


@pytest.mark.parametrize(("name", "order"), samples.SIGN_CHANGES)
def test_derivatives_beside_their_roots(name, order):
    function = get(name)
    for rough in samples.SIGN_CHANGES[name, order]:
        with mp.workprec(200):
            root = float(
                mp.findroot(
                    lambda x: reference.true_values(function, float(x))[order],
                    (rough - 1e-5, rough + 1e-5),
                    solver="bisect",
                    tol=1e-34,
                    verify=False,
                )
            )
        x = root + math.ulp(root) * np.concatenate([np.arange(-2, 3), 8.0 ** np.arange(1, 17)])
        assert samples.errors(function, x, three_orders(function, x), "f64").max() <= 0.5


@pytest.mark.parametrize(
    ("text", "x", "expected"),
    [
        ("celu:1e300", -1e-30, [-1e-30, 1, 1e-300]),
        ("softplus:1e-300", 0, [math.log(2) * 1e300, 0.5, 0.25e-300]),
        ("silu:1e300", 1e300, [1e300, 1, 0]),
        ("elu:1e300", -1000, [-1e300, *[float(mp.exp(-1000) * 1e300)] * 2]),
        ("squareplus:1e-300", 0, [0.5e-150, 0.5, 0.5e150]),
        ("hard_sigmoid:1e308,10", 1, [1, 0, 0]),
    ],
)
def test_extreme_parameters(text, x, expected):
    assert list(three_orders(get(text), x)) == pytest.approx(expected, rel=4e-16, abs=0)


@pytest.mark.parametrize("function", ACTIVATIONS, ids=lambda function: function.label)
def test_float32_is_correctly_rounded_beside_ties(function):
    """Small inputs with few bits put a series' first terms on a tie, which only later terms settle."""
    few_bits = np.outer(
        [1, -1, 3, -3, 5, 7], 2.0 ** np.array([-149, -148, -60, -26, -25, -24, -23, -22, -12, 24])
    )
    x = np.float32(np.append(few_bits, samples.inputs(function, 2, np.float32)))
    x = x[abs(x) < (1e3 if function.name == "tanh_shrink" else 1e9)]
    for each, got in zip(x.tolist(), function(x).tolist(), strict=True):
        with mp.workprec(3200):
            true = reference.correctly_rounded(reference.true_value(function, each, 3200), "f32")
        assert repr(got + 0.0) == repr(true), each


def test_a_tie_that_only_a_vanishing_term_settles():
    # x − tanh x is just above the tie x − 1, and a cap of 2049 or 2051 is a tie that is never quite reached.
    assert get("tanh_shrink").evaluate(np.array([28618290.0, 28618292.0]), 0, FLOAT32).tolist() == [
        28618290,
        28618292,
    ]
    assert (get("tanh_shrink")(2.0**53 + np.array([2, 4])) - 2.0**53).tolist() == [2, 4]
    assert [
        float(get(f"softcap:{cap}").evaluate(np.array([1e30]), 0, FLOAT16)[0]) for cap in (2049, 2051)
    ] == [2048, 2050]


@every_function
def test_infinities_give_the_limits(function):
    for sign in (-1, 1):
        if (function.name, sign) == ("sqrtsoftplus", 1):  # which at 2^1200 is still within float64
            assert three_orders(function, math.inf) == (math.inf, 0, 0)
            continue
        with mp.workprec(12_000):
            far, h = sign * mp.ldexp(1, 1200), mp.ldexp(1, -200)
            below, at, above = (reference.true_value(function, far + k * h, 12_000) for k in (-1, 0, 1))
            limits = at, (above - below) / (2 * h), (above - 2 * at + below) / h**2
        for got, true in zip(three_orders(function, sign * math.inf), limits, strict=True):
            assert reference.ulp_error(got, true) <= 0.5


@every_function
def test_nan_stays_nan_and_spares_its_neighbours(function):
    mixed = three_orders(function, [0.3, math.nan, math.inf, -2.0])
    for got, alone in zip(mixed, three_orders(function, [0.3, -2.0]), strict=True):
        assert math.isnan(got[1])
        np.testing.assert_array_equal(got[[0, 3]], alone)


@every_function
def test_declared_joins_are_the_reference_corners(function):
    others = {"gelu_10": [10], "logit": [0, 1], "log1mexp": [0]}
    expected = others.get(function.name) or sorted(map(float, reference.corners(function)))
    if function.name in ("soft_shrink", "hard_shrink"):  # their definitions take |x|
        expected.insert(1, 0)
    assert places_of_joins(function.expression.root) == pytest.approx(expected, rel=1e-15)


@pytest.mark.parametrize("function", ACTIVATIONS, ids=lambda function: function.label)
@pytest.mark.parametrize("number_format", [FLOAT16, BFLOAT16], ids=["f16", "bf16"])
def test_16_bit_values_are_correctly_rounded(function, number_format, thorough):
    x = number_format.every_finite()
    if not thorough:
        near_ties = x[(abs(x) < 1e-39) | ((abs(x) > 370) & (abs(x) < 390)) | (abs(abs(x) - 2054) < 5)]
        x = np.concatenate([np.random.default_rng(1).choice(x, 200), near_ties])
    x = x[~np.isin(x, samples.POLES.get(function.name, []))]
    got = function.evaluate(x, 0, number_format)
    for each, result in zip(x.tolist(), got.tolist(), strict=True):
        # |x| − 1 can be a tie that only the e^(−2|x|) of tanh settles.
        bits = 700 + (3 * int(min(abs(each), 4200)) if function.name == "tanh_shrink" else 0)
        with mp.workprec(bits):
            true = reference.true_value(function, each, bits)
            assert repr(result + 0.0) == repr(reference.correctly_rounded(true, number_format.name)), each


@pytest.mark.parametrize("name", ["gelu", "gelu_tanh", "quick_gelu", "silu", "mish"])
def test_an_underflow_keeps_its_sign(name):
    for result in three_orders(get(name), [-800.0, -1e300]):
        assert result.tolist() == [0, 0]
        assert np.signbit(result).all()


def test_the_same_bits_without_vector_instructions(shell, tmp_path):
    (tmp_path / "digest.py").write_text(
        "import hashlib, numpy as np\n"
        "from actcli.core import CATALOGUE\n"
        "x = (np.arange(40_000) * 0.6180339887 % 1 - 0.5) * np.tile([1e-3, 8, 80, 1600], 10_000)\n"
        "x = x.reshape(-1, 20)\n"
        "print([hashlib.md5(f(x).tobytes() + f.deriv(x).tobytes()).hexdigest() for f in CATALOGUE])\n"
    )
    features = " ".join(np.show_config("dicts")["SIMD Extensions"].get("found", []))
    usual = shell("python digest.py")
    assert usual.status == 0
    assert shell(f"NPY_DISABLE_CPU_FEATURES='{features}' python digest.py").out == usual.out
