"""act check"""

from typing import Annotated

import typer

from actcli.cli import options as o
from actcli.cli.figure_options import FigureOptions
from actcli.cli.kernel_options import KernelOptions, open_trial
from actcli.cli.output import OutputOptions, open_output
from actcli.cli.reading import InputOptions, Times, read_numbers
from actcli.cli.streams import note, stop_cleanly
from actcli.core.vector_function import VectorFunction
from actcli.errors import ActError
from actcli.kernels.checking import check_kernel
from actcli.kernels.judge import Judge, Tolerance, usual_ulps
from actcli.kernels.reports.check import check_chart, check_report
from actcli.kernels.trials import decode_signed
from actcli.phrases import derivative_name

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
    given: InputOptions,
    out: OutputOptions,
    figure: FigureOptions,
) -> None:
    """Judge a kernel's outputs against the true values.

    \b
      act check identity --dtype f32 --run cat
      act table gelu --dtype f16 --all -o golden.npz
      act check gelu -i golden.npz:x --got golden.npz:y --max-ulp 0.5

    The exit status is 1 if any value is past all that is allowed, or is wrongly NaN or infinite.
    Without -i, --run gets a million generated inputs, edge cases among them.
    """
    function, order = o.parse_one_function(name, alpha), o.single_order(deriv, deriv2)
    if not all(bound >= 0 for bound in (max_ulp or 0, atol, rtol)):
        raise ActError("--max-ulp, --atol and --rtol must be 0 or more.")
    takes_vectors = isinstance(function, VectorFunction)
    if isinstance(function, VectorFunction) and (order or times or not function.keeps_length):
        asked = derivative_name(function, order)
        raise ActError(f"check pairs each input with one output, which {asked} does not give here.")
    o.at_most_one({"--times": times, "--run": kernel.program})
    output = open_output(out, ("report", "chart"), figure=figure)

    reading = given.for_reading(output, as_vectors=takes_vectors)
    trial = open_trial(function, kernel, given.source, reading)
    factors = None
    if times is not None:
        factors = read_numbers(None, times, reading._replace(columns=(), number_format=trial.in_format))
        factors = decode_signed(factors, "--times", kernel.formats, trial.has_signed_patterns)
    ulps = usual_ulps(trial.out_format) if max_ulp is None else max_ulp
    judge = Judge(
        trial.in_format,
        trial.out_format,
        Tolerance(ulps, atol, rtol, flushes, takes_vectors and max_ulp is None),
    )
    with stop_cleanly():
        tally = check_kernel(function, order, trial, judge, factors)

    if tally.has_one_input:
        note("all the inputs are the same or NaN, so this check shows little.")
    title = derivative_name(function, order) + (" × t" if times else "")
    output.draw(lambda: check_chart(title, tally, judge))
    output.report(check_report(title, tally, judge, trial.was_rounded))
    raise typer.Exit(1 if tally.over else 0)
