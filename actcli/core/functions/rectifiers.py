"""ReLU and its relatives made of straight lines and parabolas."""

from actcli.core.activation import Activation
from actcli.core.function import Notes, Parameter

identity = Activation(
    name="identity",
    aliases=("linear", "恒等"),
    definition="x",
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
    notes=Notes(
        strengths="Cheap, and its slope does not shrink for positive input.",
        weaknesses="A unit whose input is always negative gets no gradient and stays dead.",
        use="Hidden layers.",
        paper="Nair and Hinton (2010), Rectified Linear Units Improve Restricted Boltzmann Machines",
    ),
)


def _leaky_relu(name: str, title: str, alpha: Parameter, notes: Notes) -> Activation:
    return Activation(
        name=name,
        title=title,
        definition="x if x > 0 else alpha*x",
        parameters=(alpha,),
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
    notes=Notes(
        strengths="Drops weak responses and leaves strong ones unbiased.",
        weaknesses="Gradients cannot see its jump.",
        use="Hidden layers of sparse autoencoders.",
        paper="Konda, Memisevic and Krueger (2014), Zero-bias Autoencoders and the Benefits of "
        "Co-adapting Features, arXiv:1402.3337",
    ),
)
