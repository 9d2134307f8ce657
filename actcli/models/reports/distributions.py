"""One vector's softmax for people: its entries, ranked if they are many, with bars."""

from collections.abc import Sequence

import numpy as np

from actcli.applying.roundings import strictly_inside
from actcli.core import log_softmax, softmax
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.models import row_figures
from actcli.models.sampling import Sampler
from actcli.phrases import number
from actcli.report import Column, Report
from actcli.rows import Array

SHORT = 20  # a vector up to this long is shown whole, in the order typed
RANKED = 10
MOST_DRAWN = 100


def at_temperature(temperature: float) -> str:
    return f" at temperature {temperature:g}" if temperature != 1 else ""


def entry_columns(ids: Array, names: Sequence[str] | None, with_ids: bool) -> dict[str, Column]:
    labels = {"label": [names[i] for i in ids.tolist()]} if names else {}
    return ({"id": ids.tolist()} if with_ids or not names else {}) | labels


def distribution_view(
    x: Array, names: Sequence[str] | None, sampler: Sampler, log: bool, number_format: NumberFormat
) -> Report:
    row, temperature = x[None], sampler.temperature
    stages = list(sampler.stages(row))
    kept = stages[-1][1] if stages else row
    short = len(x) <= SHORT
    ids = np.arange(len(x)) if short else row_figures.ranked_ids(row, kept, RANKED)[0]
    columns = entry_columns(ids, names, with_ids=not short) | {"logit": list(x[ids])}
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

    entropies = [row_figures.entropy(rows, temperature) for rows in ([row, kept] if stages else [row])]
    after = f", {number(entropies[-1], 6)} after filtering" if stages else ""
    summary = [f"Entropy {number(entropies[0], 6)} nats{at_temperature(temperature)}{after}."]
    if stages:
        counts = [f"{name} keeps {np.count_nonzero(rows > -np.inf):,}" for name, rows in stages]
        summary.append(f"Of {len(x):,} entries, {', then '.join(counts)}.")
    drawn = "after" if stages else "prob"
    return Report(
        columns,
        summary=summary,
        bars=columns[drawn],
        bars_beside=drawn if log else "",
        in_full=["logit"],
        inexact=inexact,
    )


def choose_entries(x: Array, count: int | None, usual: int) -> tuple[Array, bool]:
    """The positions of the entries to show, and whether that is all of them in their own order."""
    if count is None and len(x) <= SHORT:
        return np.arange(len(x)), True
    return row_figures.likeliest(x[None], min(count or usual, MOST_DRAWN))[0], False
