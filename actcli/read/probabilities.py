"""Probabilities given in place of logits."""

import numpy as np

from actcli.errors import InputError
from actcli.rows import Array, Numbers, Rows, as_floats

_SLACK = 0.011  # for any number of probabilities in bfloat16
_MOST_DIGITS = 7  # any more are rounded too finely to matter


def are_shares(values: Array) -> bool:
    return bool(values.size and values.min() >= 0 and values.max() <= 1)


def _sums(rows: Rows, values: Array) -> Array:
    sums: Array = np.add.reduceat(values.reshape(-1), rows.starts, dtype=np.float64)
    return sums


def _last_place(values: Array, least_digits: int) -> float:
    """The unit of the last decimal place that these values were printed to, or 0."""
    for digits in range(least_digits, _MOST_DIGITS + 1):
        if np.allclose(values, values.round(digits), rtol=2.0**-23, atol=0):  # also if saved as float32
            return 10.0**-digits
    return 0.0


@np.errstate(all="ignore")
def _misses_one(rows: Rows, slack: float, least_digits: int) -> Array:
    """Which rows are further from a sum of 1 than their rounding explains, to decimals or to digits."""
    misses: Array = abs(_sums(rows, rows.values) - 1) > slack
    if misses.any():
        values = rows.values.astype(np.float64)
        scales = np.where(values > 0, 10 ** np.ceil(np.log10(values)), 0.0)
        in_digits = _last_place((values / scales)[values > 0], least_digits) * scales
        rounding = np.maximum(_last_place(values, least_digits), in_digits) / 2
        least, most = _sums(rows, np.maximum(values - rounding, 0)), _sums(rows, values + rounding)
        misses &= (least > 1 + 1e-6) | (most < 1 - 1e-6)
    return misses


def sum_to_one(rows: Rows) -> bool:
    if not are_shares(rows.values) or rows.width == 1:
        return False
    is_rounded = bool((rows.values % 1).any())  # whole numbers are exact
    return not _misses_one(rows, _SLACK, 1 if is_rounded else _MOST_DIGITS).any()


def _require_shares(values: Array) -> None:
    if (outside := values[(values < 0) | (values > 1)]).size:
        raise InputError(f"--from probs needs values from 0 to 1, not {outside[0]:g}.")


def as_logarithms(numbers: Numbers) -> Numbers:
    """One decimal is too coarse to tell rounding from a missing entry, so two are assumed."""

    @np.errstate(all="ignore")
    def logarithms(rows: Rows) -> Rows:
        _require_shares(rows.values)
        if rows.values.size and (misses := _misses_one(rows, 5 * _SLACK, 2)).any():
            raise InputError(
                f"--from probs needs rows that sum to 1, not to {_sums(rows, rows.values)[misses][0]:.4g}.",
                "If a row lacks some entries, add their sum as one more.",
            )
        return rows._replace(values=np.log(rows.values, dtype=np.float64))

    return numbers._replace(blocks=map(logarithms, numbers.blocks), array=None)


def as_two_classes(column: Numbers, are_probabilities: bool) -> Numbers:
    """A binary classifier's one output as two logits: sigmoid(z) is the softmax of (0, z)."""

    @np.errstate(all="ignore")
    def widen(rows: Rows) -> Rows:
        second = as_floats(rows.values)
        if not are_probabilities:
            return rows._replace(values=np.column_stack([np.zeros_like(second), second]))
        _require_shares(second)
        logs = np.log1p(-second, dtype=np.float64), np.log(second, dtype=np.float64)
        return rows._replace(values=np.column_stack(logs))

    return column._replace(blocks=map(widen, column.blocks), shape=None, array=None)


@np.errstate(all="ignore")
def are_log_distributions(x: Array) -> bool:
    """Whether each row is a whole log-softmax, to bfloat16's precision."""
    return bool((abs(np.exp(x.astype(np.float64)).sum(axis=1) - 1) < 0.01).all())
