"""Several functions side by side, and the curve of their difference."""

import math
from collections.abc import Sequence

from actcli.core.activation import Activation
from actcli.curves.comparison import difference, largest_gap, nanoseconds_per_value
from actcli.curves.moments import STANDARD
from actcli.curves.outline import outline_of
from actcli.curves.properties import Properties
from actcli.curves.reports.figures import UNKNOWN, Figures, as_described, footnotes
from actcli.curves.reports.sampled import rests_on_samples
from actcli.phrases import derivative_name, number, printed_name
from actcli.report import Chart, Panel, Report, Series, columns_of, drawable
from actcli.rows import Span


def comparison(functions: Sequence[Activation], span: Span, timed: bool, digits: int) -> Report:
    rows, first = [], functions[0]
    view: dict[str, list[str]] = {}
    sampled = []
    for function in functions:
        found = Figures(Properties(as_described(function)), STANDARD)
        figures, words = found.first_columns(), found.in_words(digits)
        sampled += rests_on_samples(found.sampled, f"the figures of {function.label} rest")
        if len(functions) > 1:
            gap = largest_gap(function, first, span)
            figures |= {"max_gap": gap.size, "max_gap_x": gap.x if gap.size > 0 else None}
            place = f" at {'±' if gap.mirrored else ''}{number(gap.x, digits)}" if gap.size > 0 else ""
            size = UNKNOWN if math.isnan(gap.size) else number(gap.size, digits)
            words["largest gap"] = "" if function is first else size + place
            sampled += rests_on_samples(gap.sampled, f"the gap of {function.label} rests")
        if timed:
            figures["ns_per_value"] = nanoseconds_per_value(function)
            words["ns per value"] = number(figures["ns_per_value"], 2)
        rows.append(figures | found.flat_middle() | found.spreads())
        view |= {"": list(words), derivative_name(function, 0): list(words.values())}
    notes = footnotes(STANDARD)
    if len(functions) > 1:
        notes.append(f"Largest gap: from {first.label}, for x from {number(span[0])} to {number(span[1])}.")
    if timed:
        notes.append("Times are this program's NumPy formulas in plain float64, on this machine.")
    return Report(columns_of(rows), view=[Report(view, summary=notes)], summary=sampled)


def _as_term(function: Activation) -> str:
    is_plain = not function.given and (not function.source or function.title.isidentifier())
    return printed_name(function) if is_plain else f"({printed_name(function)})"


def difference_chart(functions: Sequence[Activation], span: Span) -> Chart:
    first, *others = functions
    series = []
    for colour, function in enumerate(others):
        x, y, _ = outline_of(difference(function, first), 0, span)
        series.append(Series(f"{_as_term(function)} − {_as_term(first)}", x, drawable(y), colour))
    title = series[0].label if len(series) == 1 else f"Difference from {printed_name(first)}"
    return Chart([Panel(series, title, x_label="x", x_span=span, origin=True)])
