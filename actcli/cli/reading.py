"""Where a command's numbers come from: its arguments, a file or stdin."""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, cast

from actcli.cli import progress
from actcli.cli.concurrency import iterate_in_child, widen
from actcli.cli.options import option
from actcli.cli.output import Output
from actcli.cli.parsing import OptionGroup
from actcli.cli.streams import tell
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.errors import ActError, InputError, NoNumbersError, quote
from actcli.read.axes import in_rows_of
from actcli.read.read_options import ReadOptions
from actcli.read.source import read_arguments, read_file, read_stream, require_numbers, split_key
from actcli.rows import Numbers, Rows

if TYPE_CHECKING:
    from actcli.read.json.responses import Responses

IS_WINDOWS = os.name == "nt"
_VALUES_BEFORE_FORKING = 50_000  # so that a short input never pays for a fork
_PANEL = "Input"

Axis = Annotated[
    int | None,
    option("--axis", metavar="N", panel=_PANEL, help="The axis that vectors lie along, if not the last."),
]


Times = Annotated[
    str | None,
    option("--times", metavar="FILE:KEY", help="Give f(x)·t, rounded once, with a t for each x from here."),
]


class TextOptions(OptionGroup):
    """How to divide an input into rows and cells."""

    columns: Annotated[
        str | None,
        option("--columns", metavar="A,B", panel=_PANEL, help="Columns to read: names, or positions from 1."),
    ] = None
    header: Annotated[
        bool | None, option("--header/--no-header", panel=_PANEL, help="Whether the first row holds names.")
    ] = None
    delimiter: Annotated[
        str | None,
        option("--delimiter", metavar="CHAR", panel=_PANEL, help="The one separator: a mark, tab or space."),
    ] = None
    decimal_comma: Annotated[bool, option("--decimal-comma", panel=_PANEL, help="Read 1,5 as 1.5.")] = False
    encoding: Annotated[
        str | None,
        option("--encoding", metavar="NAME", panel=_PANEL, help="If not UTF-8 or marked by a BOM."),
    ] = None
    width: Annotated[
        int | None,
        option(
            "--width", metavar="N", min=1, panel=_PANEL, help="The length of each vector in raw or flat data."
        ),
    ] = None

    def for_reading(
        self, output: Output, number_format: NumberFormat | None = None, as_vectors: bool = False
    ) -> ReadOptions:
        delimiter = {"tab": "\t", r"\t": "\t", "space": " "}.get(self.delimiter or "", self.delimiter)
        if delimiter is not None and (len(delimiter) != 1 or delimiter.isalnum() or delimiter in '"#.+-\r\n'):
            raise ActError(
                f"--delimiter must be tab, space or one mark that no number holds, not {quote(delimiter)}."
            )
        return ReadOptions(
            header=self.header,
            delimiter=delimiter,
            decimal_comma=self.decimal_comma,
            columns=() if self.columns is None else tuple(name.strip() for name in self.columns.split(",")),
            encoding=self.encoding,
            number_format=number_format,
            as_vectors=as_vectors,
            width=self.width,
            unmappable=output.path if IS_WINDOWS else None,  # which cannot rename over a mapped file
        )


class InputOptions(TextOptions):
    source: Annotated[
        str | None,
        option(
            "--input",
            "-i",
            metavar="FILE:KEY",
            panel=_PANEL,
            help="Text, CSV, JSON, .npy, .npz, .safetensors, .pt or .bin; - is stdin. "
            "KEY, if needed, picks a column, field or tensor.",
        ),
    ] = None


def read_numbers(values: Sequence[str] | None, source: str | None, options: ReadOptions) -> Numbers:
    return require_numbers(read_input(values, source, options))


def read_input(
    values: Sequence[str] | None, source: str | None, options: ReadOptions
) -> "Numbers | Responses":
    if values and source is not None:
        raise ActError(f"give numbers or -i, not both: {quote(values[0].strip())} is left over.")
    found = (
        _read_typed(values, options) if values else _read_source("-" if source is None else source, options)
    )
    if not isinstance(found, Numbers):
        return found
    numbers = in_rows_of(found, options.width)._replace(keys=found.keys)
    is_streamed = not values and numbers.array is None
    return numbers._replace(blocks=read_ahead(numbers.blocks)) if is_streamed else numbers


def _read_source(source: str, options: ReadOptions) -> "Numbers | Responses":
    path, key = split_key(source)
    if path == "-":
        return read_stream(_stdin(), "stdin", key, options, progress.advance)
    return read_file(path, key, options, progress.advance)


def _read_typed(values: Sequence[str], options: ReadOptions) -> "Numbers | Responses":
    try:
        return read_arguments(values, options)
    except InputError:
        from actcli.cli.typed_sums import evaluate_sums  # loads the formula language

        if (plain := evaluate_sums(values)) == list(values):
            raise
    return read_arguments(plain, options)


def read_ahead(blocks: Iterator[Rows]) -> Iterator[Rows]:
    """Parse a long text in a second process, while this one computes and writes."""
    values = 0
    for count, rows in enumerate(blocks):
        yield rows
        values += rows.values.size
        if count and values > _VALUES_BEFORE_FORKING:
            break
    else:
        return
    for rows, done in iterate_in_child((rows, progress.fraction()) for rows in blocks):
        progress.advance(done)
        yield rows


def _stdin() -> io.BufferedReader:
    if sys.stdin is None:
        raise NoNumbersError
    if not sys.stdin.isatty():
        widen(sys.stdin)
        return cast(io.BufferedReader, sys.stdin.buffer)
    tell(f"paste numbers, then {'Ctrl-Z and Enter' if IS_WINDOWS else 'Ctrl-D'}")
    pasted = io.BufferedReader(io.BytesIO(sys.stdin.buffer.read()))
    progress.start()
    return cast(io.BufferedReader, pasted)
