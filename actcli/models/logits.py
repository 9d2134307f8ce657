"""Reading logits: their vectors, the rows that were asked for, and the names of their entries."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from actcli.applying.job import UndefinedRows
from actcli.applying.threads import mapper_for
from actcli.errors import InputError, format_count
from actcli.read import probabilities
from actcli.read.axes import Selection, Vectors, as_column, as_vectors, note_lone_entries, select_rows
from actcli.read.read_options import ReadOptions
from actcli.read.source import split_key
from actcli.rows import Mapper, Numbers, OnNote, Rows, array_numbers, round_numbers

if TYPE_CHECKING:
    from actcli.models.batches import Batch

_SAY_WHICH = "Say --from probs if they are, or --from logits."


class Interpretation(NamedTuple):
    """What the user has said about some numbers."""

    rows: int | slice | None = None  # the vectors to take, if not all
    labels: str | None = None  # names for their entries, or a file of them
    given_as: Literal["logits", "probs"] | None = None
    axis: int | None = None  # that the vectors lie along, if not the last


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

    def batch_factory(self) -> Callable[[], "Batch"]:
        """A function that gives the batch afresh. An array is read again; anything else is kept."""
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
    """Make two classes of one column, which holds the second's logit or probability."""
    column, numbers = as_column(numbers)
    if column is None:
        return numbers
    if given_as is None and probabilities.are_shares(column):
        raise InputError("every value is from 0 to 1, so these may be probabilities.", _SAY_WHICH)
    return array_numbers(probabilities.beside_first_class(column, given_as == "probs"))


def widen_lone_logits(numbers: Numbers, given_as: str | None) -> Numbers:
    """Make two classes of an array with one logit to a row. A flat array stays one vector."""
    array = numbers.array
    is_binary = array is not None and array.ndim > 1 and array.shape[-1] == 1
    return as_two_classes(numbers, given_as) if is_binary else numbers


def as_logits(
    given: Numbers,
    reading: ReadOptions,
    meant: Interpretation,
    if_probabilities: Literal["ask", "note", "ignore"] = "ask",
    note: OnNote = lambda _: None,
) -> Logits:
    """`if_probabilities` says what to do when the rows sum to 1 and the user has not said what they are."""
    opening, given = given.peek()
    whole = as_vectors(given, meant.axis)
    note_lone_entries(whole, note)
    selection = None if meant.rows is None else select_rows(whole.numbers, meant.rows)
    vectors = Vectors(selection.numbers) if selection else whole
    numbers = round_numbers(vectors.numbers, reading.number_format)
    if meant.given_as == "probs":
        numbers = probabilities.as_logarithms(numbers)
    elif meant.given_as is None and if_probabilities != "ignore":
        first, numbers = numbers.peek()
        if probabilities.sum_to_one(first):
            doubt = InputError("the rows sum to 1, so they may be probabilities already.", _SAY_WHICH)
            if if_probabilities == "ask":
                raise doubt
            note(str(doubt))
    if meant.labels is not None:
        numbers = _attach_labels(numbers, meant.labels, reading.encoding)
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


def _attach_labels(numbers: Numbers, argument: str, encoding: str | None) -> Numbers:
    from actcli.read.labels import for_entries, read_labels

    first, numbers = numbers.peek()
    labels = read_labels(argument, int(first.lengths[0]) if first.height else first.width, encoding)

    def check_width(rows: Rows) -> Rows:
        if rows.width != len(labels):
            raise InputError(
                f"--labels gives {format_count(len(labels), 'label')}, but the vectors differ in length."
            )
        return rows

    return numbers._replace(blocks=map(check_width, numbers.blocks), names=for_entries(labels, numbers.names))
