"""Functions that pull small values to zero and keep large ones."""

from actcli.core.activation import Activation
from actcli.core.function import Notes, Parameter

_WAVELETS = "Donoho and Johnstone (1994), Ideal Spatial Adaptation by Wavelet Shrinkage"


tanh_shrink = Activation(
    name="tanh_shrink",
    title="tanh shrink",
    definition="x - tanh(x)",
    notes=Notes(
        strengths="A smooth shrinkage with no threshold to choose.",
        weaknesses="Flat at 0, just where a new network's inputs are.",
        use="Hidden layers for sparse coding.",
    ),
)


soft_shrink = Activation(
    name="soft_shrink",
    title="soft shrink",
    definition="x - lambd*sign(x) if abs(x) > lambd else 0",
    parameters=(Parameter("lambd", 0.5, at_least=0, aliases=("lambda", "threshold")),),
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
    notes=Notes(
        strengths="Zeroes small values and leaves large ones unbiased.",
        weaknesses="Jumps at ±lambd, and has no gradient between.",
        use="Hidden layers for sparse coding and denoising.",
        paper=_WAVELETS,
    ),
)
