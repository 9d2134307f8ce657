"""Smooth rectifiers of the form x·gate(x)."""

from math import inf

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic import normal
from actcli.core.arithmetic.normal import PEAK_DENSITY
from actcli.core.arithmetic.primitives import clip_to_1000, sigmoid, sigmoid_slope, softplus
from actcli.core.arithmetic.wide import Array, Constant, Real, leading_part, where
from actcli.core.fast_formulas import Fast
from actcli.core.function import Notes, Parameter

_GELU_PAPER = "Hendrycks and Gimpel (2016), Gaussian Error Linear Units, arXiv:1606.08415"
_GELU_NAMES = "gelu is the exact form in PyTorch, Keras 3, TensorFlow and ONNX, but gelu_tanh in JAX."
_CUBIC = Constant(44715, 10**6)
_QUICK = Constant(1702, 1000)


def _near_a_root(order: int, y: Real, x: Real, beta: Real = 1.0) -> Array | None:
    """The terms of each derivative cancel where it changes sign, which is within 0.5 < |beta·x| < 3."""
    if order == 0:
        return None
    stretch = float(leading_part(beta))
    size = abs(leading_part(x)) * stretch
    return (abs(leading_part(y)) < 2.0**-14 * stretch ** (order - 1)) & (size > 0.5) & (size < 3)


def _gelu_slope(x: Real) -> Real:
    """Φ(x) + x·φ(x). For x < 0 the terms share a factor e^(−x²/2), and f'(x) = 1 − f'(−x)."""
    left = (normal.scaled_tail(abs(x)) - abs(x) * PEAK_DENSITY) * normal.bell(x)
    return where(x > 0, 1 - left, left)


gelu = Activation(
    name="gelu",
    title="GELU",
    aliases=("gelu_python",),
    definition="x*Phi(x)",
    fast=Fast(
        value=lambda x: x * normal.cdf(x),
        slope=_gelu_slope,
        curvature=lambda x: (2 - np.square(clip_to_1000(x))) * PEAK_DENSITY * normal.bell(x),
        limits=lambda: (0, inf),
        cancels=_near_a_root,
    ),
    notes=Notes(
        strengths="Smooth, and slightly negative input still gets a gradient.",
        weaknesses="Costly; the usual 1 + erf form loses every digit in the left tail.",
        use="Hidden layers of transformers.",
        paper=_GELU_PAPER,
        frameworks=_GELU_NAMES,
    ),
)


def _gated_slope(x: Real, u: Real, du: Real) -> Real:
    """The derivative of x·σ(u), given u and u' at x."""
    return sigmoid(u) * (1 + x * du * sigmoid(-u))


def _gated_curvature(x: Real, u: Real, du: Real, d2u: Real) -> Real:
    """The second derivative of x·σ(u), using σ'' = −σ'·tanh(u/2)."""
    return sigmoid_slope(u) * (2 * du + x * (d2u - np.square(du) * np.tanh(u / 2)))


def _cubic(x: Real, order: int) -> Real:
    """u = 2·√(2/π)·(x + 0.044715x³) or a derivative of it; (1 + tanh(u/2))/2 is σ(u)."""
    x = clip_to_1000(x)
    if order == 2:
        return 24 * (x * _CUBIC) * PEAK_DENSITY
    bend = np.square(x) * _CUBIC
    return 4 * (1 + 3 * bend if order else x * (1 + bend)) * PEAK_DENSITY


gelu_tanh = Activation(
    name="gelu_tanh",
    title="GELU (tanh)",
    aliases=("gelu_new", "gelu_pytorch_tanh", "gelu_python_tanh", "gelu_fast", "gelu_accurate"),
    definition="x/2*(1 + tanh(sqrt(2/pi)*(x + 0.044715*x^3)))",
    fast=Fast(
        value=lambda x: x * sigmoid(_cubic(x, 0)),
        slope=lambda x: _gated_slope(clip_to_1000(x), _cubic(x, 0), _cubic(x, 1)),
        curvature=lambda x: _gated_curvature(clip_to_1000(x), _cubic(x, 0), _cubic(x, 1), _cubic(x, 2)),
        limits=lambda: (0, inf),
        cancels=_near_a_root,
    ),
    notes=Notes(
        strengths="Within 0.0005 of gelu, with no error function.",
        weaknesses="Not the same function as gelu: weights trained with one drift under the other.",
        use="Hidden layers of transformers such as GPT-2.",
        paper=_GELU_PAPER,
        frameworks=_GELU_NAMES,
    ),
)

_SILU = Fast(
    value=lambda x, beta: x * sigmoid(beta * x),
    slope=lambda x, beta: _gated_slope(z := clip_to_1000(beta * x), z, 1.0),
    curvature=lambda x, beta: beta * _gated_curvature(z := clip_to_1000(beta * x), z, 1.0, 0.0),
    limits=lambda _: (0, inf),
    cancels=_near_a_root,
)

silu = Activation(
    name="silu",
    title="SiLU",
    aliases=("swish",),
    definition="x*sigmoid(beta*x)",
    parameters=(Parameter("beta", 1, above=0),),
    fast=_SILU,
    notes=Notes(
        strengths="Smooth like gelu, for the cost of one sigmoid.",
        weaknesses="Not monotone, and gives no exact zeros.",
        use="Hidden layers; the gate of SwiGLU.",
        paper="Elfwing, Uchibe and Doya (2017), Sigmoid-Weighted Linear Units for Neural Network Function "
        "Approximation in Reinforcement Learning, arXiv:1702.03118",
    ),
)

quick_gelu = Activation(
    name="quick_gelu",
    title="QuickGELU",
    definition="x*sigmoid(1.702*x)",
    fast=Fast(
        value=lambda x: _SILU.value(x, _QUICK),
        slope=lambda x: _SILU.slope(x, _QUICK),
        curvature=lambda x: _SILU.curvature(x, _QUICK),
        limits=lambda: (0, inf),
        cancels=_near_a_root,
    ),
    notes=Notes(
        strengths="The cheapest stand-in for gelu.",
        weaknesses="Differs from gelu by up to 0.02.",
        use="Hidden layers of transformers such as CLIP.",
        paper=_GELU_PAPER,
    ),
)


def _mish_slope(x: Real) -> Real:
    """With p = σ(−x) = e^−softplus(x), the gate tanh(softplus x) is σ(x)·(1 + p)/(1 + p²)."""
    p = sigmoid(-x)
    spread = 1 + np.square(p)
    return sigmoid(x) * ((1 + p) / spread + clip_to_1000(x) * np.square(2 * p / spread))


def _mish_curvature(x: Real) -> Real:
    p, q = sigmoid(-x), sigmoid(x)
    spread = 1 + np.square(p)
    gate = q * (1 + p) / spread
    return q * np.square(2 * p / spread) * (2 + clip_to_1000(x) * (p - 2 * q * gate))


mish = Activation(
    name="mish",
    title="Mish",
    definition="x*tanh(softplus(x))",
    fast=Fast(
        value=lambda x: x * np.tanh(softplus(x)),
        slope=_mish_slope,
        curvature=_mish_curvature,
        limits=lambda: (0, inf),
        cancels=_near_a_root,
    ),
    notes=Notes(
        strengths="Smooth, and close to the identity sooner than silu.",
        weaknesses="The costliest of its family for a similar curve.",
        use="Hidden layers of convolutional networks.",
        paper="Misra (2019), Mish: A Self Regularized Non-Monotonic Activation Function, arXiv:1908.08681",
    ),
)

gelu_10 = Activation(
    name="gelu_10",
    title="clipped GELU",
    definition="min(x*Phi(x), 10)",
    notes=Notes(
        strengths="gelu with a bounded range, which quantises better.",
        weaknesses="No gradient above 10.",
        use="Hidden layers of quantised transformers.",
        paper="arXiv:2004.09602",
    ),
)
