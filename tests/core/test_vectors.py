import math

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actcli.core import CATALOGUE, VectorFunction, get, glu, hardmax, log_softmax, softmax, softmin, sparsemax
from actcli.core.arithmetic.precision import WIDE
from actcli.core.distribution import Distribution
from actcli.errors import FunctionError, LimitError
from tests import reference

INF, NAN = math.inf, math.nan
FUNCTIONS = [each for each in CATALOGUE if isinstance(each, VectorFunction)]
FUNCTIONS += map(get, ["softmax:0.7", "softmax:1e-3", "log_softmax:1e3", "log_softmax:0.3", "softmin:2.5"])
every_function = pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.label)
both_types = pytest.mark.parametrize(("dtype", "name"), [(np.float64, "f64"), (np.float32, "f32")])
vectors = st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=30)


def sample(repeats, dtype):
    rng = np.random.default_rng(0)
    for _ in range(repeats):
        for spread in (1e-9, 0.3, 3, 30, 400):
            for centre in (0, -1000):
                yield (centre + spread * rng.normal(size=rng.choice([2, 4, 6]))).astype(dtype)


def worst_error(function, got, true, name):
    floor = 1 if function.name == "sparsemax" else 0
    pairs = zip(np.ravel(got), np.ravel(true), strict=True)
    return max(reference.ulp_error(each, truth, name, floor) for each, truth in pairs)


@every_function
@both_types
@pytest.mark.usefixtures("route")
def test_values_within_one_ulp(function, dtype, name, thorough):
    for x in sample(300 if thorough else 3, dtype):
        assert worst_error(function, function(x), reference.true_vector(function, x.tolist()), name) <= 1, x


@every_function
@both_types
def test_jacobians_within_one_ulp(function, dtype, name, thorough):
    for x in sample(100 if thorough else 1, dtype):
        if len(set(x)) == len(x) or function is not hardmax:  # hardmax jumps at a tie
            true = reference.true_jacobian(function, x.tolist())
            assert worst_error(function, function.deriv(x), true, name) <= 1, x


@pytest.mark.parametrize(
    ("text", "x"),
    [("log_softmax:1000", [1.7e308, -1.7e308]), ("glu", [1e300, -800]), ("sparsemax", [1e17, 2e17])],
)
@pytest.mark.usefixtures("route")
def test_the_ends_of_the_number_line(text, x):
    function = get(text)
    assert worst_error(function, function(x), reference.true_vector(function, x), "f64") <= 1


@pytest.mark.parametrize("function", [softmax, log_softmax, sparsemax], ids=repr)
@pytest.mark.usefixtures("route")
def test_a_vector_longer_than_a_block(function):
    x = np.random.default_rng(0).normal(size=40_001) * (1e-4 if function is sparsemax else 5)
    if function is sparsemax:
        assert math.fsum(function(x)) == pytest.approx(1, abs=2e-16)
    else:
        true = reference.true_vector(function, x.tolist(), bits=120)
        assert worst_error(function, function(x)[::97], true[::97], "f64") <= 1


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize(("dtype", "name"), [(np.float64, "f64"), (np.float32, "f32"), (np.float16, "f16")])
@pytest.mark.parametrize("width", [2, 15, 21])
def test_many_rows_at_once(dtype, name, width):
    x = np.random.default_rng(0).normal(0, 4, (19, 2 * width)).astype(dtype)[:, ::2]
    for function in (softmax, get("log_softmax:0.7")):
        true = [reference.true_vector(function, row, bits=200) for row in x.tolist()]
        assert worst_error(function, function(x), true, name) <= 1


@pytest.mark.parametrize("temperature", [1, 0.7, 30])
@pytest.mark.usefixtures("route")
def test_entropy_and_logsumexp(temperature):
    for x in sample(2, np.float64):
        masked = np.append(x, -INF)[None]
        with np.errstate(all="ignore"), mp.workprec(2600):
            distribution = Distribution(masked, WIDE, temperature)
            entropy = -mp.fsum(p * mp.log(p) for p in reference.softmax(x.tolist(), temperature))
            total = mp.log(mp.fsum(mp.exp(mp.mpf(each) / temperature) for each in x))
            assert reference.ulp_error(distribution.entropy()[0], entropy) <= 1
            assert (
                reference.ulp_error(distribution.logsumexp()[0], total, floor=abs(x.max()) / temperature) <= 1
            )


@pytest.mark.parametrize(
    ("function", "x", "expected"),
    [
        (softmax, [0, -INF], [1, 0]),
        (softmax, [INF, 5, -INF], [1, 0, 0]),
        (softmax, [INF, INF], [NAN, NAN]),
        (softmax, [-INF, -INF], [NAN, NAN]),
        (softmax, [NAN, INF], [NAN, NAN]),
        (get("softmax:0"), [2, 2, 1], [0.5, 0.5, 0]),
        (get("log_softmax:0"), [2, 1], [0, -INF]),
        (log_softmax, [INF, 0], [0, -INF]),
        (softmin, [-INF, 0, INF], [1, 0, 0]),
        (sparsemax, [INF, 0], [1, 0]),
        (sparsemax, [NAN, 0], [NAN, NAN]),
        (hardmax, [3, 3, 1], [1, 0, 0]),
        (hardmax, [3, NAN], [NAN, NAN]),
        (glu, [INF, 2, 3, -1000, INF, -INF], [INF, 2, 0]),
        (glu, [NAN, 1, 0, NAN], [NAN, NAN]),
    ],
)
@pytest.mark.usefixtures("route")
def test_infinities_and_nan(function, x, expected):
    np.testing.assert_array_equal(function(x), expected)


@pytest.mark.usefixtures("route")
def test_an_undefined_row_spares_the_others():
    np.testing.assert_array_equal(softmax([[0, 0], [NAN, 0], [INF, 0]]), [[0.5, 0.5], [NAN, NAN], [1, 0]])
    assert np.isnan(softmax.deriv([NAN, 0])).all()


@given(vectors)
def test_softmax_sums_to_one(x):
    assert math.fsum(softmax(x)) == pytest.approx(1, abs=3e-16)


@given(st.lists(st.integers(-4000, 4000), min_size=1, max_size=30), st.integers(-(2**40), 2**40))
def test_softmax_ignores_a_shift(eighths, shift):
    x = np.array(eighths) / 8
    assert softmax(x + shift).tolist() == softmax(x).tolist()


@given(vectors)
def test_sparsemax_lies_on_the_simplex(x):
    assert sparsemax(x).min() >= 0
    assert math.fsum(sparsemax(x)) == pytest.approx(1, abs=3e-16)


def test_jacobians_that_are_refused():
    with pytest.raises(LimitError, match="4,096"):
        softmax.deriv(np.zeros(4097))
    with pytest.raises(FunctionError, match="temperature"):
        softmax.deriv([1, 2], temperature=0)
