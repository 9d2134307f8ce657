"""The body of a loop, and the layout of its operands. Together they decide what a kernel's code is."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from actcli.core.arithmetic.wide import Array, Real

Layout = tuple[tuple[np.dtype[Any], bool], ...]  # each operand's type, and whether it is one value a row


class Body(NamedTuple):
    function: Callable[..., Sequence[Real]]
    settings: tuple[Hashable, ...]

    def run(self, *operands: Real) -> Sequence[Real]:
        return self.function(*self.settings, *(each.astype(np.float64, copy=False) for each in operands))


def stored_type(matrix: Array) -> np.dtype[Any]:
    return np.dtype(np.float32 if matrix.dtype.itemsize < 4 or matrix.dtype.char == "f" else np.float64)


def layout_of(operands: Sequence[Array]) -> Layout:
    return tuple((stored_type(each), each.shape[1] < operands[0].shape[1]) for each in operands)
