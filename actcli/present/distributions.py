"""One vector's softmax for people: ranked entries with bars, and a bar chart."""

from collections.abc import Sequence

import numpy as np

from actcli.analysis import logits
from actcli.analysis.roundings import strictly_inside
from actcli.analysis.sampling import Sampler
from actcli.core import log_softmax, softmax
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.present.phrases import number
from actcli.report import Chart, Column, Panel, Report, Series
from actcli.rows import Array
from actcli.write.escaping import visible_label

SHORT = 20  # a vector up to this long is shown whole, in the order typed
RANKED = 10


def _at(temperature: float) -> str:
    return f" at temperature {temperature:g}" if temperature != 1 else ""


def naming_columns(ids: Array, names: Sequence[str] | None, with_ids: bool) -> dict[str, Column]:
    labels = {"label": [names[i] for i in ids.tolist()]} if names else {}
    return ({"id": ids.tolist()} if with_ids or not names else {}) | labels


def distribution_view(
    x: Array, names: Sequence[str] | None, sampler: Sampler, log: bool, number_format: NumberFormat
) -> Report:
    row, temperature = x[None], sampler.temperature
    stages = list(sampler.stages(row))
    kept = stages[-1][1] if stages else row
    short = len(x) <= SHORT
    ids = np.arange(len(x)) if short else logits.ranked_ids(row, kept, RANKED)[0]
    columns = naming_columns(ids, names, with_ids=not short) | {"logit": list(x[ids])}
    inexact: dict[str, Column] = {}
    rest: dict[str, object] = {"label" if names else "logit": f"{len(x) - len(ids):,} more"}
    for heading, rows in {"before": row, "after": kept}.items() if stages else [("prob", row)]:
        p = softmax.bind(temperature=temperature).evaluate(rows, 0, number_format)[0]
        columns[heading], rest[heading] = list(p[ids]), float(np.delete(p, ids).sum(dtype=np.float64))
        inside = strictly_inside(rows, temperature)[0]
        inexact[heading] = [*inside[ids], np.delete(inside, ids).any()]
    if log:
        inexact["logprob"] = [*inside[ids] & (p[ids] > 0.5), False]
        columns["logprob"] = list(
            log_softmax.bind(temperature=temperature).evaluate(kept, 0, number_format)[0, ids]
        )
    if not short:
        for heading, column in columns.items():
            column.append(rest.get(heading))

    entropies = [logits.entropy(rows, temperature) for rows in ([row, kept] if stages else [row])]
    after = f", {number(entropies[-1], 6)} after filtering" if stages else ""
    summary = [f"Entropy {number(entropies[0], 6)} nats{_at(temperature)}{after}."]
    if stages:
        counts = [f"{name} keeps {np.count_nonzero(rows > -np.inf):,}" for name, rows in stages]
        summary.append(f"Of {len(x):,} entries, {', then '.join(counts)}.")
    drawn = "after" if stages else "prob"
    return Report(
        columns,
        summary=summary,
        bars=columns[drawn],
        bars_heading=drawn if log else "",
        in_full=["logit"],
        inexact=inexact,
    )


def distribution_chart(x: Array, names: Sequence[str] | None, sampler: Sampler, count: int | None) -> Chart:
    row, temperature = x[None], sampler.temperature
    kept = sampler.filtered(row)
    whole = count is None and len(x) <= SHORT
    ids = np.arange(len(x)) if whole else logits.ranked_ids(row, kept, min(count or RANKED, 100))[0]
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
    entropy = logits.entropy(kept, temperature)
    title = f"softmax{_at(temperature)}: entropy {number(entropy, 4)} nats"
    categories = [visible_label(names[i]) if names else str(i) for i in ids.tolist()]
    x_label = "" if whole and names else "entry" if whole else f"the {len(ids)} likeliest of {len(x):,}"
    return Chart([Panel(series, title, x_label=x_label, y_label="probability", categories=categories)])
