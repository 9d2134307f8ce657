"""The report and picture of `act compare -i`."""

from collections.abc import Sequence

import numpy as np

from actcli.curves.reports.plots import View, function_chart
from actcli.models.batch import Batch
from actcli.models.layer_statistics import OutputStatistics
from actcli.models.reports.summaries import extent_phrase
from actcli.report import Chart, Report, Series, columns_of
from actcli.rows import Array, Span


def layer_report(batch: Batch, every: Sequence[OutputStatistics]) -> Report:
    notes = [
        "saturated: the share of values where the slope stays under 1% of its greatest.",
        "dead: the share of units whose slope is under 1e-8 in every row.",
        f"max_gap: the greatest difference from {every[0].function.label}.",
    ]
    columns = columns_of([each.figures() for each in every])
    title = f"Outputs over {extent_phrase(batch, 'unit', 'units')}"
    return Report(columns, title, view=[Report(columns, summary=notes, digits=4)])


def layer_chart(every: Sequence[OutputStatistics], sample: Array, span: Span | None) -> Chart:
    if span is None:
        low, high = np.percentile(sample, [0.05, 99.95]).tolist()
        span = min(low, -1.0), max(high, 1.0)
    counts, edges = np.histogram(sample, 80, span)
    histogram = Series(
        "pre-activations", (edges[1:] + edges[:-1]) / 2, counts / len(sample), None, kind="backdrop"
    )
    (panel,) = function_chart([each.function for each in every], [0], View(span, is_free=False)).panels
    return Chart([panel._replace(series=[*panel.series, histogram])])
