"""Where a search has no proof."""

import math
from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

from actcli.rows import Span


class Doubts(NamedTuple):
    sampled: tuple[Span, ...] = ()
    faint: tuple[Span, ...] = ()  # sampled too, but proved to be under 1e-290 in size
    unknown: tuple[Span, ...] = ()  # with more waves than samples can follow, or no value that can be settled

    def __or__(self, other: "Doubts") -> "Doubts":
        return Doubts(*(united((*mine, *theirs)) for mine, theirs in zip(self, other, strict=True)))


def united(stretches: Iterable[Span]) -> tuple[Span, ...]:
    """In order, with those that overlap joined."""
    union: list[Span] = []
    for low, high in sorted(stretches):
        if union and low <= union[-1][1]:
            union[-1] = union[-1][0], max(high, union[-1][1])
        else:
            union.append((low, high))
    return tuple(union)


def without(stretches: Iterable[Span], gaps: Sequence[Span]) -> list[Span]:
    """What is left of some stretches outside some sorted gaps."""
    kept = zip([-math.inf, *(high for _, high in gaps)], [*(low for low, _ in gaps), math.inf], strict=True)
    parts = ((max(a[0], b[0]), min(a[1], b[1])) for a, b in product(stretches, list(kept)))
    return [(low, high) for low, high in parts if low < high]
