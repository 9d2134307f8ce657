"""Functions of a whole vector."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from actcli.core.function import Notes, Parameter
from actcli.core.vector_function import Description, VectorFunction

_TEMPERATURE = (Parameter("temperature", 1, at_least=0),)
_BRIDLE = "Bridle (1990), Probabilistic Interpretation of Feedforward Classification Network Outputs"


def _formula(name: str, module: str = "vector_formulas") -> Callable[..., Any]:
    """It loads when it is first called, so that elementwise functions start sooner."""
    return lambda *operands: getattr(import_module(f"actcli.core.functions.{module}"), name)(*operands)


softmax = VectorFunction(
    name="softmax",
    formula=Description(
        "e^z_k / Σ e^z_i, z = x/temperature", r"e^{z_k} / \sum_i e^{z_i},\ z = x/\mathrm{temperature}"
    ),
    derivative=Description(
        "p_i·(δ_ij − p_j) / temperature", r"p_i(\delta_{ij} - p_j) / \mathrm{temperature}"
    ),
    parameters=_TEMPERATURE,
    value=_formula("softmax"),
    jacobian=_formula("softmax_jacobian"),
    undefined=_formula("has_no_softmax"),
    filler=-np.inf,
    logit_sign=1,
    runs_in_loops=True,
    sums_to_one=True,
    kernel_error=_formula("of_softmax", "kernel_errors"),
    notes=Notes(
        strengths="Turns any scores into probabilities that sum to 1, and ignores a common shift.",
        weaknesses="Overflows unless the maximum is subtracted first; no probability is exactly 0.",
        use="Classification output; attention weights.",
        paper=_BRIDLE,
        frameworks="PyTorch gives NaN for a vector that holds +inf; act gives that entry 1.",
    ),
)

log_softmax = VectorFunction(
    name="log_softmax",
    title="log-softmax",
    formula=Description(
        "z_k − ln Σ e^z_i, z = x/temperature", r"z_k - \ln \sum_i e^{z_i},\ z = x/\mathrm{temperature}"
    ),
    derivative=Description("(δ_ij − p_j) / temperature", r"(\delta_{ij} - p_j) / \mathrm{temperature}"),
    parameters=_TEMPERATURE,
    value=_formula("log_softmax"),
    jacobian=_formula("log_softmax_jacobian"),
    undefined=softmax.undefined,
    filler=-np.inf,
    logit_sign=1,
    runs_in_loops=True,
    kernel_error=_formula("of_log_softmax", "kernel_errors"),
    notes=Notes(
        strengths="Stays finite and accurate where the probability underflows.",
        weaknesses="Its outputs are not probabilities until they are exponentiated.",
        use="Classification output, inside the cross-entropy loss.",
        paper=_BRIDLE,
    ),
)

softmin = VectorFunction(
    name="softmin",
    formula=Description("softmax(−x)", r"\mathrm{softmax}(-x)"),
    derivative=Description(
        "p_i·(p_j − δ_ij) / temperature", r"p_i(p_j - \delta_{ij}) / \mathrm{temperature}"
    ),
    parameters=_TEMPERATURE,
    value=lambda x, precision, t: softmax.value(-x, precision, t),
    jacobian=lambda x, precision, t: -softmax.jacobian(-x, precision, t),
    undefined=lambda x: softmax.undefined(-x),
    filler=np.inf,
    logit_sign=-1,
    runs_in_loops=True,
    sums_to_one=True,
    kernel_error=_formula("of_softmax", "kernel_errors"),
    notes=Notes(
        strengths="Gives the most weight to the smallest entry, as costs and distances need.",
        weaknesses="Overflows unless the minimum is subtracted first.",
        use="Classification output from distances.",
    ),
)


sparsemax = VectorFunction(
    name="sparsemax",
    formula=Description(
        "relu(x_k − τ), with τ such that the sum is 1",
        r"\mathrm{relu}(x_k - \tau) \mbox{, with $\tau$ such that the sum is 1}",
    ),
    derivative=Description(
        "δ_ij − 1/|S| for i and j in the support S, else 0",
        r"\delta_{ij} - 1/|S| \mbox{ for $i$ and $j$ in the support $S$, else 0}",
    ),
    value=_formula("sparsemax"),
    jacobian=_formula("sparsemax_jacobian"),
    sums_to_one=True,
    kernel_error=_formula("of_sparsemax", "kernel_errors"),
    undefined=softmax.undefined,
    filler=-np.inf,
    notes=Notes(
        strengths="The nearest probability vector to x, with exact zeros.",
        weaknesses="Entries outside the support get no gradient.",
        use="Classification output; sparse attention.",
        paper="Martins and Astudillo (2016), From Softmax to Sparsemax, arXiv:1602.02068",
    ),
)

hardmax = VectorFunction(
    name="hardmax",
    formula=Description("1 at the first maximum, else 0"),
    derivative=Description("0"),
    value=lambda x, _: np.arange(x.shape[1]) == x.argmax(axis=1, keepdims=True),
    sums_to_one=True,
    jacobian=lambda x, _: np.zeros((*x.shape, x.shape[1])),
    undefined=lambda x: np.isnan(x.max(axis=1)),
    filler=-np.inf,
    notes=Notes(
        strengths="Gives the decision itself, as a one-hot vector.",
        weaknesses="Its Jacobian is 0, so gradients cannot train it.",
        use="Classification output at inference.",
    ),
)


glu = VectorFunction(
    name="glu",
    title="GLU",
    formula=Description("first half × σ(second half)"),
    derivative=Description(
        "σ(b_i) along a_i; a_i·σ'(b_i) along b_i",
        r"\sigma(b_i) \mbox{ along } a_i;\ a_i\,\sigma'(b_i) \mbox{ along } b_i",
    ),
    value=_formula("glu"),
    jacobian=_formula("glu_jacobian"),
    keeps_length=False,
    runs_in_loops=True,
    plotted_at=(1.0, None),
    notes=Notes(
        strengths="A learned gate, with a linear path for the gradient.",
        weaknesses="Halves the width, so the layer before it must be twice as wide.",
        use="Hidden layers of language models.",
        paper="Dauphin, Fan, Auli and Grangier (2016), Language Modeling with Gated Convolutional Networks, "
        "arXiv:1612.08083",
    ),
)
