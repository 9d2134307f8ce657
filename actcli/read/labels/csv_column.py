"""One column of a CSV file, as text."""

from actcli.errors import NoNumbersError, format_count
from actcli.read import columns
from actcli.read.chunks import Chunk
from actcli.read.table.cells import DELIMITERS, SPACE, delimiter_of, is_blank, records, split_exactly

_INDEX_NAMES = ("index", "idx", "id", "class_id", "class_index", "label_id")


def column_of_text(text: str, column: str, in_index_order: bool = False) -> list[str]:
    """A column given by name has a header above it; one given by position only if it looks so."""
    chunk = Chunk(1, text.rstrip("\n") + "\n")
    filled = [record for record in records(chunk, iter(()), DELIMITERS) if not is_blank(record.text)]
    if not filled:
        raise NoNumbersError("the file is empty.")
    delimiter = delimiter_of(filled[0].text)
    if delimiter == SPACE and column not in filled[0].text.split()[1:]:
        delimiter = "\t"  # one column, whose cells may hold spaces and commas
    rows = [split_exactly(record, delimiter) for record in filled]
    names = rows[0]
    for record, cells in zip(filled, rows, strict=True):
        if len(cells) != len(names):
            raise record.fault(f"this row has {format_count(len(cells), 'cell')}, not {len(names)}.")
    position = columns.find_positions([column], names, len(names))[0]
    if column in names or (names[position].lower() != "token" and columns.names_labels(names[position])):
        rows = _by_index(rows[1:], names) if in_index_order else rows[1:]
    return [cells[position] for cells in rows]


def _by_index(rows: list[list[str]], names: list[str]) -> list[list[str]]:
    """A list of classes may be sorted by name, with each one's position in a column of its own."""
    positions = set(map(str, range(len(rows))))
    for at, name in enumerate(names):
        if name.lower() in _INDEX_NAMES and {cells[at] for cells in rows} == positions:
            return sorted(rows, key=lambda cells: int(cells[at]))
    return rows
