"""How rows divide into sequences: the texts of a batch, or its images."""

from typing import NamedTuple

import numpy as np

from actcli.rows import Array

_ENDLESS = 2**62


class Sequences(NamedTuple):
    length: int = _ENDLESS  # of each
    starts: Array | None = None  # or the first row of each, where they differ in length

    @classmethod
    def of_lengths(cls, lengths: Array) -> "Sequences":
        return cls(starts=np.cumsum(lengths) - lengths)

    def locate(self, rows: Array) -> tuple[Array, Array]:
        """Each row's sequence, and its position in that."""
        if self.starts is None:
            return np.divmod(rows, self.length)
        sequences = np.searchsorted(self.starts, rows, side="right") - 1
        return sequences, rows - self.starts[sequences]

    def real_rows(self, mask: Array, shift: bool) -> Array:
        """Under --shift, a row and the next in its sequence must both be real."""
        is_real: Array = mask != 0
        if shift:
            follows = self.locate(np.arange(1, len(mask)))[1] > 0
            is_real = is_real & np.append(is_real[1:] & follows, False)[: len(mask)]
        return is_real


class Groups(NamedTuple):
    """Runs of a column of figures, each of which gets a summary."""

    counts: Array  # of the figures in each, which may be 0
    sequences: Array | None = None  # their numbers, unless one group holds everything

    @classmethod
    def whole(cls, count: int) -> "Groups":
        return cls(np.array([count]))

    @property
    def filled(self) -> tuple[Array, Array]:
        """The start and count of each group that holds something."""
        counts = self.counts[self.counts > 0]
        return np.cumsum(counts) - counts, counts

    def means(self, values: Array) -> Array:
        """Those of the groups that hold something."""
        starts, counts = self.filled
        means: Array = np.add.reduceat(values, starts, dtype=np.float64) / counts
        return means
