"""A Chart drawn with characters."""

import math
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from uniplot import plot_to_string

from actcli.report import Chart, Panel, Series
from actcli.rows import Array, Span
from actcli.write.overlaps import turns_on_top
from actcli.write.palette import TERMINAL_COLOURS
from actcli.write.screen import BOLD, DIM, Screen, pad, width_of

_MARKS = "*o+x#~%=@&"
_ASCII_FRAME = str.maketrans("┌┐└┘─│", "++++-|")
_WIDEST = 110
_SMALL_WIDTH, _SMALL_HEIGHT = 38, 9


def draw(chart: Chart, screen: Screen) -> None:
    panels = chart.panels
    screen.add(screen.paragraph(chart.title, BOLD))
    across = max(min((screen.width + 2) // (_SMALL_WIDTH + 2), len(panels)), 1)
    width = min((screen.width + 2) // across - 2, _WIDEST)
    height = _SMALL_HEIGHT if len(panels) > 1 or panels[0].small else max(min(screen.height - 8, 17), 5)
    for start in range(0, len(panels), across):
        drawn = [
            _panel(panel, screen, width, height, chart.has_legend) for panel in panels[start : start + across]
        ]
        screen.add(["  ".join(pad(line, width) for line in row) for row in zip_longest(*drawn, fillvalue="")])


class _Axis(NamedTuple):
    """We label the axes ourselves: uniplot rounds a tick at 0.75 to 0.8, and spells 1e300 out."""

    low: float
    high: float
    ticks: dict[float, str]

    def fraction(self, values: Array | float) -> Array:
        return np.divide(np.subtract(values, self.low), self.high - self.low)

    def cells(self, count: int, dots: int) -> dict[int, str]:
        """Each tick's label by the cell that it falls in, where a cell is so many dots long."""
        places = {
            round(float(self.fraction(at)) * (count * dots - 1)): text for at, text in self.ticks.items()
        }
        return {place // dots: text for place, text in places.items()}


def _axis(values: Sequence[Array], given: Span | None, most_ticks: int, log: bool = False) -> _Axis:
    finite = np.concatenate([each[np.isfinite(each)] for each in values])
    low, high = given or ((float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0))
    if high - low <= max(abs(high) * 1e-14, 1e-300):
        low, high = low - max(abs(low), 1), high + max(abs(low), 1)
    least = (high - low) / most_ticks
    exponent = math.floor(math.log10(least))
    multiples = (1, 2, 5, 10) if log else (1, 2, 2.5, 5, 10)
    step = next(size for multiple in multiples if (size := multiple * 10.0**exponent) >= least)
    step = max(step, 1) if log and high - low > 1.5 else step
    slack = 1e-9 if given else 0.3  # stretch to a round number that is nearly reached
    ticks = [k * step for k in range(math.ceil(low / step - slack), math.floor(high / step + slack) + 1)]
    digits = max(math.floor(math.log10(max(abs(low), abs(high)))) - exponent + 2, 4)
    labels = {
        at: (f"1e{at:g}" if step >= 1 else f"{10**at:.3g}") if log else f"{at:.{digits}g}" for at in ticks
    }
    return _Axis(min(low, *ticks, high), max(high, *ticks, low), labels)


def _panel(panel: Panel, screen: Screen, width: int, height: int, has_legend: bool) -> list[str]:
    series = [each for each in panel.series if each.colour is not None or each.kind == "tangent"]

    with np.errstate(all="ignore"):
        scale = np.log10 if panel.log_y else np.array
        xs, ys = [np.asarray(each.x) for each in series], [scale(each.y) for each in series]
        y_span = panel.y_span and (float(scale(panel.y_span[0])), float(scale(panel.y_span[1])))
        x_axis = _axis(xs, panel.x_span, max(width // 14, 2))
        y_axis = _axis(ys, y_span, 6 if panel.log_y else 4, panel.log_y)
        width = max(width - 3 - max(map(len, y_axis.ticks.values()), default=0), 10)
        # A turn is three whole characters, since a later curve replaces all the dots of one that it touches.
        turns = turns_on_top(panel._replace(series=series), 0.2 / height, turns=width / 3, inset=0.09)
        layers = [*reversed(range(len(series))), *turns]  # the first curve on top, then each in its turn
        xs = [*reversed(xs), *(x for x, _ in turns.values())]
        ys = [*reversed(ys), *(scale(y) for _, y in turns.values())]
        heights = [
            np.where((y >= y_axis.low) & (y <= y_axis.high), y_axis.fraction(y), np.nan).round(6) for y in ys
        ]

    # Where colour cannot tell curves apart, marks must.
    by_colour = screen.has_colour and len(series) <= len(TERMINAL_COLOURS)
    dotted = screen.has_unicode and (len(series) == 1 or by_colour)
    colours = [TERMINAL_COLOURS[i % len(TERMINAL_COLOURS)] for i in range(len(series))]
    marks = ["⣿" if dotted else _MARKS[i % len(_MARKS)] for i in range(len(series))]
    drawn = [i for i in range(len(layers)) if np.isfinite(heights[i]).any()]
    owners = [layers[i] for i in drawn]
    picture = plot_to_string(
        [heights[i] for i in drawn] or [[-1]],
        [x_axis.fraction(xs[i]).round(6) for i in drawn] or [[-1]],
        **{"x_min": 0, "x_max": 1, "y_min": 0, "y_max": 1, "x_labels": False, "y_labels": False},
        x_gridlines=[],  # they would hide a step
        y_gridlines=[],
        lines=[series[i].kind in ("line", "tangent") for i in owners],
        color=[colours[i] for i in owners] if screen.has_colour and drawn else False,
        character_set="braille" if dotted else "ascii",
        force_ascii_characters=[marks[i] for i in owners] or [" "],
        width=width,
        height=height,
    )
    lines = (picture if screen.has_unicode else picture.translate(_ASCII_FRAME)).split("\n")
    for row, label in y_axis.cells(height, 4 if dotted else 1).items():
        lines[height - row] += f" {label}"
    lines.append(_ruler(x_axis.cells(width, 2 if dotted else 1), width + 2))
    is_captioned = panel.y_caption or panel.x_label not in ("", "x")
    caption = f"{panel.y_caption or 'y'} against {panel.x_label or 'x'}" if is_captioned else ""
    legend = _legend(series, marks, colours, screen, width) if has_legend else []
    return [
        *screen.paragraph(panel.title, BOLD, width),
        *lines,
        *legend,
        *screen.paragraph(caption, DIM, width),
    ]


def _ruler(labels: dict[int, str], width: int) -> str:
    line = ""
    for cell, label in labels.items():
        start = max(min(cell + 1 - len(label) // 2, width - len(label)), 0)
        if start > len(line) or not line:
            line = line.ljust(start) + label
    return line


def _legend(
    series: Sequence[Series], marks: Sequence[str], colours: Sequence[str], screen: Screen, width: int
) -> list[str]:
    codes = ["38;2;{};{};{}".format(*bytes.fromhex(colour[1:])) for colour in colours]
    entries = [
        f"{screen.apply_style(mark, code)} {screen.text(each.label)[: max(width, 20)]}"
        for each, mark, code in zip(series, marks, codes, strict=True)
        if each.label
    ]
    across = max(width // (max(map(width_of, entries), default=0) + 2), 1)
    return ["   ".join(entries[start : start + across]) for start in range(0, len(entries), across)]
