"""The S-shaped functions, and the step that they smooth."""

from actcli.core.activation import Activation
from actcli.core.function import Notes, Parameter

step = Activation(
    name="step",
    aliases=("heaviside", "阶跃"),
    definition="1 if x > 0 else 0",
    notes=Notes(
        strengths="The simplest non-linear function: a neuron fires or it does not.",
        weaknesses="Its slope is 0 wherever it has one, so gradients cannot train it.",
        use="Classification output of the perceptron.",
        paper="McCulloch and Pitts (1943), A Logical Calculus of the Ideas Immanent in Nervous Activity",
    ),
)

sigmoid = Activation(
    name="sigmoid",
    aliases=("logistic", "expit"),
    definition="1/(1 + exp(-x))",
    notes=Notes(
        strengths="A smooth step whose output reads as a probability.",
        weaknesses="Its slope is at most 1/4, so gradients vanish with depth; outputs are all positive.",
        use="Binary and multi-label classification output; gates.",
        paper="Rumelhart, Hinton and Williams (1986), Learning Representations by Back-propagating Errors",
    ),
)

tanh = Activation(
    name="tanh",
    definition="tanh(x)",
    notes=Notes(
        strengths="Zero-centred, with slope 1 at the origin.",
        weaknesses="Saturates on both sides, so gradients still vanish.",
        use="Hidden layers of recurrent networks; bounded regression output.",
        paper="LeCun, Bottou, Orr and Müller (1998), Efficient BackProp",
    ),
)

softsign = Activation(
    name="softsign",
    definition="x/(1 + abs(x))",
    notes=Notes(
        strengths="Shaped like tanh with no exponential, and it saturates more gently.",
        weaknesses="Nears its limits slowly; the second derivative jumps at 0.",
        use="Hidden layers.",
        paper="Glorot and Bengio (2010), Understanding the Difficulty of Training Deep Feedforward "
        "Neural Networks",
    ),
)

log_sigmoid = Activation(
    name="log_sigmoid",
    title="log-sigmoid",
    definition="log(sigmoid(x))",
    notes=Notes(
        strengths="Gives a log-probability where the probability itself underflows.",
        weaknesses="Always negative, and flat for large input.",
        use="Binary classification output, inside the loss.",
    ),
)

softcap = Activation(
    name="softcap",
    title="soft cap",
    definition="cap*tanh(x/cap)",
    parameters=(Parameter("cap", 30, above=0),),
    notes=Notes(
        strengths="Bounds a logit smoothly, and leaves small ones nearly as they are.",
        weaknesses="Gradients fade as the cap is neared.",
        use="Attention scores and final logits of language models such as Gemma 2.",
    ),
)

laplace = Activation(
    name="laplace",
    title="Laplace",
    definition="Phi((x - mu)/sigma)",
    parameters=(Parameter("mu", 0.707107), Parameter("sigma", 0.282095, above=0)),
    notes=Notes(
        strengths="Close to relu2 for small input, but bounded in value and slope.",
        weaknesses="Saturates quickly on both sides.",
        use="Attention weights in MEGA.",
        paper="arXiv:2209.10655",
    ),
)
