"""Power series by Horner's rule, in pairs only for the terms that are large enough to need them."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.arrays import multiply_add
from actcli.core.arithmetic.pairs import PLAIN_BITS, Pair


class Series(NamedTuple):
    coefficient: Callable[[int], tuple[int, int]]  # of each power, as a ratio; the terms must fall quickly
    radius: float  # the greatest size of its argument

    def at(self, x: Pair, bits: int) -> Pair:
        return horner(x, _coefficients(self, bits))


@cache
def _coefficients(series: Series, bits: int) -> list[Pair]:
    """Enough for so many bits. Those of the terms that plain arithmetic would spoil have low parts."""
    found: list[Pair] = []
    for power in count():
        hi, lo = map(np.float64, pairs.from_ratio(*series.coefficient(power)))
        share = abs(hi / found[0][0]) * series.radius**power if found else 1.0
        if share < 2.0 ** -(bits + 1):
            break
        found.append((hi, lo if share > 2.0 ** (PLAIN_BITS - bits) else None))
    return found


def horner(x: Pair, coefficients: Sequence[Pair]) -> Pair:
    """A polynomial, constant first, in which each term outweighs all the later ones.

    A coefficient with no low part is added in plain arithmetic.
    """
    total = coefficients[-1]
    for each in coefficients[-2::-1]:
        if each[1] is None:
            total = multiply_add(total[0], x[0], each[0]), None
        else:
            product, lo = pairs.multiply(total, x)
            hi, error = pairs.fast_two_sum(each[0], product)
            total = hi, error + (each[1] if lo is None else each[1] + lo)
    return total
