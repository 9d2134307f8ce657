"""The steps of one softmax, with the naive overflow beside them."""

import math
from collections.abc import Sequence

import numpy as np

from actcli.core import exponential, log_softmax, softmax
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.errors import ActError
from actcli.models import row_figures
from actcli.models.loss_gradient import loss_gradient
from actcli.models.reports.distributions import RANKED, SHORT, entry_columns
from actcli.phrases import number
from actcli.report import Report
from actcli.rows import Array
from actcli.write.notation import in_full


@np.errstate(all="ignore")
def explanation(
    x: Array, names: Sequence[str] | None, temperature: float, number_format: NumberFormat, target: int | None
) -> Report:
    """The textbook formula in the format's own arithmetic, beside the shifted one."""
    if number_format.saturates:
        raise ActError(
            f"--explain shows an overflow, which {number_format.name} never has.", "Use another --dtype."
        )
    x, rounded = x.astype(np.float64), number_format.round
    naive = exponential.evaluate(rounded(x / temperature), 0, number_format)
    naive_sum = rounded(naive.sum(dtype=np.float64, keepdims=True))
    shifted = rounded(np.where(x == x.max(), 0.0, (x - x.max()) / temperature))
    weights = exponential.evaluate(shifted, 0, number_format)
    prob = softmax.bind(temperature=temperature).evaluate(x, 0, number_format)
    stages = {
        "logit": x,
        "naive_exp": naive,
        "naive_prob": rounded(naive / naive_sum),
        "shifted": shifted,
        "exp": weights,
        "prob": prob,
    }
    if target is not None:
        stages["gradient"] = loss_gradient(x[None], np.array([target]), temperature, number_format)[0]
    columns = entry_columns(np.arange(len(x)), names, with_ids=False) | stages
    limit = math.log(2 - 2.0**-number_format.precision) + number_format.max_exponent * math.log(2)
    if np.isnan(prob).any():
        naively = "this vector has no softmax, by either route"
    elif np.isinf(naive).any():
        naively = f"exp overflows {number_format.name} above {limit:.2f}, and ∞/∞ is NaN"
    elif np.isinf(naive_sum[0]):
        naively = "each exp fits but their sum overflows, giving zeros with no NaN to warn"
    elif naive_sum[0] == 0:
        naively = "every exp underflows to 0, and 0/0 is NaN"
    elif not np.allclose(columns["naive_prob"], prob, rtol=2.0 ** (2 - number_format.precision // 2), atol=0):
        naively = "the exponentials underflow, and lose digits"
    else:
        naively = f"the sum is {number(naive_sum[0], 6)}; it works here, but exp overflows above {limit:.2f}"
    divided = f", and divide by the temperature, {temperature:g}" if temperature != 1 else ""
    steps = [
        f"Naively, {naively}.",
        f"1. shifted: subtract the maximum, {in_full(x.max())}{divided}. A shift cancels in the ratio.",
        f"2. exp: each is now at most 1, and their sum is {number(weights.sum(dtype=np.float64), 6)}.",
        "3. prob: divide each by that sum.",
    ]
    if target is not None:
        logs = log_softmax.bind(temperature=temperature).evaluate(x, 0, number_format)
        over = f", over {temperature:g}" if temperature != 1 else ""
        steps += [
            f"4. loss: −ln of entry {target}'s prob, taken as ln(sum) − shifted = "
            f"{number(-logs.max(), 6)} + {number(-shifted[target], 6)} = {number(-logs[target], 6)} nats.",
            f"5. gradient: prob, less 1 at entry {target}{over}.",
        ]
    report = Report(columns, summary=steps, in_full=["logit"])
    if len(x) <= SHORT:
        return report
    top = row_figures.likeliest(x[None], RANKED)[0]
    view = entry_columns(top, names, with_ids=True) | {name: column[top] for name, column in stages.items()}
    return report._replace(view=[Report(view, f"The {RANKED} likeliest of {len(x):,}", in_full=["logit"])])
