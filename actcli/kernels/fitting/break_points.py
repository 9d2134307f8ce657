"""Where to cut a range into pieces.

A piece's error never falls as it grows. So the fewest pieces within an error come from making each as long as
it can be, and the best pieces of a count come from the least error for which so many are enough.
"""

import math
from collections.abc import Callable
from functools import cache
from itertools import pairwise

from actcli.kernels.fitting.forms import Degrees
from actcli.rows import Span

TOLERANCE = 1.5e-3  # of the error
_MOST_TRIES = 60
_LONGEST_STRIDE = math.log(1000)
_BREAK_DIGITS = 5  # after the point, and more for a piece that is narrower than 1


class Cutter:
    """`error_on` gives the least error of one piece, and any under `floor` is as good as none."""

    def __init__(
        self, error_on: Callable[[Span], float], span: Span, degrees: Degrees, jumps: list[Span], floor: float
    ) -> None:
        self._error_on, self._span, self._jumps, self._floor = cache(error_on), span, jumps, floor
        self._power = sum(degrees) + 1  # of its width, as which the error of a narrow piece goes
        self._earlier: tuple[float, list[Span]] = (1.0, [])  # the last cover, which guides the next

    def fewest(self, allowed: float, most: int) -> int | None:
        pieces = self._cover(allowed, most)
        return len(pieces) if self._error_on(pieces[-1]) <= allowed else None

    def best(self, count: int, joins: list[float]) -> list[Span]:
        """Fewer than that count if they leave no error, as two do for relu."""
        if self._error_on(self._span) <= self._floor:
            return [self._span]
        if (exact := self._exact_pieces(joins)) and len(exact) <= count:
            return exact
        covers = [[self._span]]

        def share_needed(strictness: float) -> float:
            covers.append(pieces := self._cover(1 / strictness, count))
            last = (self._error_on(pieces[-1]) * strictness) ** (1 / self._power)
            return float((len(pieces) - 1 + last) / count)

        whole = self._error_on(self._span)
        closeness = min(1, 4 / count) * TOLERANCE / self._power
        guess = min(count**self._power / whole, 1 / self._floor)
        _greatest_passing(share_needed, guess, 1 / self._floor, 1 / self._power, closeness, 2 * TOLERANCE)
        pieces = min(covers, key=lambda pieces: max(map(self._error_on, pieces)))
        while len(pieces) < count and self._error_on(worst := max(pieces, key=self._error_on)) > self._floor:
            middle, at = worst[0] / 2 + worst[1] / 2, pieces.index(worst)  # the tolerance left some to spare
            pieces[at : at + 1] = (worst[0], middle), (middle, worst[1])
        return pieces

    def _exact_pieces(self, joins: list[float]) -> list[Span]:
        """The fewest that break only at joins and leave no error; none if they do leave some."""
        beside = {x for jump in self._jumps for x in jump}
        cuts = sorted([*self._jumps, *((x, x) for x in joins if x not in beside)])
        pieces: list[Span] = []
        for (_, low), (high, _) in pairwise([(0.0, self._span[0]), *cuts, (self._span[1], 0.0)]):
            if self._error_on((low, high)) > self._floor:
                return []
            goes_on = pieces and self._error_on((pieces[-1][0], high)) <= self._floor
            pieces.append((pieces.pop()[0] if goes_on else low, high))
        return pieces

    def _cover(self, allowed: float, most: int) -> list[Span]:
        """Each piece but the last is as long as that error lets it be."""
        (start, stop), pieces = self._span, list[Span]()
        earlier_error, earlier = self._earlier
        growth, width = (allowed / earlier_error) ** (1 / self._power), (stop - start) / most
        while len(pieces) < most - 1:
            width = next(((b - a) * growth for a, b in earlier if start < a / 2 + b / 2), width)
            piece, following = self._longest(start, allowed, width)
            if following is None:
                break
            pieces.append(piece)
            start, width = following, piece[1] - piece[0] or width
        self._earlier = allowed, pieces
        return [*pieces, (start, stop)]

    def _longest(self, start: float, allowed: float, guess: float) -> tuple[Span, float | None]:
        """The piece, and where the next one starts."""
        ahead = (jump for jump in self._jumps if jump[0] >= start)
        blocking = (jump for jump in ahead if self._error_on((start, jump[1])) > allowed)
        stop, following = next(blocking, (self._span[1], None))

        def end_at(width: float) -> float:
            end = round(start + width, _BREAK_DIGITS - math.floor(math.log10(min(width, 1))))
            return stop if width >= stop - start else min(end, stop)

        def share_of_error(width: float) -> float:
            return self._error_on((start, end_at(width))) / allowed

        if start == stop:
            return (start, stop), following
        fineness = TOLERANCE / self._power / max(stop - start, 1) / 2
        end = end_at(_greatest_passing(share_of_error, guess, stop - start, self._power, TOLERANCE, fineness))
        return (start, end), following if end == stop else end


def _greatest_passing(
    share_at: Callable[[float], float],
    guess: float,
    most: float,
    power: float,
    closeness: float,
    fineness: float,
) -> float:
    """The greatest argument up to `most` at which a rising share is at most 1.

    It stops once the share is within `closeness` of 1, or the argument is known to a share of `fineness`.
    The share goes roughly as a power of the argument, so this is a secant method on logarithms.
    """
    low, high, aim = 0.0, math.inf, math.log1p(-closeness / 2)
    at, slope, before = min(guess, most), power, None
    for tries in range(_MOST_TRIES):
        share = share_at(at)
        low, high = (at, high) if share <= 1 else (low, at)
        if 1 - closeness <= share <= 1 or low == most or high <= low * (1 + fineness):
            break
        here = math.log(at), math.log(max(share, 1e-300))
        if before and here[0] != before[0]:
            slope = max((here[1] - before[1]) / (here[0] - before[0]), power / 100)
        stride = min(max((aim - here[1]) / slope, -_LONGEST_STRIDE), _LONGEST_STRIDE)
        at, before = min(at * math.exp(stride), most), here
        if 0 < low < high < math.inf and (not low < at < high or (tries > 4 and tries % 2)):
            at = math.sqrt(low) * math.sqrt(high)
    return low or at
