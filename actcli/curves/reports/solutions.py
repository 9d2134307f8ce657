"""The report of `act solve`."""

from collections.abc import Sequence

from actcli.core.activation import Activation
from actcli.core.equation import Equation
from actcli.core.formula.tree import node
from actcli.curves.properties import Properties
from actcli.curves.solving import Solutions, solve
from actcli.errors import ActError, quote
from actcli.phrases import derivative_name, intervals, number
from actcli.report import Report, columns_of
from actcli.rows import Span
from actcli.write.notation import in_full


def solutions_report(function: Activation, order: int, values: Sequence[float], span: Span | None) -> Report:
    function = _derivative(function, order)
    solved = solve(function, values, span)
    for y, solutions in solved.items():
        if not solutions.found:
            raise _no_solution(function, y, span, solutions.are_all)
    return _listing(list(solved.items()), span)


def equation_report(equation: Equation, order: int, span: Span | None) -> Report:
    """y is the value of a side that has no x, if there is one."""
    left, right = equation.sides
    if order and right.tree.has_x:
        raise ActError("--deriv needs a number on one side.", "Put primes on names, as in tanh'(x) = x.")
    y, value = None if right.tree.has_x else float(right(0.0)), right.expression.root
    if y is not None and value.op == "number" and value.value == y:
        return solutions_report(left, order, [y], span)
    gap = Activation(
        name=equation.label, definition=node("sub", _derivative(left, order).expression.root, value)
    )
    (solutions,) = solve(gap, [0.0], span).values()
    if not solutions.found:
        verdict = "has no solution" if solutions.are_all else "has no solution that act could find"
        raise ActError(f"{quote(equation.label, 200)} {verdict}{_within(span)}.")
    return _listing([(y, solutions)], span)


def _derivative(function: Activation, order: int) -> Activation:
    if not order:
        return function
    return Activation(
        name=derivative_name(function, order), definition=function.expression.differentiate(order).root
    )


def _within(span: Span | None) -> str:
    return f" for x from {number(span[0])} to {number(span[1])}" if span else ""


def _listing(solved: Sequence[tuple[float | None, Solutions]], span: Span | None) -> Report:
    rows = [{"y": y, "x": each.x, "to": each.to} for y, solutions in solved for each in solutions.found]
    summary = []
    if has_stretch := any(row["to"] is not None for row in rows):
        summary.append("Where `to` is filled, every x up to it is a solution.")
    if not all(solutions.are_all for _, solutions in solved):
        advice = "A narrower --range" if span else "--range A:B"
        summary.append(f"These may be only some of the solutions. {advice} lists all within it.")
    shown = ["y"] * (solved[0][0] is not None) + ["x"] + ["to"] * has_stretch
    return Report(columns_of(rows), summary=summary, shown=shown, in_full=["y"], digits=10)


def _no_solution(function: Activation, y: float, span: Span | None, is_sure: bool) -> ActError:
    within, values = _within(span), Properties(function).range
    hint = f"Its range is {intervals(values, 8)}." if values else "Its range is not determined."
    if not is_sure:
        return ActError(f"no x was found at which {function.label} is {in_full(y)}{within}.", hint)
    if not span and any(each.low < y < each.high for each in values or ()):
        return ActError(f"{function.label} is {in_full(y)} only past the largest float64.", hint)
    return ActError(f"{function.label} is never {in_full(y)}{within}.", hint)
