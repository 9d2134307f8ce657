"""The report of `act solve`."""

import math
from collections.abc import Mapping, Sequence

from actcli.core.activation import Activation
from actcli.core.decimals import as_decimal, with_exact_decimals
from actcli.core.equation import Equation
from actcli.core.formula.lowering import lower
from actcli.core.formula.tree import Node, number
from actcli.curves.reports.sampled import rests_on_samples
from actcli.curves.solving import Solutions, solve, solve_for_infinity
from actcli.errors import ActError, InputError, quote
from actcli.phrases import derivative_name, intervals
from actcli.phrases import number as in_short
from actcli.report import Report, columns_of
from actcli.rows import Span
from actcli.write.notation import in_full


def solutions_report(
    function: Activation, order: int, values: Sequence[float], typed: Mapping[float, Node], span: Span | None
) -> Report:
    """`typed` has the trees of those values that were sums or long decimals, such as pi/2."""
    if any(map(math.isnan, values)):
        raise InputError("no function is ever NaN; Y must be a number.")
    solved = []
    for y in dict.fromkeys(values):
        curve = _derivative(function, order, has_decimals=(is_exact := bool(function.source) or y in typed))
        if math.isinf(y):
            solutions = solve_for_infinity(curve.expression.root, y, span)
        else:
            value = lower(typed[y]) if y in typed else number(as_decimal(y) if is_exact else y)
            solutions = solve(curve.expression.root, value, span)
        solved.append((y, _unless_none(curve, y, solutions, span)))
    return _listing(solved, span)


def equation_report(equation: Equation, order: int, span: Span | None) -> Report:
    """y is the value of a side that has no x, if there is one."""
    left, right = equation.sides
    if order and right.tree.has_x:
        raise ActError("--deriv needs a number on one side.", "Put primes on names, as in tanh'(x) = x.")
    left, right = _derivative(left, order, has_decimals=True), _derivative(right, 0, has_decimals=True)
    y = None if right.tree.has_x else float(right(0.0))
    solutions = solve(left.expression.root, right.expression.root, span)
    if y is not None and _is_the_decimal(right.expression.root, y):
        _unless_none(left, y, solutions, span)
    if not solutions.found:
        verdict = "has no solution" if solutions.are_all else "has no solution that act could find"
        hint = " ".join(rests_on_samples(solutions.sampled))
        raise ActError(f"{quote(equation.label, 200)} {verdict}{_within(span)}.", hint)
    return _listing([(y, solutions)], span)


def _is_the_decimal(value: Node, y: float) -> bool:
    return value.op == "number" and math.isfinite(y) and bool(value.value == as_decimal(y))


def _derivative(function: Activation, order: int, has_decimals: bool) -> Activation:
    expression = (with_exact_decimals(function) if has_decimals else function).expression
    name = derivative_name(function, order) if order else function.label
    return Activation(name=name, definition=expression.differentiate(order).root)


def _within(span: Span | None) -> str:
    return f" for x from {in_short(span[0])} to {in_short(span[1])}" if span else ""


def _listing(solved: Sequence[tuple[float | None, Solutions]], span: Span | None) -> Report:
    rows = [{"y": y, "x": each.x, "to": each.to} for y, solutions in solved for each in solutions.found]
    summary = []
    if has_stretch := any(row["to"] is not None for row in rows):
        summary.append("Where `to` is filled, every x up to it is a solution.")
    if not all(solutions.are_all for _, solutions in solved):
        advice = "A narrower --range" if span else "--range A:B"
        summary.append(f"These may be only some of the solutions. {advice} lists all within it.")
    summary += rests_on_samples(
        [each for _, solutions in solved for each in solutions.sampled], "the search rests"
    )
    shown = ["y"] * (solved[0][0] is not None) + ["x"] + ["to"] * has_stretch
    return Report(columns_of(rows), summary=summary, shown=shown, in_full=["y"], digits=10)


def _unless_none(function: Activation, y: float, solutions: Solutions, span: Span | None) -> Solutions:
    if solutions.found:
        return solutions
    from actcli.curves.properties import Properties

    within, values = _within(span), Properties(function, span).range
    hint = (
        f"Its range {'there ' * bool(span)}is {'not determined' if values is None else intervals(values, 8)}."
    )
    if any((each.has_low and each.low == y) or (each.has_high and each.high == y) for each in values or ()):
        hint = "It comes closer to that than float64 can show."
    hint = " ".join([hint, *rests_on_samples(solutions.sampled)])
    if not solutions.are_all:
        raise ActError(f"no x was found at which {function.label} is {in_full(y)}{within}.", hint)
    if not span and any(each.low < y < each.high for each in values or ()):
        raise ActError(f"{function.label} is {in_full(y)} only past the largest float64.", hint)
    raise ActError(f"{function.label} is never {in_full(y)}{within}.", hint)
