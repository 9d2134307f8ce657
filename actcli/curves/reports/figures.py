"""A function's properties, as columns for programs and in words for people."""

import math
from typing import Any

from actcli.core.activation import Activation
from actcli.core.decimals import with_exact_decimals
from actcli.curves.crossings import Run
from actcli.curves.floats import WHOLE_LINE
from actcli.curves.moments import STANDARD, Normal, moments_of
from actcli.curves.properties import Properties
from actcli.curves.saturation import tails_of
from actcli.phrases import intervals, number
from actcli.rows import Span

UNKNOWN = "not determined"
_MOST_LISTED = 6


def as_described(function: Activation) -> Activation:
    """The catalogue's own definitions already have exact decimals."""
    return with_exact_decimals(function) if function.source else function


def footnotes(normal: Normal, span: Span | None = None) -> list[str]:
    inputs = f"N({number(normal.mean)}, {number(normal.deviation)}²)"
    notes = [
        "Saturates: the slope stays under 1% of its greatest size (of 1, if unbounded).",
        "Means, variance and init gain, 1/√E[f(z)²], are for z from N(0, 1)."
        if normal == STANDARD
        else f"Means and variance are for z from {inputs}, and init gain for N(0, 1).",
    ]
    if span:
        notes.append(f"The other figures are for x from {number(span[0])} to {number(span[1])}.")
    return notes


class Figures:
    def __init__(self, properties: Properties, normal: Normal) -> None:
        self.properties, root = properties, properties.function.expression.root
        self._moments = moments_of(root, normal)
        self._gain = (self._moments if normal == STANDARD else moments_of(root, STANDARD)).gain

    @property
    def sampled(self) -> tuple[Span, ...]:
        found, stretches = self.properties, self.properties.doubts.sampled
        is_throughout = found.period and sum(high - low for low, high in stretches) > found.period.length
        return (WHOLE_LINE,) if is_throughout else stretches

    def first_columns(self) -> dict[str, Any]:
        found = self.properties
        values, (slope, slope_at) = found.range, found.steepest or (None, None)
        has_a_first = found.extrema and not found.shape.slope.doubts.unknown
        extremum_x, extremum_y, _ = found.extrema[0] if has_a_first else (None, None, None)
        tails = tails_of(found.saturation or [])
        return {
            "function": found.function.label,
            "min": values[0].low if values else None,
            "max": values[-1].high if values else None,
            "limit_left": found.limits[0],
            "limit_right": found.limits[1],
            "corners": self._corners(),
            "extremum_x": extremum_x,
            "extremum_y": extremum_y,
            "max_slope": slope,
            "max_slope_x": slope_at,
            "monotone": found.monotone,
            "zero_centred": self._moments.zero_centred,
            "saturates_below": tails.below,
            "saturates_above": tails.above,
            "mean": self._moments.mean,
            "gain": self._gain,
        }

    def flat_middle(self) -> dict[str, float | None]:
        middles = [run for run in self.properties.saturation or () if math.isfinite(run.last - run.first)]
        return {
            "flat_from": middles[0].first if middles else None,
            "flat_to": middles[0].last if middles else None,
        }

    def spreads(self) -> dict[str, float | None]:
        return {"variance": self._moments.variance, "mean_square_slope": self._moments.mean_square_slope}

    def in_words(self, digits: int) -> dict[str, str]:
        def say(value: float | None) -> str:
            return UNKNOWN if value is None else number(value, digits)

        def limit_in_words(limit: float, is_in_reach: bool) -> str:
            return say(limit) if not math.isnan(limit) else "none found" if is_in_reach else "undefined"

        found, moments = self.properties, self._moments
        slope, slope_at = found.steepest or (None, None)
        extrema = {
            x: f"{'min' if is_least else 'max'} {say(y)} at {say(x)}" for x, y, is_least in found.extrema
        }
        ends = ", ".join(map(number, found.span or (-math.inf, math.inf))).replace("-∞", "−∞")
        return {
            "range": UNKNOWN if found.range is None else intervals(found.range, digits),
            f"limits at {ends}": ", ".join(map(limit_in_words, found.limits, found.reaches_ends)),
            "corners": self._corners() or "none",
            "extrema": self._listed(extrema, found.shape.slope.doubts.unknown) or "none",
            "greatest slope": say(slope) + ("" if slope_at is None else f" at {say(slope_at)}"),
            "monotone": _yes_or_no(found.monotone),
            "zero-centred": _yes_or_no(moments.zero_centred),
            "saturates": self._saturation(),
            "mean output": say(moments.mean),
            "variance": say(moments.variance),
            "mean square slope": say(moments.mean_square_slope),
            "init gain": say(self._gain),
        }

    def _listed(self, texts: dict[float, str], unknown: tuple[Span, ...]) -> str:
        """Those nearest 0, and a mark if there are more or may be."""
        if not texts:
            return UNKNOWN if unknown else ""
        has_more = unknown or self.properties.period or len(texts) > _MOST_LISTED
        nearest = sorted(sorted(texts, key=abs)[:_MOST_LISTED])
        return "; ".join([texts[x] for x in nearest] + ["…"] * bool(has_more))

    def _corners(self) -> str:
        texts = {
            value.x: f"{'jump at ' * value.is_jump}{number(value.x)}: "
            + ("no slope" if math.isnan(slope.at) else f"slope {number(slope.at)}")
            for value, slope in self.properties.corners
        }
        return self._listed(texts, self.properties.shape.pieces.doubts.unknown)

    def _saturation(self) -> str:
        if (stretches := self.properties.saturation) is None:
            return UNKNOWN
        below, above = tails_of(stretches)
        if below == math.inf:
            return "everywhere"
        texts = [f"x {sign} {number(x, 4)}" for sign, x in (("<", below), (">", above)) if x is not None]
        if below is not None and above is not None and number(-below, 4) == number(above, 4):
            texts = [f"|x| > {number(above, 4)}"]
        texts += [_middle(run) for run in stretches if math.isfinite(run.last - run.first)]
        has_more = len(texts) > _MOST_LISTED or (texts and self.properties.period)
        return ", ".join(texts[:_MOST_LISTED] + ["…"] * bool(has_more)) or "no"


def _middle(stretch: Run) -> str:
    first, last = (number(x if abs(x) > 1e-322 else 0, 4) for x in stretch[1:])
    return f"|x| < {last}" if first == f"-{last}" else f"{first} < x < {last}"


def _yes_or_no(answer: bool | None) -> str:
    return UNKNOWN if answer is None else "yes" if answer else "no"
