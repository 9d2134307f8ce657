"""Reports with rows for every vector of a batch: its likeliest entries, its statistics, its loss."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actcli.analysis import logits
from actcli.analysis.logits import IGNORED_TARGET, Figures, Measure
from actcli.analysis.sampling import Sampler
from actcli.core.formats import NumberFormat
from actcli.core.precision import BLOCK, blocks
from actcli.errors import InputError, counted
from actcli.present.words import number
from actcli.report import Column, Report
from actcli.rows import Array, Numbers


class Batch(NamedTuple):
    numbers: Numbers  # of floats
    sampler: Sampler
    number_format: NumberFormat  # that the figures are rounded to
    first_row: int = 0

    def measured(self, measure: Measure, pad: bool = False) -> tuple[Figures, int]:
        """Each figure over all rows in their order, and how many rows the input had."""
        parts, start = [], 0
        for rows in self.numbers.blocks:
            if not rows.values.size:
                raise InputError("the array is empty, so there is nothing to report.")
            for at, x in rows.matrices(-np.inf if pad else None):
                parts += [measure(x[some], start + at[some]) for some in blocks(len(x), BLOCK // x.shape[1])]
            start += rows.height
        figures = {name: np.concatenate([part[name].reshape(-1) for part in parts]) for name in parts[0]}
        order = np.argsort(figures["row"], kind="stable")
        figures["row"] = figures["row"] + self.first_row
        rounded = {
            name: self.number_format.round(each) if each.dtype.kind == "f" else each
            for name, each in figures.items()
        }
        return {name: column[order] for name, column in rounded.items()}, start

    def with_labels(self, figures: Figures, after: str, always: bool = False) -> dict[str, Column]:
        names: Sequence[str] | None = self.numbers.names
        columns: dict[str, Column] = {}
        for name, column in figures.items():
            columns[name] = column
            if name == after and (names or always):
                columns["label"] = [names[i] for i in column.tolist()] if names else [""] * len(column)
        return columns


def _between(logs: Array) -> Array:
    """Where a logarithm shows that its probability is neither 0 nor 1."""
    between: Array = np.isfinite(logs) & (logs != 0)
    return between


def ranking_report(batch: Batch, count: int) -> Report:
    def measure(x: Array, rows: Array) -> Figures:
        figures = logits.ranking(x, batch.sampler.filtered(x), batch.sampler.temperature, count)
        return {"row": np.broadcast_to(rows[:, None], figures["id"].shape)} | figures

    figures, height = batch.measured(measure)
    if height == 1:
        del figures["row"]
    columns = batch.with_labels(figures, "id", always=True)
    view = Report(
        columns if batch.numbers.names else figures,
        bars=figures["prob"],
        bars_heading="prob",
        in_full=["logit"],
        inexact={"prob": _between(figures["logprob"])},
    )
    return Report(columns, view=[view], in_full=["logit"])


def statistics_report(batch: Batch) -> Report:
    def measure(x: Array, rows: Array) -> Figures:
        return {"row": rows} | logits.statistics(batch.sampler.filtered(x), batch.sampler.temperature)

    figures, _ = batch.measured(measure, pad=True)
    return Report(
        figures,
        view=[Report(batch.with_labels(figures, "argmax"), inexact={"max_prob": figures["entropy"] > 0})],
    )


def batch_view(batch: Batch) -> Report:
    """Long vectors cannot be shown side by side, so each gets a line."""
    view: Report = statistics_report(batch).view[0]
    columns = {name: column for name, column in view.columns.items() if name not in ("logsumexp", "kept")}
    return view._replace(
        columns=columns,
        bars=columns["max_prob"],
        bars_heading="max_prob",
        summary=["--row I ranks one row's entries; --format plain prints every value."],
    )


def loss_report(batch: Batch, targets: Array) -> Report:
    def measure(x: Array, rows: Array) -> Figures:
        if rows[-1] >= len(targets):
            raise InputError(
                f"--target gives {counted(len(targets), 'target')}, and the input has more rows."
            )
        scored = targets[rows] != IGNORED_TARGET
        x, rows = x[scored], rows[scored]
        if (outside := rows[(targets[rows] < 0) | (targets[rows] >= x.shape[1])]).size:
            row = outside[0]
            raise InputError(
                f"the target for row {row + batch.first_row}, {targets[row]}, is out of range: "
                f"entries run from 0 to {x.shape[1] - 1}, and {IGNORED_TARGET} skips a row."
            )
        return {"row": rows} | logits.scores(
            x, batch.sampler.filtered(x), batch.sampler.temperature, targets[rows]
        )

    figures, height = batch.measured(measure)
    if height != len(targets):
        raise InputError(f"--target gives {counted(len(targets), 'target')} for {counted(height, 'row')}.")
    losses = figures["loss"]
    if not losses.size:
        raise InputError(
            f"no row has a target: each is {IGNORED_TARGET}, or is last in its sequence under --shift."
        )
    mean = math.fsum((losses.astype(np.float64) / len(losses)).tolist())
    perplexity = math.exp(mean) if not mean > 709 else math.inf
    summary = (
        f"Mean loss {number(mean, 7)} nats over {counted(len(losses), 'target')}; "
        f"perplexity {number(perplexity, 6)}."
    )
    shown = batch.with_labels(figures, "target")
    view = Report(shown, bars=figures["prob"], bars_heading="prob", inexact={"prob": _between(losses)})
    return Report(figures, summary=[summary], view=[view])
