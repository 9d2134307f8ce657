"""Reports on every vector of a batch, a page at a time: likeliest entries, statistics and loss."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.errors import format_count
from actcli.models.batches import Figures
from actcli.models.scoring import LossSummary, MeanLoss
from actcli.phrases import number
from actcli.report import Column, Report, columns_of
from actcli.rows import Array, look_ahead


class RowReports(NamedTuple):
    names: Sequence[str] | None  # of the entries
    number_format: NumberFormat  # that the figures are rounded to

    def _columns(self, figures: Figures) -> dict[str, Column]:
        return {
            name: self.number_format.round(column) if column.dtype.kind == "f" else column
            for name, column in figures.items()
        }

    def _labels(self, ids: Array) -> dict[str, Column]:
        return {"label": [self.names[at] for at in ids.tolist()]} if self.names else {}

    def _shown_columns(self, names: str) -> list[str]:
        return [name for name in names.split() if name != "label" or self.names]

    def rankings(self, measured: Iterator[tuple[Figures, int]]) -> Iterator[Report]:
        opening, _, measured = look_ahead(measured, 1)
        row = "row " if opening[-1][1] > 1 else ""
        order = f"{row}rank id label logit prob logprob cumulative"
        for_80_columns = order.replace("logprob cumulative", "") if row else order
        shown = self._shown_columns(for_80_columns)
        for figures, _ in measured:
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
        loss = MeanLoss()
        for figures in measured:
            loss.add(figures["loss"])
            page = Report(
                self._columns(figures) | self._labels(figures["target"]),
                shown=self._shown_columns("row target label rank prob loss"),
                bars=figures["prob"],
                bars_beside="prob",
                inexact={"prob": is_between(figures["loss"])},
            )
            yield page
        yield page.cut(slice(0))._replace(summary=[loss_sentence(loss)])


def loss_summary_report(summary: LossSummary) -> Report:
    return Report(columns_of([summary._asdict()]))


def loss_sentence(loss: MeanLoss, noun: str = "target") -> str:
    return (
        f"Mean loss {number(loss.mean, 7)} nats over {format_count(loss.count, noun)}; "
        f"perplexity {number(loss.perplexity, 6)}."
    )


def is_between(logs: Array) -> Array:
    """Where a logarithm shows that its probability is neither 0 nor 1."""
    between: Array = np.isfinite(logs) & (logs != 0)
    return between
