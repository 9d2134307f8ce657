"""When a loop has enough work to pay for compiling it, and the kernels that have been compiled."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from actcli.core.arithmetic.wide import Array, Real
from actcli.core.compiling.workload import present_workload

if TYPE_CHECKING:
    from actcli.core.compiling.machine import Kernel

# What things cost, in nanoseconds. Only their ratios matter.
_LOADING_LLVM = 50e6
_COMPILING_AN_OPERATION = 60e3
_NUMPY_OPERATION = 0.3  # on one value, less the compiled loop's time for it

_MOST_KEPT = 64  # loops, each with its kernel
_COMPILING = Lock()


class Body(NamedTuple):
    function: Callable[..., Sequence[Real]]
    settings: tuple[Hashable, ...]

    def __call__(self, *operands: Real) -> Sequence[Real]:
        return self.function(*self.settings, *(each.astype(np.float64, copy=False) for each in operands))


def stored_type(matrix: Array) -> np.dtype[Any]:
    return np.dtype(np.float32 if matrix.dtype.itemsize < 4 or matrix.dtype.char == "f" else np.float64)


def break_even(operations: float) -> float:
    """The count of values from which compiling pays."""
    return (_COMPILING_AN_OPERATION + _LOADING_LLVM / operations) / _NUMPY_OPERATION


class _Record:
    """What is known of one loop, for one layout of its operands."""

    def __init__(self, body: Body, layout: tuple[tuple[Any, bool], ...], sums: bool) -> None:
        self._body, self._layout, self._sums = body, layout, sums
        self._done, self._pays_from = 0, break_even(np.inf)
        self._kernel: Kernel | None = None

    def kernel_for(self, values: int) -> "Kernel | None":
        self._done += values
        job = present_workload()
        work = job.values if job.is_known else max(job.values, self._done)
        if not self._kernel and work >= self._pays_from and _has_llvm():
            with _COMPILING:
                self._kernel = self._kernel or self._compile(work)
        return self._kernel

    def _compile(self, work: float) -> "Kernel | None":
        from actcli.core.compiling.kernel_text import KernelText, Operand

        operands = [Operand(*each) for each in self._layout]
        text = KernelText(self._body, operands, self._sums, can_fuse=True)
        self._pays_from = break_even(len(text.trace.lines))
        if work < self._pays_from:
            return None
        from actcli.core.compiling import machine

        if not machine.host().can_fuse:
            text = KernelText(self._body, operands, self._sums, can_fuse=False)
        return machine.Kernel(text, machine.host())


_record_of = lru_cache(_MOST_KEPT)(_Record)


@cache
def _has_llvm() -> bool:
    return find_spec("llvmlite") is not None


def kernel_for(body: Body, operands: Sequence[Array], sums: bool) -> "Kernel | None":
    """The body as machine code, or None where NumPy is to run it."""
    layout = tuple((stored_type(each), each.shape[1] < operands[0].shape[1]) for each in operands)
    return _record_of(body, layout, sums).kernel_for(operands[0].size)
