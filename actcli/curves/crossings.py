"""Finding, to the last float, each place where something about a function changes."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.wide import Array

Classify = Callable[[Array], Array]  # gives each x a class, such as a sign. NaN is a class too.

_ROUNDS = 4  # two samples may have several changes between them, as from − through 0 to +
_MOST_CHANGES = 4000


def _ordinals(x: Array) -> Array:
    """Each float's place among all floats."""
    return np.where(x < 0, -abs(x).view(np.int64), abs(x).view(np.int64))


def _floats(ordinals: Array) -> Array:
    floats: Array = np.copysign(abs(ordinals).view(np.float64), ordinals)
    return floats


def _same(a: Array, b: Array) -> Array:
    same: Array = (a == b) | ((a != a) & (b != b))
    return same


class Run(NamedTuple):
    """Samples of one class."""

    kind: float
    first: float
    last: float


def with_zero(x: Array) -> Array:
    """Sorted samples with 0 among them, which also keeps differences of ordinals from overflowing."""
    return np.union1d(x, [0.0]) if x[0] < 0 < x[-1] else x


def refine(classify: Classify, x: Array, classes: Array | None = None) -> tuple[Array, Array]:
    """Add to sorted samples until the class changes only between neighbouring floats. Gives both."""
    if classes is None:
        classes = classify(x := with_zero(x))
    for _ in range(_ROUNDS):
        places = _ordinals(x)
        at = np.flatnonzero(~_same(classes[1:], classes[:-1]) & (np.diff(places) > 1))[:_MOST_CHANGES]
        if not at.size:
            break
        new = _floats(np.concatenate(_bisect(classify, places[at], places[at + 1], classes[at])))
        x, kept = np.unique(np.concatenate([x, new]), return_index=True)
        classes = np.concatenate([classes, classify(new)])[kept]
    return x, classes


def _bisect(classify: Classify, low: Array, high: Array, kinds: Array) -> tuple[Array, Array]:
    cuts = min(max(256 // len(low), 2), 16)
    shares, each = np.arange(1, cuts) / cuts, np.arange(len(low))
    while (high - low).max() > 1:
        inner = low[:, None] + ((high - low)[:, None] * shares).astype(np.int64)
        alike = _same(classify(_floats(inner.reshape(-1))).reshape(inner.shape), kinds[:, None])
        count = np.logical_and.accumulate(alike, axis=1).sum(axis=1)
        points = np.column_stack([low, inner, high])
        low, high = points[each, count], points[each, count + 1]
    return low, high


def runs(x: Array, classes: Array) -> Iterator[Run]:
    starts = np.flatnonzero(np.concatenate([[True], ~_same(classes[1:], classes[:-1])]))
    for start, stop in zip(starts, [*starts[1:], len(x)], strict=True):
        yield Run(float(classes[start]), float(x[start]), float(x[stop - 1]))


def with_neighbours(x: Array, points: list[float]) -> Array:
    """Add some points to the samples, each with its two neighbouring floats, within the samples' range."""
    with np.errstate(all="ignore"):
        more = np.concatenate([np.nextafter(points, -np.inf), points, np.nextafter(points, np.inf)])
    return np.union1d(x, more[(more >= x[0]) & (more <= x[-1])] + 0.0)
