"""Pictures of a softmax: bars for one vector, and heat maps for several or for a Jacobian."""

from collections.abc import Mapping, Sequence

import numpy as np

from actcli.core import softmax
from actcli.core.arithmetic.number_formats import FLOAT64
from actcli.errors import InputError
from actcli.models import row_figures
from actcli.models.reports.distributions import MOST_DRAWN, RANKED, SHORT, at_temperature, choose_entries
from actcli.models.sampling import Sampler
from actcli.models.softmax_task import SoftmaxTask
from actcli.phrases import number
from actcli.report import Cells, Chart, Panel, Series
from actcli.rows import Array, as_floats
from actcli.write.escaping import escape_label

_MOST_ROWS = 256


def softmax_chart(task: SoftmaxTask, count: int | None, of_jacobian: bool) -> tuple[Chart, SoftmaxTask]:
    """The picture that suits the logits, with their `count` likeliest entries; and the task, still unread."""
    names, sampler = task.batch.names, task.sampler
    rows, are_all, task = task.peek(_MOST_ROWS)
    if of_jacobian:
        x, task = task.only_vector("a picture of a Jacobian")
        return jacobian_chart(x, names, sampler, count, task.log), task
    if rows.height == 1:
        x, task = task.only_vector("a picture")
        return distribution_chart(x, names, sampler, count), task
    if not are_all or rows.widths is not None:
        raise InputError(
            f"a picture holds up to {_MOST_ROWS} rows, of one length.", "Choose some with --row A:B."
        )
    row_names = rows.row_names or [str(task.batch.row_number(at)) for at in range(rows.height)]
    return heat_map(as_floats(rows.values), row_names, names, sampler, count), task


def distribution_chart(x: Array, names: Sequence[str] | None, sampler: Sampler, count: int | None) -> Chart:
    row, temperature = x[None], sampler.temperature
    kept = sampler.filter(row)
    whole = count is None and len(x) <= SHORT
    ids = (
        np.arange(len(x)) if whole else row_figures.ranked_ids(row, kept, min(count or RANKED, MOST_DRAWN))[0]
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
    kept = sampler.filter(x[None])
    block = row_figures.jacobian_block(kept, sampler.temperature, ids[None], log, FLOAT64)[0]
    cells = Cells(block, _entry_names(ids, names), "slope", is_signed=True)
    title = f"Jacobian of {'log ' if log else ''}{_describe(sampler)}" + (
        "" if whole else f", for the {len(ids)} likeliest"
    )
    return Chart(
        [Panel([], title, x_label="logit", y_label="output", categories=cells.row_names, cells=cells)]
    )


def _entry_names(ids: Array, names: Sequence[str] | None) -> list[str]:
    return [escape_label(names[at]) if names else str(at) for at in ids.tolist()]


def _describe(sampler: Sampler) -> str:
    return f"softmax{at_temperature(sampler.temperature)}" + (
        f", after {' and '.join(sampler.names)}" if sampler.filters else ""
    )
