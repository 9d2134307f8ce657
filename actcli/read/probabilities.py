"""Probabilities given in place of logits."""

import numpy as np

from actcli.errors import InputError
from actcli.rows import Array, Numbers, Rows, as_floats

_SLACK = 0.011  # for three probabilities typed to two places, or any number in bfloat16


def are_shares(values: Array) -> bool:
    return bool(values.size and values.min() >= 0 and values.max() <= 1)


def _sums(rows: Rows) -> Array:
    sums: Array = np.add.reduceat(rows.values.reshape(-1), rows.starts, dtype=np.float64)
    return sums


def sum_to_one(rows: Rows) -> bool:
    return are_shares(rows.values) and rows.width != 1 and bool((abs(_sums(rows) - 1) <= _SLACK).all())


def as_logarithms(numbers: Numbers) -> Numbers:
    @np.errstate(all="ignore")
    def logarithms(rows: Rows) -> Rows:
        if (outside := rows.values[(rows.values < 0) | (rows.values > 1)]).size:
            raise InputError(f"--from probs needs values from 0 to 1, not {outside[0]:g}.")
        if rows.values.size and (off := abs((sums := _sums(rows)) - 1) > 5 * _SLACK).any():
            raise InputError(
                f"--from probs needs rows that sum to 1, not to {sums[off][0]:.4g}.",
                "Add the rest as one more entry.",
            )
        return rows._replace(values=np.log(rows.values, dtype=np.float64))

    return numbers._replace(blocks=map(logarithms, numbers.blocks), array=None)


def beside_first_class(column: Array, are_probabilities: bool) -> Array:
    """A binary classifier's one output as two: sigmoid(z) is the softmax of (0, z)."""
    second = as_floats(column).astype(np.float64)
    return np.column_stack([1 - second if are_probabilities else np.zeros_like(second), second])


@np.errstate(all="ignore")
def are_log_distributions(x: Array) -> bool:
    """Whether each row is a whole log-softmax, to bfloat16's precision."""
    return bool((abs(np.exp(x.astype(np.float64)).sum(axis=1) - 1) < 0.01).all())
