"""Where a command's numbers come from: its arguments, a file or stdin."""

import io
import sys
from collections.abc import Sequence
from typing import cast

from actcli.cli import progress
from actcli.cli.options import number_format_named
from actcli.cli.second_core import read_ahead
from actcli.cli.streams import tell, widen
from actcli.core.formats import NumberFormat
from actcli.errors import ActError, NoNumbersError, quoted
from actcli.read.options import ReadOptions
from actcli.read.source import read_arguments, read_file, read_stream, split_key
from actcli.rows import Numbers


def read_options(
    columns: str | None,
    header: bool | None,
    delimiter: str | None,
    decimal_comma: bool,
    encoding: str | None,
    dtype: str | None,
) -> ReadOptions:
    delimiter = {"tab": "\t", r"\t": "\t", "space": " "}.get(delimiter or "", delimiter)
    if delimiter is not None and (len(delimiter) != 1 or delimiter.isalnum() or delimiter in '"#.+-\r\n'):
        raise ActError(
            f"--delimiter must be tab, space or one mark that no number holds, not {quoted(delimiter)}."
        )
    picked = tuple(name.strip() for name in columns.split(",")) if columns is not None else ()
    return ReadOptions(header, delimiter, decimal_comma, picked, encoding, number_format_named(dtype))


def read_numbers(values: Sequence[str] | None, source: str | None, options: ReadOptions) -> Numbers:
    if values and source is not None:
        raise ActError(f"give numbers or -i, not both: {quoted(values[0].strip())} is left over.")
    if values:
        return read_arguments(values, options)
    path, key = split_key("-" if source is None else source)
    if path == "-":
        numbers = read_stream(_stdin(), "stdin", key, options, progress.advance)
    else:
        numbers = read_file(path, key, options, progress.advance)
    return numbers if numbers.array is not None else numbers._replace(blocks=read_ahead(numbers.blocks))


def _stdin() -> io.BufferedReader:
    if sys.stdin is None:
        raise NoNumbersError
    if not sys.stdin.isatty():
        widen(sys.stdin)
        return cast(io.BufferedReader, sys.stdin.buffer)
    tell("paste numbers, then Ctrl-D")
    pasted = io.BufferedReader(io.BytesIO(sys.stdin.buffer.read()))
    progress.start()
    return cast(io.BufferedReader, pasted)


def rounded(numbers: Numbers, number_format: NumberFormat | None) -> Numbers:
    """The input as a kernel working in a format would see it."""
    if number_format is None:
        return numbers
    blocks = (rows._replace(values=number_format.round(rows.values)) for rows in numbers.blocks)
    return numbers._replace(blocks=blocks, array=None)
