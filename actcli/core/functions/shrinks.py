"""Functions that pull small values to zero and keep large ones."""

from math import inf

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.primitives import indicator, sigmoid, sigmoid_slope, zero
from actcli.core.arithmetic.wide import Real, leading_part, like, where
from actcli.core.fast_formulas import Fast, everywhere
from actcli.core.function import Notes, Parameter

_WAVELETS = "Donoho and Johnstone (1994), Ideal Spatial Adaptation by Wavelet Shrinkage"
# x − tanh x = x³·(1/3 − 2x²/15 + 17x⁴/315 − …), from the last term needed back to the second.
_SERIES = (929569 / 638512875, -21844 / 6081075, 1382 / 155925, -62 / 2835, 17 / 315, -2 / 15)


def _tanh_shrink(x: Real) -> Real:
    """The difference cancels near 0, where a series takes over; elsewhere tanh |x| = 1 − 2σ(−2|x|)."""
    square = np.square(leading_part(x))
    near = x * np.square(x) * (1 + like(x, 3 * square * np.polyval(_SERIES, square))) / 3
    # The cap keeps a trace of σ from underflowing: in 16 bits, |x| − 1 alone can be a tie.
    far = abs(x) - 1 + 2 * sigmoid(-2 * np.clip(abs(x), 0.0, 300.0))
    return where(abs(x) < 1 / 16, near, np.sign(x) * far)


tanh_shrink = Activation(
    name="tanh_shrink",
    title="tanh shrink",
    definition="x - tanh(x)",
    fast=Fast(
        value=_tanh_shrink,
        slope=lambda x: np.square(np.tanh(x)),
        curvature=lambda x: 8 * np.tanh(x) * sigmoid_slope(2 * x),
        limits=lambda: (-inf, inf),
    ),
    notes=Notes(
        strengths="A smooth shrinkage with no threshold to choose.",
        weaknesses="Flat at 0, just where a new network's inputs are.",
        use="Hidden layers for sparse coding.",
    ),
)

_SOFT_SHRINK = Fast(
    value=lambda x, lambd: x - np.clip(x, -lambd, lambd),
    slope=lambda x, lambd: indicator(abs(x) > lambd),
    curvature=zero,
    limits=lambda _: (-inf, inf),
    joins=lambda lambd: (-lambd, lambd),
    is_rational=everywhere,
)

soft_shrink = Activation(
    name="soft_shrink",
    title="soft shrink",
    definition="x - lambd*sign(x) if abs(x) > lambd else 0",
    parameters=(Parameter("lambd", 0.5, at_least=0, aliases=("lambda", "threshold")),),
    fast=_SOFT_SHRINK,
    notes=Notes(
        strengths="The proximal step of an L1 penalty: continuous, with exact zeros.",
        weaknesses="Biases large values by lambd, and has no gradient near 0.",
        use="Hidden layers for sparse coding and denoising.",
        paper=_WAVELETS,
    ),
)

hard_shrink = Activation(
    name="hard_shrink",
    title="hard shrink",
    aliases=("shrink",),
    definition="x if abs(x) > lambd else 0",
    parameters=soft_shrink.parameters,
    fast=Fast(
        value=lambda x, lambd: where(abs(x) > lambd, x, 0.0),
        slope=_SOFT_SHRINK.slope,
        curvature=zero,
        limits=_SOFT_SHRINK.limits,
        joins=_SOFT_SHRINK.joins,
        is_rational=everywhere,
    ),
    notes=Notes(
        strengths="Zeroes small values and leaves large ones unbiased.",
        weaknesses="Jumps at ±lambd, and has no gradient between.",
        use="Hidden layers for sparse coding and denoising.",
        paper=_WAVELETS,
    ),
)
