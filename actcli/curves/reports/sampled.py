"""Saying where a statement rests on samples."""

from collections.abc import Iterable

from actcli.curves.cells import FAR
from actcli.phrases import number
from actcli.rows import Span

_MOST_NAMED = 3
_TOO_NARROW = 2.0**-40  # for the size of x, or for 1: such a stretch is not worth a line


def rests_on_samples(sampled: Iterable[Span], subject: str = "this rests") -> list[str]:
    """A sentence, or none if all is proved. The nearest stretches are joined, to keep it short."""
    stretches = sorted(
        (low, high)
        for low, high in sampled
        if high / 2 - low / 2 > max(abs(low), abs(high), 1) * _TOO_NARROW
        and low < FAR / 2
        and high > -FAR / 2
    )
    joined: list[Span] = []
    for low, high in stretches:
        if joined and low - joined[-1][1] <= max(abs(low), _TOO_NARROW) * 0.01 + _TOO_NARROW:
            low, high = joined[-1][0], max(high, joined.pop()[1])
        joined.append((low, high))
    if len(joined) > _MOST_NAMED:
        below, above = ([each for each in joined if (each[0] < 0) == side] for side in (True, False))
        joined = [(side[0][0], side[-1][1]) for side in (below, above) if side]
    places = " and ".join(", ".join(map(_in_words, joined)).rsplit(", ", 1))
    return [f"For {places}, {subject} on samples."] if joined else []


def _in_words(stretch: Span) -> str:
    low, high = (number(x, 4) for x in stretch)
    if stretch[0] < -FAR:
        return "all x" if stretch[1] > FAR else f"x < {high}"
    return f"x > {low}" if stretch[1] > FAR else f"x near {low}" if low == high else f"{low} < x < {high}"
