"""One vector's softmax for people: ranked entries with bars, a bar chart, and the steps of the sum."""

import math
from collections.abc import Sequence

import numpy as np

from actcli.analysis import logits
from actcli.analysis.sampling import Sampler
from actcli.core import exponential, log_softmax, softmax
from actcli.core.formats import NumberFormat
from actcli.present.words import number
from actcli.report import Chart, Column, Panel, Report, Series
from actcli.rows import Array
from actcli.write.notation import in_full
from actcli.write.text import visible_label

SHORT = 20  # a vector up to this long is shown whole, in the order typed
_RANKED = 10


def _at(temperature: float) -> str:
    return f" at temperature {temperature:g}" * (temperature != 1)


def _naming(ids: Array, names: Sequence[str] | None, with_ids: bool) -> dict[str, Column]:
    labels = {"label": [names[i] for i in ids.tolist()]} if names else {}
    return ({"id": ids.tolist()} if with_ids or not names else {}) | labels


def distribution_view(
    x: Array, names: Sequence[str] | None, sampler: Sampler, log: bool, number_format: NumberFormat
) -> Report:
    row, temperature = x[None], sampler.temperature
    stages = list(sampler.stages(row))
    kept = stages[-1][1] if stages else row
    short = len(x) <= SHORT
    ids = np.arange(len(x)) if short else logits.ranking(row, kept, temperature, _RANKED)["id"][0]
    columns = _naming(ids, names, with_ids=not short) | {"logit": list(x[ids])}
    rest: dict[str, object] = {"label" if names else "logit": f"{len(x) - len(ids):,} more"}
    for heading, rows in {"before": row, "after": kept}.items() if stages else [("prob", row)]:
        p = softmax.bind(temperature=temperature).evaluate(rows, 0, number_format)[0]
        columns[heading], rest[heading] = list(p[ids]), float(np.delete(p, ids).sum(dtype=np.float64))
    if log:
        columns["logprob"] = list(
            log_softmax.bind(temperature=temperature).evaluate(kept, 0, number_format)[0, ids]
        )
    if not short:
        for heading, column in columns.items():
            column.append(rest.get(heading))

    entropies = [
        float(logits.statistics(rows, temperature)["entropy"][0]) for rows in (row, kept)[: 1 + bool(stages)]
    ]
    after = f", {number(entropies[-1], 6)} after filtering" if stages else ""
    summary = [f"Entropy {number(entropies[0], 6)} nats{_at(temperature)}{after}."]
    if stages:
        counts = [f"{name} keeps {np.count_nonzero(rows > -np.inf):,}" for name, rows in stages]
        summary.append(f"Of {len(x):,} entries, {', then '.join(counts)}.")
    drawn = "after" if stages else "prob"
    return Report(columns, summary=summary, bars=columns[drawn], bars_heading=drawn * log, in_full=["logit"])


def distribution_chart(x: Array, names: Sequence[str] | None, sampler: Sampler, count: int | None) -> Chart:
    row, temperature = x[None], sampler.temperature
    kept = sampler.filtered(row)
    whole = count is None and len(x) <= SHORT
    ids = (
        np.arange(len(x))
        if whole
        else logits.ranking(row, kept, temperature, min(count or _RANKED, 100))["id"][0]
    )
    stages = {"before filtering": row, "after filtering": kept} if sampler.filters else {"probability": row}
    series = [
        Series(
            label,
            np.arange(len(ids)),
            softmax(rows[0].astype(np.float64), temperature=temperature)[ids],
            colour,
            kind="bars",
        )
        for colour, (label, rows) in enumerate(stages.items())
    ]
    entropy = float(logits.statistics(kept, temperature)["entropy"][0])
    title = f"softmax{_at(temperature)}: entropy {number(entropy, 4)} nats"
    categories = [visible_label(names[i]) if names else str(i) for i in ids.tolist()]
    x_label = "" if whole and names else "entry" if whole else f"the {len(ids)} likeliest of {len(x):,}"
    return Chart([Panel(series, title, x_label=x_label, y_label="probability", categories=categories)])


@np.errstate(all="ignore")
def explanation(
    x: Array, names: Sequence[str] | None, temperature: float, number_format: NumberFormat
) -> Report:
    """The textbook formula in the format's own arithmetic, beside the shifted one."""
    x, rounded = x.astype(np.float64), number_format.round
    naive = exponential.evaluate(rounded(x / temperature), 0, number_format)
    naive_sum = rounded(naive.sum(dtype=np.float64, keepdims=True))
    shifted = rounded(np.where(x == x.max(), 0.0, (x - x.max()) / temperature))
    weights = exponential.evaluate(shifted, 0, number_format)
    prob = softmax.bind(temperature=temperature).evaluate(x, 0, number_format)
    columns = _naming(np.arange(len(x)), names, with_ids=False) | {
        "logit": x,
        "naive_exp": naive,
        "naive_prob": rounded(naive / naive_sum),
        "shifted": shifted,
        "exp": weights,
        "prob": prob,
    }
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
    divided = f", and divide by the temperature, {temperature:g}" * (temperature != 1)
    steps = [
        f"Naively, {naively}.",
        f"1. shifted: subtract the maximum, {in_full(x.max())}{divided}. A shift cancels in the ratio.",
        f"2. exp: each is now at most 1, and their sum is {number(weights.sum(dtype=np.float64), 6)}.",
        "3. prob: divide each by that sum.",
    ]
    return Report(columns, summary=steps, in_full=["logit"])
