"""The reports and picture of `act diff`."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from actcli.curves.reports.plots import drawable
from actcli.errors import format_count
from actcli.models.batches import Figures
from actcli.models.divergence import KlSummary, summarise
from actcli.models.scoring import MeanLoss
from actcli.phrases import number
from actcli.report import Chart, Column, Panel, Report, Series, columns_of
from actcli.rows import BLOCK_VALUES, Array

_WORST_SHOWN = 5


class Diff:
    """It keeps a few numbers for each row, which the median needs, and none of the logits."""

    def __init__(
        self, measured: Iterator[Figures], names: Sequence[str] | None, most_kl: float | None
    ) -> None:
        parts = list(measured)
        self._rows = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        self._names, self._most_kl = names, most_kl

    @cached_property
    def _summary(self) -> KlSummary:
        return summarise(self._rows["kl"], self._rows["same_top"])

    @property
    def passes(self) -> bool:
        return self._summary.mean_kl <= (np.inf if self._most_kl is None else self._most_kl)

    def _verdict(self) -> list[str]:
        if (undefined := self._rows["row"][np.isnan(self._rows["kl"])]).size:
            return [
                f"FAIL: {format_count(undefined.size, 'row')} with no softmax in A or B, first row {undefined[0]}."
            ]
        if self._most_kl is None:
            return []
        word, side = ("PASS", "at most") if self.passes else ("FAIL", "above")
        return [f"{word}: the mean KL, {number(self._summary.mean_kl)}, is {side} {self._most_kl:g}."]

    def _columns(self, rows: slice | Array) -> dict[str, Column]:
        columns: dict[str, Column] = {name: column[rows] for name, column in self._rows.items()}
        is_scored = columns.pop("is_scored", ())
        for name in ("loss_a", "loss_b") if len(is_scored) else ():
            columns[name] = [
                loss if has_target else None
                for loss, has_target in zip(columns[name].tolist(), is_scored, strict=True)
            ]
        for side in "ab" if self._names else "":
            columns[f"label_{side}"] = [self._names[at] for at in columns[f"top_{side}"].tolist()]  # type: ignore[index]
        return columns

    def by_row(self) -> Iterator[Report]:
        for start in range(0, self._summary.rows, BLOCK_VALUES):
            yield Report(
                self._columns(slice(start, start + BLOCK_VALUES)), summary=[] if start else self._verdict()
            )

    def summary(self) -> Report:
        row = self._summary._asdict()
        for side in "ab" if "is_scored" in self._rows else "":
            loss = MeanLoss()
            loss.add(self._rows[f"loss_{side}"][self._rows["is_scored"]])
            row[f"perplexity_{side}"] = loss.perplexity
        return Report(columns_of([row]), summary=self._verdict(), digits=5)

    def for_people(self) -> Report:
        worst = np.argsort(-np.nan_to_num(self._rows["kl"], nan=np.inf), kind="stable")[:_WORST_SHOWN]
        columns = self._columns(worst)
        hidden = ("top_a", "top_b") if self._names else ()
        table = Report(
            columns, "Worst rows", shown=[name for name in columns if name not in hidden], digits=5
        )
        summary = self.summary()
        return summary._replace(title="KL(A‖B), in nats", view=[summary._replace(summary=()), table])

    def chart(self) -> Chart:
        rows, kl, same = self._rows["row"], self._rows["kl"], self._rows["same_top"]
        log_y = bool((kl > 0).all())
        series = [
            Series(label, rows[chosen], drawable(kl[chosen], log_y), colour, kind="points")
            for colour, (label, chosen) in enumerate(
                {"same top entry": same, "another top entry": ~same}.items()
            )
            if chosen.any()
        ]
        if np.isfinite(mean := self._summary.mean_kl):
            series.append(Series(f"mean, {number(mean, 3)}", rows[[0, -1]], np.full(2, mean), 2, dash=1))
        undrawn = np.count_nonzero(~np.isfinite(kl))
        title = "KL(A‖B) for each row" + (f"; {undrawn:,} infinite or undefined" if undrawn else "")
        return Chart([Panel(series, title, x_label="row", y_label="nats", log_y=log_y, whole_x=True)])
