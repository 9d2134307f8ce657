"""Users' formulas, against mpmath. The reference has its own reading of each random formula."""

import math
import pickle
import random

import mpmath as mp
import numpy as np
import pytest

from actcli.core import ActError, get
from actcli.errors import UnsettledWarning
from tests import reference

INF, NAN = math.inf, math.nan


def moderate(function, most=3000):
    def guarded(u):
        if abs(u) > most:
            raise OverflowError
        return function(u)

    return guarded


UNARY = {name: moderate(getattr(mp, name)) for name in "exp expm1 sin cos sinh cosh tanh".split()}  # noqa: SIM905
UNARY |= {name: getattr(mp, name) for name in ("log", "log1p", "sqrt", "atan")}
UNARY |= {
    "erf": moderate(mp.erf, 40),
    "erfc": moderate(mp.erfc, 40),
    "gelu": moderate(reference.gelu, 40),
    "abs": abs,
}
UNARY |= {
    "sigmoid": moderate(reference.sigma),
    "relu": lambda u: max(u, 0),
    "softplus": moderate(lambda u: mp.log1p(mp.exp(u))),
}
UNARY |= {
    "elu": moderate(lambda u: reference.elu(u, 1)),
    "sigmoid'": moderate(lambda u: mp.exp(u) / (1 + mp.exp(u)) ** 2),
}
BINARY = {
    "({} + {})": lambda a, b: a + b,
    "({} - {})": lambda a, b: a - b,
    "({} * {})": lambda a, b: a * b,
    "({} / {})": lambda a, b: a / b,
    "max({}, {})": max,
    "min({}, {})": min,
    "({0} if {0} > 0.3 else {1})": lambda a, b: a if a > 0.3 else b,
}


def real(value):
    if isinstance(value, mp.mpc):
        raise ValueError("outside the domain")
    return value


def random_formula(rng, depth):
    """Its text, and the same as a function of an mpmath number."""
    kind = rng.random()
    if depth == 0 or kind < 0.1:
        constant = rng.choice([1, 1, 2, 0.1, 1.5, 7])
        return ("x", lambda x: x) if rng.random() < 0.7 else (str(constant), lambda _: mp.mpf(constant))
    text, inner = random_formula(rng, depth - 1)
    if kind < 0.45:
        name = rng.choice(list(UNARY))
        return f"{name}({text})", lambda x: real(UNARY[name](inner(x)))
    if kind < 0.55:
        power = rng.choice([2, 3, -1, 0.5, 1.7])
        return f"({text})^{power}", lambda x: real(inner(x) ** power)
    form, (other_text, other) = rng.choice(list(BINARY)), random_formula(rng, depth - 1)
    return form.format(text, other_text), lambda x: BINARY[form](inner(x), other(x))


@pytest.mark.filterwarnings("ignore::actcli.errors.UnsettledWarning")
@pytest.mark.parametrize("share", range(4))
def test_random_formulas_are_within_one_ulp(share, thorough):
    compared = 0
    for seed in range(share, 6000 if thorough else 240, 4):
        rng = random.Random(seed)
        text, truth = random_formula(rng, 3)
        if "x" not in text.replace("exp", "").replace("max", ""):
            continue
        function = get(f"f = {text}")
        x = [rng.choice([-1, 1]) * 10 ** rng.uniform(*span) for span in [(-1, 1)] * 3 + [(-12, -1), (1, 2.5)]]
        for at, *got in zip(x, function(x), function.deriv(x), function.deriv2(x), strict=True):
            with mp.workprec(2400):
                h = mp.ldexp(1, -600)
                try:
                    below, middle, above = (truth(mp.mpf(at) + k * h) for k in (-1, 0, 1))
                except (ValueError, ZeroDivisionError, OverflowError):
                    continue
                true = middle, (above - below) / (2 * h), (above - 2 * middle + below) / h**2
            if all(map(mp.isfinite, true)) and abs(middle) < 1e30:
                for order in range(3):
                    assert reference.ulp_error(got[order], true[order]) <= 1, (text, at, order)
                compared += 1
    assert compared > 120


@pytest.mark.parametrize(
    ("text", "order", "x", "expected"),
    [
        ("log(1+exp(x))", 0, [1000, 1e308, INF, -INF], [1000, 1e308, INF, 0]),
        ("(exp(x)-1-x)/x^2", 0, [1e-300, 0], [0.5, NAN]),
        ("exp(exp(x))", 0, [1e5, INF, -INF], [INF, INF, 1]),
        ("x*tanh(exp(x))", 1, [1e308, INF, -INF], [1, 1, 0]),
        ("sigmoid'(x) - sigmoid(x)*(1-sigmoid(x))", 0, [-3, 1], [0, 0]),
        ("x - 0.1", 0, [0.1], [0]),
        ("log(x)", 0, [-1, 0, INF, -INF, NAN], [NAN, -INF, INF, NAN, NAN]),
        ("log(x)", 1, [-1, 0, 2], [NAN, INF, 0.5]),
        ("0*sqrt(x) + x", 2, [-1, 4], [NAN, 0]),
        ("sqrt(relu(x))", 1, [-1, 0, 4], [0, 0, 0.25]),
        ("x^0.5", 0, [-1, 0, 4], [NAN, 0, 2]),
        ("x^100", 0, [-1, -2], [1, 2.0**100]),
        ("(-2)^x", 0, [3, 0.5], [-8, NAN]),
        ("sin(x)", 0, [INF], [NAN]),
        ("sign(sin(x))", 0, [INF], [NAN]),
        ("sin(x)/x", 0, [INF, 0], [0, NAN]),
        ("x*sin(1/x)", 0, [INF], [1]),
        ("x + sin(x)", 0, [-INF], [-INF]),
        ("sign(exp(-x))", 0, [INF, 1e300], [1, 1]),
        ("x/sqrt(1+x^2)", 0, [-INF, 1e300], [-1, 1]),
        ("1 if sigmoid(x) < 1 else 0", 0, [1e30], [1]),
        ("1 if x/3*3 >= x else 0", 0, [0.1], [1]),
        ("max(0.01*x, x)", 1, [-1, 0, 1], [0.01, 0.01, 1]),
        ("max(x, -2*x)", 1, [0], [0]),
        ("min(-x*x - 3*x, -2*x)", 1, [0], [-2]),
        ("abs(x)", 1, [0], [0]),
        ("max(x,0) + log1p(exp(-abs(x)))", 1, [0], [0.5]),
        ("max(x,0) + log1p(exp(-abs(x)))", 2, [0], [0.25]),
        ("sign(x)*log(1+abs(x))", 1, [0], [1]),
        ("1 if x == 0 else sin(x)/x", 2, [0], [-1 / 3]),
        ("relu(relu(x))", 1, [-1, 0, 1], [0, 0, 1]),
        ("x/sqrt(1+abs(x))", 0, [-INF], [-INF]),
        ("log(x)/sqrt(x)", 0, [INF], [0]),
        ("1/log(x) - 2/log(x + 1)", 0, [INF], [0]),
        ("-log(log(x))/log(x)", 0, [INF], [0]),
        ("log(log(x))/log(x)", 0, [INF], [0]),
        ("x^x", 0, [-INF], [NAN]),
        ("asinh(x) + rsqrt(x + 4)", 1, [0], [0.9375]),
        ("x if x >= 0 else 2*x", 1, [0], [1]),
        ("np.where((x > 0) & (x < 2), 1, 0)", 0, [0, 1, 2], [0, 1, 0]),
        ("x*(x > 0) + torch.clamp(x, max=1)", 0, [-1, 3], [-1, 4]),
        ("F.leaky_relu(x, negative_slope=0.5) - relu", 0, [-4, 4], [-2, 0]),
        ("elu'(2*x, alpha=x)", 0, [0], [0]),
        ("y = a*x^b:2,3", 2, [1], [12]),
        ("-x^2", 0, [3], [-9]),
        ("x*(max(3, 1)/6)", 0, [3], [1.5]),
        ("-tanh", 0, [INF], [-1]),
    ],
)
def test_edges(text, order, x, expected):
    np.testing.assert_array_equal(get(text).evaluate(np.array(x, float), order), expected)


@pytest.mark.parametrize(
    ("text", "x", "true"),
    [
        ("sqrt(relu(x)) + x/3 + 0.333", -1.0, lambda x: x / 3 + 0.333),
        ("1e300/x - 5.56e-9", np.finfo(float).max, lambda x: 1e300 / x - 5.56e-9),
    ],
)
def test_a_sum_keeps_its_digits_beside_a_term_with_no_low_part(text, x, true):
    with mp.workprec(200):
        assert reference.ulp_error(get(text)(x), true(mp.mpf(x))) <= 1


def test_what_cannot_be_settled_is_nan_with_a_warning():
    with pytest.warns(UnsettledWarning):
        assert np.isnan(get("sign(sin(x)^2 + cos(x)^2 - 1)")(np.linspace(1, 2, 200))).all()


def test_narrow_formats_round_a_formula_once():
    x = np.float32([3 * 2.0**-23, 2.0**-23])  # 1/2 + x/4 is a tie, and the next term is negative
    assert get("exp(x)/(exp(x)+1) + 0")(x).tolist() == [0.5 + 2.0**-24, 0.5]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x*sigmod(x)", "column 3.*sigmoid"),
        ("f = σ(x)^2 + )", "column 14"),
        ("exp(x", "never closed"),
        ("x +", "column 4"),
        ("a*x", "a=1"),
        ("x if x > 0", "else"),
        ("1 if x else 0", "condition"),
        ("x % 2", "operators"),
        ("1/(1+e^-z)", "Call the input x"),
        ("2*sinc(x)", "Write it out"),
        ("softmax(x)*2", "vector"),
        ("celu(x, 0)*2", "above 0"),
        ("exp(x, 2)", "too many"),
        ("x*1e400", "too large"),
        ("x*1_000", "only digits"),
        ("x*True", "no number"),
        ("__import__('os').mkdir('p')", "column"),
        ("x.__class__", "does not know"),
        ("(" * 200 + "x" + ")" * 200, "100 levels"),
        ("-" * 900 + "x", "100 levels"),
        ("x+" * 200 + "x", "100 levels"),
        ("x+" * 600 + "x", "1,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_gets_its_place_and_a_fix(text, words):
    with pytest.raises(ActError, match=words):
        get(text)


@pytest.mark.parametrize(
    ("typed", "meant"), [("gleu", "gelu"), ("swsh", "silu"), ("telu", None), ("relu3", None)]
)
def test_a_name_is_suggested_only_for_a_slip(typed, meant):
    with pytest.raises(ActError, match=f"Did you mean {meant}" if meant else "act list"):
        get(typed)


def test_names():
    assert get("elu(alpha=0.5)").label == "elu:alpha=0.5"
    assert pickle.loads(pickle.dumps(get("T = x*b:b=1/4")))(8) == 2
    texts = [
        "gelu_fast",
        "gelu_python",
        "Shrink",
        "leaky relu:negative_slope=2",
        "阶跃函数",
        "hardtanh:min_val=0",
    ]
    assert [get(text).label for text in texts] == [
        "gelu_tanh",
        "gelu",
        "hard_shrink",
        "leaky_relu:alpha=2",
        "step",
        "hard_tanh:min=0",
    ]


FRAMEWORK_NAMES = {
    "PyTorch": "ELU Hardshrink Hardsigmoid Hardtanh Hardswish LeakyReLU LogSigmoid PReLU ReLU ReLU6 RReLU SELU CELU GELU Sigmoid SiLU Mish Softplus Softshrink Softsign Tanh Tanhshrink Threshold GLU Softmin Softmax LogSoftmax",
    "JAX": "relu6 soft_sign sparse_plus sparse_sigmoid swish log_sigmoid hard_silu hard_tanh squareplus identity log1mexp",
    "Keras": "exponential hard_shrink linear soft_shrink sparsemax tanh_shrink threshold",
    "ONNX": "Celu Hardmax HardSwish Shrink ThresholdedRelu Swish",
    "transformers": "gelu_10 gelu_fast gelu_new gelu_python gelu_pytorch_tanh gelu_python_tanh gelu_accurate laplace quick_gelu relu2 sqrtsoftplus xielu",
}


@pytest.mark.parametrize("framework", FRAMEWORK_NAMES)
def test_the_frameworks_names_are_in_the_catalogue(framework):
    assert not any(get(name).source for name in FRAMEWORK_NAMES[framework].split())
