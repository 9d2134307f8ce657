"""True values: the textbook definitions in mpmath, with enough digits that they do not cancel.

Derivatives come from differencing the definitions, so they share no algebra with the product.
"""

import math
from typing import NamedTuple

import mpmath as mp
from mpmath import exp, log1p, mpf, sqrt, tanh


def sigma(x):
    return 1 / (1 + exp(-x))


def clip(x, low, high):
    return min(max(x, low), high)


def leaky(x, alpha):
    return x if x > 0 else alpha * x


def elu(x, alpha):
    return x if x > 0 else alpha * (exp(x) - 1)


def gelu(x):
    # Past 1e6 the tail is under e^-5e11, and mpmath's erfc overflows on its way there.
    return x * mp.ncdf(clip(x, -(10**6), 10**6))


BASIS = {
    name: getattr(mp, name)
    for name in [
        "exp",
        "expm1",
        "log",
        "log1p",
        "sqrt",
        "sin",
        "cos",
        "atan",
        "sinh",
        "cosh",
        "tanh",
        "erf",
        "erfc",
    ]
}
BASIS |= {"Phi": mp.ncdf, "phi": mp.npdf, "sigmoid": sigma}
BASIS |= {"sech2": lambda u: mp.sech(u) ** 2, "softplus": lambda u: log1p(exp(u))}
BASIS |= {"tanh_shrink": lambda u: u - tanh(u)}

DEFINITIONS = {
    "step": lambda x: mpf(x > 0),
    "identity": lambda x: x,
    "sigmoid": sigma,
    "tanh": tanh,
    "relu": lambda x: max(x, 0),
    "leaky_relu": leaky,
    "prelu": leaky,
    "elu": elu,
    "relu6": lambda x: clip(x, 0, 6),
    "relu2": lambda x: max(x, 0) ** 2,
    "rrelu": lambda x, lower, upper: leaky(x, (lower + upper) / 2),
    "threshold": lambda x, theta, value: x if x > theta else value,
    "selu": lambda x, alpha, scale: scale * elu(x, alpha),
    "celu": lambda x, alpha: x if x > 0 else alpha * (exp(x / alpha) - 1),
    "gelu": gelu,
    "gelu_tanh": lambda x: x / 2 * (1 + tanh(sqrt(2 / mp.pi) * (x + mpf("0.044715") * x**3))),
    "quick_gelu": lambda x: x * sigma(mpf("1.702") * x),
    "silu": lambda x, beta: x * sigma(beta * x),
    "mish": lambda x: x * tanh(log1p(exp(x))),
    "softplus": lambda x, beta: log1p(exp(beta * x)) / beta,
    "squareplus": lambda x, b: (x + sqrt(x * x + b)) / 2,
    "sparse_plus": lambda x: 0 if x <= -1 else x if x >= 1 else (x + 1) ** 2 / 4,
    "exponential": exp,
    "softsign": lambda x: x / (1 + abs(x)),
    "log_sigmoid": lambda x: mp.log(sigma(x)),
    "hard_sigmoid": lambda x, width, offset: clip(x / width + offset, 0, 1),
    "sparse_sigmoid": lambda x: clip((x + 1) / 2, 0, 1),
    "hard_swish": lambda x: x * clip(x / 6 + mpf(0.5), 0, 1),
    "hard_tanh": clip,
    "tanh_shrink": lambda x: x - tanh(x),
    "soft_shrink": lambda x, lambd: x - lambd if x > lambd else x + lambd if x < -lambd else 0,
    "hard_shrink": lambda x, lambd: x if abs(x) > lambd else 0,
    "softcap": lambda x, cap: cap * tanh(x / cap),
    "laplace": lambda x, mu, sigma: mp.ncdf(clip((x - mu) / sigma, -(10**6), 10**6)),
    "sqrtsoftplus": lambda x: sqrt(log1p(exp(x))),
    "xielu": lambda x, p, n, beta, eps: beta * x + (p * x * x if x > 0 else n * (mp.expm1(min(x, eps)) - x)),
    "gelu_10": lambda x: clip(gelu(x), -10, 10),
    "hard_mish": lambda x: x / 2 * clip(x + 2, 0, 2),
    "logit": lambda x: mp.log(x / (1 - x)) if 0 < x < 1 else mp.nan,
    "log1mexp": lambda x: (mp.log(-mp.expm1(-x)) if x < 1 else log1p(-exp(-x))) if x > 0 else mp.nan,
}

LEFT, RIGHT, BOTH = -1, 1, 0

# Where pieces meet, and which side gives the derivatives there (PyTorch's choice).
CORNERS = {
    **dict.fromkeys(["step", "relu", "relu2", "leaky_relu", "prelu", "rrelu"], lambda *_: {0: LEFT}),
    **dict.fromkeys(["elu", "selu", "celu"], lambda *_: {0: LEFT}),
    **dict.fromkeys(["sparse_plus", "sparse_sigmoid"], lambda: {-1: LEFT, 1: RIGHT}),
    **dict.fromkeys(["soft_shrink", "hard_shrink"], lambda lambd: {-lambd: RIGHT, lambd: LEFT}),
    "softsign": lambda: {0: BOTH},
    "relu6": lambda: {0: LEFT, 6: RIGHT},
    "threshold": lambda theta, _: {theta: LEFT},
    "hard_sigmoid": lambda width, offset: {-offset * width: LEFT, (1 - offset) * width: RIGHT},
    "hard_swish": lambda: {-3: LEFT, 3: RIGHT},
    "hard_tanh": lambda low, high: {low: LEFT, high: RIGHT},
    "hard_mish": lambda: {-2: RIGHT, 0: LEFT},
    "xielu": lambda _p, _n, _beta, eps: {eps: RIGHT, 0: LEFT},
}


def corners(function):
    with mp.workprec(300):
        return CORNERS.get(function.name, lambda *_: {})(*map(mpf, function.settings.values()))


def true_value(function, x, bits=1400):
    with mp.workprec(bits):
        return mpf(DEFINITIONS[function.name](mpf(x), *map(mpf, function.settings.values())))


def true_values(function, x):
    """f, f' and f'' at a float x, each to 2^-1100 or to 80 bits."""
    side = corners(function).get(mpf(x), BOTH)
    size = math.frexp(x)[1]
    # The step is far below the gap between floats, so it never crosses a corner.
    step_bits = (max(-size, 0) if x else 1100) + 130
    # Tails down to 1e-320 need 1,100 more bits; they lie where |x| or a parameter's product with it is large.
    scale = max([1, *(max(abs(p), 1 / abs(p)) for p in function.settings.values() if p)])
    tail_bits = 1200 if abs(x) * scale > 4 or function.name in CORNERS else 3 * max(-size, 0)
    bits = 2 * step_bits + tail_bits + 2 * max(size, 0) + 200
    with mp.workprec(bits):
        h = mp.ldexp(1, -step_bits)
        centre = mpf(x) + side * 2 * h
        below, middle, above = (true_value(function, centre + k * h, bits) for k in (-1, 0, 1))
        value = true_value(function, x, bits) if side else middle
        return value, (above - below) / (2 * h), (above - 2 * middle + below) / h**2


class Format(NamedTuple):
    precision: int
    max_exponent: int
    floor: float  # results under this are measured in its ULPs


FORMATS = {
    "f64": Format(53, 1023, 1e-300),
    "f32": Format(24, 127, 2.0**-126),
    "f16": Format(11, 15, 2.0**-14),
    "bf16": Format(8, 127, 2.0**-126),
}


def ulp(true, name="f64", floor=0):
    precision, _, smallest = FORMATS[name]
    return mp.ldexp(1, mp.frexp(max(abs(true), mpf(smallest), mpf(floor)))[1] - precision)


def overflows(true, name):
    precision, max_exponent, _ = FORMATS[name]
    with mp.workprec(200):
        return abs(true) >= mp.ldexp(2 - mp.ldexp(1, -precision), max_exponent)


def ulp_error(got, true, name="f64", floor=0):
    """How far a float is from the truth, in ULPs. A false NaN or infinity is infinitely far."""
    got = float(got)
    if mp.isnan(true):
        return 0.0 if math.isnan(got) else math.inf
    if overflows(true, name):
        return 0.0 if got == (math.inf if true > 0 else -math.inf) else math.inf
    if not math.isfinite(got):
        return math.inf
    with mp.workprec(200):
        return float(abs(got - true) / ulp(true, name, floor))


def correctly_rounded(true, name):
    """The nearest number of a narrow format, ties to even. Call it at the precision `true` was made in."""
    if mp.isnan(true):
        return math.nan
    if overflows(true, name):
        return math.inf if true > 0 else -math.inf
    gap = ulp(true, name)
    return float(mp.nint(true / gap) * gap) if abs(true) > gap / 4 else 0.0


def softmax(x, temperature=1):
    peak = max(x)
    weights = [exp((mpf(each) - peak) / temperature) for each in x]
    total = mp.fsum(weights)
    return [weight / total for weight in weights]


def sparsemax(x):
    ranked = sorted(map(mpf, x), reverse=True)
    size = max(k for k in range(1, len(x) + 1) if 1 + k * ranked[k - 1] > mp.fsum(ranked[:k]))
    tau = (mp.fsum(ranked[:size]) - 1) / size
    return [max(each - tau, mpf(0)) for each in x]


VECTOR_DEFINITIONS = {
    "softmax": softmax,
    "log_softmax": lambda x, temperature: [mp.log(p) for p in softmax(x, temperature)],
    "softmin": lambda x, temperature: softmax([-each for each in x], temperature),
    "sparsemax": sparsemax,
    "hardmax": lambda x: [mpf(i == x.index(max(x))) for i in range(len(x))],
    "glu": lambda x: [a * sigma(b) for a, b in zip(x[: len(x) // 2], x[len(x) // 2 :], strict=True)],
}


def true_vector(function, x, bits=2600):
    with mp.workprec(bits):
        return VECTOR_DEFINITIONS[function.name]([mpf(each) for each in x], *function.settings.values())


def true_jacobian(function, x):
    with mp.workprec(2600):
        h = mp.ldexp(1, -200)
        columns = []
        for j in range(len(x)):
            below, above = ([mpf(each) + k * h * (i == j) for i, each in enumerate(x)] for k in (-1, 1))
            pairs = zip(true_vector(function, below), true_vector(function, above), strict=True)
            columns.append([(high - low) / (2 * h) for low, high in pairs])
        return list(zip(*columns, strict=True))
