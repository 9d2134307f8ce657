"""A model's output as every command takes it: the rows that count, and what is known about them."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from actcli.models.sequences import Groups, Sequences
from actcli.read.axes import Vectors
from actcli.rows import Array, Mapper, Numbers, Rows, enumerate_blocks


class Extent:
    """How much of an input has been taken so far."""

    def __init__(self) -> None:
        self.rows, self.widths = 0, set[int]()

    def watch(self, blocks: Iterator[Rows]) -> Iterator[Rows]:
        for start, rows in enumerate_blocks(blocks):
            self.rows = start + rows.height
            self.widths.add(rows.width)
            yield rows


class Batch(NamedTuple):
    """Positions count through `vectors`. Row numbers count through the whole input, as the user does."""

    vectors: Vectors  # a row of logits, or of pre-activations, for each row that counts
    extent: Extent
    first_row: int  # of those that were asked for
    asked_rows: int | None  # how many those were, unless all count
    whole_rows: int | None  # in the input, unless all count
    counted_rows: Array | None  # their numbers, unless all that were asked for count
    targets: Array | None  # by position
    sequences: Sequences
    is_binary: bool  # each row is (0, z) for one logit z
    decision_names: Sequence[str] | None  # which such rows take in turn
    was_narrow: bool  # float32 or narrower, whatever it has become
    were_probabilities: bool
    mapper: Mapper
    read_again: Callable[[], Numbers] | None  # where the input is an array

    @property
    def numbers(self) -> Numbers:
        return self.vectors.numbers

    @property
    def names(self) -> Sequence[str] | None:
        return self.numbers.names

    def with_numbers(self, numbers: Numbers) -> "Batch":
        return self._replace(vectors=self.vectors._replace(numbers=numbers))

    def is_narrow(self, x: Array) -> bool:
        return self.was_narrow or x.dtype == np.float32

    def row_numbers(self, positions: Array) -> Array:
        rows: Array = (
            positions + self.first_row if self.counted_rows is None else self.counted_rows[positions]
        )
        return rows

    def row_number(self, position: int) -> int:
        return int(self.row_numbers(np.array(position)))

    def targets_at(self, positions: Array) -> Array:
        if self.targets is None:
            raise ValueError("this batch has no targets")
        chosen: Array = self.targets[positions]
        return chosen

    def for_many_passes(self) -> Callable[[], "Batch"]:
        """A function that gives the batch afresh. An array is read again; anything else is kept."""
        if read_again := self.read_again:
            return lambda: self.with_numbers(read_again())
        kept = list(self.numbers.blocks)
        return lambda: self.with_numbers(self.numbers._replace(blocks=iter(kept)))

    @property
    def asked_sequences(self) -> range:
        """The numbers of those that were asked for, once the rows have been read."""
        ends = self.first_row + np.array([0, (self.asked_rows or self.extent.rows) - 1])
        first, last = self.sequences.locate(ends)[0].tolist()
        return range(first, last + 1)

    def groups(self, per_sequence: bool) -> Groups:
        """The rows, once they have been read: all together, or by the sequences that were asked for."""
        if not per_sequence:
            return Groups.whole(self.extent.rows)
        asked = self.asked_sequences
        sequences = self.sequences.locate(self.row_numbers(np.arange(self.extent.rows)))[0]
        counts = np.bincount(sequences - asked.start, minlength=len(asked))
        return Groups(counts, np.arange(asked.start, asked.stop))
