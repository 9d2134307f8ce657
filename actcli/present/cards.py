"""A function's properties: as figures for programs, and in words for its card."""

import math
from typing import Any

import numpy as np

from actcli.analysis.properties import Properties, Tails
from actcli.core.activation import Activation
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.functions.catalogue import AnyFunction
from actcli.core.vector_function import VectorFunction
from actcli.present.catalogue_report import settings_text
from actcli.present.phrases import number
from actcli.present.plots import View, function_chart
from actcli.report import Chart, Report, columns_of


def figures_of(found: Properties) -> dict[str, Any]:
    (low, high), (slope, slope_at) = found.bounds, found.steepest
    extremum = found.extrema[0][1] if found.extrema else (None, None)
    return {
        "function": found.function.label,
        "min": low.value,
        "max": high.value,
        "limit_left": found.limits[0],
        "limit_right": found.limits[1],
        "corners": _corners(found),
        "extremum_x": extremum[0],
        "extremum_y": extremum[1],
        "max_slope": slope,
        "max_slope_x": slope_at,
        "monotone": found.monotone,
        "zero_centred": found.zero_centred,
        "saturates_below": found.saturation.below,
        "saturates_above": found.saturation.above,
        "mean": found.mean,
        "gain": found.gain,
    }


def _corners(found: Properties) -> str:
    places = sorted({each.x for each in (*found.jumps, *found.corners)})
    breaks = {jump.x for jump in found.jumps}
    return "; ".join(
        f"{'jump at ' * (x in breaks)}{number(x)}: slope {number(float(found.function.deriv(x)))}"
        for x in places
    )


def _tails(tails: Tails) -> str:
    if tails.below == math.inf:
        return "everywhere"
    if (
        tails.below is not None
        and tails.above is not None
        and number(-tails.below, 4) == number(tails.above, 4)
    ):
        return f"|x| > {number(tails.above, 4)}"
    sides = [f"x {sign} {number(x, 4)}" for sign, x in zip("<>", tails, strict=True) if x is not None]
    return ", ".join(sides) or "no"


def in_words(found: Properties, digits: int) -> dict[str, str]:
    (low, high), (slope, slope_at) = found.bounds, found.steepest

    def say(value: float) -> str:
        return number(value, digits)

    two_valued = found.jumps and slope == 0
    ends = "{}" if two_valued else "(["[low.attained] + ")]"[high.attained]
    return {
        "range": f"{ends[0]}{say(low.value)}, {say(high.value)}{ends[1]}",
        "limits at −∞, ∞": ", ".join(map(say, found.limits)),
        "corners": _corners(found) or "none",
        "extrema": "; ".join(f"{kind[:3]} {say(y)} at {say(x)}" for kind, (x, y) in found.extrema) or "none",
        "greatest slope": say(slope) + ("" if slope_at is None else f" at {say(slope_at)}"),
        "monotone": "yes" if found.monotone else "no",
        "zero-centred": "yes" if found.zero_centred else "no",
        "saturates": _tails(found.saturation),
        "mean output": say(found.mean),
        "init gain": say(found.gain),
    }


FOOTNOTES = [
    "Saturates: the slope stays under 1% of its greatest size (of 1, if unbounded).",
    "Mean output and init gain, 1/√E[f(z)²], are for z from N(0, 1).",
]


def _definition(function: AnyFunction) -> dict[str, str]:
    return {
        "formula": function.formula,
        "derivative": function.derivative,
        "parameters": settings_text(function),
        "aliases": ", ".join(function.aliases),
    }


def _rounding(found: Properties, number_format: NumberFormat) -> tuple[dict[str, Any], dict[str, str]]:
    tails = found.rounds_to_limit(number_format)
    limits = number_format.round(np.array(found.limits))
    sides = zip(limits, ("below", "above"), tails, strict=True)
    words = "; ".join(f"{number(y)} {side} {number(x, 4)}" for y, side, x in sides if x is not None)
    figures = {"dtype": number_format.name, "at_limit_below": tails.below, "at_limit_above": tails.above}
    return figures, {f"in {number_format.name}": f"rounds to {words}" if words else "never rounds to a limit"}


def _vector_example(function: VectorFunction) -> dict[str, str]:
    x = np.array([2.0, 1.0, 0.5, -1.0])
    y = function(x)
    return {
        "example": f"({', '.join(map(number, x))}) → ({', '.join(number(each, 3) for each in y)})",
        "sums to 1": "yes" if math.isclose(y.sum(), 1) else "no",
        "ignores a shift": "yes" if np.allclose(function(x + 8), y) else "no",
    }


def card(function: AnyFunction, number_format: NumberFormat | None, digits: int) -> Report:
    if isinstance(function, VectorFunction):
        words = _vector_example(function)
        figures: dict[str, Any] = {"function": function.label, "example": words["example"]}
    else:
        found = Properties(function)
        figures, words = figures_of(found), in_words(found, digits)
        if number_format:
            more_figures, more_words = _rounding(found, number_format)
            figures, words = figures | more_figures, words | more_words
    notes = function.notes._asdict()
    lines = {name: text for name, text in (_definition(function) | words | notes).items() if text}
    elementwise = isinstance(function, Activation)
    footnotes = [*FOOTNOTES] if elementwise else []
    if function.chosen:
        footnotes.append("Strengths and weaknesses are for the default parameters.")
    table = Report(
        {"property": list(lines), "value": list(lines.values())}, summary=footnotes, headings=False
    )
    (panel,) = function_chart([function], (0, 1) if elementwise else (0,), View()).panels
    picture = Chart([panel._replace(title=panel.title * (not elementwise), small=True)])
    return Report(
        columns_of([figures | _definition(function) | notes]), function.label, view=[table, picture]
    )
