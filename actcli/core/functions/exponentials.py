"""The exponential, and rectifiers whose negative side is a smooth curve."""

from math import inf

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic import primitives
from actcli.core.arithmetic.primitives import ramp, sigmoid, sigmoid_slope, times_infinity
from actcli.core.arithmetic.wide import Real, where
from actcli.core.fast_formulas import Fast, where_positive
from actcli.core.function import Notes, Parameter

_ELU = Fast(
    value=lambda x, alpha: where(x > 0, x, alpha * np.expm1(x)),
    slope=lambda x, alpha: where(x > 0, 1.0, alpha * np.exp(x)),
    curvature=lambda x, alpha: where(x > 0, 0.0, alpha * np.exp(x)),
    limits=lambda alpha: (-alpha, inf),
    joins=lambda _: (0,),
)

elu = Activation(
    name="elu",
    title="ELU",
    definition="x if x > 0 else alpha*(exp(x) - 1)",
    parameters=(Parameter("alpha", 1),),
    fast=_ELU,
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
    title="SELU",
    definition="scale*x if x > 0 else scale*alpha*(exp(x) - 1)",
    parameters=(
        Parameter("alpha", 1.6732632423543772848170429916717),
        Parameter("scale", 1.0507009873554804934193349852946, aliases=("gamma",)),
    ),
    fast=Fast(
        value=lambda x, alpha, scale: scale * _ELU.value(x, alpha),
        slope=lambda x, alpha, scale: scale * _ELU.slope(x, alpha),
        curvature=lambda x, alpha, scale: scale * _ELU.curvature(x, alpha),
        limits=lambda alpha, scale: (-scale * alpha, times_infinity(scale)),
        joins=lambda *_: (0,),
        is_rational=where_positive,
    ),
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
    title="CELU",
    definition="x if x > 0 else alpha*(exp(x/alpha) - 1)",
    parameters=(Parameter("alpha", 1, above=0),),
    fast=Fast(
        value=lambda x, alpha: where(x > 0, x, alpha * np.expm1(x / alpha)),
        slope=lambda x, alpha: where(x > 0, 1.0, np.exp(x / alpha)),
        curvature=lambda x, alpha: where(x > 0, 0.0, np.exp(x / alpha) / alpha),
        limits=lambda alpha: (-alpha, inf),
        joins=lambda _: (0,),
    ),
    notes=Notes(
        strengths="ELU with a continuous slope for every alpha.",
        weaknesses="Needs an exponential, and saturates for very negative input.",
        use="Hidden layers.",
        paper="Barron (2017), Continuously Differentiable Exponential Linear Units, arXiv:1704.07483",
    ),
)

softplus = Activation(
    name="softplus",
    definition="log(1 + exp(beta*x))/beta",
    parameters=(Parameter("beta", 1, above=0),),
    fast=Fast(
        value=primitives.softplus,
        slope=lambda x, beta: sigmoid(beta * x),
        curvature=lambda x, beta: beta * sigmoid_slope(beta * x),
        limits=lambda _: (0, inf),
    ),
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
    definition="(x + sqrt(x^2 + b))/2",
    parameters=(Parameter("b", 4, above=0),),
    fast=Fast(
        value=_squareplus,
        slope=lambda x, b: _squareplus(x, b) / _root(x, b),
        curvature=lambda x, b: b / 2 / _root(x, b) / (np.square(x) + b),
        limits=lambda _: (0, inf),
    ),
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
    definition="exp(x)",
    fast=Fast(
        value=np.exp,
        slope=np.exp,
        curvature=np.exp,
        limits=lambda: (0, inf),
    ),
    notes=Notes(
        strengths="Always positive, and turns sums into products.",
        weaknesses="Value and gradient explode: it overflows float16 above 11.09.",
        use="Regression output for rates and counts.",
    ),
)

sqrtsoftplus = Activation(
    name="sqrtsoftplus",
    title="√softplus",
    definition="sqrt(softplus(x))",
    notes=Notes(
        strengths="Always positive and unbounded, yet grows slowly.",
        weaknesses="Its slope fades on both sides.",
        use="Router scores in mixtures of experts.",
    ),
)

xielu = Activation(
    name="xielu",
    title="xIELU",
    definition="alpha_p*x^2 + beta*x if x > 0 else alpha_n*(exp(min(x, eps)) - 1 - x) + beta*x",
    parameters=(
        Parameter("alpha_p", 0.8),
        Parameter("alpha_n", 0.8),
        Parameter("beta", 0.5),
        Parameter("eps", -1e-6, aliases=("epsilon",)),
    ),
    notes=Notes(
        strengths="A slope that keeps growing for positive input, and is never lost for negative.",
        weaknesses="Grows quadratically, and has parameters to train.",
        use="Hidden layers of language models.",
        paper="arXiv:2411.13010",
        frameworks="The defaults are transformers' starting values. Its eps leaves a tiny jump at 0.",
    ),
)
