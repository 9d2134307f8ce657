"""A function's properties: as figures for programs, and in words for its card."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.functions.catalogue import AnyFunction
from actcli.core.vector_function import VectorFunction
from actcli.curves.crossings import Run
from actcli.curves.properties import Properties, tails_of
from actcli.curves.recognition import find_in_catalogue
from actcli.curves.reports.catalogue import settings_text
from actcli.curves.reports.formula_text import derivative_of, formula_of
from actcli.curves.reports.plots import View, function_chart
from actcli.curves.samples import value_at
from actcli.phrases import intervals, number
from actcli.report import Chart, Report, columns_of

_UNKNOWN = "not determined"
_MOST_LISTED = 6


def figures_of(found: Properties) -> dict[str, Any]:
    values, moments = found.range, found.moments
    slope, slope_at = found.steepest or (None, None)
    turn = found.turns[0].x if found.turns and not found.has_periodic_term else None
    tails = tails_of(found.saturation or [])
    return {
        "function": found.function.label,
        "min": values[0].low if values else None,
        "max": values[-1].high if values else None,
        "limit_left": found.limits[0],
        "limit_right": found.limits[1],
        "corners": _corners(found),
        "extremum_x": turn,
        "extremum_y": None if turn is None else value_at(found.function, turn),
        "max_slope": slope,
        "max_slope_x": slope_at,
        "monotone": found.monotone,
        "zero_centred": moments.zero_centred if moments else None,
        "saturates_below": tails.below,
        "saturates_above": tails.above,
        "mean": moments.mean if moments else None,
        "gain": moments.gain if moments else None,
    }


def flat_middle(found: Properties) -> dict[str, float | None]:
    middles = [run for run in found.saturation or () if math.isfinite(run.last - run.first)]
    return {
        "flat_from": middles[0].first if middles else None,
        "flat_to": middles[0].last if middles else None,
    }


def _join_first(texts: list[str], are_all: bool = True) -> str:
    more = [] if are_all and len(texts) <= _MOST_LISTED else ["…"]
    return "; ".join(texts[:_MOST_LISTED] + more) if texts else ""


def _corners(found: Properties) -> str:
    jumps = {each.x for each in found.breaks}
    places = sorted(sorted(found.corners, key=abs)[: _MOST_LISTED + 1])
    texts = [
        f"{'jump at ' if x in jumps else ''}{number(x)}: slope {number(float(found.function.deriv(x)))}"
        for x in places
    ]
    return _join_first(texts, are_all=not found.has_periodic_term)


def _stretches(stretches: list[Run]) -> str:
    below, above = tails_of(stretches)
    if below == math.inf:
        return "everywhere"
    texts = [f"x {sign} {number(x, 4)}" for sign, x in (("<", below), (">", above)) if x is not None]
    if below is not None and above is not None and number(-below, 4) == number(above, 4):
        texts = [f"|x| > {number(above, 4)}"]
    for run in stretches:
        if math.isfinite(run.last - run.first):
            first, last = (number(x if abs(x) > 1e-322 else 0, 4) for x in run[1:])
            texts.append(f"|x| < {last}" if first == f"-{last}" else f"{first} < x < {last}")
    return ", ".join(texts) or "no"


def _yes_or_no(answer: bool | None) -> str:
    return _UNKNOWN if answer is None else "yes" if answer else "no"


def in_words(found: Properties, digits: int) -> dict[str, str]:
    def say(value: float) -> str:
        return number(value, digits)

    moments, steepest = found.moments, _UNKNOWN
    if found.steepest:
        slope, slope_at = found.steepest
        steepest = say(slope) + ("" if slope_at is None else f" at {say(slope_at)}")
    extrema = [
        f"{'min' if rises else 'max'} {say(value_at(found.function, x))} at {say(x)}"
        for x, rises in ([] if found.has_periodic_term else found.turns[: _MOST_LISTED + 1])
    ]
    return {
        "range": _UNKNOWN if found.range is None else intervals(found.range, digits),
        "limits at −∞, ∞": ", ".join(
            "none found" if math.isnan(limit) else say(limit) for limit in found.limits
        ),
        "corners": _corners(found) or "none",
        "extrema": _UNKNOWN if found.has_periodic_term else _join_first(extrema) or "none",
        "greatest slope": steepest,
        "monotone": _yes_or_no(found.monotone),
        "zero-centred": _yes_or_no(moments.zero_centred if moments else None),
        "saturates": _UNKNOWN if found.saturation is None else _stretches(found.saturation),
        "mean output": say(moments.mean) if moments else _UNKNOWN,
        "init gain": say(moments.gain) if moments else _UNKNOWN,
    }


FOOTNOTES = [
    "Saturates: the slope stays under 1% of its greatest size (of 1, if unbounded).",
    "Mean output and init gain, 1/√E[f(z)²], are for z from N(0, 1).",
]


def _definition(function: AnyFunction) -> dict[str, str]:
    return {
        "formula": formula_of(function),
        "derivative": derivative_of(function),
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


def _identity(found: Properties, digits: int) -> dict[str, str]:
    """The catalogue's function that a formula equals, if any, and the domain."""
    function = found.function
    equal = find_in_catalogue(function) if function.source else None
    domain = _UNKNOWN if found.domain is None else intervals(found.domain, digits)
    return {"equals": equal.label if equal else "", "domain": domain}


def card(function: AnyFunction, number_format: NumberFormat | None, digits: int, is_cramped: bool) -> Report:
    """On a cramped screen the formula and properties come last, so that it is the rest that scrolls away."""
    definition, notes = _definition(function), function.notes._asdict()
    later: dict[str, Any] = {}
    if isinstance(function, VectorFunction):
        words, footnotes = _vector_example(function), []
        figures: dict[str, Any] = {"function": function.label, "example": words["example"]}
        (panel,) = function_chart([function], [0], View()).panels
    else:
        found, footnotes = Properties(function), [*FOOTNOTES]
        identity = _identity(found, digits)
        later = flat_middle(found) | identity
        if not function.source and identity["domain"] == "(-∞, ∞)":
            identity = {}
        figures, words = figures_of(found), identity | in_words(found, digits)
        if number_format:
            more_figures, more_words = _rounding(found, number_format)
            figures, words = figures | more_figures, words | more_words
        panel = function_chart([function], [0, 1], View()).panels[0]._replace(title="")
    if function.source:
        footnotes.append("A formula's properties are found by sampling it at every scale.")
    elif function.chosen:
        footnotes.append("Strengths and weaknesses are for the default parameters.")
    columns, picture = columns_of([figures | definition | notes | later]), Chart([panel._replace(small=True)])
    if is_cramped:
        view = [
            _property_table(notes, footnotes),
            picture,
            _property_table(definition | words, title=function.label),
        ]
        return Report(columns, view=view)
    return Report(
        columns, function.label, view=[_property_table(definition | words | notes, footnotes), picture]
    )


def _property_table(properties: dict[str, str], footnotes: Sequence[str] = (), title: str = "") -> Report:
    lines = {name: text for name, text in properties.items() if text}
    return Report({"property": list(lines), "value": list(lines.values())}, title, footnotes, headings=False)
