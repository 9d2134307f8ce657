"""act fit"""

import re
from typing import Annotated

from actcli.cli import options as o
from actcli.cli.figure_options import FigureOptions
from actcli.cli.output import OutputOptions, open_output
from actcli.cli.ranges import exact_number, span_of
from actcli.cli.streams import tell
from actcli.core.arithmetic.number_formats import FLOAT64
from actcli.errors import ActError, quote
from actcli.kernels.fitting.fits import Fit, fit_of_fewest_pieces, fit_of_least_degree, fit_of_size
from actcli.kernels.fitting.forms import Degrees
from actcli.kernels.fitting.target import Target
from actcli.kernels.reports.fit import fit_chart, fit_notes, fit_report, fit_source
from actcli.phrases import derivative_name


def command(
    name: o.Function,
    span: Annotated[str | None, o.option("--range", metavar="A:B", help="The range of x to fit.")] = None,
    degree: Annotated[
        str | None,
        o.option("--degree", metavar="N", help="A polynomial's degree, or N/M for a ratio of two."),
    ] = None,
    pieces: Annotated[
        int | None, o.option("--pieces", metavar="N", min=1, help="Cut the range at the best break points.")
    ] = None,
    max_error: Annotated[
        str | None,
        o.option(
            "--max-error",
            metavar="E",
            help="Find the least degree within this error, or with --degree the fewest pieces.",
        ),
    ] = None,
    relative: Annotated[
        bool, o.option("--relative", help="Measure the error as a share of the value.")
    ] = False,
    dtype: Annotated[
        str | None, o.option("--dtype", metavar="TYPE", help="The coefficients' number format, if not f64.")
    ] = None,
    deriv: o.Deriv = False,
    deriv2: o.Deriv2 = False,
    alpha: o.Alpha = None,
    *,
    out: OutputOptions,
    figure: FigureOptions,
) -> None:
    """Find the polynomial, ratio or pieces with the least greatest error.

    \b
      act fit gelu --range -4:4 --degree 8
      act fit tanh --range -4:4 --degree 5/4 --dtype f32 -o tanh.h
      act fit sigmoid --range 0:8 --degree 1 --pieces 8
      act fit gelu --range -4:4 --max-error 0.01

    -o FILE.h writes a C function, and -o FILE.png draws the error.
    """
    function, order = o.parse_activation(name, alpha), o.single_order(deriv, deriv2)
    if span is None:
        raise ActError("a fit needs a range.", "Give one, as in --range -4:4.")
    output = open_output(out, ("report", "header", "chart"), figure=figure)
    target = Target(function, order, span_of(span), relative, o.parse_dtype(dtype) or FLOAT64)
    fit, title = _fit(target, degree, pieces, max_error), derivative_name(function, order)

    output.draw(lambda: fit_chart(title, fit))
    if "header" not in output.format.writers:
        output.report(fit_report(title, fit, pieces or 1, output.format.for_people))
        return
    given = {"--range": span, "--degree": degree, "--pieces": pieces, "--max-error": max_error}
    given |= {"--relative": relative, "--dtype": dtype, "-o": out.path}
    notes = fit_notes(title, fit, pieces or 1)
    output.write(
        header=lambda: fit_source(function, order, fit, notes, o.command_line("fit", function, order, given))
    )
    for note in notes:
        tell(note)


def _fit(target: Target, degree: str | None, pieces: int | None, max_error: str | None) -> Fit:
    if max_error is None:
        if degree is None:
            raise ActError("a fit needs a size.", "Give --degree N, or --max-error E.")
        return fit_of_size(target, _parse_degrees(degree), pieces or 1)
    if not (allowed := float(exact_number(max_error, "--max-error"))) > 0:
        raise ActError(f"--max-error must be above 0, not {max_error}.")
    if degree is None:
        return fit_of_least_degree(target, allowed, pieces or 1)
    if pieces is not None:
        raise ActError(
            "--max-error finds either the degree or the pieces.", "Leave out --degree or --pieces."
        )
    return fit_of_fewest_pieces(target, allowed, _parse_degrees(degree))


def _parse_degrees(text: str) -> Degrees:
    if not (found := re.fullmatch(r"\s*([0-9]{1,9})\s*(?:/\s*([0-9]{1,9})\s*)?", text)):
        raise ActError(f"--degree takes a whole number, or two as in 5/4, not {quote(text)}.")
    return Degrees(int(found[1]), int(found[2] or 0))
