"""What the user has said about the input."""

from collections.abc import Sequence
from typing import NamedTuple

from actcli.core.formats import NumberFormat
from actcli.errors import InputError, counted, listed, nearest, quoted


class ReadOptions(NamedTuple):
    header: bool | None = None
    delimiter: str | None = None
    decimal_comma: bool = False
    columns: tuple[str, ...] = ()
    encoding: str | None = None
    number_format: NumberFormat | None = None  # gives bit patterns and raw files their meaning

    def picked(self, names: Sequence[str] | None, width: int) -> list[int]:
        """The positions that --columns asks for. A name wins over a position."""
        return [_position(column, names or (), width) for column in self.columns]


def _position(column: str, names: Sequence[str], width: int) -> int:
    if names.count(column) > 1:
        raise InputError(f"several columns are named {quoted(column)}. Give --columns a position instead.")
    if column in names:
        return names.index(column)
    if column.isdecimal() and len(column) < 12 and 1 <= int(column) <= width:
        return int(column) - 1
    match = nearest(column, names)
    there = f"The columns are {listed(names)}." if names else f"It has {counted(width, 'column')}, from 1."
    raise InputError(f"no column {quoted(column)}. {f'Did you mean {quoted(match)}?' if match else there}")
