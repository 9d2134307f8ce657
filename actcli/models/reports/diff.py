"""The reports and picture of `act diff`."""

from collections.abc import Iterator

import numpy as np

from actcli.errors import format_count
from actcli.models.diff import Diff
from actcli.phrases import number
from actcli.report import Chart, Column, Panel, Report, Series, columns_of, drawable
from actcli.rows import BLOCK_VALUES, Array

_WORST_SHOWN = 5


def _verdict(diff: Diff) -> list[str]:
    if (undefined := diff.rows["row"][np.isnan(diff.rows["kl"])]).size:
        count = format_count(undefined.size, "row")
        return [f"FAIL: {count} with no softmax in A or B, first row {undefined[0]}."]
    if diff.most_kl is None:
        return []
    word, side = ("PASS", "at most") if diff.passes else ("FAIL", "above")
    return [f"{word}: the mean KL, {number(diff.summary.mean_kl)}, is {side} {diff.most_kl:g}."]


def _columns(diff: Diff, rows: slice | Array) -> dict[str, Column]:
    columns: dict[str, Column] = {name: column[rows] for name, column in diff.rows.items()}
    if diff.has_targets:
        is_scored = columns.pop("is_scored")
        for name in ("loss_a", "loss_b"):
            losses = zip(columns[name].tolist(), is_scored, strict=True)
            columns[name] = [loss if has_target else None for loss, has_target in losses]
    if diff.names:
        for side in "ab":
            columns[f"label_{side}"] = [diff.names[at] for at in columns[f"top_{side}"].tolist()]
    return columns


def diff_pages(diff: Diff) -> Iterator[Report]:
    """Every row, for programs."""
    for start in range(0, diff.summary.rows, BLOCK_VALUES):
        yield Report(
            _columns(diff, slice(start, start + BLOCK_VALUES)), summary=[] if start else _verdict(diff)
        )


def diff_summary(diff: Diff) -> Report:
    row = diff.summary._asdict()
    if diff.has_targets:
        row |= {f"perplexity_{side}": diff.perplexity(side) for side in "ab"}
    return Report(columns_of([row]), summary=_verdict(diff), digits=5)


def diff_view(diff: Diff) -> Report:
    """The summary and the worst rows, for people."""
    columns, summary = _columns(diff, diff.worst(_WORST_SHOWN)), diff_summary(diff)
    hidden = ("top_a", "top_b") if diff.names else ()
    table = Report(columns, "Worst rows", shown=[name for name in columns if name not in hidden], digits=5)
    return summary._replace(title="KL(A‖B), in nats", view=[summary._replace(summary=()), table])


def diff_chart(diff: Diff) -> Chart:
    rows, kl, same = diff.rows["row"], diff.rows["kl"], diff.rows["same_top"]
    log_y = bool((kl > 0).all())
    series = [
        Series(label, rows[chosen], drawable(kl[chosen], log_y), colour, kind="points")
        for colour, (label, chosen) in enumerate({"same top entry": same, "another top entry": ~same}.items())
        if chosen.any()
    ]
    if np.isfinite(mean := diff.summary.mean_kl):
        series.append(Series(f"mean, {number(mean, 3)}", rows[[0, -1]], np.full(2, mean), 2, dash=1))
    undrawn = np.count_nonzero(~np.isfinite(kl))
    title = "KL(A‖B) for each row" + (f"; {undrawn:,} infinite or undefined" if undrawn else "")
    return Chart([Panel(series, title, x_label="row", y_label="nats", log_y=log_y, whole_x=True)])
