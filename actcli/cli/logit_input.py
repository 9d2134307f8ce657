"""Reading logits: their vectors, the rows that were asked for, and the names of their entries."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

from actcli.cli.filtering import note_lone_entries
from actcli.cli.options import option
from actcli.cli.reading import rounded
from actcli.errors import InputError, counted
from actcli.read.axes import Selection, Vectors, as_vectors, one_row
from actcli.read.read_options import ReadOptions
from actcli.read.source import split_key
from actcli.rows import Numbers, Rows

Labels = Annotated[
    str | None,
    option(
        "--labels",
        metavar="A,B|FILE",
        help="Names for the entries: typed, a list, a CSV column, or a tokenizer's file or folder.",
    ),
]


class Logits(NamedTuple):
    vectors: Vectors  # those that were asked for
    whole_shape: tuple[int, ...] | None  # of the input, if it has one
    is_whole_known: bool  # no other array of that shape can follow it
    selection: Selection | None
    reading: ReadOptions

    @property
    def names(self) -> Sequence[str] | None:
        return self.vectors.numbers.names

    @property
    def first_row(self) -> int:
        return self.selection.start if self.selection else 0


def without_target_column(reading: ReadOptions, source: str | None, target: str | None) -> ReadOptions:
    """Leave out the column that --target names, if the logits have it too."""
    if target is None:
        return reading
    (path, column), (logits_path, _) = split_key(split_meaning(target)[1]), split_key(source or "-")
    if path == logits_path == "-":
        raise InputError("the logits and --target cannot both be stdin.", "Name a file for one of them.")
    is_same = Path(path).is_file() and Path(logits_path).is_file() and Path(path).samefile(logits_path)
    return (
        reading._replace(target_column=column) if column and (is_same or not column.isdecimal()) else reading
    )


def split_meaning(target: str) -> tuple[str | None, str]:
    """label:FILE and position:FILE say what a file's numbers are."""
    meaning, _, rest = target.partition(":")
    return (
        (meaning, rest)
        if meaning in ("label", "position") and Path(split_key(rest)[0]).is_file()
        else (None, target)
    )


def as_logits(
    given: Numbers, reading: ReadOptions, labels: str | None, axis: int | None = None, row: int | None = None
) -> Logits:
    whole = as_vectors(given, axis)
    note_lone_entries(whole)
    selection = None if row is None else one_row(whole.numbers, row)
    vectors = Vectors(selection.numbers) if selection else whole
    numbers = rounded(vectors.numbers, reading.number_format)
    if labels is not None:
        numbers = _labelled(numbers, labels, reading.encoding)
    is_array = whole.numbers.array is not None
    return Logits(vectors._replace(numbers=numbers), whole.numbers.shape, is_array, selection, reading)


def _labelled(numbers: Numbers, argument: str, encoding: str | None) -> Numbers:
    from actcli.read.labels import for_entries, read_labels

    first, numbers = numbers.peek()
    labels = read_labels(argument, int(first.lengths[0]) if first.height else first.width, encoding)

    def checked(rows: Rows) -> Rows:
        if rows.width != len(labels):
            raise InputError(
                f"--labels gives {counted(len(labels), 'label')}, but the vectors differ in length."
            )
        return rows

    return numbers._replace(blocks=map(checked, numbers.blocks), names=for_entries(labels, numbers.names))
