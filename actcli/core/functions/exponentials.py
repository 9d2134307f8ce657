"""The exponential, and rectifiers whose negative side is a smooth curve."""

from math import inf

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic import primitives
from actcli.core.arithmetic.primitives import ramp, sigmoid, sigmoid_slope, times_infinity
from actcli.core.arithmetic.wide import Real, where
from actcli.core.function import Notes, Parameter

elu = Activation(
    name="elu",
    formula="x if x > 0, else alpha·(e^x − 1)",
    derivative="1 if x > 0, else alpha·e^x",
    latex=r"x\ \ \mathrm{if}\ x > 0,\ \ \mathrm{else}\ \alpha\,(e^x - 1)",
    parameters=(Parameter("alpha", 1),),
    value=lambda x, alpha: where(x > 0, x, alpha * np.expm1(x)),
    slope=lambda x, alpha: where(x > 0, 1.0, alpha * np.exp(x)),
    curvature=lambda x, alpha: where(x > 0, 0.0, alpha * np.exp(x)),
    limits=lambda alpha: (-alpha, inf),
    joins=lambda _: (0,),
    notes=Notes(
        strengths="Negative outputs pull the mean nearer 0 than ReLU's, and the slope fades gradually.",
        weaknesses="Needs an exponential, and still saturates for very negative input.",
        use="Hidden layers.",
        paper="Clevert, Unterthiner and Hochreiter (2015), Fast and Accurate Deep Network Learning by "
        "Exponential Linear Units, arXiv:1511.07289",
    ),
)

selu = Activation(
    name="selu",
    formula="scale·elu(x; alpha)",
    derivative="scale if x > 0, else scale·alpha·e^x",
    latex=r"\mathrm{scale} \cdot \mathrm{elu}(x;\ \alpha)",
    parameters=(
        Parameter("alpha", 1.6732632423543772848170429916717),
        Parameter("scale", 1.0507009873554804934193349852946),
    ),
    value=lambda x, alpha, scale: scale * elu.value(x, alpha),
    slope=lambda x, alpha, scale: scale * elu.slope(x, alpha),
    curvature=lambda x, alpha, scale: scale * elu.curvature(x, alpha),
    limits=lambda alpha, scale: (-scale * alpha, times_infinity(scale)),
    joins=lambda *_: (0,),
    notes=Notes(
        strengths="Keeps mean 0 and variance 1 from layer to layer with no normalisation.",
        weaknesses="That holds only with LeCun initialisation and its own form of dropout.",
        use="Hidden layers of fully connected networks.",
        paper="Klambauer, Unterthiner, Mayr and Hochreiter (2017), Self-Normalizing Neural Networks, "
        "arXiv:1706.02515",
    ),
)

celu = Activation(
    name="celu",
    formula="x if x > 0, else alpha·(e^(x/alpha) − 1)",
    derivative="1 if x > 0, else e^(x/alpha)",
    latex=r"x\ \ \mathrm{if}\ x > 0,\ \ \mathrm{else}\ \alpha\,(e^{x/\alpha} - 1)",
    parameters=(Parameter("alpha", 1, above=0),),
    value=lambda x, alpha: where(x > 0, x, alpha * np.expm1(x / alpha)),
    slope=lambda x, alpha: where(x > 0, 1.0, np.exp(x / alpha)),
    curvature=lambda x, alpha: where(x > 0, 0.0, np.exp(x / alpha) / alpha),
    limits=lambda alpha: (-alpha, inf),
    joins=lambda _: (0,),
    notes=Notes(
        strengths="ELU with a continuous slope for every alpha.",
        weaknesses="Needs an exponential, and saturates for very negative input.",
        use="Hidden layers.",
        paper="Barron (2017), Continuously Differentiable Exponential Linear Units, arXiv:1704.07483",
    ),
)

softplus = Activation(
    name="softplus",
    formula="ln(1 + e^(beta·x)) / beta",
    derivative="σ(beta·x)",
    latex=r"\frac{1}{\beta}\,\ln(1 + e^{\beta x})",
    parameters=(Parameter("beta", 1, above=0),),
    value=primitives.softplus,
    slope=lambda x, beta: sigmoid(beta * x),
    curvature=lambda x, beta: beta * sigmoid_slope(beta * x),
    limits=lambda _: (0, inf),
    notes=Notes(
        strengths="A smooth ReLU that is always positive.",
        weaknesses="Never gives an exact zero, and costs an exponential and a logarithm.",
        use="Positive regression output, such as a variance.",
        paper="Dugas et al. (2000), Incorporating Second-Order Functional Knowledge for Better "
        "Option Pricing",
        frameworks="PyTorch returns x itself once beta·x passes 20; act has no cut-off.",
    ),
)


def _root(x: Real, b: Real) -> Real:
    """√(x² + b). Before x² overflows, b has stopped counting."""
    return where(abs(x) > 1e150, abs(x), np.sqrt(np.square(x) + b))


def _squareplus(x: Real, b: Real) -> Real:
    """The sum x + root cancels for x < 0, so use root − |x| = b / (root + |x|)."""
    return ramp(x) + b / 4 / (_root(x, b) / 2 + abs(x) / 2)


squareplus = Activation(
    name="squareplus",
    formula="(x + √(x² + b)) / 2",
    derivative="(1 + x / √(x² + b)) / 2",
    latex=r"\frac{1}{2}\,(x + \sqrt{x^2 + b})",
    parameters=(Parameter("b", 4, above=0),),
    value=_squareplus,
    slope=lambda x, b: _squareplus(x, b) / _root(x, b),
    curvature=lambda x, b: b / 2 / _root(x, b) / (np.square(x) + b),
    limits=lambda _: (0, inf),
    notes=Notes(
        strengths="Shaped like softplus, with only a square root.",
        weaknesses="Nears 0 slowly, like 1/|x|.",
        use="Positive regression output.",
        paper="Barron (2021), Squareplus: A Softplus-Like Algebraic Rectifier, arXiv:2112.11687",
    ),
)

exponential = Activation(
    name="exponential",
    aliases=("exp",),
    formula="e^x",
    derivative="e^x",
    latex="e^x",
    value=np.exp,
    slope=np.exp,
    curvature=np.exp,
    limits=lambda: (0, inf),
    notes=Notes(
        strengths="Always positive, and turns sums into products.",
        weaknesses="Value and gradient explode: it overflows float16 above 11.09.",
        use="Regression output for rates and counts.",
    ),
)
