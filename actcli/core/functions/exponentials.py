"""The exponential, and rectifiers whose negative side is a smooth curve."""

from actcli.core.activation import Activation
from actcli.core.function import Notes, Parameter

elu = Activation(
    name="elu",
    title="ELU",
    definition="x if x > 0 else alpha*(exp(x) - 1)",
    parameters=(Parameter("alpha", 1),),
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
    notes=Notes(
        strengths="A smooth ReLU that is always positive.",
        weaknesses="Never gives an exact zero, and costs an exponential and a logarithm.",
        use="Positive regression output, such as a variance.",
        paper="Dugas et al. (2000), Incorporating Second-Order Functional Knowledge for Better "
        "Option Pricing",
        frameworks="PyTorch returns x itself once beta·x passes 20; act has no cut-off.",
    ),
)


squareplus = Activation(
    name="squareplus",
    definition="(x + sqrt(x^2 + b))/2",
    parameters=(Parameter("b", 4, above=0),),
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
