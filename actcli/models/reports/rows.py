"""Reports on every vector of a batch, a page at a time: likeliest entries, statistics and loss."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.models.batch import Batch
from actcli.models.losses import summarise_losses
from actcli.models.measuring import Figures
from actcli.models.reports.summaries import extent_phrase, group_columns, loss_sentence
from actcli.models.sequences import Groups
from actcli.report import Column, Report
from actcli.rows import Array, look_ahead


class RowReports(NamedTuple):
    batch: Batch
    number_format: NumberFormat  # that the figures are rounded to

    def _columns(self, figures: Figures) -> dict[str, Column]:
        return {
            name: self.number_format.round(column) if column.dtype.kind == "f" else column
            for name, column in figures.items()
        }

    def _labels(self, ids: Array) -> dict[str, Column]:
        names = self.batch.names
        return {"label": [names[at] for at in ids.tolist()]} if names else {}

    def _shown_columns(self, names: str) -> list[str]:
        return [name for name in names.split() if name != "label" or self.batch.names]

    def rankings(self, measured: Iterator[Figures]) -> Iterator[Report]:
        _, _, measured = look_ahead(measured, 1)  # by then it is known whether there are several rows
        row = "row " if (self.batch.asked_rows or self.batch.extent.rows) > 1 else ""
        order = f"{row}rank id label logit prob logprob cumulative"
        for_80_columns = order.replace("logprob cumulative", "") if row else order
        shown = self._shown_columns(for_80_columns)
        for figures in measured:
            columns = (
                self._columns(figures) | {"label": [""] * len(figures["id"])} | self._labels(figures["id"])
            )
            yield Report(
                {name: columns[name] for name in order.split()},
                shown=shown,
                bars=figures["prob"],
                bars_beside="prob",
                in_full=["logit"],
                inexact={"prob": is_between(figures["logprob"])},
            )

    def statistics(self, measured: Iterator[Figures]) -> Iterator[Report]:
        for figures in measured:
            yield Report(
                self._columns(figures) | self._labels(figures["argmax"]),
                shown=self._shown_columns("row argmax label max_prob entropy logsumexp kept"),
                inexact={"max_prob": figures["entropy"] > 0},
            )

    def overview(self, measured: Iterator[Figures]) -> Iterator[Report]:
        """Long vectors cannot be shown side by side, so each gets a line."""
        for position, page in enumerate(self.statistics(measured)):
            yield page._replace(
                shown=self._shown_columns("row argmax label max_prob entropy"),
                bars=page.columns["max_prob"],
                bars_beside="max_prob",
                summary=[]
                if position
                else ["--row I ranks one row's entries; --format plain prints every value."],
            )

    def losses(self, measured: Iterator[Figures]) -> Iterator[Report]:
        parts = []
        for figures in measured:
            parts.append(figures["loss"])
            page = Report(
                self._columns(figures) | self._labels(figures["target"]),
                shown=self._shown_columns("row target label rank prob loss"),
                bars=figures["prob"],
                bars_beside="prob",
                inexact={"prob": is_between(figures["loss"])},
            )
            yield page
        losses = np.concatenate(parts)
        sentence = loss_sentence(summarise_losses(losses, Groups.whole(len(losses))), len(losses), "target")
        yield page.cut(slice(0))._replace(title=_loss_title(self.batch), summary=[sentence])


def loss_summary_report(batch: Batch, groups: Groups, figures: Figures) -> Report:
    return Report(group_columns(groups, "targets", figures), _loss_title(batch))


def _loss_title(batch: Batch) -> str:
    return f"Loss in nats over {extent_phrase(batch)}"


def is_between(logs: Array) -> Array:
    """Where a logarithm shows that its probability is neither 0 nor 1."""
    between: Array = np.isfinite(logs) & (logs != 0)
    return between
