"""Smooth rectifiers of the form x·gate(x)."""

from actcli.core.activation import Activation
from actcli.core.function import Notes, Parameter

_GELU_PAPER = "Hendrycks and Gimpel (2016), Gaussian Error Linear Units, arXiv:1606.08415"
_GELU_NAMES = "gelu is the exact form in PyTorch, Keras 3, TensorFlow and ONNX, but gelu_tanh in JAX."


gelu = Activation(
    name="gelu",
    title="GELU",
    aliases=("gelu_python",),
    definition="x*Phi(x)",
    notes=Notes(
        strengths="Smooth, and slightly negative input still gets a gradient.",
        weaknesses="Costly; the usual 1 + erf form loses every digit in the left tail.",
        use="Hidden layers of transformers.",
        paper=_GELU_PAPER,
        frameworks=_GELU_NAMES,
    ),
)


gelu_tanh = Activation(
    name="gelu_tanh",
    title="GELU (tanh)",
    aliases=("gelu_new", "gelu_pytorch_tanh", "gelu_python_tanh", "gelu_fast", "gelu_accurate"),
    definition="x/2*(1 + tanh(sqrt(2/pi)*(x + 0.044715*x^3)))",
    notes=Notes(
        strengths="Within 0.0005 of gelu, with no error function.",
        weaknesses="Not the same function as gelu: weights trained with one drift under the other.",
        use="Hidden layers of transformers such as GPT-2.",
        paper=_GELU_PAPER,
        frameworks=_GELU_NAMES,
    ),
)


silu = Activation(
    name="silu",
    title="SiLU",
    aliases=("swish",),
    definition="x*sigmoid(beta*x)",
    parameters=(Parameter("beta", 1, above=0),),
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
    notes=Notes(
        strengths="The cheapest stand-in for gelu.",
        weaknesses="Differs from gelu by up to 0.02.",
        use="Hidden layers of transformers such as CLIP.",
        paper=_GELU_PAPER,
    ),
)


mish = Activation(
    name="mish",
    title="Mish",
    definition="x*tanh(softplus(x))",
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
