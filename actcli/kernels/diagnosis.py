"""What the pattern of a kernel's errors says of their cause, where that pattern is clear."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.arithmetic.wide import Array
from actcli.core.functions.catalogue import AnyFunction
from actcli.kernels.error_profile import Bins
from actcli.kernels.judge import Judge
from actcli.kernels.tally import Tally
from actcli.rows import Span

_TAIL_FROM = 4  # no exponential overflows any format nearer to 0 than this
_AT_A_ROOT = 0.1  # of the root's size, or of 1: how near to it the worst error must be
_SOARING = 16  # times the ULPs further off
_ROUNDINGS = 64  # ULPs of the function's size around a root, which is all that cancellation can lose there


class Cause(NamedTuple):
    kind: str  # special, subnormal, tail or root
    count_over: int  # how many failures it accounts for
    x: float = math.nan  # where the tail begins, or the root


def likely_causes(tally: Tally, judge: Judge, function: Activation | None) -> Iterator[Cause]:
    """Without an elementwise function of x alone, the place of an error says nothing."""
    if tally.special_over:
        yield Cause("special", tally.special_over)
    bins = tally.profile.bins
    is_open = bins.over > 0
    if function and (bins.subnormal < bins.over).any():
        for cause, accounted in [*_tails(bins), *_roots(bins, function, judge.out_format, tally.inputs)]:
            if (accounted := accounted & is_open).any():
                yield cause._replace(count_over=int(bins.over[accounted].sum()))
                is_open &= ~accounted
    is_subnormal = is_open & (bins.subnormal == bins.over)
    # Among errors that have no known cause, the subnormal ones are most likely more of the same.
    if is_open.any() and (is_subnormal == is_open).all():
        yield Cause("subnormal", int(bins.over[is_subnormal].sum()))


def _tails(bins: Bins) -> Iterator[tuple[Cause, Array]]:
    """Results that are sound up to some x, and 0, infinite or NaN from there on. Cancellation is gradual."""
    for side in (-1, 1):
        at = np.flatnonzero(side * bins.x >= 1)[::side]  # outward
        tail = bins.take(at)
        if not tail.collapsed.any():
            continue
        first = int((tail.collapsed > 0).argmax())
        is_abrupt = (tail.collapsed == tail.over)[max(first - 3, 0) :].all()
        goes_on = (tail.over[first + 1 : first + 2] * 2 > tail.values[first + 1 : first + 2]).all()
        if is_abrupt and goes_on and tail.first_failure[first] >= _TAIL_FROM:
            yield (
                Cause("tail", 0, side * float(tail.first_failure[first])),
                np.isin(np.arange(len(bins.x)), at[first:]),
            )


def _roots(
    bins: Bins, function: Activation, number_format: NumberFormat, inputs: Span
) -> Iterator[tuple[Cause, Array]]:
    """Errors that are small beside the function's size, peak at a root, and end not far from it."""
    from actcli.curves.zeros import zeros_of

    span = max(inputs[0] - 1, -1000.0), min(inputs[1] + 1, 1000.0)
    if span[0] >= span[1] or not ((bins.over > 0) & np.isfinite(bins.max_ulp)).any():
        return
    for root, *_ in zeros_of(function.expression.root, span).points[:50]:
        reach = max(abs(root), 1)
        distance = abs(bins.x - root) / reach
        near = bins.take((distance <= 1) & (bins.over > 0))
        if not near.x.size or (bins.over[(distance > 1) & (distance < 1.5)]).any():
            continue
        size = np.nanmax(abs(function.to_nine_digits(root + reach * np.linspace(-1, 1, 9), 0)), initial=0)
        is_rounding = near.max_abs.max() <= _ROUNDINGS * number_format.ulp(np.array(max(size, 1)))
        further = float(bins.max_ulp[(distance > 0.5) & (distance <= 1)].max(initial=1))
        soars = near.max_ulp.max() >= _SOARING * further
        if is_rounding and soars and abs(near.x[near.max_ulp.argmax()] - root) <= _AT_A_ROOT * reach:
            yield Cause("root", 0, root), distance <= 1


def past_the_range(tally: Tally, judge: Judge, function: AnyFunction | None) -> Iterator[tuple[float, float]]:
    """Each output that lies beyond all the function's values, with the end of the range that it passes.

    Past an end that the format cannot hold, such as gelu's minimum, the tolerance is allowed first.
    """
    if function is None or not tally.has_outputs_past_the_truth:
        return
    number_format = judge.out_format
    for side, got, end in zip((-1, 1), tally.outputs, _range_of(function), strict=True):
        if math.isfinite(end) and math.isfinite(got):
            held, ulp = (float(each(np.array(end))) for each in (number_format.round, number_format.ulp))
            if side * (got - held) > (0 if held == end else judge.tolerance.ulps * ulp):
                yield got, end


def _range_of(function: AnyFunction) -> Span:
    if not isinstance(function, Activation):
        return (0, 1) if function.sums_to_one else (-math.inf, 0)
    from actcli.curves.properties import Properties

    parts = Properties(function).range
    return (parts[0].low, parts[-1].high) if parts else (-math.inf, math.inf)
