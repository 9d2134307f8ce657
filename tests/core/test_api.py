import math
import pickle
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actcli import core
from actcli.core import CATALOGUE, elu, get, glu, relu, sigmoid, softmax
from actcli.core.arithmetic.number_formats import BFLOAT16, FLOAT16
from actcli.core.arithmetic.wide import Wide
from actcli.core.functions.catalogue import ACTIVATIONS

NOT_MONOTONE = {"gelu", "gelu_tanh", "quick_gelu", "silu", "mish", "hard_swish"}


def test_every_function_is_exported_once_under_its_name():
    assert all(getattr(core, function.name) is function for function in CATALOGUE)
    assert len({function.name for function in CATALOGUE}) == len(CATALOGUE) == 46


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16, ml_dtypes.bfloat16])
@pytest.mark.parametrize("function", [sigmoid, softmax], ids=repr)
def test_shape_and_float_type_are_kept(function, dtype):
    result = function(np.zeros((3, 1, 2), dtype))
    assert (result.shape, result.dtype) == ((3, 1, 2), dtype)
    assert (result == 0.5).all()


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (2, 2.0),
        ([], []),
        ((True, False), [1, 0]),
        (range(-1, 2), [0, 0, 1]),
        (np.array([-128, 127], np.int8), [0, 127]),
        ([10**30, Fraction(1, 4)], [1e30, 0.25]),
        (np.array([-1, 3], ">f8"), [0, 3]),
        (np.arange(-3.0, 3).reshape(2, 3).T[::2], [[0, 0], [0, 2]]),
    ],
)
def test_array_likes(x, expected):
    assert relu(x).dtype == np.float64
    assert relu(x).tolist() == expected


def test_a_scalar_gives_a_scalar():
    assert isinstance(sigmoid(0), float)
    assert isinstance(sigmoid(np.float32(0)), np.float32)


@pytest.mark.parametrize("function", CATALOGUE, ids=repr)
def test_input_is_neither_changed_nor_shared(function):
    x = np.array([[-1.5, math.inf, 0.25, 2]])
    x.flags.writeable = False
    assert not np.shares_memory(function(x), x)
    assert function(np.empty((0, 4))).size == function(np.empty((4, 0))).size == 0


def test_functions_can_be_sent_to_other_processes():
    assert pickle.loads(pickle.dumps(get("elu:0.5")))(-math.inf) == -0.5


def test_axis():
    x = np.random.default_rng(0).normal(size=(2, 4, 3))
    assert softmax(x, axis=1)[1, :, 2].tolist() == softmax(x[1, :, 2]).tolist()
    assert glu(x, axis=1).shape == (2, 2, 3)
    assert softmax.deriv(x, axis=1).shape == (2, 3, 4, 4)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: relu(["1"]), "real numbers"),
        (lambda: relu([1j]), "real numbers"),
        (lambda: relu([1, None]), "real numbers"),
        (lambda: relu([[1], [2, 3]]), "regular"),
        (lambda: softmax(1), "axis"),
        (lambda: softmax([1], axis=None), "axis"),
        (lambda: glu([1, 2, 3]), "even"),
        (lambda: elu(1, alfa=1), "Did you mean alpha"),
        (lambda: elu(1, alpha=math.nan), "finite"),
        (lambda: softmax([1], temperature=-1), "0 or more"),
        (lambda: get("celu:0"), "above 0"),
        (lambda: get("hard_tanh:2,1"), "at most max"),
        (lambda: get("elu:1,2"), "one too many"),
        (lambda: get("elu:1,alpha=2"), "twice"),
        (lambda: get("elu:x"), "must be a number"),
        (lambda: get("relu:alpha=1"), "It has none"),
    ],
)
def test_errors_are_value_errors_that_explain(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.parametrize(
    ("text", "label"),
    [("LeakyReLU", "leaky_relu"), ("hard-silu", "hard_swish"), ("阶跃", "step"), ("ELU:.5", "elu:alpha=0.5")],
)
def test_spellings(text, label):
    assert get(text).label == label


@pytest.mark.parametrize(
    "function",
    [
        f
        for f in ACTIVATIONS
        if f.name not in (*NOT_MONOTONE, "xielu", "gelu_10", "hard_mish", "logit", "log1mexp")
    ],
    ids=repr,
)
@given(st.lists(st.floats(allow_nan=False) | st.floats(-8, 8), min_size=2))
def test_monotone_functions_are_monotone(function, x):
    y = function(sorted(x))
    assert (y[1:] >= y[:-1]).all()


def test_wide_arrays_refuse_what_they_cannot_do_exactly():
    with pytest.raises(TypeError):
        np.tan(Wide(np.ones(2)))


@given(st.floats(width=32, allow_nan=False))
def test_bfloat16_rounding_agrees_with_ml_dtypes(value):
    x = np.array([value], np.float32)
    with np.errstate(over="ignore"):
        assert BFLOAT16.to_bits(BFLOAT16.round(x)) == x.astype(ml_dtypes.bfloat16).view(np.uint16)


def test_every_finite_number():
    assert [len(each.every_finite()) for each in (FLOAT16, BFLOAT16)] == [2**16 - 2**11, 2**16 - 2**8]


def test_the_api_loads_no_interface_library(shell):
    loaded = shell("python -c 'import sys, actcli.core; print(*sys.modules)'").out.split()
    assert "numpy" in loaded
    assert not {"typer", "rich", "matplotlib"} & set(loaded)
