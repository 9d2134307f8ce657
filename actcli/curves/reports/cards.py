"""A function's card."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.functions.catalogue import AnyFunction
from actcli.core.vector_function import VectorFunction
from actcli.curves.moments import Normal
from actcli.curves.properties import Properties
from actcli.curves.recognition import find_in_catalogue
from actcli.curves.reports.catalogue import settings_text
from actcli.curves.reports.figures import UNKNOWN, Figures, as_described, footnotes
from actcli.curves.reports.formula_text import derivative_of, formula_of
from actcli.curves.reports.plots import View, function_chart
from actcli.curves.reports.sampled import rests_on_samples
from actcli.phrases import intervals, number
from actcli.report import Chart, Report, columns_of
from actcli.rows import Span


class CardOptions(NamedTuple):
    number_format: NumberFormat | None
    span: Span | None
    normal: Normal
    digits: int
    is_cramped: bool  # the formula and properties then come last, so that it is the rest that scrolls away


def _definition(function: AnyFunction) -> dict[str, str]:
    return {
        "formula": formula_of(function),
        "derivative": derivative_of(function),
        "parameters": settings_text(function),
        "aliases": ", ".join(function.aliases),
    }


def _rounding(found: Properties, number_format: NumberFormat) -> tuple[dict[str, Any], dict[str, str]]:
    tails, limits = found.rounds_to_limit(number_format), number_format.round(np.array(found.limits))
    below, above = tails or (None, None)
    sides = zip(limits, ("below", "above"), (below, above), strict=True)
    words = "; ".join(f"{number(y)} {side} {number(x, 4)}" for y, side, x in sides if x is not None)
    words = f"rounds to {words}" if words else "never rounds to a limit" if tails else UNKNOWN
    figures = {"dtype": number_format.name, "at_limit_below": below, "at_limit_above": above}
    return figures, {f"in {number_format.name}": words}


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
    domain = UNKNOWN if found.domain is None else intervals(found.domain, digits)
    if found.period and found.domain and math.isfinite(found.domain[0].low):
        domain += f", repeated every {number(found.period.length, digits)}"
    return {"equals": equal.label if equal else "", "domain": domain}


def card(function: AnyFunction, options: CardOptions) -> Report:
    number_format, span, normal, digits, is_cramped = options
    definition, notes, view = (
        _definition(function),
        function.notes._asdict(),
        View(span, is_free=False) if span else View(),
    )
    later: dict[str, Any] = {}
    if isinstance(function, VectorFunction):
        words, notes_below, sampled = _vector_example(function), [], []
        figures: dict[str, Any] = {"function": function.label, "example": words["example"]}
        (panel,) = function_chart([function], [0], view).panels
    else:
        found = Figures(Properties(as_described(function), span), normal)
        identity, notes_below = _identity(found.properties, digits), footnotes(normal, span)
        later = found.flat_middle() | identity | found.spreads()
        if not function.source and identity["domain"] == "(-∞, ∞)":
            identity = {}
        figures, words = found.first_columns(), identity | found.in_words(digits)
        if number_format:
            more_figures, more_words = _rounding(Properties(function), number_format)
            figures, words = figures | more_figures, words | more_words
        sampled = rests_on_samples(found.sampled, "the figures rest")
        panel = function_chart([function], [0, 1], view).panels[0]._replace(title="")
    if function.chosen and not function.source:
        notes_below.append("Strengths and weaknesses are for the default parameters.")
    columns, picture = columns_of([figures | definition | notes | later]), Chart([panel._replace(small=True)])
    if is_cramped:
        rest, table = (
            _property_table(notes, notes_below),
            _property_table(definition | words, title=function.label),
        )
        return Report(columns, summary=sampled, view=[rest, picture, table])
    table = _property_table(definition | words | notes, notes_below)
    return Report(columns, function.label, summary=sampled, view=[table, picture])


def _property_table(properties: dict[str, str], below: Sequence[str] = (), title: str = "") -> Report:
    lines = {name: text for name, text in properties.items() if text}
    return Report({"property": list(lines), "value": list(lines.values())}, title, below, headings=False)
