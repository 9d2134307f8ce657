"""act check"""

from typing import Annotated

import typer

from actcli.cli import options as o
from actcli.cli.figure_options import FigureOptions
from actcli.cli.kernel_options import KernelOptions, open_trial
from actcli.cli.output import OutputOptions, open_output
from actcli.cli.quant_options import QuantOptions
from actcli.cli.ranges import span_of
from actcli.cli.reading import InputOptions, Times, read_numbers
from actcli.cli.streams import note, stop_cleanly
from actcli.core.activation import Activation
from actcli.core.arithmetic.integer_formats import IntegerFormat
from actcli.core.vector_function import VectorFunction
from actcli.errors import ActError
from actcli.kernels.checking import check_kernel
from actcli.kernels.judge import Judge
from actcli.kernels.measures import Tolerance, usual_ulps
from actcli.kernels.reports.check import check_chart, check_report
from actcli.kernels.reports.verdict import findings
from actcli.kernels.trials import StatedFormats, decode_signed
from actcli.phrases import derivative_name
from actcli.rows import Span

_PANEL = "What is allowed"


def command(
    name: o.Function,
    deriv: o.Deriv = False,
    deriv2: o.Deriv2 = False,
    alpha: o.Alpha = None,
    times: Times = None,
    *,
    kernel: KernelOptions,
    max_ulp: Annotated[
        float | None,
        o.option(
            "--max-ulp",
            metavar="N",
            panel=_PANEL,
            help="In ULPs of the format: 4, or 1 for 16 bits and under.",
        ),
    ] = None,
    atol: Annotated[
        float, o.option("--atol", metavar="A", panel=_PANEL, help="An absolute error that is allowed too.")
    ] = 0,
    rtol: Annotated[
        float, o.option("--rtol", metavar="R", panel=_PANEL, help="A relative error, added to --atol.")
    ] = 0,
    flushes: Annotated[
        bool, o.option("--ftz", panel=_PANEL, help="Subnormal inputs and results may count as 0.")
    ] = False,
    quant: QuantOptions,
    given: InputOptions,
    out: OutputOptions,
    figure: FigureOptions,
) -> None:
    """Judge a kernel's outputs against the true values.

    \b
      act check identity --dtype f32 --run cat
      act table gelu --dtype f16 --all -o golden.npz
      act check gelu -i golden.npz:x --got golden.npz:y --max-ulp 0.5
      act check identity --dtype int8 --in-quant 0.5,0 --out-quant 0.5,0 --run cat

    The exit status is 1 if any value is past all that is allowed, or is wrongly NaN or infinite.
    Without -i, --run gets a million generated inputs, edge cases among them.
    """
    function, order = o.parse_one_function(name, alpha), o.single_order(deriv, deriv2)
    if not all(bound >= 0 for bound in (max_ulp or 0, atol, rtol)):
        raise ActError("--max-ulp, --atol and --rtol must be 0 or more.")
    formats, span = kernel.formats(quant), None if kernel.span is None else span_of(kernel.span)
    takes_vectors, title = isinstance(function, VectorFunction), derivative_name(function, order)
    if isinstance(function, VectorFunction):
        if order or times or not function.keeps_length:
            raise ActError(f"check pairs each input with one output, which {title} does not give here.")
        if kernel.every or span:
            o.elementwise(function, "--all" if kernel.every else "--range")
    o.at_most_one({"--times": times, "--run": kernel.program})
    output = open_output(out, ("report", "chart"), figure=figure)
    if any(isinstance(each, IntegerFormat) for each in formats):
        o.at_most_one({"an integer format": True, "--times": times, "--ftz": flushes})
        function, span = _in_integers(o.elementwise(function, "an integer format"), order, formats, span)
        order = 0

    reading = given.for_reading(output, as_vectors=takes_vectors)
    trial = open_trial(function, kernel, formats, span, given.source, reading)
    factors = None
    if times is not None:
        factors = read_numbers(None, times, reading._replace(columns=(), number_format=trial.in_format))
        factors = decode_signed(factors, "--times", formats, trial.has_signed_patterns)
    ulps = usual_ulps(trial.out_format) if max_ulp is None else max_ulp
    judge = Judge(
        trial.in_format,
        trial.out_format,
        Tolerance(ulps, atol, rtol, flushes, takes_vectors and max_ulp is None),
    )
    with stop_cleanly():
        tally = check_kernel(function, order, trial, judge, factors, span)

    if tally.has_one_input:
        note("all the inputs are the same or NaN, so this check shows little.")
    title += " × t" if times else ""
    output.draw(lambda: check_chart(title, tally, judge))
    sentences = findings(tally, judge, None if times else function, order, trial.was_rounded)
    output.report(check_report(title, tally, judge, list(sentences)))
    raise typer.Exit(1 if tally.over else 0)


def _in_integers(
    function: Activation, order: int, formats: StatedFormats, span: Span | None
) -> tuple[Activation, Span | None]:
    """The function and the range as the kernel sees them."""
    from actcli.kernels.quantised import between_formats, integers_within

    if span and isinstance(formats.inputs, IntegerFormat):
        span = integers_within(span, formats.inputs)
    return between_formats(function, order, formats.inputs, formats.outputs), span
