"""Where a search has no proof."""

from typing import NamedTuple

from actcli.rows import Span


class Doubts(NamedTuple):
    sampled: tuple[Span, ...] = ()
    faint: tuple[Span, ...] = ()  # sampled too, but proved to be under 1e-290 in size
    unknown: tuple[Span, ...] = ()  # with more waves than samples can follow, or no value that can be settled

    def __or__(self, other: "Doubts") -> "Doubts":
        return Doubts(*(tuple(sorted({*mine, *theirs})) for mine, theirs in zip(self, other, strict=True)))
