"""ReLU and its relatives made of straight lines and parabolas."""

from math import inf

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.primitives import indicator, ramp, times_infinity, zero
from actcli.core.arithmetic.wide import Real, Wide, where
from actcli.core.fast_formulas import Fast, everywhere
from actcli.core.function import Notes, Parameter

identity = Activation(
    name="identity",
    aliases=("linear", "恒等"),
    definition="x",
    fast=Fast(
        value=lambda x: x,
        slope=lambda x: np.ones(x.shape),
        curvature=zero,
        limits=lambda: (-inf, inf),
        is_rational=everywhere,
    ),
    notes=Notes(
        strengths="Passes any value and any gradient through unchanged.",
        weaknesses="Stacked identity layers are one linear map, so depth adds nothing.",
        use="Regression output.",
    ),
)

relu = Activation(
    name="relu",
    title="ReLU",
    definition="max(x, 0)",
    fast=Fast(
        value=ramp,
        slope=lambda x: indicator(x > 0),
        curvature=zero,
        limits=lambda: (0, inf),
        joins=lambda: (0,),
        is_rational=everywhere,
    ),
    notes=Notes(
        strengths="Cheap, and its slope does not shrink for positive input.",
        weaknesses="A unit whose input is always negative gets no gradient and stays dead.",
        use="Hidden layers.",
        paper="Nair and Hinton (2010), Rectified Linear Units Improve Restricted Boltzmann Machines",
    ),
)


def _leaky(x: Real, alpha: Real) -> Real:
    return where(x > 0, x, alpha * x) if isinstance(x, Wide) else np.fmax(x, 0.0) + alpha * np.fmin(x, 0.0)


def _leaky_slope(x: Real, alpha: Real) -> Real:
    return where(x > 0, 1.0, alpha)


def _leaky_relu(name: str, title: str, alpha: Parameter, notes: Notes) -> Activation:
    return Activation(
        name=name,
        title=title,
        definition="x if x > 0 else alpha*x",
        parameters=(alpha,),
        fast=Fast(
            value=_leaky,
            slope=_leaky_slope,
            curvature=zero,
            limits=lambda alpha: (times_infinity(-alpha), inf),
            joins=lambda _: (0,),
            is_rational=everywhere,
        ),
        notes=notes,
    )


leaky_relu = _leaky_relu(
    "leaky_relu",
    "leaky ReLU",
    Parameter("alpha", 0.01, aliases=("negative_slope",)),
    notes=Notes(
        strengths="Negative input still gets a gradient, so units do not die.",
        weaknesses="The leak is one more setting, and a small one revives units slowly.",
        use="Hidden layers.",
        paper="Maas, Hannun and Ng (2013), Rectifier Nonlinearities Improve Neural Network Acoustic Models",
        frameworks="alpha is 0.01 in PyTorch, JAX and ONNX, and 0.2 in TensorFlow and Keras 3 (0.3 in its "
        "layer). The slope at 0 is alpha in PyTorch and TensorFlow, and 1 in JAX.",
    ),
)

prelu = _leaky_relu(
    "prelu",
    "PReLU",
    Parameter("alpha", 0.25, is_learned=True, aliases=("weight", "init")),
    notes=Notes(
        strengths="Training chooses the negative slope.",
        weaknesses="Adds parameters; the shortcut max(alpha·x, x) is wrong once alpha passes 1.",
        use="Hidden layers.",
        paper="He, Zhang, Ren and Sun (2015), Delving Deep into Rectifiers, arXiv:1502.01852",
    ),
)

rrelu = Activation(
    name="rrelu",
    title="RReLU",
    definition="x if x > 0 else x*(lower + upper)/2",
    parameters=(Parameter("lower", 1 / 8, at_most="upper"), Parameter("upper", 1 / 3)),
    fast=Fast(
        value=lambda x, lower, upper: _leaky(x, lower / 2 + upper / 2),
        slope=lambda x, lower, upper: _leaky_slope(x, lower / 2 + upper / 2),
        curvature=zero,
        limits=lambda lower, upper: (times_infinity(-lower - upper), inf),
        joins=lambda *_: (0,),
        is_rational=everywhere,
    ),
    notes=Notes(
        strengths="A random negative slope during training acts as a regulariser.",
        weaknesses="Training and inference differ; this is the inference form, with the mean slope.",
        use="Hidden layers.",
        paper="Xu, Wang, Chen and Li (2015), Empirical Evaluation of Rectified Activations in "
        "Convolutional Network, arXiv:1505.00853",
    ),
)

relu2 = Activation(
    name="relu2",
    title="ReLU²",
    aliases=("squared_relu",),
    definition="x^2 if x > 0 else 0",
    fast=Fast(
        value=lambda x: np.square(ramp(x)),
        slope=lambda x: 2 * ramp(x),
        curvature=lambda x: 2 * indicator(x > 0),
        limits=lambda: (0, inf),
        joins=lambda: (0,),
        is_rational=everywhere,
    ),
    notes=Notes(
        strengths="Sparse like ReLU, with a continuous slope.",
        weaknesses="Grows quadratically: it overflows float16 from x = 256.",
        use="Hidden layers of transformers.",
        paper="So et al. (2021), Primer: Searching for Efficient Transformers for Language Modeling, "
        "arXiv:2109.08668",
    ),
)

sparse_plus = Activation(
    name="sparse_plus",
    title="sparse plus",
    definition="0 if x <= -1 else (x + 1)^2/4 if x < 1 else x",
    fast=Fast(
        value=lambda x: where(x < 1, np.square(ramp(x + 1)) / 4, x),
        slope=lambda x: np.clip((x + 1) / 2, 0.0, 1.0),
        curvature=lambda x: indicator(abs(x) < 1) / 2,
        limits=lambda: (0, inf),
        joins=lambda: (-1, 1),
        is_rational=everywhere,
    ),
    notes=Notes(
        strengths="Rounds off ReLU's corner and still gives exact zeros.",
        weaknesses="No gradient below −1.",
        use="Hidden layers; non-negative regression output.",
        paper="Blondel, Martins and Niculae (2020), Learning with Fenchel-Young Losses, arXiv:1901.02324",
    ),
)

threshold = Activation(
    name="threshold",
    aliases=("thresholded_relu",),
    definition="x if x > theta else value",
    parameters=(
        Parameter("theta", 1, aliases=("threshold",)),
        Parameter("value", 0, aliases=("default_value",)),
    ),
    fast=Fast(
        value=lambda x, theta, value: where(x > theta, x, value),
        slope=lambda x, theta, _: indicator(x > theta),
        curvature=zero,
        limits=lambda _, value: (value, inf),
        joins=lambda theta, _: (theta,),
        is_rational=everywhere,
    ),
    notes=Notes(
        strengths="Drops weak responses and leaves strong ones unbiased.",
        weaknesses="Gradients cannot see its jump.",
        use="Hidden layers of sparse autoencoders.",
        paper="Konda, Memisevic and Krueger (2014), Zero-bias Autoencoders and the Benefits of "
        "Co-adapting Features, arXiv:1402.3337",
    ),
)
