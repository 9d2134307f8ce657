"""Several functions side by side, and the curve of their difference."""

from collections.abc import Sequence

import numpy as np

from actcli.core.activation import Activation
from actcli.curves.breaks import find_breaks
from actcli.curves.comparison import Gap, difference, largest_gap, nanoseconds_per_value
from actcli.curves.properties import Properties
from actcli.curves.reports.cards import FOOTNOTES, figures_of, flat_middle, in_words
from actcli.curves.samples import sample_points
from actcli.phrases import derivative_name, number, printed_name
from actcli.report import Chart, Panel, Report, Series, columns_of, drawable
from actcli.rows import Span


def comparison(functions: Sequence[Activation], span: Span, timed: bool, digits: int) -> Report:
    rows, first = [], functions[0]
    view: dict[str, list[str]] = {}
    for function in functions:
        found = Properties(function)
        figures, words = figures_of(found), in_words(found, digits)
        if len(functions) > 1:
            gap = Gap(0.0, 0.0) if function is first else largest_gap(function, first, *span)
            figures |= {"max_gap": gap.size, "max_gap_x": gap.x if gap.size > 0 else None}
            place = f" at {'±' if gap.mirrored else ''}{number(gap.x, digits)}" if gap.size > 0 else ""
            words["largest gap"] = "" if function is first else number(gap.size, digits) + place
        if timed:
            figures["ns_per_value"] = nanoseconds_per_value(function)
            words["ns per value"] = number(figures["ns_per_value"], 2)
        rows.append(figures | flat_middle(found))
        view |= {"": list(words), derivative_name(function, 0): list(words.values())}
    notes = [*FOOTNOTES]
    if len(functions) > 1:
        notes.append(f"Largest gap: from {first.label}, for x from {number(span[0])} to {number(span[1])}.")
    if timed:
        notes.append("Times are this program's NumPy formulas in plain float64, on this machine.")
    return Report(columns_of(rows), view=[Report(view, summary=notes)])


def _as_term(function: Activation) -> str:
    is_plain = not function.given and (not function.source or function.title.isidentifier())
    return printed_name(function) if is_plain else f"({printed_name(function)})"


def difference_chart(functions: Sequence[Activation], span: Span) -> Chart:
    first, *others = functions
    series = []
    for colour, function in enumerate(others):
        x = sample_points([first, function], *span)
        y = drawable(difference(function, first, x)(x))
        y[np.isin(x, [jump.x for each in (first, function) for jump in find_breaks(each, 0)])] = np.nan
        series.append(Series(f"{_as_term(function)} − {_as_term(first)}", x, y, colour))
    title = series[0].label if len(series) == 1 else f"Difference from {printed_name(first)}"
    return Chart([Panel(series, title, x_label="x", x_span=span, origin=True)])
