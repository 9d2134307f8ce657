"""The hard functions: straight lines clipped to a range, cheap in fixed point."""

from actcli.core.activation import Activation
from actcli.core.function import Notes, Parameter

_MOBILENET = "Howard et al. (2019), Searching for MobileNetV3, arXiv:1905.02244"


relu6 = Activation(
    name="relu6",
    title="ReLU6",
    definition="clip(x, 0, 6)",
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
    notes=Notes(
        strengths="Shaped like tanh for the cost of two comparisons.",
        weaknesses="No gradient at all outside its range.",
        use="Hidden layers of quantised networks; bounded regression output.",
        paper="Collobert (2004), Large Scale Machine Learning",
        frameworks="The slope at both corners is 0 in PyTorch and 1 in JAX.",
    ),
)


hard_sigmoid = Activation(
    name="hard_sigmoid",
    title="hard sigmoid",
    definition="clip(x/width + offset, 0, 1)",
    parameters=(Parameter("width", 6, above=0), Parameter("offset", 0.5)),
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
