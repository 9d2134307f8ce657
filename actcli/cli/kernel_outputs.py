"""The inputs of `act check` beside a kernel's outputs for them: from files, or by running the kernel."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Annotated, NamedTuple

import numpy as np

from actcli.cli import progress
from actcli.cli.concurrency import pipe_through
from actcli.cli.options import at_most_one, option, parse_dtype
from actcli.cli.parsing import OptionGroup
from actcli.cli.ranges import span_of
from actcli.cli.reading import read_numbers
from actcli.core.activation import Activation
from actcli.core.arithmetic.number_formats import FLOAT64, NumberFormat
from actcli.core.functions.catalogue import AnyFunction
from actcli.errors import ActError, InputError, format_count, locate_errors, quote
from actcli.read.axes import as_vectors
from actcli.read.binary.raw import raw_values
from actcli.read.pairing import flat_pieces, refuse_other_shape
from actcli.read.read_options import ReadOptions
from actcli.read.source import split_key
from actcli.rows import Array, Numbers, Rows, array_numbers

_PANEL = "The kernel"


class KernelOptions(OptionGroup):
    program: Annotated[
        str | None,
        option(
            "--run",
            metavar="COMMAND",
            panel=_PANEL,
            help="A program that reads raw inputs and writes raw outputs.",
        ),
    ] = None
    outputs: Annotated[
        str | None,
        option(
            "--got",
            metavar="FILE:KEY",
            panel=_PANEL,
            help="Or its outputs for -i, in any form that -i reads.",
        ),
    ] = None
    dtype: Annotated[
        str | None,
        option(
            "--dtype",
            metavar="TYPE",
            panel=_PANEL,
            help="The format of its outputs, unless a binary --got shows it.",
        ),
    ] = None
    in_dtype: Annotated[
        str | None, option("--in-dtype", metavar="TYPE", panel=_PANEL, help="That of its inputs, if another.")
    ] = None
    every: Annotated[
        bool, option("--all", panel=_PANEL, help="Run it on every bit pattern of float32 or narrower.")
    ] = False
    span: Annotated[
        str | None, option("--range", metavar="A:B", panel=_PANEL, help="Run it only on this range of x.")
    ] = None


class Trial(NamedTuple):
    inputs: Iterator[Rows]  # vectors, or for an elementwise function any blocks; in the input format
    outputs: Iterator[Array]  # flat
    in_format: NumberFormat
    out_format: NumberFormat
    was_rounded: bool = False  # from an array of float64


def trial_of(function: AnyFunction, kernel: KernelOptions, source: str | None, reading: ReadOptions) -> Trial:
    at_most_one({"--run": kernel.program, "--got": kernel.outputs})
    for name, value in {"--all": kernel.every, "--range": kernel.span}.items():
        at_most_one({name: value, "-i": source, "--got": kernel.outputs} if value else {})
    if kernel.outputs is not None:
        return _from_files(function, kernel, source, reading)
    if kernel.program is None:
        raise ActError("there is no kernel to check.", "Give --run PROGRAM, or -i INPUTS and --got OUTPUTS.")
    return _from_program(function, kernel, source, reading)


def _as_patterns(numbers: Numbers, number_format: NumberFormat | None) -> Numbers | None:
    """The same array as bit patterns, if it holds signed integers of a format's width."""
    array = numbers.array
    if (
        array is None
        or not number_format
        or array.dtype.kind != "i"
        or array.itemsize * 8 != number_format.bits
    ):
        return None
    return array_numbers(
        array.astype(f"<i{array.itemsize}", copy=False).view(number_format.file_type), progress.advance
    )


def _from_files(
    function: AnyFunction, kernel: KernelOptions, source: str | None, reading: ReadOptions
) -> Trial:
    if split_key(kernel.outputs or "")[0] == "-" == split_key(source or "-")[0]:
        raise ActError("-i and --got cannot both be stdin.", "Name a file for one of them.")
    named = parse_dtype(kernel.dtype)
    got = read_numbers(None, kernel.outputs, reading._replace(columns=(), number_format=named))
    patterns = _as_patterns(got, named)
    got = patterns or got
    if got.array is not None and (
        got.array.dtype.kind == "u" or (got.array.dtype.kind == "i" and got.array.itemsize < 8)
    ):
        raise InputError(
            f"--got holds {got.array.dtype}.", "If those are bit patterns, name their format with --dtype."
        )
    out_format = named or got.stored_format or FLOAT64
    given, in_format = _read_inputs(kernel, source, reading, out_format, are_patterns=patterns is not None)
    refuse_other_shape(given, got, "--got")
    was_rounded = (
        given.stored_format is not None and not given.stored_format.is_narrow and in_format.is_narrow
    )
    return Trial(
        _as_seen(function, given, in_format, kernel), flat_pieces(got), in_format, out_format, was_rounded
    )


def _read_inputs(
    kernel: KernelOptions,
    source: str | None,
    reading: ReadOptions,
    out_format: NumberFormat,
    are_patterns: bool = False,
) -> tuple[Numbers, NumberFormat]:
    named = parse_dtype(kernel.in_dtype or kernel.dtype)
    given = read_numbers(None, source, reading._replace(number_format=named))
    if patterns := _as_patterns(given, named):
        if not are_patterns and patterns.array is not None and patterns.array.itemsize < 8:
            raise InputError(
                "-i holds signed integers, which may be numbers or bit patterns.",
                "Save floats, or patterns as unsigned.",
            )
        given = patterns if are_patterns else given
    return given, named or out_format


def _as_seen(
    function: AnyFunction, given: Numbers, in_format: NumberFormat, kernel: KernelOptions
) -> Iterator[Rows]:
    """The inputs as the kernel saw them.

    It may have been given narrow floats as they are, so those are never rounded.
    """
    stored = given.stored_format
    must_fit = kernel.in_dtype is None and stored is not None and stored.is_narrow and stored is not in_format
    if isinstance(function, Activation):
        blocks: Iterator[Rows] = (Rows(piece[None]) for piece in flat_pieces(given, progress.advance))
    else:
        blocks = as_vectors(given, None).numbers.blocks
    for rows in blocks:
        seen = in_format.round(rows.values)
        if must_fit and not np.array_equal(seen, rows.values, equal_nan=True):
            raise InputError(
                f"-i holds {stored} values that {in_format} cannot.",
                f"Say --in-dtype {stored} if the kernel took them as they are, "
                f"or --in-dtype {in_format} if they were rounded first.",
            )
        yield rows._replace(values=seen)


def _from_program(
    function: AnyFunction, kernel: KernelOptions, source: str | None, reading: ReadOptions
) -> Trial:
    out_format = parse_dtype(kernel.dtype)
    if out_format is None:
        raise ActError("raw values do not say what they are.", "Name the kernel's format with --dtype.")
    in_format = parse_dtype(kernel.in_dtype) or out_format
    inputs: Callable[[], Iterator[Rows]]
    if source is None:
        inputs, count = _chosen_inputs(function, kernel, in_format, out_format, reading.width)
    else:
        kept = list(
            _as_seen(function, _read_inputs(kernel, source, reading, out_format)[0], in_format, kernel)
        )
        inputs, count = kept.__iter__, sum(rows.values.size for rows in kept)
    # The inputs are made once to send and once to judge, so none waits in memory for a kernel that buffers.
    sent = (in_format.to_bits(rows.values).tobytes() for rows in inputs())
    return Trial(inputs(), _outputs_of(kernel.program or "", sent, out_format, count), in_format, out_format)


def _chosen_inputs(
    function: AnyFunction,
    kernel: KernelOptions,
    in_format: NumberFormat,
    out_format: NumberFormat,
    width: int | None,
) -> tuple[Callable[[], Iterator[Rows]], int]:
    from actcli.kernels import inputs as kernel_inputs

    span = None if kernel.span is None else span_of(kernel.span)
    if not isinstance(function, Activation):
        if kernel.every or span:
            raise ActError(
                f"--all and --range are for elementwise functions, and {function.name} takes vectors."
            )
        x = kernel_inputs.generate_vectors(in_format, width)
        return lambda: array_numbers(x).blocks, x.size
    if kernel.every and not in_format.is_narrow:
        raise ActError("--all covers float32 or narrower.", "Leave it out for a million telling inputs.")
    if kernel.every or in_format.bits <= 16:
        ranges = kernel_inputs.pattern_ranges(in_format, span)
        return lambda: (Rows(x[None]) for x in kernel_inputs.every_input(in_format, ranges)), sum(
            map(len, ranges)
        )
    x = kernel_inputs.generate_inputs(function, in_format, out_format, span)
    return lambda: iter([Rows(x[None])]), x.size


def _outputs_of(program: str, sent: Iterator[bytes], out_format: NumberFormat, count: int) -> Iterator[Array]:
    try:
        command = shlex.split(program)
    except ValueError:
        command = []
    if not command:
        raise ActError(f"--run needs a program and its arguments, not {quote(program)}.")
    received = 0
    with locate_errors(quote(program)), closing(pipe_through(command, sent)) as pieces:
        for values in raw_values(pieces, out_format):
            if (received := received + len(values)) > count:
                raise InputError(
                    f"it gave more than the {format_count(count, 'value')} that it was given.",
                    "Is --dtype right?",
                )
            progress.advance(received / count)
            yield values
        if received < count:
            raise InputError(f"it gave {format_count(received, 'value')} for {format_count(count, 'input')}.")
