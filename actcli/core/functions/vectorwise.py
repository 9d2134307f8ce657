"""Functions of a whole vector. Each formula takes a matrix with one vector to a row."""

import numpy as np

from actcli.core.arithmetic.precision import Precision, blocks
from actcli.core.arithmetic.primitives import ramp, sigmoid
from actcli.core.arithmetic.wide import Array, Real, row_sum, where
from actcli.core.distribution import Distribution, rank_one_jacobian, without_infinite_peaks
from actcli.core.function import Notes, Parameter
from actcli.core.functions import kernel_errors
from actcli.core.vector_function import Description, VectorFunction
from actcli.errors import InputError

_TEMPERATURE = (Parameter("temperature", 1, at_least=0),)
_BRIDLE = "Bridle (1990), Probabilistic Interpretation of Feedforward Classification Network Outputs"

softmax = VectorFunction(
    name="softmax",
    formula=Description(
        "e^z_k / Σ e^z_i, z = x/temperature", r"e^{z_k} / \sum_i e^{z_i},\ z = x/\mathrm{temperature}"
    ),
    derivative=Description(
        "p_i·(δ_ij − p_j) / temperature", r"p_i(\delta_{ij} - p_j) / \mathrm{temperature}"
    ),
    parameters=_TEMPERATURE,
    value=lambda x, precision, t: Distribution(x, precision, t).probabilities(),
    jacobian=lambda x, precision, t: Distribution(x, precision, t).jacobian(),
    undefined=lambda x: ~np.isfinite(without_infinite_peaks(x)[1][:, 0]),
    filler=-np.inf,
    logit_sign=1,
    sums_to_one=True,
    kernel_error=kernel_errors.of_softmax,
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
    value=lambda x, precision, t: Distribution(x, precision, t).log_probabilities(),
    jacobian=lambda x, precision, t: Distribution(x, precision, t).jacobian(log=True),
    undefined=softmax.undefined,
    filler=-np.inf,
    logit_sign=1,
    kernel_error=kernel_errors.of_log_softmax,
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
    sums_to_one=True,
    kernel_error=kernel_errors.of_softmax,
    notes=Notes(
        strengths="Gives the most weight to the smallest entry, as costs and distances need.",
        weaknesses="Overflows unless the minimum is subtracted first.",
        use="Classification output from distances.",
    ),
)


def _above_threshold(x: Array, precision: Precision) -> Real:
    """x − τ, for the τ at which the positive parts sum to 1.

    Michelot's method: solve for τ as if every candidate were positive, drop those that are not, repeat.
    """
    x, peak = without_infinite_peaks(x)
    shifted = precision.lift(x) - peak
    support = shifted > -1
    while True:
        tau = (row_sum(where(support, shifted, 0.0)) - 1) / row_sum(support)
        remaining = support & (shifted > tau)
        if np.array_equal(remaining, support):
            return shifted - tau
        support = remaining


def _sparsemax_jacobian(x: Array, precision: Precision) -> Array:
    support = precision.lift(_above_threshold(x, precision) > 0)
    share = support / row_sum(support)
    return rank_one_jacobian(support, share, support - share, precision)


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
    value=lambda x, precision: precision.round(ramp(_above_threshold(x, precision))),
    jacobian=_sparsemax_jacobian,
    sums_to_one=True,
    kernel_error=kernel_errors.of_sparsemax,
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


def _halves(x: Array) -> list[Array]:
    if x.shape[1] % 2:
        raise InputError(f"glu splits a vector in two, so its length must be even, not {x.shape[1]}.")
    return np.split(x.astype(np.float64), 2, axis=1)


def _times_exp(a: Array, exponent: Real, factor: Real, precision: Precision) -> Array:
    """a·e^exponent·factor. A huge a can lift a result that e^exponent alone would lose, so go by halves."""
    half = np.exp(exponent / 2)
    return precision.round(where(np.isinf(a) & (exponent > -np.inf), a, a * half * half * factor))


def _glu(x: Array, precision: Precision) -> Array:
    values, gates = _halves(x)
    result = np.empty(values.shape, precision.format.storage)
    for part in blocks(values.shape[1]):
        gate = precision.lift(gates[:, part])
        exponent = where(gate > 0, 0.0, gate)
        result[:, part] = _times_exp(values[:, part], exponent, sigmoid(abs(gate)), precision)
    return result


def _glu_jacobian(x: Array, precision: Precision) -> Array:
    values, gates = _halves(x)
    gate, k = precision.lift(gates), np.arange(values.shape[1])
    result = np.zeros((*values.shape, x.shape[1]))
    result[:, k, k] = where(np.isnan(values), np.nan, precision.round(sigmoid(gate)))
    result[:, k, k + k.size] = _times_exp(values, -abs(gate), np.square(sigmoid(abs(gate))), precision)
    return result


glu = VectorFunction(
    name="glu",
    title="GLU",
    formula=Description("first half × σ(second half)"),
    derivative=Description(
        "σ(b_i) along a_i; a_i·σ'(b_i) along b_i",
        r"\sigma(b_i) \mbox{ along } a_i;\ a_i\,\sigma'(b_i) \mbox{ along } b_i",
    ),
    value=_glu,
    jacobian=_glu_jacobian,
    keeps_length=False,
    plotted_at=(1.0, None),
    notes=Notes(
        strengths="A learned gate, with a linear path for the gradient.",
        weaknesses="Halves the width, so the layer before it must be twice as wide.",
        use="Hidden layers of language models.",
        paper="Dauphin, Fan, Auli and Grangier (2016), Language Modeling with Gated Convolutional Networks, "
        "arXiv:1612.08083",
    ),
)
