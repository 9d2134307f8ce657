"""How two functions differ, and what each costs."""

import math
import time
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.precision import BLOCK
from actcli.core.formula.tree import Node, node
from actcli.curves.places import evaluate
from actcli.curves.shape import shape_of
from actcli.rows import Span

_SAME = 1e-11  # gaps that differ by less than this share are as large as each other


class Gap(NamedTuple):
    size: float  # NaN if it is not determined
    x: float = 0.0
    mirrored: bool = False  # the same gap stands at −x
    sampled: tuple[Span, ...] = ()  # where only samples say that there is no larger one


def difference(function: Activation, baseline: Activation) -> Node:
    return node("sub", function.expression.root, baseline.expression.root)


def largest_gap(function: Activation, baseline: Activation, span: Span) -> Gap:
    """The greatest |f − g| on a span. It is at a turn, a join or an end, or is a limit beside a join."""
    if function.expression.root is baseline.expression.root:
        return Gap(0.0)
    shape = shape_of(root := difference(function, baseline), span)
    sizes = [(abs(y), knot.x) for knot in shape.knots for y in knot[1:] if not math.isnan(y)]
    if span[0] <= 0 <= span[1] and math.isfinite(at_zero := abs(float(evaluate(root, [0.0])[0]))):
        sizes.append((at_zero, 0.0))
    size, doubts = max(sizes, default=(math.nan,))[0], shape.slope.doubts
    if math.isnan(size) or not all(shape.stays_within(0, each, -size, size) for each in doubts.unknown):
        return Gap(math.nan)
    places = [x for each, x in sizes if each >= size * (1 - _SAME)]
    x = min(places, key=lambda x: (abs(x), -x))
    is_mirrored = x != 0 and any(math.isclose(other, -x, rel_tol=_SAME) for other in places)
    sampled = tuple(each for each in doubts.sampled if not shape.stays_within(0, each, -size, size))
    return Gap(size, abs(x) if is_mirrored else x, is_mirrored, sampled)


@np.errstate(all="ignore")
def nanoseconds_per_value(function: Activation) -> float:
    """The best of several runs in plain float64, as a network would run it."""
    x = np.random.default_rng(0).normal(size=BLOCK)
    timings = []
    for _ in range(60):
        start = time.perf_counter_ns()
        function.estimate(x, 0)
        timings.append(time.perf_counter_ns() - start)
    return min(timings) / BLOCK
