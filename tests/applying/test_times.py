"""`--times`: f(x)·t, rounded once."""

from pathlib import Path

import mpmath as mp
import numpy as np
import pytest

from actcli.core import get
from actcli.core.arithmetic.number_formats import FLOAT32
from tests import reference


@pytest.mark.parametrize("text", ["silu", "hard_sigmoid", "x*tanh(exp(x))"])
def test_products_are_rounded_once(text):
    rng = np.random.default_rng(0)
    x, t = (
        np.float32(np.append(rng.normal(0, 3, 300), [-100, 2.0**-149, 0])),
        np.float32(np.append(rng.normal(0, 3, 300), [1e30, 3, -1])),
    )
    truth = {
        "silu": lambda x: x * reference.sigma(x),
        "hard_sigmoid": lambda x: reference.clip((x + 3) / 6, 0, 1),
    }.get(text, lambda x: x * mp.tanh(mp.exp(x)))
    with mp.workprec(600):
        true = [truth(mp.mpf(a)) * b for a, b in zip(x.tolist(), t.tolist(), strict=True)]
        assert get(text).evaluate(x, 0, FLOAT32, t).tolist() == [
            reference.correctly_rounded(each, "f32") for each in true
        ]
    assert max(map(reference.ulp_error, get(text).evaluate(x, times=t), true)) <= 1


def test_times_on_the_command_line(act):
    Path("t").write_text("1e300 inf\n")
    assert act("eval exp -1000 0 --times t").rows == [
        [pytest.approx(float(mp.exp(-1000) * 1e300), rel=3e-16, abs=0), np.inf]
    ]
    assert act("eval relu 1 --times t")[:2] == (2, "")
    assert act("eval SwiGLU 1 2").refused("silu", "--times")
    for name, text in {"x": "0", "dy": "2", "y": "0.5"}.items():
        Path(name).write_text(text)
    assert [act(f"check sigmoid {flag} -i x --times dy --got y").status for flag in ("--deriv", "")] == [0, 1]


@pytest.mark.parametrize("dtype", ["f64", "f32", "f16"])
@pytest.mark.parametrize(
    ("name", "x", "t", "product"),
    [
        ("sigmoid", "1", "-inf", "-inf"),
        ("tanh", "-1", "-inf", "inf"),
        ("tanh", "1", "nan", "nan"),
        ("silu", "-800", "inf", "-inf"),  # f(x) underflows, but is not 0
        ("exp", "-800", "inf", "inf"),
        ("relu", "-1", "inf", "nan"),
        ("exp", "-inf", "inf", "nan"),
    ],
)
def test_a_factor_that_is_not_finite(act, dtype, name, x, t, product):
    for file, text in {"x": f"0 {x}", "t": f"0 {t}", "y": f"0 {product}"}.items():
        Path(file).write_text(text)
    assert act(f"eval {name} -i x --times t --dtype {dtype}").out == f"0.0 {product}\n"
    assert act(f"check {name} -i x --times t --got y --dtype {dtype}").status == 0


def test_a_limit_multiplies_as_a_float_does(act):
    np.save("x.npy", [np.inf, -np.inf, np.inf, -np.inf, -1])
    np.save("t.npy", [0, -2, -2, np.inf, np.inf])
    assert act("eval silu -i x.npy --times t.npy -o y.npy").status == 0
    assert repr(np.load("y.npy").tolist()) == "[nan, -0.0, -inf, nan, -inf]"
