"""The hard functions: straight lines clipped to a range, cheap in fixed point."""

from math import inf

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.primitives import indicator, zero
from actcli.core.arithmetic.wide import Array, Real, Wide, where
from actcli.core.fast_formulas import Fast, everywhere
from actcli.core.function import Notes, Parameter

_MOBILENET = "Howard et al. (2019), Searching for MobileNetV3, arXiv:1905.02244"


def _inside(x: Real, low: Real, high: Real) -> Real:
    """The slope of a clip. The ends count as outside, so the slope at both corners is 0."""
    return indicator((x > low) & (x < high))


relu6 = Activation(
    name="relu6",
    title="ReLU6",
    definition="clip(x, 0, 6)",
    fast=Fast(
        value=lambda x: np.clip(x, 0.0, 6.0),
        slope=lambda x: _inside(x, 0, 6),
        curvature=zero,
        limits=lambda: (0, 6),
        joins=lambda: (0, 6),
        is_rational=everywhere,
    ),
    notes=Notes(
        strengths="A bounded ReLU that quantises well.",
        weaknesses="Units can die at either end.",
        use="Hidden layers of mobile networks.",
        paper="Krizhevsky (2010), Convolutional Deep Belief Networks on CIFAR-10",
    ),
)

hard_tanh = Activation(
    name="hard_tanh",
    title="hard tanh",
    definition="clip(x, min, max)",
    parameters=(
        Parameter("min", -1, at_most="max", aliases=("min_val",)),
        Parameter("max", 1, aliases=("max_val",)),
    ),
    fast=Fast(
        value=np.clip,
        slope=_inside,
        curvature=zero,
        limits=lambda low, high: (low, high),
        joins=lambda low, high: (low, high),
        is_rational=everywhere,
    ),
    notes=Notes(
        strengths="Shaped like tanh for the cost of two comparisons.",
        weaknesses="No gradient at all outside its range.",
        use="Hidden layers of quantised networks; bounded regression output.",
        paper="Collobert (2004), Large Scale Machine Learning",
        frameworks="The slope at both corners is 0 in PyTorch and 1 in JAX.",
    ),
)


def _near_a_corner(_: int, y: Real, x: Real, width: Real, offset: Real) -> Array | None:
    """Plain arithmetic rounds offset·width, which shows where x nearly cancels it."""
    if isinstance(x, Wide) or offset == 0.5:
        return None
    place = x / width + offset
    near: Array = np.minimum(abs(place), abs(place - 1)) < 1e-4 * (abs(offset) + 1)
    return near


_HARD_SIGMOID = Fast(
    # Dividing last keeps the sum exact where it cancels, at the lower corner.
    value=lambda x, width, offset: np.clip(x + offset * width, 0.0, width) / width,
    slope=lambda x, width, offset: _inside(x + offset * width, 0, width) / width,
    curvature=zero,
    limits=lambda *_: (0, 1),
    joins=lambda width, offset: (-offset * width, (1 - offset) * width),
    is_rational=everywhere,
    cancels=_near_a_corner,
)

hard_sigmoid = Activation(
    name="hard_sigmoid",
    title="hard sigmoid",
    definition="clip(x/width + offset, 0, 1)",
    parameters=(Parameter("width", 6, above=0), Parameter("offset", 0.5)),
    fast=_HARD_SIGMOID,
    notes=Notes(
        strengths="Shaped like sigmoid with no exponential, and reaches 0 and 1 exactly.",
        weaknesses="No gradient outside its range, and frameworks disagree on that range.",
        use="Gates in mobile networks.",
        paper=_MOBILENET,
        frameworks="width is 6 in PyTorch, JAX and Keras 3, and 5 in ONNX and TensorFlow's Keras 2.",
    ),
)

sparse_sigmoid = Activation(
    name="sparse_sigmoid",
    title="sparse sigmoid",
    definition="clip((x + 1)/2, 0, 1)",
    fast=Fast(
        value=lambda x: _HARD_SIGMOID.value(x, 2.0, 0.5),
        slope=lambda x: _HARD_SIGMOID.slope(x, 2.0, 0.5),
        curvature=zero,
        limits=lambda: (0, 1),
        joins=lambda: (-1, 1),
        is_rational=everywhere,
    ),
    notes=Notes(
        strengths="Sparsemax for two classes: it can give probabilities of exactly 0 and 1.",
        weaknesses="No gradient outside (−1, 1).",
        use="Binary classification output.",
        paper="Blondel, Martins and Niculae (2020), Learning with Fenchel-Young Losses, arXiv:1901.02324",
    ),
)

hard_swish = Activation(
    name="hard_swish",
    title="hard swish",
    aliases=("hard_silu",),
    definition="0 if x <= -3 else x*(x + 3)/6 if x < 3 else x",
    fast=Fast(
        value=lambda x: where(x > -3, x * _HARD_SIGMOID.value(x, 6.0, 0.5), 0.0),
        slope=lambda x: where(abs(x) < 3, (2 * x + 3) / 6, indicator(x > 0)),
        curvature=lambda x: _inside(x, -3, 3) / 3,
        limits=lambda: (0, inf),
        joins=lambda: (-3, 3),
        is_rational=everywhere,
    ),
    notes=Notes(
        strengths="Shaped like silu with no exponential.",
        weaknesses="Its slope jumps at ±3, and is 0 below −3.",
        use="Hidden layers of mobile networks.",
        paper=_MOBILENET,
    ),
)

hard_mish = Activation(
    name="hard_mish",
    title="hard Mish",
    definition="0 if x < -2 else x^2/2 + x if x <= 0 else x",
    notes=Notes(
        strengths="Shaped like mish with no exponential.",
        weaknesses="Its slope jumps at −2, and is 0 below.",
        use="Hidden layers of convolutional networks.",
    ),
)
