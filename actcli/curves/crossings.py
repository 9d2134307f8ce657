"""Finding, to the last float, each place where something about a function changes."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.wide import Array
from actcli.curves.floats import cut, steps_between

Classify = Callable[[Array], Array]  # gives each x a class, such as a sign. NaN is a class too.

_ROUNDS = 4  # two points may have several changes between them, as from − through 0 to +
BATCH = 256  # so many points take hardly longer than one


def _same(a: Array, b: Array) -> Array:
    same: Array = (a == b) | ((a != a) & (b != b))
    return same


class Run(NamedTuple):
    """Points of one class."""

    kind: float
    first: float
    last: float


def refine(classify: Classify, x: Array, classes: Array, batch: int = BATCH) -> tuple[Array, Array]:
    """Add to sorted points until the class changes only between neighbouring floats. Gives both.

    Where they reach across 0, that must be one of them.
    """
    for _ in range(_ROUNDS):
        at = np.flatnonzero(~_same(classes[1:], classes[:-1]) & (steps_between(x[:-1], x[1:]) > 1))
        if not at.size:
            break
        low, high, after = _bisect(classify, x[at], x[at + 1], classes[at], classes[at + 1], batch)
        x, kept = np.unique(np.concatenate([x, low, high]), return_index=True)
        classes = np.concatenate([classes, classes[at], after])[kept]
    return x, classes


def _bisect(
    classify: Classify, low: Array, high: Array, before: Array, after: Array, batch: int
) -> tuple[Array, Array, Array]:
    """The floats on either side of each first change, and the class after it."""
    while (widest := steps_between(low, high).max()) > 1:
        points, each = cut(low, high, int(min(max(batch // len(low), 2), widest))), np.arange(len(low))
        inner = classify(points[:, 1:-1].reshape(-1)).reshape(len(low), -1)
        count = np.logical_and.accumulate(_same(inner, before[:, None]), axis=1).sum(axis=1)
        low, high, after = points[each, count], points[each, count + 1], np.c_[inner, after][each, count]
    return low, high, after


def runs(x: Array, classes: Array) -> Iterator[Run]:
    starts = np.flatnonzero(np.concatenate([[True], ~_same(classes[1:], classes[:-1])]))
    for start, stop in zip(starts, [*starts[1:], len(x)], strict=True):
        yield Run(float(classes[start]), float(x[start]), float(x[stop - 1]))
