"""Drive the readers on bytes."""

from actcli.read.chunks import line_chunks
from actcli.read.read_options import ReadOptions
from actcli.read.text_input import read_text
from actcli.rows import Rows


def read(data, key=None, piece=1 << 18, **options):
    """The input's description, and all its rows. It arrives in pieces of so many bytes."""
    data = data.encode() if isinstance(data, str) else data
    pieces = (data[start : start + piece] for start in range(0, len(data), piece))
    numbers = read_text(line_chunks(pieces, options.get("encoding")), key, ReadOptions(**options))
    return numbers, Rows.join(list(numbers.blocks))


def as_lists(rows):
    return [rows.cut(i, i + 1).values[0].tolist() for i in range(rows.height)]


def values(data, **options):
    return as_lists(read(data, **options)[1])
