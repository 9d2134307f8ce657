"""Numbers as JSON: arrays in the input's shape, or objects where there are labels."""

from collections.abc import Sequence
from typing import BinaryIO

from actcli.errors import InputError
from actcli.report import make_distinct
from actcli.rows import RAGGED, Numbers, Rows
from actcli.write.context import Context
from actcli.write.escaping import json_strings


def json_objects(keys: Sequence[str], columns: Sequence[Sequence[str]]) -> list[str]:
    """An object for each row, from columns that are already JSON text."""
    fields = ",".join(key.replace("%", "%%") + ":%s" for key in json_strings(make_distinct(keys)))
    return list(map(f"{{{fields}}}".__mod__, zip(*columns, strict=True)))


def write_json(numbers: Numbers, stream: BinaryIO, context: Context) -> None:
    notation = context.notation._replace(in_json=True)
    rows = Rows.join(list(numbers.blocks))
    shape = numbers.whole_shape(rows.height, rows.width)
    if rows.width == RAGGED and numbers.shape and len(numbers.shape) > 1 and numbers.shape[-1] != RAGGED:
        raise InputError("these matrices differ in size, so they are no one JSON array. Use --format plain.")
    if rows.labels and (rows.width == 1 or not numbers.names) and len(shape) <= 2:
        items = [row if rows.width == 1 else f"[{row}]" for row in notation.row_texts(rows, ",")]
        pairs = zip(json_strings(make_distinct(rows.row_names)), items, strict=True)
        text = "{" + ",".join(map(":".join, pairs)) + "}"
    elif numbers.names and rows.values.size and (rows.width > 1 or rows.height == 1):
        cells = notation.each(rows.values.reshape(-1))
        columns = [*map(json_strings, rows.labels), *(cells[i :: rows.width] for i in range(rows.width))]
        text = _nest(json_objects([*numbers.label_names, *numbers.names], columns), shape[:-1])
    elif len(shape) < 2:
        flat = Rows(rows.values.reshape(1, -1))
        stream.write(b"[" * len(shape))
        for piece in notation.lines(flat, ","):
            stream.write(piece.removesuffix(b"\n"))
        text = "]" * len(shape)
    else:
        text = _nest([f"[{row}]" for row in notation.row_texts(rows, ",")], shape[:-1])
    stream.writelines([text.encode(), b"\n"])


def _nest(items: list[str], shape: Sequence[int]) -> str:
    if 0 in shape:
        shape = shape[: shape.index(0)]
        return "[]" if not shape else "[" + ",".join([_nest([], (*shape[1:], 0))] * shape[0]) + "]"
    for length in reversed(shape):
        items = ["[" + ",".join(items[at : at + length]) + "]" for at in range(0, len(items), length)]
    return items[0]
