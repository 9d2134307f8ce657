"""One vector's softmax for people: ranked entries with bars, and a bar chart."""

from collections.abc import Mapping, Sequence

import numpy as np

from actcli.applying.roundings import strictly_inside
from actcli.core import log_softmax, softmax
from actcli.core.arithmetic.number_formats import FLOAT64, NumberFormat
from actcli.models import row_figures
from actcli.models.sampling import Sampler
from actcli.phrases import number
from actcli.report import Cells, Chart, Column, Panel, Report, Series
from actcli.rows import Array
from actcli.write.escaping import escape_label

SHORT = 20  # a vector up to this long is shown whole, in the order typed
RANKED = 10
_MOST_DRAWN = 100


def _at(temperature: float) -> str:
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
    summary = [f"Entropy {number(entropies[0], 6)} nats{_at(temperature)}{after}."]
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


def distribution_chart(x: Array, names: Sequence[str] | None, sampler: Sampler, count: int | None) -> Chart:
    row, temperature = x[None], sampler.temperature
    kept = sampler.filter(row)
    whole = count is None and len(x) <= SHORT
    ids = (
        np.arange(len(x))
        if whole
        else row_figures.ranked_ids(row, kept, min(count or RANKED, _MOST_DRAWN))[0]
    )
    stages = {"before filtering": row, "after filtering": kept} if sampler.filters else {"probability": row}
    title = f"{_describe(sampler)}: entropy {number(row_figures.entropy(kept, temperature), 4)} nats"
    return bar_chart({label: (rows, temperature) for label, rows in stages.items()}, ids, names, title)


def bar_chart(
    bars: Mapping[str, tuple[Array, float]], ids: Array, names: Sequence[str] | None, title: str
) -> Chart:
    """Some entries' probabilities, for each row of logits at its temperature."""
    series = []
    for colour, (label, (row, temperature)) in enumerate(bars.items()):
        p = softmax(row[0].astype(np.float64), temperature=temperature)
        series.append(Series(label, np.arange(len(ids)), p[ids], colour, kind="bars"))
    x_label = f"the {len(ids)} likeliest of {len(p):,}" if len(ids) < len(p) else "" if names else "entry"
    return Chart(
        [Panel(series, title, x_label=x_label, y_label="probability", categories=_entry_names(ids, names))]
    )


def heat_map(
    x: Array, rows: Sequence[str], names: Sequence[str] | None, sampler: Sampler, count: int | None
) -> Chart:
    """Several vectors' probabilities. Of long ones, the entries that are likeliest anywhere."""
    p = softmax(sampler.filter(x), temperature=sampler.temperature)
    ids, whole = choose_entries(np.nan_to_num(p).max(axis=0), count, SHORT)
    x_label = "entry" if whole else f"the {len(ids)} likeliest entries of {x.shape[1]:,}"
    cells = Cells(p[:, ids], rows, "probability")
    return Chart(
        [
            Panel(
                [],
                _describe(sampler),
                x_label=x_label,
                y_label="row",
                categories=_entry_names(ids, names),
                cells=cells,
            )
        ]
    )


def jacobian_chart(
    x: Array, names: Sequence[str] | None, sampler: Sampler, count: int | None, log: bool
) -> Chart:
    ids, whole = choose_entries(x, count, RANKED)
    block = row_figures.jacobian_block(sampler.filter(x[None]), sampler.temperature, ids[None], log, FLOAT64)[
        0
    ]
    cells = Cells(block, _entry_names(ids, names), "slope", is_signed=True)
    title = f"Jacobian of {'log ' if log else ''}{_describe(sampler)}" + (
        "" if whole else f", for the {len(ids)} likeliest"
    )
    return Chart(
        [Panel([], title, x_label="logit", y_label="output", categories=cells.row_names, cells=cells)]
    )


def choose_entries(x: Array, count: int | None, usual: int) -> tuple[Array, bool]:
    """Their positions, and whether that is all of them in their own order."""
    if count is None and len(x) <= SHORT:
        return np.arange(len(x)), True
    return row_figures.likeliest(x[None], min(count or usual, _MOST_DRAWN))[0], False


def _entry_names(ids: Array, names: Sequence[str] | None) -> list[str]:
    return [escape_label(names[at]) if names else str(at) for at in ids.tolist()]


def _describe(sampler: Sampler) -> str:
    return f"softmax{_at(sampler.temperature)}" + (
        f", after {' and '.join(sampler.names)}" if sampler.filters else ""
    )
