"""A kernel's inputs beside its outputs for them: as they were recorded, or by running the kernel."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.integer_formats import IntegerFormat
from actcli.core.arithmetic.number_formats import FLOAT64, FORMATS, NumberFormat
from actcli.core.functions.catalogue import AnyFunction
from actcli.errors import InputError, format_count, locate_errors
from actcli.read.axes import as_vectors
from actcli.read.binary.raw import raw_values
from actcli.read.pairing import flat_pieces, refuse_other_shape
from actcli.rows import Array, Numbers, OnProgress, Rows, array_numbers


class StatedFormats(NamedTuple):
    """The number formats that the user has named."""

    outputs: NumberFormat | None = None
    inputs: NumberFormat | None = None

    @property
    def of_inputs(self) -> NumberFormat | None:
        return self.inputs or self.outputs


class Program(NamedTuple):
    """A kernel that can be run."""

    name: str  # for messages
    run: Callable[[Iterator[bytes]], Generator[bytes, None, None]]  # from raw inputs to raw outputs
    in_format: NumberFormat
    out_format: NumberFormat


class Inputs(NamedTuple):
    blocks: Callable[[], Iterator[Rows]]  # gives the same ones each time
    size: int  # how many values they hold


class Trial(NamedTuple):
    inputs: Iterator[Rows]  # vectors, or for an elementwise function any blocks; in the input format
    outputs: Iterator[Array]  # flat
    in_format: NumberFormat
    out_format: NumberFormat
    size: int  # how many values there are; 0 if that is not yet known
    was_rounded: bool = False  # from an array of float64
    has_signed_patterns: bool = False  # its outputs were bit patterns in signed integers


def recorded_trial(
    function: AnyFunction,
    given: Numbers,
    got: Numbers,
    formats: StatedFormats,
    on_progress: OnProgress = lambda _: None,
) -> Trial:
    patterns = _as_patterns(got, formats.outputs, on_progress)
    got, are_patterns = patterns or got, patterns is not None
    if (
        got.array is not None
        and not isinstance(formats.outputs, IntegerFormat)
        and (got.array.dtype.kind == "u" or (got.array.dtype.kind == "i" and got.array.itemsize < 8))
    ):
        raise InputError(
            f"--got holds {got.array.dtype}.",
            "If those are bit patterns or quantised values, name their format with --dtype.",
        )
    given = decode_signed(given, "-i", formats, are_patterns, on_progress)
    refuse_other_shape(given, got, "--got")
    out_format = formats.outputs or got.stored_format or FLOAT64
    in_format, stored = formats.inputs or out_format, given.stored_format
    was_rounded = stored is FLOAT64 and in_format in FORMATS and in_format.is_narrow
    inputs = _round_inputs(function, given, formats, in_format, on_progress)
    size = 0 if given.array is None else given.array.size
    return Trial(inputs, flat_pieces(got), in_format, out_format, size, was_rounded, are_patterns)


def decode_signed(
    given: Numbers,
    option: str,
    formats: StatedFormats,
    are_patterns: bool,
    on_progress: OnProgress = lambda _: None,
) -> Numbers:
    """Inputs or factors in signed integers of their format's width are bit patterns if the outputs are.

    Otherwise they are refused, except int64, which is how whole numbers are usually saved.
    """
    in_format = formats.of_inputs
    patterns = _as_patterns(given, in_format, on_progress)
    if patterns and are_patterns:
        return patterns
    if patterns and in_format and in_format.is_narrow:
        raise InputError(
            f"{option} holds signed integers, which may be numbers or bit patterns.",
            "Save floats, or patterns as unsigned.",
        )
    return given


def stored_inputs(
    function: AnyFunction,
    given: Numbers,
    formats: StatedFormats,
    in_format: NumberFormat,
    on_progress: OnProgress,
) -> Inputs:
    """The user's own inputs, kept in memory to run a kernel on."""
    given = decode_signed(given, "-i", formats, are_patterns=False)
    kept = list(_round_inputs(function, given, formats, in_format, on_progress))
    return Inputs(lambda: iter(kept), sum(rows.values.size for rows in kept))


def run_trial(program: Program, inputs: Inputs, on_progress: OnProgress = lambda _: None) -> Trial:
    """The inputs are made twice, to send and to judge, so none waits in memory while a kernel buffers."""
    outputs = _outputs_of(program, inputs, on_progress)
    return Trial(inputs.blocks(), outputs, program.in_format, program.out_format, inputs.size)


def _outputs_of(program: Program, inputs: Inputs, on_progress: OnProgress) -> Iterator[Array]:
    sent, received = (program.in_format.to_bits(rows.values).tobytes() for rows in inputs.blocks()), 0
    with closing(program.run(sent)) as pieces, locate_errors(program.name):
        for values in raw_values(pieces, program.out_format):
            if (received := received + len(values)) > inputs.size:
                raise InputError(
                    f"it gave more than the {format_count(inputs.size, 'value')} that it was given.",
                    "Is --dtype right?",
                )
            on_progress(received / inputs.size)
            yield values
        if received < inputs.size:
            raise InputError(
                f"it gave {format_count(received, 'value')} for {format_count(inputs.size, 'input')}."
            )


def _as_patterns(
    numbers: Numbers, number_format: NumberFormat | None, on_progress: OnProgress
) -> Numbers | None:
    """The same array as bit patterns, if it holds signed integers of a format's width."""
    array = numbers.array
    if (
        array is None
        or not number_format
        or isinstance(number_format, IntegerFormat)
        or array.dtype.kind != "i"
        or array.itemsize * 8 != number_format.bits
    ):
        return None
    return array_numbers(
        array.astype(f"<i{array.itemsize}", copy=False).view(number_format.file_type), on_progress
    )


def _round_inputs(
    function: AnyFunction,
    given: Numbers,
    formats: StatedFormats,
    in_format: NumberFormat,
    on_progress: OnProgress,
) -> Iterator[Rows]:
    """The inputs as the kernel saw them.

    It may have been given narrow floats as they are, so those are rounded only to a stated input format.
    """
    stored = given.stored_format
    must_fit = formats.inputs is None and stored is not None and stored.is_narrow and stored is not in_format
    if isinstance(function, Activation):
        blocks: Iterator[Rows] = (Rows(piece[None]) for piece in flat_pieces(given, on_progress))
    else:
        blocks = as_vectors(given, None).numbers.blocks
    for rows in blocks:
        with locate_errors("-i"):
            seen = in_format.as_given(rows.values)
        if must_fit and not np.array_equal(seen, rows.values, equal_nan=True):
            raise InputError(
                f"-i holds {stored} values that {in_format} cannot.",
                f"Say --in-dtype {stored} if the kernel took them as they are, "
                f"or --in-dtype {in_format} if they were rounded first.",
            )
        yield rows._replace(values=seen)
