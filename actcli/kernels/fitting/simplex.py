"""A fit's linear programme, by the dual simplex method. For a polynomial that is Remez's exchange."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from actcli.core.arithmetic.wide import Array

_RANK = 2.0**-50  # a direction that moves the values by less than this share is only rounding
_FAR = 1e6  # no solution is this far from 0, in the units of the search
_TOLERANCE, _NOISE = 1e-7, 1e-14
_STEPS_FOR_EACH = 40  # unknown


def least_greatest(values: Array, slopes: Array) -> tuple[Array, float]:
    """The d at which the greatest of values + slopes·d is least, and that greatest. Values are at most 1."""
    rows, as_unknowns = _orthogonal(slopes)
    count = rows.shape[1]
    # The search starts from a simplex of far constraints, which real ones then replace.
    rows = np.vstack([np.eye(count), -np.ones(count), rows])
    rows, values = np.c_[rows, -np.ones(len(rows))], np.r_[np.full(count + 1, -_FAR), values]
    cost = np.r_[1e-10 * np.cos(np.arange(count)), 1]  # a slight tilt breaks ties, on which it could cycle
    active, best, least = np.arange(count + 1), np.zeros(count), float(values.max())
    with suppress(np.linalg.LinAlgError):
        for _ in range(_STEPS_FOR_EACH * (count + 1)):
            inverse = np.linalg.inv(rows[active])
            vertex = -inverse @ values[active]
            excess = rows @ vertex + values
            entering = excess.argmax()
            if vertex[-1] + excess[entering] < least:
                best, least = vertex[:-1], float(vertex[-1] + excess[entering])
            if excess[entering] <= _TOLERANCE * abs(vertex[-1]) + _NOISE or entering in active:
                break
            weights, shares = -cost @ inverse, rows[entering] @ inverse
            can_leave = np.flatnonzero(shares > 1e-11 * shares.max())
            active[can_leave[(weights[can_leave] / shares[can_leave]).argmin()]] = entering
    return as_unknowns(best), least


def _orthogonal(slopes: Array) -> tuple[Array, Callable[[Array], Array]]:
    """Orthogonal columns of size about 1 that span the same, and the way back from their multiples."""
    sizes = np.maximum(abs(slopes).max(axis=0), 1e-300)
    columns, strengths, turn = np.linalg.svd(slopes / sizes, full_matrices=False)
    kept, length = strengths > strengths.max(initial=0) * _RANK, np.sqrt(len(slopes))
    return columns[:, kept] * length, lambda y: (y * length / strengths[kept]) @ turn[kept] / sizes
