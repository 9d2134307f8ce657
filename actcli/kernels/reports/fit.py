"""A fit as a report, as a picture of its error, and as a C function."""

import math
import re

import numpy as np

from actcli import limits
from actcli.core.activation import Activation
from actcli.core.formula import tree
from actcli.core.formula.conditions import compare
from actcli.core.formula.printers.code import as_code
from actcli.core.formula.printers.languages import C_FLOAT, C
from actcli.curves.outline import outline_of
from actcli.curves.reports.sampled import rests_on_samples
from actcli.errors import ActError
from actcli.kernels.fitting.fits import Fit
from actcli.kernels.fitting.formulas import Formula
from actcli.kernels.fitting.pieces import Piece, error_tree
from actcli.kernels.reports.c_names import c_name
from actcli.phrases import at_most, number
from actcli.report import Chart, Panel, Report, Series, columns_of, drawable
from actcli.write.c_header import function_header

_NOTICEABLE = 1.02  # times the error


def fit_report(name: str, fit: Fit, asked_count: int, for_people: bool) -> Report:
    rows = [
        {"from": low, "to": high, "max_error": error.size, "formula": _text_of(formula, for_people)}
        for (low, high), formula, error, *_ in fit.pieces
    ]
    remarks = _remarks(fit, asked_count)
    report = Report(columns_of(rows), _title(name, fit), remarks, in_full=["from", "to"])
    if not for_people:
        return report
    view = [report._replace(title="", summary=())]
    if (coefficients := _coefficients(fit)).columns:
        view.append(coefficients)
    return report._replace(view=view, summary=[*_error_notes(fit), *remarks])


def _remarks(fit: Fit, asked_count: int) -> list[str]:
    remarks = rests_on_samples(
        [each for piece in fit.pieces for each in piece.error.sampled], "the error rests"
    )
    if 0 < (unrounded := max(piece.unrounded for piece in fit.pieces)) < fit.max_error / _NOTICEABLE:
        held = fit.target.number_format.name
        remarks.append(f"With coefficients not rounded to {held}, the error would be {number(unrounded, 3)}.")
    if any(piece.may_be_bettered for piece in fit.pieces):
        remarks.append("The error's peaks are not all equal, so a better ratio of these degrees may exist.")
    if len(fit.pieces) < asked_count:
        remarks.append(f"More pieces than {len(fit.pieces)} would gain nothing.")
    return remarks


def _text_of(formula: Formula, for_people: bool) -> str:
    """In a CSV, text that starts with a minus sign gets a quote before it, and act could not read that."""
    text = as_code(formula.tree, C)
    text = text if for_people else re.sub(r"^(-\S+) ", r"(\1) ", text)
    if len(text) > limits.FORMULA_LENGTH.most:
        raise ActError("this fit's formula would be too long for act to read.", "Use a lower --degree.")
    return text


def _title(name: str, fit: Fit) -> str:
    (low, high), count, (top, bottom) = fit.target.span, len(fit.pieces), fit.degrees
    kind = f"{count} pieces" if count > 1 else "a ratio" if bottom else "a polynomial"
    held = f", in {fit.target.number_format.name}" if fit.target.number_format.is_narrow else ""
    degree = f"{top}/{bottom}" if bottom else top
    return f"{name} from {number(low, 6)} to {number(high, 6)} as {kind} of degree {degree}{held}"


def _error_name(fit: Fit) -> str:
    return "relative error" if fit.target.is_relative else "error"


def _c_type(fit: Fit) -> str:
    return "float" if fit.target.number_format.is_narrow else "double"


def _error_notes(fit: Fit) -> list[str]:
    notes = [f"The {_error_name(fit)} is at most {at_most(fit.max_error, 4)} within this range."]
    if (computed := fit.computed_error()) > fit.max_error * _NOTICEABLE:
        amount = f"raises it to about {at_most(computed, 2)}" if math.isfinite(computed) else "overflows"
        notes = [
            notes[0].removesuffix(".") + ", in exact arithmetic.",
            f"Working in C's {_c_type(fit)} {amount}.",
        ]
    return notes


def _coefficients(fit: Fit) -> Report:
    rows, has_ratios = [], any(each.formula.top for each in fit.pieces)
    headings = ("added" if has_ratios else "coefficient", "numerator", "denominator")
    for count, (_, formula, *_) in enumerate(fit.pieces, 1):
        for power in sorted({power for terms in formula[1:] for power in terms}):
            found = {heading: terms.get(power) for heading, terms in zip(headings, formula[1:], strict=True)}
            piece = count if len(fit.pieces) > 1 else None
            rows.append({"piece": piece, "term": _term_name(formula.centre, power)} | found)
    columns = {heading: column for heading, column in columns_of(rows).items() if any(column)}
    return Report(columns, "Coefficients", in_full=columns)


def _term_name(centre: float, power: int) -> str:
    variable = f"(x {'-' if centre > 0 else '+'} {number(abs(centre), 17)})" if centre else "x"
    return "1" if not power else variable if power == 1 else f"{variable}^{power}"


def fit_chart(name: str, fit: Fit) -> Chart:
    steps = max(1000 // len(fit.pieces), 24)
    curves = [
        outline_of(error_tree(fit.target, formula), 0, span, steps=steps)
        for span, formula, *_ in fit.pieces
        if span[0] < span[1]
    ]
    x = np.concatenate([np.append(curve.x, curve.x[-1]) for curve in curves])
    y = np.concatenate([np.append(curve.y, np.nan) for curve in curves])
    bounds = [Series("", fit.target.span, [side * fit.max_error] * 2, colour=None) for side in (-1, 1)]
    label = f"{_error_name(fit)}: " + ("(fit − f) / f" if fit.target.is_relative else "fit − f")
    title = _title(name, fit)
    reach = 1.15 * fit.max_error
    series = [Series(label, x, drawable(y)), *bounds]
    y_span = (-reach, reach) if reach > 1e-280 else None
    return Chart([Panel(series, title, x_label="x", y_label=label, x_span=fit.target.span, y_span=y_span)])


def fit_notes(name: str, fit: Fit, asked_count: int) -> list[str]:
    return [_title(name, fit) + ".", *_error_notes(fit), *_remarks(fit, asked_count)]


def fit_source(function: Activation, order: int, fit: Fit, notes: list[str], command_line: str) -> str:
    language = C_FLOAT if fit.target.number_format.is_narrow else C
    branches = [
        (as_code(_is_before(piece, following), language), as_code(piece.formula.tree, language))
        for piece, following in zip(fit.pieces, fit.pieces[1:], strict=False)
    ]
    last = as_code(fit.pieces[-1].formula.tree, language)
    comment = [
        *notes,
        "Outside the range it is no approximation: the caller must handle such an x.",
        "",
        command_line,
    ]
    return function_header(
        f"{c_name(function, order)}_fit", _c_type(fit), fit.target.span, branches, last, comment
    )


def _is_before(piece: Piece, following: Piece) -> tree.Node:
    """At a jump they end on neighbouring floats, of which the shorter is the place of the jump."""
    end, start = piece.span[1], following.span[0]
    sign, place = ("<=", end) if len(repr(end)) < len(repr(start)) else ("<", start)
    return compare(tree.X, sign, tree.number(place))
