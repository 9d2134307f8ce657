"""The few things that differ between NumPy's arrays and the traced vectors that stand in for them.

All other arithmetic is written once, in NumPy's ufuncs, and runs on both.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

Part = Any  # a NumPy array or scalar, or a traced vector


def is_traced(a: object) -> bool:
    return hasattr(a, "trace_of_loop")


def throughout(mask: Part) -> bool:
    """Whether a mask is known to hold everywhere, which allows a shortcut. In a trace it never is."""
    return not is_traced(mask) and np.count_nonzero(mask) == mask.size


def nowhere(mask: Part) -> bool:
    """Whether a mask is known to hold nowhere."""
    return not is_traced(mask) and not np.count_nonzero(mask)


def look_up(table: Part, index: Part) -> Sequence[Part]:
    """The entries at an index in each row of a table. An index out of range gives some other entry."""
    entries: Sequence[Part] = (
        index.look_up(table) if is_traced(index) else [row.take(index, mode="clip") for row in table]
    )
    return entries


def multiply_add(a: Part, b: Part, c: Part) -> Part:
    """a·b + c, rounded once where a compiled loop can do that quickly, and else twice."""
    traced = next(filter(is_traced, (a, b, c)), None)
    return traced.trace_of_loop.fused(a, b, c) if traced is not None and traced.can_fuse else a * b + c


def select(condition: Part, a: Part, b: Part) -> Part:
    """np.where for floats. On long arrays that branches, and is five times slower when signs are random."""
    if is_traced(condition) or is_traced(a) or is_traced(b) or condition.size < 2000:
        return np.where(condition, a, b)
    a_bits, b_bits = (np.asarray(part, np.float64).view(np.int64) for part in (a, b))
    return (((a_bits ^ b_bits) & np.negative(condition, dtype=np.int64)) ^ b_bits).view(np.float64)
