"""The verdict that `lab chain` and `lab gradients` share. It always sets layer 1 against the last."""

import numpy as np

from actcli.phrases import number, times
from actcli.rows import Array

_STEEP = 1.5  # growth or shrinkage from one layer to the next
_COMPOUNDED = 10  # what a gentler factor must come to, over all the layers, to count


def _trend(factor: float, ratio: float) -> str:
    if factor < 1 / _STEEP:
        return "vanishes"
    if factor > _STEEP:
        return "explodes"
    if ratio < 1 / _COMPOUNDED:
        return "vanishes slowly"
    if ratio > _COMPOUNDED:
        return "explodes slowly"
    return "holds up"


def first_against_last(gradients: Array) -> str:
    first, last = abs(gradients[[0, -1]]).tolist()
    if first == 0:
        return "layer 1 gets none"
    if last == 0:
        return f"layer {len(gradients)} gets none"
    return f"layer 1 gets {times(first / last)} that of layer {len(gradients)}"


def depth_verdict(gradients: Array, blocked: bool) -> str:
    """What the gradients' sizes, first layer to last, show. `blocked` tells a true 0 from an underflow."""
    first, last = abs(gradients[[0, -1]]).tolist()
    if not np.isfinite(gradients).all():
        return "the network explodes until it overflows float64"
    if first == 0:
        cause = "a factor on the way is 0" if blocked else "it vanishes until it underflows float64"
        return f"no gradient reaches layer 1, as {cause}"
    if len(gradients) == 1:
        return "one layer has no depth for the gradient to cross"
    if last == 0:
        return first_against_last(gradients)
    root = 1 / (len(gradients) - 1)
    factor = first**root / last**root  # the geometric mean; the ratio itself may overflow
    return (
        f"the gradient {_trend(factor, first / last)}: {first_against_last(gradients)}, "
        f"a factor of {number(factor, 3)} for each layer"
    )
