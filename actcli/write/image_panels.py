"""A Panel in matplotlib: its scales, its words, and what lies behind its series."""

import math
import re
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator

from actcli.report import Cells, Panel
from actcli.write.escaping import literal_in_picture, require_decodable
from actcli.write.image_series import draw_series, inches_across
from actcli.write.palette import Style


def draw_panel(axes: Axes, panel: Panel, style: Style, is_alone: bool = True) -> None:
    if panel.cells:
        _draw_cells(axes, panel.cells, style)
    else:
        _set_scales(axes, panel)
        draw_series(axes, panel, style)
        _draw_background(axes, panel, style)
    _add_title(axes, panel, is_alone)
    _add_words(axes, panel)


def _draw_background(axes: Axes, panel: Panel, style: Style) -> None:
    if panel.regions is not None and panel.x_span and panel.y_span:
        tints = ListedColormap((style.paper, style.ink) if style.has_one_ink else style.colours[:2])
        extent = (*panel.x_span, *panel.y_span)
        axes.imshow(panel.regions, tints, vmin=0, vmax=1, alpha=0.22, origin="lower", extent=extent)
    else:
        axes.grid(axis="y" if any(each.kind == "bars" for each in panel.series) else "both")
    if panel.x_span:
        axes.set_xlim(panel.x_span)
    if panel.y_span:
        axes.set_ylim(panel.y_span)
    if panel.square:
        axes.set_aspect("equal")
    if panel.origin:
        _draw_axes_through_origin(axes, style)


def _draw_cells(axes: Axes, cells: Cells, style: Style) -> None:
    values = cells.values
    largest = float(np.nan_to_num(abs(values)).max()) or 1.0
    colours = "Greys" if style.has_one_ink else "RdBu_r" if cells.is_signed else "Blues"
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
    axes.set_yticks(rows, [literal_in_picture(require_decodable(cells.row_names[row])[:24]) for row in rows])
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


def _add_title(axes: Axes, panel: Panel, is_alone: bool) -> None:
    """Add the title, as large as fits. A lone panel shows its formula with no name above it."""
    name, formula = literal_in_picture(panel.title), f"${panel.latex}$" if panel.latex else ""
    lines = [formula or name] if is_alone else [name, formula]
    glyphs = max(len(re.sub(r"\\[a-z]+|[{}^\\$]| (?=.*\$$)", "", line)) for line in lines)
    if glyphs:
        usual = mpl.rcParams["font.size"] * (1.4 if is_alone else 1.1)
        fitting = 120 * inches_across(axes) / glyphs
        size = min(usual, fitting if formula else max(fitting, usual * 0.7))
        axes.set_title("\n".join(filter(None, lines)), y=1, va="bottom", fontsize=size, wrap=not formula)


def _add_words(axes: Axes, panel: Panel) -> None:
    axes.set(xlabel=literal_in_picture(panel.x_caption), ylabel=literal_in_picture(panel.y_caption))
    for x, y, text in panel.remarks:
        axes.annotate(literal_in_picture(text), (x, y), (7, 7), textcoords="offset points", zorder=7)
    if panel.categories:
        names = [literal_in_picture(require_decodable(name)[:24]) for name in panel.categories]
        is_crowded = max(map(len, names)) * len(names) * mpl.rcParams["font.size"] > 124 * inches_across(axes)
        slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
        axes.set_xticks(range(len(names)), names, **(slant if is_crowded else {}))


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
