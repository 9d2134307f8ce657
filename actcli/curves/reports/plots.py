"""Charts of functions."""

import math
import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.formula.printers.latex import upright
from actcli.core.functions.catalogue import AnyFunction
from actcli.core.vector_function import VectorFunction
from actcli.curves.breaks import find_discontinuities
from actcli.curves.framing import USUAL, frame_of
from actcli.curves.outline import Outline, outline_of
from actcli.curves.reports.formula_text import latex_of
from actcli.errors import ActError
from actcli.phrases import number, parameter_texts, printed_name, settings_in_latex, with_primes
from actcli.report import LARGEST_DRAWN, Chart, Dot, Panel, Series, drawable, make_distinct
from actcli.rows import Array, Span


class View(NamedTuple):
    x_span: Span = USUAL
    y_span: Span | None = None
    log_y: bool = False
    is_free: bool = True  # the range of x may be fitted to the functions
    marks: Sequence[float] = ()
    wrt: str | None = None  # the parameter that derivatives are taken along, if not x

    def around(self, functions: Sequence[AnyFunction]) -> "View":
        if not self.is_free:
            return self
        frames = [
            frame_of(each.expression.root) if isinstance(each, Activation) else USUAL for each in functions
        ]
        low, high = min(low for low, _ in frames), max(high for _, high in frames)
        marks = [x for x in self.marks if abs(x) < LARGEST_DRAWN]
        ends = [low, high, *(x + side * abs(x) / 4 for x in marks for side in (-1, 1))]
        return self._replace(x_span=(min(ends), max(ends)))

    def outline(self, function: Activation, order: int) -> Outline:
        curve, order = function.derivative_along(self.wrt, order)
        return outline_of(curve.expression.root, order, self.x_span, self.y_span, self.log_y)


def function_chart(
    functions: Sequence[AnyFunction], orders: Sequence[int], view: View, grid: bool = False
) -> Chart:
    if grid or len(functions) == 1:
        return Chart(
            [_own_panel(each, orders, view.around([each]), small=len(functions) > 1) for each in functions]
        )
    if vector := next((each for each in functions if isinstance(each, VectorFunction)), None):
        raise ActError(f"{vector.name} has curves of its own. Plot it alone, or add --grid.")
    activations, view = [each for each in functions if isinstance(each, Activation)], view.around(functions)
    return Chart([_shared_panel(activations, order, view, is_alone=len(orders) == 1) for order in orders])


def _panel(
    series: Sequence[Series], view: View, title: str = "", latex: str = "", x_label: str = "x"
) -> Panel:
    return Panel(
        series, title, latex, x_label, x_span=view.x_span, y_span=view.y_span, log_y=view.log_y, origin=True
    )


def _shared_panel(functions: Sequence[Activation], order: int, view: View, is_alone: bool) -> Panel:
    names = make_distinct(printed_name(each) for each in functions)
    curves = [view.outline(each, order) for each in functions]
    series = [_series(curve, view, names[colour], colour) for colour, curve in enumerate(curves)]
    if order == 0:
        series += [
            _tangent(each, x, view, colour) for colour, each in enumerate(functions) for x in view.marks
        ]
    view = _clear_of_poles(view, series, curves)
    y_label = with_primes("f", order, view.wrt) + ("" if view.wrt and order else "(x)")
    return _panel(series, view)._replace(y_label="" if is_alone else y_label)


def _own_panel(function: AnyFunction, orders: Sequence[int], view: View, small: bool) -> Panel:
    if isinstance(function, VectorFunction):
        if view.marks:
            raise ActError(f"--mark needs an elementwise function, and {function.name} takes a whole vector.")
        return _vector_panel(function, orders, view)
    curves, series = [view.outline(function, order) for order in orders], []
    for order, curve in zip(orders, curves, strict=True):
        label = with_primes("f", order, view.wrt) if small else printed_name(function, order, view.wrt)
        series.append(_series(curve, view, label, order)._replace(dash=order))
    series += [_tangent(function, x, view, None) for x in view.marks]
    view = _clear_of_poles(view, series, curves)
    title = ", ".join([function.title, *parameter_texts(function, function.settings)])
    if small:
        return _panel(series, view, title, latex_of(function), x_label="")
    return _panel(series, view, title, _equation(function))


def _equation(function: Activation) -> str:
    if not (formula := latex_of(function)):
        return ""
    is_a_name = re.fullmatch(r"[A-Za-z]\w*( \w+)?", function.title, re.ASCII)
    name = function.title if is_a_name else function.name if function.name.isidentifier() else ""
    left = (
        upright(name).replace(" ", r"\ ")
        if name and not formula.startswith(("\\" + name, upright(name)))
        else "f"
    )
    settings = settings_in_latex(function, "{:.6g}".format)
    return f"{left}(x) = {formula}" + (rf",\ \ {settings}" if settings else "")


def _tangent(function: Activation, x: float, view: View, colour: int | None) -> Series:
    """The point at x, with its tangent where it has one."""
    low, high = view.x_span
    if not low <= x <= high:
        raise ActError(f"--mark {x:g} is outside the range, {low:g} to {high:g}.")
    y, slope = float(function(x)), float(function.deriv(x))
    fault = find_discontinuities(function, np.array([x]), 1).get(x)
    has_tangent = math.isfinite(y) and math.isfinite(slope) and not fault
    words = (
        f"slope {number(slope, 3)}" if has_tangent else f"no tangent at {fault}" if fault else "no tangent"
    )
    reach = (high - low) / 7 if has_tangent else 0
    along = np.linspace(max(x - reach, low), min(x + reach, high), 101)
    with np.errstate(all="ignore"):
        line = drawable(y + (slope if has_tangent else 0) * (along - x), view.log_y)
    dots = [Dot(x, y, closed=True)] if np.isfinite(drawable(np.array(y), view.log_y)) else []
    label = f"{printed_name(function)} at {number(x, 6)}: value {number(y, 3)}, {words}"
    return Series(label, along, line, colour, dots=dots, kind="tangent")


def _series(curve: Outline, view: View, label: str, colour: int) -> Series:
    x, y, jumps = curve
    dots = [
        Dot(jump.x, height, closed=height == jump.at)
        for jump in jumps
        if not jump.is_pole
        for height in sorted({each for each in jump[1:] if np.isfinite(each)})
        if np.isfinite(drawable(np.array(height), view.log_y))
    ]
    return Series(label, x, drawable(y, view.log_y), colour, dots=dots)


def _clear_of_poles(view: View, series: Sequence[Series], curves: Sequence[Outline]) -> View:
    """Fit the y axis to the curves away from their poles, which would otherwise flatten all the rest."""
    has_pole = [any(each.is_pole for each in curve.breaks) for curve in curves]
    if view.y_span or view.log_y or not any(has_pole):
        return view
    kept = [_without_spikes(each.x, each.y) if cut else each.y for each, cut in zip_longest(series, has_pole)]
    y = np.concatenate(kept)
    y = y[np.isfinite(y)]
    margin = np.ptp(y) / 20 if y.size else 0
    return view._replace(y_span=(y.min() - margin, y.max() + margin)) if margin else view


def _without_spikes(x: Array, y: Array) -> Array:
    """Without the way to each pole. A peak stays, however tall it is."""
    even = np.interp(np.linspace(x[0], x[-1], 1001), x, y)
    if not np.isfinite(even).any():
        return y
    low, high = np.nanpercentile(even, [4, 96])
    is_out = ~((y >= low - (high - low)) & (y <= high + (high - low)))
    excursion = np.cumsum(~is_out)  # the same number for all points of one
    reaches_a_pole = np.isin(excursion, excursion[np.isnan(y)])
    return np.where(is_out & reaches_a_pole, np.nan, y)


def _vector_panel(function: VectorFunction, orders: Sequence[int], view: View) -> Panel:
    """Each output as one entry moves."""
    fixed, moving = [entry or 0.0 for entry in function.plotted_at], function.plotted_at.index(None)

    def outputs(x: Array, order: int) -> Array:
        vectors = np.tile(fixed, (len(x), 1))
        vectors[:, moving] = x
        results = function.evaluate(vectors, order)
        return results[..., moving] if order else results

    # Jumps lie only where x ties with the larger of the other logits, or stands 1 from it.
    ties = [x for x in max(fixed) + np.array([-1.0, 0, 1]) if view.x_span[0] < x < view.x_span[1]]
    x = np.union1d(np.linspace(*view.x_span, 1001), [tie + side for tie in ties for side in (-1e-9, 0, 1e-9)])
    series = []
    for order in orders:
        for colour, column in enumerate(outputs(x, order).T):
            y, dots = drawable(column, view.log_y), []
            for at in np.searchsorted(x, ties):
                if abs(y[at + 1] - y[at - 1]) > 1e-3:
                    dots += [
                        Dot(x[at], height, closed=height == y[at])
                        for height in set(y[at - 1 : at + 2].tolist())
                    ]
                    y[at] = np.nan
            series.append(Series(f"{'slope' if order else 'output'} {colour + 1}", x, y, colour, order, dots))
    entries = ", ".join("x" if at == moving else f"{entry:g}" for at, entry in enumerate(fixed))
    return _panel(series, view, f"{printed_name(function)} of ({entries})")
