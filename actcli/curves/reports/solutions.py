"""The report of `act solve`."""

from collections.abc import Mapping

from actcli.core.activation import Activation
from actcli.curves.properties import Properties
from actcli.curves.solving import Solutions
from actcli.errors import ActError
from actcli.phrases import intervals, number
from actcli.report import Report, columns_of
from actcli.rows import Span
from actcli.write.notation import in_full


def solutions_report(function: Activation, solved: Mapping[float, Solutions], span: Span | None) -> Report:
    for y, solutions in solved.items():
        if not solutions.found:
            raise _no_solution(function, y, span, solutions.are_all)
    rows = [
        {"y": y, "x": each.x, "to": each.to} for y, solutions in solved.items() for each in solutions.found
    ]
    summary = []
    if has_stretch := any(row["to"] is not None for row in rows):
        summary.append("Where `to` is filled, every x up to it is a solution.")
    if not all(solutions.are_all for solutions in solved.values()):
        advice = "A narrower --range" if span else "--range A:B"
        summary.append(f"These may be only some of the solutions. {advice} lists all within it.")
    return Report(
        columns_of(rows), summary=summary, shown=() if has_stretch else ("y", "x"), in_full=["y"], digits=10
    )


def _no_solution(function: Activation, y: float, span: Span | None, is_sure: bool) -> ActError:
    within = f" for x from {number(span[0])} to {number(span[1])}" if span else ""
    values = Properties(function).range
    hint = f"Its range is {intervals(values, 8)}." if values else "Its range is not determined."
    if not is_sure:
        return ActError(f"no x was found at which {function.label} is {in_full(y)}{within}.", hint)
    if not span and any(each.low < y < each.high for each in values or ()):
        return ActError(f"{function.label} is {in_full(y)} only past the largest float64.", hint)
    return ActError(f"{function.label} is never {in_full(y)}{within}.", hint)
