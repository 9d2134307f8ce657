"""Derivatives along a parameter, against mpmath, and lists of a parameter's values."""

import json

import mpmath as mp
import numpy as np
import pytest

from actcli.core import ActError, get
from actcli.curves.reports.plots import View, function_chart
from tests import reference

SMOOTH = [
    ("silu:beta=1.3", "beta", lambda x, b: x / (1 + mp.exp(-b * x))),
    ("softplus:beta=0.4", "beta", lambda x, b: mp.log1p(mp.exp(b * x)) / b),
    ("celu:alpha=2.5", "alpha", lambda x, a: x if x > 0 else a * mp.expm1(x / a)),
    ("softcap", "cap", lambda x, c: c * mp.tanh(x / c)),
    ("laplace:mu=1,sigma=9", "sigma", lambda x, s: mp.ncdf((x - 1) / s)),
    ("x + sin(a x)^2/a:a=0.7", "a", lambda x, a: x + mp.sin(a * x) ** 2 / a),
    ("abs(x)^p:p=2", "p", lambda x, p: abs(x) ** p),
    ("elu(x, alpha=b^2)*c:b=3,c=2", "b", lambda x, b: 2 * (x if x > 0 else b * b * mp.expm1(x))),
]


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize(("text", "name", "truth"), SMOOTH, ids=[each[0] for each in SMOOTH])
def test_a_derivative_along_a_parameter_is_within_one_ulp(text, name, truth, order):
    function, x = get(text), [-200, -17.3, -1.1, -1e-9, 1e-5, 0.6, 4, 90]
    for at, got in zip(x, function.wrt(name, order)(x), strict=True):
        with mp.workprec(1200):
            true = mp.diff(lambda value, at=at: truth(mp.mpf(at), value), function.settings[name], order)
            assert reference.ulp_error(got, true) <= 1, at


@pytest.mark.parametrize(
    ("text", "x", "expected"),
    [
        ("x^a:a=2", [0, -1], [0, np.nan]),
        ("relu(x)^a:a=2", [-1, 0, 1], [0, 0, 0]),
        ("a if x == 0 else 0:a=5", [0, 1], [1, 0]),
        ("max(x - a, 0) + min(x - a, 0):a=1", [0, 1, 2], [-1, -1, -1]),
        ("max(x, a):a=1", [0, 1, 2], [1, 0, 0]),
        ("x if a == 0 else (e^(a x) - 1)/a:a=0", [2, 3], [2, 4.5]),  # x + a·x²/2 + …
        ("a + log(x):a=1", [-1, 1], [np.nan, 1]),
        ("a*sigmoid(x):a=3", [-np.inf, np.inf, np.nan], [0, 1, np.nan]),
    ],
)
def test_edges(text, x, expected):
    np.testing.assert_array_equal(get(text).wrt("a")(x), expected)


def test_wrt_chooses_the_variable_of_the_derivative(act):
    assert act("eval 'a^3*x^2:a=2' --wrt a 5").rows == act("eval 'a^3*x^2:a=2' --wrt a -d 5").rows == [[300]]
    assert act("eval 'a^3*x^2:a=1' --wrt a --deriv2 5").rows == [[150]]
    assert act("eval 'a^3*x^2:a=2' --wrt x 5").rows == [[80]]
    assert act("eval leaky_relu --wrt negative_slope -3 --dtype f16").rows == [[-3]]
    assert act("eval elu --wrt beta 1").refused("no parameter")
    assert act("eval softmax --wrt temperature 1 2").refused("whole vector")
    assert act("table elu relu --wrt alpha").refused("relu has no parameter")
    assert act("table elu --wrt alpha --dtype q15").refused("--wrt")


def test_a_table_gets_a_column_and_a_golden_file_an_array(act):
    (row,) = json.loads(act("table 'f = a^3*x:a=2' --wrt a -d --deriv2 --range 5:5 -n 1 --format json").out)
    assert row == {"x": 5, "f:a=2": 40, "∂(f:a=2)/∂a": 60, "∂²(f:a=2)/∂a²": 60}
    assert act("table silu --wrt beta --deriv2 --format csv").out.split()[0] == "x,silu,∂²silu/∂beta²"
    act("table prelu --wrt alpha --range -2:2 -n 3 -o golden.npz")
    with np.load("golden.npz") as arrays:
        assert {name: arrays[name].tolist() for name in arrays} == {
            "x": [-2, 0, 2],
            "y": [-0.5, 0, 2],
            "dy_dalpha": [-2, 0, 0],
        }


def test_a_plot_draws_and_names_the_derivative(act):
    (panel,) = function_chart([get("prelu")], [0, 1], View(wrt="alpha")).panels
    assert [series.label for series in panel.series] == ["PReLU", "∂PReLU/∂α"]
    np.testing.assert_array_equal(panel.series[1].y, np.minimum(panel.series[1].x, 0))
    _, below = function_chart([get("prelu"), get("leaky_relu")], [0, 1], View(wrt="alpha")).panels
    assert below.y_label == "∂f/∂α"
    np.testing.assert_array_equal(below.series[1].y, np.minimum(below.series[1].x, 0))
    assert act("plot silu:beta=1,2 --wrt beta").out == "silu-wrt-beta.png\n"


def test_a_list_of_values_gives_a_function_each(act):
    def at_one(functions):
        return act(f"table {functions} --range 1:1 -n 1 --format plain").rows[0][1:]

    assert at_one("'a*x + b:a=1,2,b=10,max(20,5)'") == [11, 21, 12, 22]
    assert at_one("'alpha(x + b):b=1,2' --alpha 1,10") == [2, 20, 3, 30]
    assert at_one("hard_tanh:-3,max=0.5,0.25") == [0.5, 0.25]
    assert act("eval silu:beta=1,2 0").refused("one function")
    assert act("table silu:1,2").refused("one too many")
    assert act("table silu:beta=1,-1").refused("above 0")
    values = ",".join(map(str, range(40)))
    assert act(f"table a*x+b:a={values},b={values}").refused("1,000 functions")
    with pytest.raises(ActError, match="several"):
        get("silu:beta=1,2")
