"""A stream of numbers as plain lines or CSV."""

from collections.abc import Sequence
from typing import BinaryIO

from actcli.rows import Numbers
from actcli.write.context import Context
from actcli.write.escaping import csv_cells


def write_plain(numbers: Numbers, stream: BinaryIO, context: Context) -> None:
    for rows in numbers.blocks:
        stream.writelines(context.notation.lines(rows, " "))
        stream.flush()


def write_delimited(numbers: Numbers, stream: BinaryIO, context: Context, delimiter: str) -> None:
    notation = context.notation
    first, numbers = numbers.peek()  # an error in the first rows comes before any output
    if numbers.names or numbers.label_names:
        names = numbers.names or [f"column {position + 1}" for position in range(first.width)]
        write_header([*numbers.label_names, *names], stream, delimiter)
    for rows in numbers.blocks:
        if rows.labels:
            labels = [csv_cells(column, delimiter) for column in rows.labels]
            write_rows([*labels, notation.row_texts(rows, delimiter)], stream, delimiter)
        else:
            stream.writelines(notation.lines(rows, delimiter))
        stream.flush()


def write_header(names: Sequence[str], stream: BinaryIO, delimiter: str) -> None:
    write_rows([[name] for name in csv_cells(names, delimiter)], stream, delimiter)


def write_rows(columns: Sequence[Sequence[str]], stream: BinaryIO, delimiter: str) -> None:
    stream.write("\n".join([*map(delimiter.join, zip(*columns, strict=True)), ""]).encode())
