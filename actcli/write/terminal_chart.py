"""A Chart drawn with characters."""

import math
from collections.abc import Sequence

import numpy as np
from rich.columns import Columns
from rich.console import Group
from rich.text import Text
from uniplot import plot_to_string

from actcli.report import Chart, Panel, Series, Span
from actcli.rows import Array
from actcli.write.palette import TERMINAL_COLOURS
from actcli.write.terminal import Screen

_MARKS = "*o+x#~%=@&"
_ASCII_FRAME = str.maketrans("┌┐└┘─│", "++++-|")
_WIDEST = 110
_SMALL_WIDTH, _SMALL_HEIGHT = 38, 7


def draw(chart: Chart, screen: Screen) -> None:
    console = screen.console
    if chart.title:
        console.print(screen.text(chart.title, "bold"))
    if len(chart.panels) == 1:
        height = 9 if chart.panels[0].small else max(min(console.height - 8, 17), 5) - 1 | 1
        console.print(_panel(chart.panels[0], screen, min(console.width, _WIDEST), height))
        return
    across = max(min((console.width + 2) // (_SMALL_WIDTH + 2), len(chart.panels)), 1)
    width = min((console.width + 2) // across - 2, _WIDEST)
    console.print(
        Columns(
            [_panel(panel, screen, width, _SMALL_HEIGHT) for panel in chart.panels],
            padding=(0, 1),
            width=width,
        )
    )


def _span(values: Sequence[Array], given: Span | None) -> Span:
    every = np.concatenate(values)
    finite = every[np.isfinite(every)]
    low, high = given or ((float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0))
    margin = max(abs(low), 1.0) if high - low <= abs(high) * 1e-14 else 0
    return low - margin, high + margin


def _unit(span: Span) -> tuple[float, float, str]:
    """An offset and a power of ten that keep an axis's labels short, and the words that say so."""
    low, high = span
    offset = low if high - low < abs(low) * 1e-3 else 0.0
    exponent = max(math.floor(math.log10(max(abs(low - offset), abs(high - offset)))), -307)
    exponent = 0 if -3 <= exponent <= 4 else exponent
    words = (f" from {offset!r}" if offset else "") + (f" in units of 1e{exponent}" if exponent else "")
    return offset, 10.0**exponent, words


def _panel(panel: Panel, screen: Screen, width: int, height: int) -> Group:
    series = [each for each in panel.series if each.colour is not None]
    with np.errstate(all="ignore"):
        scale = np.log10 if panel.log_y else np.array
        xs = [np.asarray(each.x, np.float64) for each in series]
        ys = [scale(np.asarray(each.y, np.float64)) for each in series]
        x_span = _span(xs, panel.x_span)
        y_span = _span(ys, panel.y_span and (float(scale(panel.y_span[0])), float(scale(panel.y_span[1]))))
        (x_offset, x_unit, x_words), (y_offset, y_unit, y_words) = _unit(x_span), _unit(y_span)
        ys = [np.where((y >= y_span[0]) & (y <= y_span[1]), (y - y_offset) / y_unit, np.nan) for y in ys]
    # Where colour cannot tell curves apart, marks must.
    dotted = screen.has_unicode and (
        len(series) == 1 or (screen.has_colour and len(series) <= len(TERMINAL_COLOURS))
    )
    colours = [TERMINAL_COLOURS[i % len(TERMINAL_COLOURS)] for i in range(len(series))]
    marks = [_MARKS[i % len(_MARKS)] for i in range(len(series))]
    drawn = [i for i in reversed(range(len(series))) if np.isfinite(ys[i]).any()]  # the first ends on top
    picture = plot_to_string(
        [ys[i] for i in drawn] or [[-1e9]],
        [(xs[i] - x_offset) / x_unit for i in drawn] or [[-1e9]],
        x_min=(x_span[0] - x_offset) / x_unit,
        x_max=(x_span[1] - x_offset) / x_unit,
        y_min=(y_span[0] - y_offset) / y_unit,
        y_max=(y_span[1] - y_offset) / y_unit,
        lines=[series[i].kind == "line" for i in drawn],
        color=[colours[i] for i in drawn] if screen.has_colour and drawn else False,
        character_set="braille" if dotted else "ascii",
        force_ascii_characters=[marks[i] for i in drawn] or [" "],
        x_gridlines=[],  # they would hide a step
        y_gridlines=[],
        width=max(width, 20),
        line_length_hard_cap=max(width, 20),
        height=height,
    )
    if not screen.has_unicode:
        picture = picture.translate(_ASCII_FRAME)
    y_name = ("log10 of " if panel.log_y else "") + (panel.y_label or "y")
    axes = [f"{panel.x_label or 'x'}{x_words}"] * bool(x_words or panel.y_label)
    axes += [f"{y_name}{y_words}"] * bool(y_words or panel.log_y or panel.y_label)
    parts = [
        Text.from_ansi(picture, no_wrap=True),
        _legend(series, ["⣿"] * len(series) if dotted else marks, colours, screen),
    ]
    if axes:
        parts.append(screen.text(" against ".join(reversed(axes)), "dim"))
    return Group(*[screen.text(panel.title, "bold")] * bool(panel.title), *filter(None, parts))


def _legend(series: Sequence[Series], marks: Sequence[str], colours: Sequence[str], screen: Screen) -> Text:
    entries = [
        Text.assemble((mark, colour), " ", screen.text(each.label))
        for each, mark, colour in zip(series, marks, colours, strict=True)
    ]
    return Text("   ").join(entries) if len(series) > 1 else Text()
