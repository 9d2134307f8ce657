"""When a loop has enough work to pay for compiling it, and the kernels that have been compiled."""

import math
from collections.abc import Sequence
from functools import lru_cache
from threading import Lock
from typing import TYPE_CHECKING

from actcli.core.arithmetic.wide import Array
from actcli.core.compiling.bodies import Body, Layout, layout_of
from actcli.core.compiling.workload import present_workload

if TYPE_CHECKING:
    from actcli.core.compiling.machine import Kernel

# What things cost, in nanoseconds. Only their ratios matter.
_LOADING_LLVM = 50e6
_COMPILING_AN_OPERATION = 80e3
_NUMPY_OPERATION = 0.3  # on one value, less the compiled loop's time for it

_MOST_OPERATIONS = 20_000  # past which the time to compile grows faster than the body
_MOST_KEPT = 64  # loops, each with its kernel
_COMPILING = Lock()


def break_even(operations: float) -> float:
    """The count of values from which compiling pays."""
    return (_COMPILING_AN_OPERATION + _LOADING_LLVM / operations) / _NUMPY_OPERATION


class _Record:
    """What is known of one loop, for one layout of its operands."""

    def __init__(self, body: Body, layout: Layout, sums: bool) -> None:
        self._body, self._layout, self._sums = body, layout, sums
        self._done, self._pays_from = 0, break_even(math.inf)
        self._kernel: Kernel | None = None

    def kernel_for(self, values: int) -> "Kernel | None":
        self._done += values
        job = present_workload()
        work = job.values if job.is_known else max(job.values, self._done)
        if not self._kernel and work >= self._pays_from:
            with _COMPILING:
                if not self._kernel and work >= self._pays_from:  # unless another thread has just done it
                    self._kernel = self._compile(work)
        return self._kernel

    def _compile(self, work: float) -> "Kernel | None":
        """Tracing is quick, and shows how long the body is. Only then is LLVM loaded."""
        from actcli.core.compiling.kernel_text import KernelText

        text = KernelText(self._body, self._layout, self._sums, can_fuse=True)
        operations = len(text.trace.lines)
        self._pays_from = break_even(operations) if operations <= _MOST_OPERATIONS else math.inf
        if work < self._pays_from:
            return None
        try:
            from actcli.core.compiling import machine

            processor = machine.host()
        except (ImportError, OSError):
            self._pays_from = math.inf
            return None
        if not processor.can_fuse:
            text = KernelText(self._body, self._layout, self._sums, can_fuse=False)
        return machine.Kernel(text, processor)


_record_of = lru_cache(_MOST_KEPT)(_Record)


def kernel_for(body: Body, operands: Sequence[Array], sums: bool) -> "Kernel | None":
    """The body as machine code, or None where NumPy is to run it."""
    return _record_of(body, layout_of(operands), sums).kernel_for(operands[0].size)
