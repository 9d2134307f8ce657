"""act check"""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
import typer

from actcli.analysis.job import Job
from actcli.analysis.kernel_check import Tally, errors_of, true_values
from actcli.cli import options as o
from actcli.cli import progress
from actcli.cli.output import OutputOptions, open_output
from actcli.cli.reading import InputOptions, read_numbers, rounded
from actcli.core.activation import Activation
from actcli.core.arithmetic.number_formats import FLOAT64, NumberFormat
from actcli.core.functions.catalogue import AnyFunction
from actcli.errors import ActError, InputError
from actcli.present.kernels import check_chart, check_report
from actcli.present.phrases import primed
from actcli.read.axes import as_vectors
from actcli.read.pairing import flat_pieces, in_step, refuse_other_shape
from actcli.read.source import split_key
from actcli.rows import Array, Numbers


def command(
    name: o.Function,
    outputs: Annotated[
        str, o.option("--got", metavar="FILE:KEY", help="The kernel's outputs, in any form that -i reads.")
    ],
    max_ulp: Annotated[
        float, o.option("--max-ulp", metavar="N", help="The error allowed, in ULPs of the format.")
    ] = 4,
    atol: Annotated[
        float, o.option("--atol", metavar="A", help="An absolute error that is allowed too.")
    ] = 0,
    deriv: o.Deriv = False,
    deriv2: o.Deriv2 = False,
    alpha: o.Alpha = None,
    dtype: o.Dtype = None,
    *,
    inputs: InputOptions,
    out: OutputOptions,
) -> None:
    """Judge a kernel's outputs against the true values.

    \b
      act table gelu --dtype f16 --all -o golden.npz
      act check gelu -i golden.npz:x --got golden.npz:y --max-ulp 0.5

    The exit status is 1 if any value is past both --max-ulp and --atol, or is wrongly NaN or infinite.
    Without --dtype, a binary --got gives the format.
    """
    (function,), order = o.functions_named([name], alpha), o.single_order(deriv, deriv2)
    if not (max_ulp >= 0 and atol >= 0):
        raise ActError("--max-ulp and --atol must be 0 or more.")
    source = inputs.source
    if split_key(outputs)[0] == "-" == split_key(source or "-")[0]:
        raise ActError("-i and --got cannot both be stdin. Name a file for one of them.")
    output = open_output(out, ("report", "chart"))
    reading = inputs.for_reading(output, o.number_format_named(dtype), not isinstance(function, Activation))
    got, given = (
        read_numbers(None, outputs, reading._replace(columns=())),
        read_numbers(None, source, reading),
    )
    refuse_other_shape(given, got)
    if got.array is not None and got.array.dtype.kind == "u":
        raise InputError(
            f"--got holds {got.array.dtype}. If those are bit patterns, name their format with --dtype."
        )
    number_format = reading.number_format or got.stored_format or FLOAT64

    tally = Tally(max_ulp, atol)
    for x, y, truth in _with_truth(function, order, given, got, number_format):
        tally.add(errors_of(x, y, truth, number_format))
    if not tally.count:
        raise InputError("there are no values to check, and that is no pass.")
    output.draw(lambda: check_chart(primed(function, order), tally, number_format))
    output.report(check_report(primed(function, order), tally, number_format, given.stored_format))
    raise typer.Exit(1 if tally.over else 0)


def _with_truth(
    function: AnyFunction, order: int, given: Numbers, got: Numbers, number_format: NumberFormat
) -> Iterator[tuple[Array, Array, Array]]:
    """Blocks of inputs and outputs in the format, as float64, each with its true values."""
    if isinstance(function, Activation):
        for pair in in_step(flat_pieces(given, progress.advance), flat_pieces(got)):
            x, y = (number_format.round(each).astype(np.float64) for each in pair)
            yield x, y, true_values(function, order, x, number_format)
        return
    if order or not function.keeps_length:
        raise ActError(
            f"check pairs each input with one output, which {primed(function, order)} does not give."
        )
    job, vectors = Job(function, 0, FLOAT64), rounded(as_vectors(given, None).numbers, number_format)
    stacked = (
        np.column_stack([rows.values.reshape(-1), job.apply(rows).values.reshape(-1)])
        for rows in vectors.blocks
    )
    for both, y in in_step(stacked, flat_pieces(got)):
        yield both[:, 0], number_format.round(y).astype(np.float64), both[:, 1]
