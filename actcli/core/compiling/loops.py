"""Running a body of elementwise arithmetic over matrices: "map", and "map, then sum each row".

A body takes its settings, and then a block of each operand. It gives a tuple, and must not branch on its
values. Operands broadcast as NumPy's do, so one with a single column holds a value for each row. They reach
the body as float64.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from actcli.core.arithmetic.precision import BLOCK, SHORT_ROW, blocks
from actcli.core.arithmetic.wide import Array, Real, Wide, as_pair, row_sum
from actcli.core.compiling.bodies import Body, stored_type
from actcli.core.compiling.payoff import kernel_for
from actcli.core.compiling.workload import present_workload

if TYPE_CHECKING:
    from actcli.core.compiling.machine import Kernel

_KERNEL_BLOCK = 1 << 20  # which bounds the copies of odd operands, and the wait for an interrupt

Block = tuple[slice, slice]


def rows_in_a_loop(width: int) -> int:
    """How many to give a loop at once. Figures of each row are left to NumPy, which wants few at a time."""
    return min(max(_KERNEL_BLOCK // width, 1), BLOCK)


class Loop:
    def __init__(self, function: Callable[..., Sequence[Real]], *settings: Hashable) -> None:
        self._body = Body(function, settings)

    def map(self, *operands: Array) -> list[Array]:
        """The body's results, which are plain arrays or None, in the shape of the first operand."""
        rows, columns = shape = operands[0].shape
        if columns < SHORT_ROW < rows:  # the lanes then run down the columns
            return [each if each is None else each.T for each in self.map(*(each.T for each in operands))]
        if kernel := kernel_for(self._body, operands, sums=False):
            results = _allocate(shape, kernel.result_types)

            def fill(block: Block) -> None:
                _run(kernel, _cut(operands, block), _cut(results, block))

            list(present_workload().mapper(fill, _blocks(shape, _KERNEL_BLOCK)))
            return results
        results = []
        for block in _blocks(shape, BLOCK):
            parts = self._body.run(*_cut(operands, block))
            results = results or _allocate(shape, [part if part is None else part.dtype for part in parts])
            for result, part in zip(results, parts, strict=True):
                if part is not None:
                    result[block] = part
        return results

    def sum(self, *operands: Array) -> list[Real]:
        """The sum of each result along each row of the first operand, as a column. It may be wide."""
        rows, columns = shape = operands[0].shape
        if columns < SHORT_ROW < rows:
            parts = Loop(_in_parts, self._body).map(*operands)
            terms = (
                hi if lo is None else Wide(hi, lo) for hi, lo in zip(parts[::2], parts[1::2], strict=True)
            )
            return list(map(row_sum, terms))
        kernel = kernel_for(self._body, operands, sums=True)

        def sum_block(block: Block) -> list[Real]:
            some = _cut(operands, block)
            if not kernel:
                return list(map(row_sum, self._body.run(*some)))
            parts = _allocate((len(some[0]), 1), kernel.result_types)
            _run(kernel, some, parts)
            return list(map(Wide, parts[::2], parts[1::2]))

        size = _KERNEL_BLOCK if kernel else BLOCK
        found = list((present_workload().mapper if kernel else map)(sum_block, _blocks(shape, size)))
        return found[0] if len(found) == 1 else [_join(each, rows) for each in zip(*found, strict=True)]


def _in_parts(body: Body, *operands: Real) -> list[Array | None]:
    return [part for term in body.run(*operands) for part in as_pair(term)]


def _join(sums: Sequence[Real], rows: int) -> Real:
    """The sums of blocks, which come row after row, as those of whole rows."""
    parts = zip(*map(as_pair, sums), strict=True)
    return row_sum(
        Wide(*(None if each[0] is None else np.concatenate(each).reshape(rows, -1) for each in parts))
    )


def _allocate(shape: tuple[int, ...], types: Sequence[Any]) -> list[Any]:
    return [None if dtype is None else np.empty(shape, dtype) for dtype in types]


def _blocks(shape: tuple[int, ...], size: int) -> Iterator[Block]:
    """Whole rows where they fit, and else parts of one. An empty matrix has one block."""
    rows, columns = (max(length, 1) for length in shape)
    return ((some, part) for some in blocks(rows, size // columns) for part in blocks(columns, size))


def _cut(matrices: Sequence[Array], block: Block) -> list[Array]:
    (some, part), whole = block, slice(None)
    return [
        each[some if len(each) > 1 else whole, part if each.shape[1] > 1 else whole]
        for each in matrices
        if each is not None
    ]


def _run(kernel: "Kernel", operands: Sequence[Array], results: Sequence[Array]) -> None:
    if operands[0].size:
        kernel.run(operands[0].shape, [*map(_loadable, operands), *results])


def _loadable(matrix: Array) -> Array:
    """A kernel loads float32 and float64, from side by side."""
    is_ready = matrix.dtype in (np.float32, np.float64) and matrix.strides[1] == matrix.itemsize
    return matrix if is_ready else np.ascontiguousarray(matrix, stored_type(matrix))
