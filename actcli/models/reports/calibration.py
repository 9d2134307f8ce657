"""The report and the reliability diagram of `act calibrate`."""

from collections.abc import Sequence

import numpy as np

from actcli.models.batch import Batch
from actcli.models.calibration import Calibration, NoBest
from actcli.models.reports.summaries import extent_phrase
from actcli.phrases import number
from actcli.report import Chart, Panel, Report, Series, columns_of

_BINARY_ECE = "ece bins the top probability, unlike torchmetrics' binary ECE."
_REASONS: dict[NoBest, str] = {
    "always right": "every target has the top logit, so the loss falls all the way to temperature 0",
    "no better than chance": "the logits do no better than chance, so a higher one is always better",
    "masked target": "a target has probability 0, so the loss is infinite at every one",
    "flat": "each row's logits are equal, so the loss is the same at every one",
}


def calibration_result(
    batch: Batch, rows: Sequence[Calibration], temperature: float | NoBest
) -> tuple[Report, Chart]:
    columns = columns_of(
        [{name: value for name, value in row._asdict().items() if name != "bins"} for row in rows]
    )
    if isinstance(temperature, str):
        verdict = f"No finite temperature is best: {_REASONS[temperature]}."
    else:
        before, after = (number(row.loss, 4) for row in rows)
        verdict = f"Dividing the logits by {number(temperature, 4)} takes the loss from {before} to {after}."
    start = min(float(row.bins.confidence.min()) for row in rows) // 0.1 / 10
    series = [Series("", np.array([0, 1]), np.array([0, 1]), colour=None)]
    for colour, row in enumerate(rows):
        label = f"T = {number(row.temperature, 3)}: ECE {number(row.ece, 3)}"
        series.append(
            Series(
                label, row.bins.confidence, row.bins.accuracy, colour, kind="points", sizes=row.bins.counts
            )
        )
    panel = Panel(
        series,
        "Reliability",
        x_label="top probability (a dot's area counts its rows)",
        y_label="accuracy",
        x_span=(start - 0.03, 1.03),
        y_span=(-0.05, 1.05),
    )
    notes = [_BINARY_ECE] if batch.is_binary or batch.extent.widths == {2} else []
    return Report(columns, f"Calibration over {extent_phrase(batch)}", [*notes, verdict]), Chart([panel])
