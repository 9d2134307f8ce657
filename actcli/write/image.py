"""A Chart as PNG, SVG or PDF. The same chart gives the same bytes, and needs no display."""

import io
import logging
import math
import os
import re
import warnings
from typing import Any, BinaryIO

import numpy as np

from actcli.report import Cells, Chart, Panel, Series
from actcli.write.context import Context
from actcli.write.escaping import decodable, visible
from actcli.write.palette import STYLES, Style

os.environ.pop("MPLBACKEND", None)  # a notebook's setting makes the import fail, and we need no backend
logging.getLogger("matplotlib").setLevel(logging.ERROR)

import matplotlib as mpl  # noqa: E402
from matplotlib.axes import Axes  # noqa: E402
from matplotlib.colors import ListedColormap  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402
from matplotlib.font_manager import fontManager  # noqa: E402
from matplotlib.ticker import MaxNLocator  # noqa: E402

_DPI = 150
_FONT_SIZE = 12
_DASHES = (
    "-",
    (0, (4, 2)),
    (0, (1, 1.6)),
    (0, (5, 1.6, 1, 1.6)),
    (0, (9, 2.5)),
    (0, (4, 1.5, 1, 1.5, 1, 1.5)),
)
_MARKERS = ("", "s", "^", "D", "v", "P", "X")  # for series past the end of the colours or dashes
_WIDER_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "Arial Unicode MS")
_UNDATED: dict[str, dict[str, Any]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def write_picture(chart: Chart, stream: BinaryIO, context: Context, kind: str) -> None:
    style, size = STYLES[context.looks.style], context.looks.pixels
    count = len(chart.panels)
    across = count if count <= 3 else 2 if count == 4 else min(math.ceil(math.sqrt(count)), 4)
    down = math.ceil(count / across)
    inches = (
        (8, 5)
        if count == 1
        else (max(3.3 * across, 9), 4.5 if down == 1 else (3 if down < 4 else 2.4) * down)
    )
    width, height = size or (round(inches[0] * _DPI), round(inches[1] * _DPI))
    dpi = max(min(width / inches[0], height / inches[1]), 20)  # text keeps its share of the picture

    picture = io.BytesIO()
    with mpl.rc_context(), warnings.catch_warnings(record=True, action="always") as noted:
        mpl.rcParams.update(_settings(style, _FONT_SIZE if count == 1 else 10))
        figure = Figure(((width + 1e-6) / dpi, (height + 1e-6) / dpi), dpi, layout="constrained")
        for position, panel in enumerate(chart.panels, 1):
            draw_panel(figure.add_subplot(down, across, position), panel, style)
        if chart.title:
            figure.suptitle(_literal(chart.title), fontsize="x-large", fontweight="bold", wrap=True)
        _add_legend(figure)
        figure.savefig(picture, format=kind, metadata=_UNDATED[kind])
    if any("Glyph" in str(each.message) for each in noted):
        context.on_note(
            "act: no installed font has some of the picture's characters. Noto Sans CJK has many."
        )
    stream.write(picture.getvalue())


def _settings(style: Style, font_size: int) -> dict[Any, Any]:
    """matplotlib's own defaults, whatever the user's matplotlibrc says, then ours."""
    installed = {font.name for font in fontManager.ttflist}
    inked = ("text.color", "axes.labelcolor", "xtick.color", "ytick.color", "axes.edgecolor")
    return {
        **{key: mpl.rcParamsDefault[key] for key in mpl.rcParamsDefault if key != "backend"},
        **dict.fromkeys(inked, style.ink),
        **dict.fromkeys(("figure.facecolor", "axes.facecolor"), style.paper),
        **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon"), False),
        "font.family": ["DejaVu Sans", *(name for name in _WIDER_FONTS if name in installed)],
        "font.size": font_size,
        "grid.color": style.faint,
        "axes.axisbelow": True,
        "figure.constrained_layout.w_pad": 0.12,
        "figure.constrained_layout.h_pad": 0.1,
        "axes.formatter.min_exponent": 3,
        "svg.hashsalt": "act",
        "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    }


def _literal(text: str) -> str:
    return visible(text).replace("$", r"\$")


def draw_panel(axes: Axes, panel: Panel, style: Style) -> None:
    if panel.cells:
        _draw_cells(axes, panel.cells, style)
        _add_words(axes, panel)
        return
    _set_scales(axes, panel)
    bars = [each for each in panel.series if each.kind == "bars"]
    for position, series in enumerate(bars):
        share = 0.8 if len(series.x) <= 150 else 1  # gaps under a pixel wide would show as stripes
        thickness = share * np.diff(series.x).min(initial=1) / len(bars)
        x = series.x + (position - (len(bars) - 1) / 2) * thickness
        colour = style.colours[(series.colour or 0) % len(style.colours)]
        axes.bar(x, series.y, thickness, color=colour, label=series.label)
    curves = [each for each in panel.series if each.kind != "bars"]
    for series, look in zip(curves, _looks(curves, style), strict=True):
        _draw_series(axes, series, look, style)
    axes.grid(axis="y" if bars else "both")
    if panel.regions is not None and panel.x_span and panel.y_span:
        tints = ListedColormap(style.colours[:2] if len(style.colours) > 1 else (style.paper, style.ink))
        extent = (*panel.x_span, *panel.y_span)
        axes.imshow(panel.regions, tints, vmin=0, vmax=1, alpha=0.22, origin="lower", extent=extent)
        axes.grid(visible=False)
    if panel.square:
        axes.set_aspect("equal")
    for x, y, text in panel.remarks:
        axes.annotate(_literal(text), (x, y), (7, 7), textcoords="offset points", size="small", zorder=7)
    if panel.x_span:
        axes.set_xlim(panel.x_span)
    if panel.y_span:
        axes.set_ylim(panel.y_span)
    if panel.origin:
        _draw_axes_through_origin(axes, style)
    _add_words(axes, panel)


def _draw_cells(axes: Axes, cells: Cells, style: Style) -> None:
    values = cells.values
    largest = float(np.nan_to_num(abs(values)).max()) or 1.0
    colours = "Greys" if len(style.colours) == 1 else "RdBu_r" if cells.is_signed else "Blues"
    image = axes.imshow(
        values,
        colours,
        aspect="auto",
        interpolation="nearest",
        vmin=-largest if cells.is_signed else 0,
        vmax=largest,
    )
    axes.figure.colorbar(image, ax=axes, label=cells.label)
    rows = range(0, len(values), math.ceil(len(values) / 16))
    axes.set_yticks(rows, [_literal(decodable(cells.row_names[row])[:24]) for row in rows])
    for (row, column), value in np.ndenumerate(values) if max(values.shape) <= 10 else ():
        is_dark = sum(image.to_rgba(value)[:3]) < 1.6
        axes.text(
            column,
            row,
            f"{value + 0.0:.2g}",
            ha="center",
            va="center",
            size="small",
            color="white" if is_dark else "black",
        )


def _set_scales(axes: Axes, panel: Panel) -> None:
    if panel.log_x:
        decades = math.log10(max(np.abs(each.x).max(initial=100) for each in panel.series))
        axes.set_xscale("symlog", linthresh=10, linscale=decades)  # half the width for |x| under 10
        axes.set_xticks(sorted(sign * x for x in (0, 5, 10, 10.0 ** int(decades)) for sign in (-1, 1)))
        axes.xaxis.set_major_formatter("{x:g}")
    if panel.whole_x:
        axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    if panel.log_y:
        axes.set_yscale("log")
        heights = np.concatenate([each.y for each in panel.series])
        heights = heights[np.isfinite(heights)]
        if not heights.size:
            axes.set_ylim(0.1, 10)
            axes.text(0.5, 0.5, "no finite, positive values to draw", ha="center", transform=axes.transAxes)
        elif heights.max() > 1e100:  # matplotlib's own margins and ticks would overflow
            low, high = panel.y_span or (heights.min() / 2, heights.max() * 2)
            axes.set_ylim(low, high)
            axes.set_yticks(10 ** np.linspace(np.log10(low) + 0.5, np.log10(high) - 0.5, 7).round())
            axes.minorticks_off()


def _add_words(axes: Axes, panel: Panel) -> None:
    name, formula = _literal(panel.title), f"${panel.latex}$" if panel.latex else ""
    if mpl.rcParams["font.size"] < _FONT_SIZE:  # one panel of several
        axes.set_title("\n".join(filter(None, [name, formula])), y=1, va="bottom", fontsize=11)
    elif formula or name:
        glyphs = len(re.sub(r"\\[a-z]+|[{}^\\ $]", "", formula) or name)
        axes.set_title(formula or name, y=1, va="bottom", fontsize=min(17, 750 / glyphs))
    axes.set(xlabel=_literal(panel.x_label), ylabel=_literal(panel.y_label))
    if panel.categories:
        names = [_literal(decodable(name)[:24]) for name in panel.categories]
        slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
        axes.set_xticks(range(len(names)), names, **(slant if max(map(len, names)) * len(names) > 64 else {}))


def _looks(curves: list[Series], style: Style) -> list[dict[str, Any]]:
    """A colour for each function and a dash for each derivative; in one ink, dashes must do both."""
    if len(style.colours) > 1:
        kinds = [(each.dash, (each.colour or 0) // len(style.colours)) for each in curves]
    else:
        jumping = {each.colour for each in curves if each.dots and each.dash == 0}
        ranked = sorted(range(len(curves)), key=lambda i: (curves[i].dash, curves[i].colour in jumping))
        kinds = [divmod(ranked.index(i), len(_DASHES))[::-1] for i in range(len(curves))]
    return [
        {
            "color": style.colours[(each.colour or 0) % len(style.colours)],
            "linestyle": _DASHES[dash % len(_DASHES)],
            "linewidth": 1.7 if dash else 2.2,
            "marker": _MARKERS[marker % len(_MARKERS)],
            "zorder": 3 if dash else 4,
        }
        for each, (dash, marker) in zip(curves, kinds, strict=True)
    ]


def _draw_series(axes: Axes, series: Series, look: dict[str, Any], style: Style) -> None:
    if series.kind == "backdrop":
        heights = 0.9 * series.y / max(series.y.max(), 1e-300)
        across = axes.get_xaxis_transform()
        axes.fill_between(
            series.x,
            heights,
            step="mid",
            transform=across,
            color=style.ink,
            alpha=0.15,
            lw=0,
            label=series.label,
        )
    elif series.sizes is not None:
        areas = 12 + 500 * series.sizes / series.sizes.sum()
        axes.scatter(
            series.x, series.y, areas, look["color"], alpha=0.75, linewidths=0, label=series.label, zorder=3
        )
    elif series.colour is None:
        axes.plot(series.x, series.y, color=style.ink, alpha=0.3, linewidth=0.7, scalex=False, scaley=False)
    elif series.kind == "points":
        axes.plot(
            series.x,
            series.y,
            ".",
            color=look["color"],
            markersize=4 if len(series.x) > 100 else 11,
            label=series.label,
        )
    else:
        axes.plot(
            series.x,
            series.y,
            label=series.label,
            markevery=0.1,
            markersize=5,
            solid_joinstyle="miter",
            **look,
        )
    for x, y, closed in series.dots:
        fill = look["color"] if closed else style.paper
        axes.plot(x, y, "o", color=look["color"], mfc=fill, markersize=6.5, mew=1.5, zorder=5 + closed)


def _draw_axes_through_origin(axes: Axes, style: Style) -> None:
    """The lines pass through the origin, while their numbers stay at the edge, clear of every curve."""
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    axes.tick_params(which="both", length=0, pad=6)
    if left <= 0 <= right:
        axes.spines["left"].set_visible(False)
        axes.axvline(0, color=style.ink, linewidth=0.8, zorder=2, clip_on=False)
    if bottom <= 0 <= top:
        axes.spines["bottom"].set_visible(False)
        axes.axhline(0, color=style.ink, linewidth=0.8, zorder=2, clip_on=False)


def _add_legend(figure: Figure) -> None:
    """One legend for all panels, below them, where it can cover nothing."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if len(entries) > 1:
        fitting = int(figure.get_figwidth() * 9.5 / (max(map(len, entries)) + 7))
        lines = math.ceil(len(entries) / max(fitting, 1))
        labels = list(map(_literal, entries))
        figure.legend(
            entries.values(),
            labels,
            loc="outside lower center",
            ncols=math.ceil(len(entries) / lines),
            handlelength=2.6,
        )
