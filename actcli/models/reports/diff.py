"""The reports and picture of `act diff`."""

from collections.abc import Iterator

import numpy as np

from actcli.errors import format_count, quote
from actcli.models.diff import Diff, Gate
from actcli.models.reports.summaries import extent_phrase, group_columns
from actcli.phrases import number
from actcli.report import Chart, Column, Panel, Report, Series, drawable
from actcli.rows import BLOCK_VALUES, Array

_WORST_SHOWN = 5
_FIGURES = {
    "mean_kl": "the mean KL",
    "max_kl": "the greatest KL of a row",
    "same_top": "the share of rows with the same top entry",
}


def _gate_clause(gate: Gate, value: float) -> str:
    sides = ("below", "at least") if gate.is_floor else ("above", "at most")
    digits = 5 if gate.passes(float(f"{value:.5g}")) == gate.passes(value) else 17
    return (
        f"{_FIGURES[gate.figure]}, {number(value, digits)}, is {sides[gate.passes(value)]} {gate.limit:.15g}"
    )


def _infinite_rows(diff: Diff) -> list[str]:
    if not (infinite := np.flatnonzero(diff.rows["kl"] == np.inf)).size:
        return []
    row, entry = (int(diff.rows[name][infinite[0]]) for name in ("row", "missed"))
    label = f" ({quote(diff.batch.names[entry])})" if diff.batch.names else ""
    return [
        f"The KL is infinite in {format_count(infinite.size, 'row')}. "
        f"In row {row}, B gives entry {entry}{label} probability 0, and A does not."
    ]


def _verdict(diff: Diff) -> list[str]:
    if (undefined := diff.rows["row"][np.isnan(diff.rows["kl"])]).size:
        count = format_count(undefined.size, "row")
        return [f"FAIL: {count} with no softmax in A or B, first row {undefined[0]}."]
    word = "PASS" if diff.passes else "FAIL"
    gates = diff.failed_gates or diff.gates
    return _infinite_rows(diff) + [
        f"{word}: {_gate_clause(gate, diff.summary[gate.figure])}." for gate in gates
    ]


def _columns(diff: Diff, rows: slice | Array) -> dict[str, Column]:
    columns: dict[str, Column] = {name: each[rows] for name, each in diff.rows.items() if name != "missed"}
    if names := diff.batch.names:
        for side in "ab":
            columns[f"label_{side}"] = [names[at] for at in columns[f"top_{side}"].tolist()]
    if names := diff.batch.decision_names:
        columns["label"] = [names[row % len(names)] for row in columns["row"].tolist()]
    return columns


def diff_pages(diff: Diff) -> Iterator[Report]:
    """Every row that counts, for programs."""
    for start in range(0, len(diff.rows["row"]), BLOCK_VALUES):
        yield Report(
            _columns(diff, slice(start, start + BLOCK_VALUES)), summary=[] if start else _verdict(diff)
        )


def diff_summary(diff: Diff, per_sequence: bool = False) -> Report:
    groups = diff.batch.groups(per_sequence)
    figures = diff.summarise(groups) if per_sequence else diff.whole
    columns = group_columns(groups, "rows", figures)
    if (groups.counts == 1).any():  # one row has no spread
        errors = zip(columns["kl_error"], groups.counts.tolist(), strict=True)
        columns["kl_error"] = [error if count > 1 else None for error, count in errors]
    title = f"KL(A‖B) in nats over {extent_phrase(diff.batch)}"
    return Report(columns, title, _verdict(diff), digits=4 if per_sequence else 5)


def fit_the_screen(summary: Report) -> Report:
    """The summary of all rows, with any perplexities in a sentence, where 80 columns have room for them."""
    columns = dict(summary.columns)
    if "perplexity_a" not in columns:
        return summary
    a, b = (number(columns.pop(f"perplexity_{side}")[0]) for side in "ab")
    return summary._replace(
        columns=columns, summary=[f"Perplexity is {a} for A, and {b} for B.", *summary.summary]
    )


def diff_view(diff: Diff, summary: Report) -> Report:
    """The summary and the worst rows, for people."""
    columns = _columns(diff, diff.worst(_WORST_SHOWN))
    hidden = ["top_a", "top_b"] if diff.batch.names else []
    if len(diff.batch.asked_sequences) > 1:
        sequence, position = diff.batch.sequences.locate(columns["row"])
        columns = {"row": columns["row"], "sequence": sequence, "position": position} | columns
        hidden += ["same_top", *(["loss_a", "loss_b"] if diff.batch.names else [])]  # to make room
    table = Report(columns, "Worst rows", shown=[name for name in columns if name not in hidden], digits=5)
    return summary._replace(view=[summary._replace(title="", summary=()), table])


def diff_chart(diff: Diff) -> Chart:
    rows, kl, same = diff.rows["row"], diff.rows["kl"], diff.rows["same_top"]
    log_y = bool((kl > 0).all())
    series = [
        Series(label, rows[chosen], drawable(kl[chosen], log_y), colour, kind="points")
        for colour, (label, chosen) in enumerate({"same top entry": same, "another top entry": ~same}.items())
        if chosen.any()
    ]
    if np.isfinite(mean := diff.summary["mean_kl"]):
        series.append(Series(f"mean, {number(mean, 3)}", rows[[0, -1]], np.full(2, mean), 2, dash=1))
    undrawn = np.count_nonzero(~np.isfinite(kl))
    title = "KL(A‖B) for each row" + (f"; {undrawn:,} infinite or undefined" if undrawn else "")
    return Chart([Panel(series, title, x_label="row", y_label="nats", log_y=log_y, whole_x=True)])
