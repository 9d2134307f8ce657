"""One column of a CSV file, as text."""

from collections.abc import Iterable

from actcli.errors import NoNumbersError, format_count
from actcli.read import columns
from actcli.read.chunks import Chunk
from actcli.read.table.cells import DELIMITERS, SPACE, Record, delimiter_of, is_blank, records, split_exactly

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
    names = split_exactly(filled[0], delimiter)
    position = columns.find_positions([column], names, len(names))[0]

    def split(record: Record) -> list[str]:
        if len(cells := split_exactly(record, delimiter)) != len(names):
            raise record.fault(f"this row has {format_count(len(cells), 'cell')}, not {len(names)}.")
        return cells

    name = names[position]
    has_header = column in names or (name.lower() != "token" and columns.names_labels(name))
    rows: Iterable[list[str]] = map(split, filled[1:] if has_header else filled)
    if has_header and in_index_order:
        rows = _by_index(list(rows), names)
    return [cells[position] for cells in rows]


def _by_index(rows: list[list[str]], names: list[str]) -> list[list[str]]:
    """A list of classes may be sorted by name, with each one's position in a column of its own."""
    positions = set(map(str, range(len(rows))))
    for at, name in enumerate(names):
        if name.lower() in _INDEX_NAMES and {cells[at] for cells in rows} == positions:
            return sorted(rows, key=lambda cells: int(cells[at]))
    return rows
