"""A panel's curves, points and bars in matplotlib. Sizes follow the figure's text."""

from collections import Counter
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes

from actcli.report import Panel, Series
from actcli.write.notation import for_people
from actcli.write.overlaps import turns_on_top
from actcli.write.palette import Style

_DASHES = (
    "-",
    (0, (4, 2)),
    (0, (1, 1.6)),
    (0, (5, 1.6, 1, 1.6)),
    (0, (9, 2.5)),
    (0, (4, 1.5, 1, 1.5, 1, 1.5)),
)
_MARKERS = "os^DvPX"
_HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\", "----")
_MOST_VALUED_BARS = 30
_ARROWS = 8


def draw_series(axes: Axes, panel: Panel, style: Style) -> None:
    _draw_bars(axes, [each for each in panel.series if each.kind == "bars"], style)
    turns = turns_on_top(panel, closeness=0.006, turns=40)
    places: Counter[tuple[float, float]] = Counter()
    for at, series in enumerate(panel.series):
        if series.kind == "bars":
            continue
        look = _look(series, panel, style, is_overlapped=at in turns)
        _DRAWERS[series.kind](axes, series, look, style)
        if at in turns and look["linestyle"] == "-" and not style.has_one_ink:
            axes.plot(*turns[at], color=look["color"], solid_capstyle="butt", zorder=3.5)
        for x, y, is_closed in series.dots:
            _draw_dot(axes, x, y, look["color"] if is_closed else style.paper, look["color"], places[x, y])
            places[x, y] += 1


def _label(series: Series) -> str:
    """The label after a space, since matplotlib hides one that starts with _. The legend strips it."""
    return f" {series.label}" if series.label else ""


def _look(series: Series, panel: Panel, style: Style, is_overlapped: bool) -> dict[str, Any]:
    """In one ink a dash stands for each colour, so a function looks the same in every panel."""
    colour, dash = series.colour or 0, series.dash
    marker = colour // len(style.colours)
    if style.has_one_ink:
        dashes_differ = len({each.dash for each in panel.series if each.kind == "line"}) > 1
        is_marked = dashes_differ and colour != dash and colour > 0
        marker = colour if is_marked or is_overlapped else colour // len(_DASHES)
        dash = dash if dashes_differ else colour
    elif is_overlapped and sum(each.dash == dash for each in panel.series) > 1 and dash:
        marker = colour + 1  # dashes leave no room to take turns
    return {
        "color": style.colour(colour),
        "linestyle": _DASHES[dash % len(_DASHES)],
        "linewidth": mpl.rcParams["lines.linewidth"] * (0.8 if series.dash else 1),
        "marker": _MARKERS[marker % len(_MARKERS)] if marker else "",
        "markevery": (0.02 * (colour % 5), 0.1),  # staggered, so that each shows on a shared stretch
        "markersize": mpl.rcParams["lines.markersize"] * 0.8,
        "zorder": 4 if series.dash else 3,  # a solid line still shows between the dashes of another
    }


def _draw_bars(axes: Axes, bars: list[Series], style: Style) -> None:
    count = sum(len(series.x) for series in bars)
    is_crowded = count * 5 * mpl.rcParams["font.size"] > 100 * inches_across(
        axes
    )  # for 5 digits side by side
    for position, series in enumerate(bars):
        share = 0.8 if len(series.x) <= 150 else 1  # gaps under a pixel wide would show as stripes
        thickness = share * np.diff(series.x).min(initial=1) / len(bars)
        x = series.x + (position - (len(bars) - 1) / 2) * thickness
        fill: dict[str, Any] = {"color": style.colour(series.colour or 0)}
        if reuses := position // len(style.colours):
            fill = {
                "color": style.paper,
                "edgecolor": fill["color"],
                "hatch": _HATCHES[(reuses - 1) % len(_HATCHES)],
            }
        drawn = axes.bar(x, series.y, thickness, label=_label(series), **fill)
        if count <= _MOST_VALUED_BARS:
            values = ["" if np.isnan(y) else for_people(y, 3) for y in series.y]
            axes.bar_label(drawn, values, padding=2, size="small", rotation=90 if is_crowded else 0)
            axes.set_ymargin(0.2 if is_crowded else 0.08)


def inches_across(axes: Axes) -> float:
    return float(axes.bbox.width / axes.figure.dpi)


def _draw_line(axes: Axes, series: Series, look: dict[str, Any], style: Style) -> None:
    if series.colour is None:
        axes.plot(series.x, series.y, color=style.ink, alpha=0.3, linewidth=0.7, scalex=False, scaley=False)
    else:
        axes.plot(series.x, series.y, label=_label(series), solid_joinstyle="miter", **look)


def _draw_tangent(axes: Axes, series: Series, look: dict[str, Any], style: Style) -> None:
    thin = mpl.rcParams["lines.linewidth"] * 0.5
    colour = style.ink if series.colour is None else look["color"]
    axes.plot(series.x, series.y, "--", color=colour, linewidth=thin, label=_label(series), zorder=4.5)


def _draw_path(axes: Axes, series: Series, look: dict[str, Any], style: Style) -> None:
    axes.plot(
        series.x, series.y, color=look["color"], linewidth=look["linewidth"] * 0.6, label=_label(series)
    )
    points = np.column_stack([series.x, series.y])
    lengths = np.nan_to_num(np.hypot(*np.diff(points, axis=0).T))
    evenly = np.searchsorted(lengths.cumsum(), np.linspace(0.05, 0.9, _ARROWS) * lengths.sum())
    arrow = {
        "arrowstyle": "-|>",
        "color": look["color"],
        "linewidth": 0,
        "shrinkA": 0,
        "shrinkB": 0,
        "mutation_scale": 18,
    }
    for step in np.unique(evenly) if lengths.any() else ():
        axes.annotate("", tuple(points[step : step + 2].mean(axis=0)), tuple(points[step]), arrowprops=arrow)


def _draw_points(axes: Axes, series: Series, look: dict[str, Any], style: Style) -> None:
    size = mpl.rcParams["lines.markersize"]
    marker = "ox^sv+"[(series.colour or 0) % 6] if style.has_one_ink else "o"
    if series.sizes is None:
        size *= 0.45 if len(series.x) > 100 else 0.85
        axes.plot(series.x, series.y, marker, color=look["color"], markersize=size, label=_label(series))
    else:
        areas = size**2 * (0.3 + 12 * series.sizes / series.sizes.sum())
        axes.scatter(
            series.x,
            series.y,
            areas,
            look["color"],
            marker=marker,
            alpha=0.75,
            label=_label(series),
            zorder=3,
        )


def _draw_backdrop(axes: Axes, series: Series, look: dict[str, Any], style: Style) -> None:
    heights, across = 0.9 * series.y / max(series.y.max(), 1e-300), axes.get_xaxis_transform()
    axes.fill_between(
        series.x,
        heights,
        step="mid",
        transform=across,
        color=style.ink,
        alpha=0.15,
        lw=0,
        label=_label(series),
    )


def _draw_dot(axes: Axes, x: float, y: float, fill: str, edge: str, earlier: int) -> None:
    """Dots in one place become rings around each other."""
    size = mpl.rcParams["lines.markersize"]
    rim, across = size * 0.23, size * (1 + 0.42 * earlier)
    axes.plot(x, y, "o", color=edge, mfc=fill, markersize=across, mew=rim, zorder=6 - earlier / 100)


_DRAWERS = {
    "line": _draw_line,
    "tangent": _draw_tangent,
    "path": _draw_path,
    "points": _draw_points,
    "backdrop": _draw_backdrop,
}
