"""Reading logits: their vectors, the rows that were asked for, and the names of their entries."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

from actcli.applying.job import UndefinedRows
from actcli.cli.filtering import note_lone_entries
from actcli.cli.options import option
from actcli.cli.parsing import OptionGroup
from actcli.cli.reading import mapper_for, round_inputs
from actcli.cli.streams import tell
from actcli.errors import ActError, InputError, format_count, quote
from actcli.read import probabilities
from actcli.read.axes import Selection, Vectors, as_column, as_vectors, select_rows
from actcli.read.read_options import ReadOptions
from actcli.read.source import split_key
from actcli.rows import Mapper, Numbers, Rows, array_numbers

if TYPE_CHECKING:
    from actcli.models.batches import Batch

_SAY_WHICH = "Say --from probs if they are, or --from logits."


class LogitOptions(OptionGroup):
    row: Annotated[
        str | None,
        option("--row", metavar="I|A:B", help="One vector, from 0 (-1 is the last); or A up to but not B."),
    ] = None
    labels: Annotated[
        str | None,
        option(
            "--labels",
            metavar="A,B|FILE",
            help="Names for the entries: typed, a list, a CSV column, or a tokenizer's file or folder.",
        ),
    ] = None
    given_as: Annotated[
        Literal["logits", "probs"] | None,
        option("--from", metavar="KIND", help="What the numbers are: logits or probs."),
    ] = None

    @property
    def rows(self) -> int | slice | None:
        if self.row is None:
            return None
        if not re.fullmatch(r"\s*(-?[0-9]{1,18}|(-?[0-9]{1,18})?:(-?[0-9]{1,18})?)\s*", self.row):
            raise ActError(f"--row must be a position or A:B, such as -1 or 0:8, not {quote(self.row)}.")
        ends = [int(end) if end.strip() else None for end in self.row.split(":")]
        return slice(*ends) if len(ends) > 1 else ends[0]


class Logits(NamedTuple):
    vectors: Vectors  # those that were asked for
    whole_shape: tuple[int, ...] | None  # of the input, if it has one
    is_whole_known: bool  # no other array of that shape can follow it
    selection: Selection | None
    reading: ReadOptions
    mapper: Mapper
    was_narrow: bool  # float32 or narrower, whatever it has become
    first_labels: Mapping[str, Sequence[str]]  # by column, those of the input's first rows

    @property
    def names(self) -> Sequence[str] | None:
        return self.vectors.numbers.names

    @property
    def first_row(self) -> int:
        return self.selection.start if self.selection else 0

    def batch(self, undefined: UndefinedRows | None = None) -> "Batch":
        from actcli.models.batches import Batch

        return Batch(self.vectors.numbers, self.first_row, undefined, self.mapper, self.was_narrow)

    def rereadable(self) -> Callable[[], "Batch"]:
        """The batch, as often as it is asked for. An array is read again, and anything else is kept."""
        batch, numbers = self.batch(), self.vectors.numbers
        if (array := numbers.array) is not None:
            return lambda: batch._replace(numbers=array_numbers(array))
        kept = list(numbers.blocks)
        return lambda: batch._replace(numbers=numbers._replace(blocks=iter(kept)))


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
    is_meaning = meaning in ("label", "position") and Path(split_key(rest)[0]).is_file()
    return (meaning, rest) if is_meaning else (None, target)


def as_two_classes(numbers: Numbers, given_as: str | None) -> Numbers:
    """One column is the second class's logit or probability. Anything wider stays as it is."""
    column, numbers = as_column(numbers)
    if column is None:
        return numbers
    if given_as is None and probabilities.are_shares(column):
        raise InputError("every value is from 0 to 1, so these may be probabilities.", _SAY_WHICH)
    return array_numbers(probabilities.beside_first_class(column, given_as == "probs"))


def as_logits(
    given: Numbers,
    reading: ReadOptions,
    options: LogitOptions,
    if_probabilities: Literal["ask", "note", "ignore"],
    axis: int | None = None,
) -> Logits:
    opening, given = given.peek()
    whole = as_vectors(given, axis)
    note_lone_entries(whole)
    selection = None if options.rows is None else select_rows(whole.numbers, options.rows)
    vectors = Vectors(selection.numbers) if selection else whole
    numbers = round_inputs(vectors.numbers, reading.number_format)
    if options.given_as == "probs":
        numbers = probabilities.as_logarithms(numbers)
    elif options.given_as is None and if_probabilities != "ignore":
        first, numbers = numbers.peek()
        if probabilities.sum_to_one(first):
            doubt = InputError("the rows sum to 1, so they may be probabilities already.", _SAY_WHICH)
            if if_probabilities == "ask":
                raise doubt
            tell(f"act: {doubt}")
    if options.labels is not None:
        numbers = _labelled(numbers, options.labels, reading.encoding)
    held_as = reading.number_format or given.stored_format
    return Logits(
        vectors._replace(numbers=numbers),
        whole.numbers.shape,
        whole.numbers.array is not None,
        selection,
        reading,
        mapper_for(given),
        was_narrow=bool(held_as and held_as.is_narrow),
        first_labels=dict(zip(given.label_names, opening.labels, strict=False)),
    )


def _labelled(numbers: Numbers, argument: str, encoding: str | None) -> Numbers:
    from actcli.read.labels import for_entries, read_labels

    first, numbers = numbers.peek()
    labels = read_labels(argument, int(first.lengths[0]) if first.height else first.width, encoding)

    def checked(rows: Rows) -> Rows:
        if rows.width != len(labels):
            raise InputError(
                f"--labels gives {format_count(len(labels), 'label')}, but the vectors differ in length."
            )
        return rows

    return numbers._replace(blocks=map(checked, numbers.blocks), names=for_entries(labels, numbers.names))
