"""The steps of one softmax in words, with the naive overflow beside them."""

from collections.abc import Sequence

import numpy as np

from actcli.models.reports.distributions import RANKED, SHORT, entry_columns
from actcli.models.row_figures import likeliest
from actcli.models.softmax_steps import NaiveOutcome, Steps
from actcli.phrases import number
from actcli.report import Report
from actcli.write.notation import in_full

_NAIVE_OUTCOMES: dict[NaiveOutcome, str] = {
    "undefined": "this vector has no softmax, by either route",
    "exp overflows": "exp overflows {format} above {limit:.2f}, and ∞/∞ is NaN",
    "sum overflows": "each exp fits but their sum overflows, giving zeros with no NaN to warn",
    "all underflow": "every exp underflows to 0, and 0/0 is NaN",
    "inaccurate": "the exponentials underflow, and lose digits",
    "works": "the sum is {sum}; it works here, but exp overflows above {limit:.2f}",
}


def _sentences(steps: Steps) -> list[str]:
    temperature, target = steps.temperature, steps.target
    naively = _NAIVE_OUTCOMES[steps.naive_outcome].format(
        format=steps.number_format.name, limit=steps.exp_limit, sum=number(steps.naive_sum, 6)
    )
    peak = in_full(steps.stages["logit"].max())
    divided = f", and divide by the temperature, {temperature:g}" if temperature != 1 else ""
    sentences = [
        f"Naively, {naively}.",
        f"1. shifted: subtract the maximum, {peak}{divided}. A shift cancels in the ratio.",
        f"2. exp: each is now at most 1, and their sum is {number(steps.shifted_sum, 6)}.",
        "3. prob: divide each by that sum.",
    ]
    if target is not None:
        logs = steps.log_probabilities
        over = f", over {temperature:g}" if temperature != 1 else ""
        log_sum, gap, loss = (
            number(-each, 6) for each in (logs.max(), steps.stages["shifted"][target], logs[target])
        )
        sentences += [
            f"4. loss: −ln of entry {target}'s prob, taken as ln(sum) − shifted = "
            f"{log_sum} + {gap} = {loss} nats.",
            f"5. gradient: prob, less 1 at entry {target}{over}.",
        ]
    return sentences


def explanation(steps: Steps, names: Sequence[str] | None) -> Report:
    x = steps.stages["logit"]
    columns = entry_columns(np.arange(len(x)), names, with_ids=False) | steps.stages
    report = Report(columns, summary=_sentences(steps), in_full=["logit"])
    if len(x) <= SHORT:
        return report
    top = likeliest(x[None], RANKED)[0]
    view = entry_columns(top, names, with_ids=True) | {
        name: column[top] for name, column in steps.stages.items()
    }
    return report._replace(view=[Report(view, f"The {RANKED} likeliest of {len(x):,}", in_full=["logit"])])
