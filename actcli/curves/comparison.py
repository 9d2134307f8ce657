"""How two functions differ, and what each costs."""

import math
import time
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.precision import BLOCK
from actcli.core.decimals import with_exact_decimals
from actcli.core.formula.tree import Node, node
from actcli.curves.greatest import greatest_value
from actcli.curves.places import evaluate
from actcli.curves.shape import shape_of
from actcli.rows import Span


class Gap(NamedTuple):
    size: float  # NaN if it is not determined
    x: float = 0.0
    mirrored: bool = False  # the same gap stands at −x
    sampled: tuple[Span, ...] = ()  # where only samples say that there is no larger one


def difference(function: Activation, baseline: Activation) -> Node:
    """Beside a formula all decimals are exact, so that max(x, 0.01x) is leaky_relu, and 0.1x is x/10."""
    if function.source or baseline.source:
        function, baseline = with_exact_decimals(function), with_exact_decimals(baseline)
    return node("sub", function.expression.root, baseline.expression.root)


def largest_gap(function: Activation, baseline: Activation, span: Span) -> Gap:
    """The greatest |f − g| on a span."""
    root = difference(function, baseline)
    return Gap(0.0) if root.args[0] is root.args[1] else greatest_size(root, span)


def greatest_size(root: Node, span: Span) -> Gap:
    value, reached, _, sampled = greatest_value(shape_of(root, span))
    if math.isnan(value):
        return Gap(math.nan)
    places = [x for x, _ in reached]
    if span[0] < 0 < span[1] and abs(evaluate(root, [0.0])[0]) == abs(value):  # as on a level stretch
        places.append(0.0)
    x = min(places, key=lambda x: (abs(x), -x))
    is_mirrored = x != 0 and any(math.isclose(other, -x, rel_tol=1e-12) for other in places)
    return Gap(abs(value), abs(x) if is_mirrored else x, is_mirrored, sampled)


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
