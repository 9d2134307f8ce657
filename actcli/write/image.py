"""A Chart as PNG, SVG or PDF. The same chart gives the same bytes, and needs no display."""

import io
import logging
import math
import os
import warnings
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

from actcli import limits
from actcli.report import Chart
from actcli.write.context import Context, Looks
from actcli.write.escaping import escape_controls, literal_in_picture
from actcli.write.palette import STYLES, Style

os.environ.pop("MPLBACKEND", None)  # a notebook's setting makes the import fail, and we need no backend
logging.getLogger("matplotlib").setLevel(logging.ERROR)

import matplotlib as mpl  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402

from actcli.write.fonts import families_for  # noqa: E402
from actcli.write.image_panels import draw_panel  # noqa: E402

_SCREEN_DPI, _PRINT_DPI = 150, 300
_PRINT_FONT_SIZE = 8
_SAVING: dict[str, dict[str, Any]] = {
    "png": {"pil_kwargs": {"compress_type": zlib.Z_RLE}},  # quicker, and about as small, on flat colour
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}


class _Sheet(NamedTuple):
    down: int
    across: int
    inches: tuple[float, float]
    dpi: float
    font_size: float


def write_picture(chart: Chart, stream: BinaryIO, context: Context, kind: str) -> None:
    style, sheet = STYLES[context.looks.style], _sheet(len(chart.panels), context.looks)
    picture = io.BytesIO()
    with mpl.rc_context(), warnings.catch_warnings(record=True, action="always") as noted:
        mpl.rcParams.update(_settings(style, sheet.font_size, escape_controls("".join(_texts(chart)))))
        figure = Figure(sheet.inches, sheet.dpi, layout="constrained")
        for position, panel in enumerate(chart.panels, 1):
            axes = figure.add_subplot(sheet.down, sheet.across, position)
            draw_panel(axes, panel, style, is_alone=len(chart.panels) == 1)
        if chart.title:
            figure.suptitle(literal_in_picture(chart.title), fontsize="x-large", wrap=True)
        if chart.has_legend:
            _add_legend(figure)
        figure.savefig(picture, format=kind, **_SAVING[kind])
    if any("Glyph" in str(each.message) for each in noted):
        context.on_note(
            "act: no installed font has some of the picture's characters. Noto Sans CJK has many."
        )
    if any("collapsed to zero" in str(each.message) for each in noted):
        context.on_note("act: the picture is too small for its text, which overlaps. Give a larger --size.")
    stream.write(picture.getvalue())


def _sheet(count: int, looks: Looks) -> _Sheet:
    across = count if count <= 3 else 2 if count == 4 else min(math.ceil(math.sqrt(count)), 4)
    down = math.ceil(count / across)
    usual, font_size = (8.0, 5.0), 12.0
    if count > 1:
        usual, font_size = (max(3.3 * across, 9), 4.5 if down == 1 else (3 if down < 4 else 2.4) * down), 10
    if looks.inches:
        dpi, inches = float(looks.dpi or _PRINT_DPI), looks.inches
        font_size = max(font_size * min(inches[0] / usual[0], inches[1] / usual[1]), _PRINT_FONT_SIZE)
    elif looks.pixels:  # text keeps its share of the picture
        dpi = max(min(looks.pixels[0] / usual[0], looks.pixels[1] / usual[1]), 20)
        inches = looks.pixels[0] / dpi, looks.pixels[1] / dpi
    else:
        dpi, inches = looks.dpi or _SCREEN_DPI, usual
    width, height = (round(side * dpi) for side in inches)
    limits.PIXELS.check(width * height)
    return _Sheet(down, across, ((width + 1e-6) / dpi, (height + 1e-6) / dpi), dpi, font_size)


def _texts(chart: Chart) -> Iterator[str]:
    yield chart.title
    for panel in chart.panels:
        yield from (panel.title, panel.x_label, panel.y_label, *panel.categories)
        yield from (series.label for series in panel.series)
        yield from (remark.text for remark in panel.remarks)
        yield from panel.cells.row_names if panel.cells else ()


def _settings(style: Style, font_size: float, text: str) -> dict[Any, Any]:
    """matplotlib's own defaults, whatever the user's matplotlibrc says, then ours."""
    inked = ("text.color", "axes.labelcolor", "xtick.color", "ytick.color", "axes.edgecolor")
    return {
        **{key: mpl.rcParamsDefault[key] for key in mpl.rcParamsDefault if key != "backend"},
        **dict.fromkeys(inked, style.ink),
        **dict.fromkeys(("figure.facecolor", "axes.facecolor"), style.paper),
        **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon"), False),
        "font.family": families_for(text),
        "font.size": font_size,
        "lines.linewidth": font_size * 0.19,
        "lines.markersize": font_size * 0.55,
        "grid.color": style.faint,
        "axes.axisbelow": True,
        "figure.constrained_layout.w_pad": font_size * 0.009,
        "figure.constrained_layout.h_pad": font_size * 0.007,
        "svg.hashsalt": "act",
        "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    }


def _add_legend(figure: Figure) -> None:
    """One legend for all panels, below them, where it can cover nothing."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            entries.setdefault(label.removeprefix(" "), handle)
    labels = [literal_in_picture(label) for label in entries]
    for columns in sorted(
        {math.ceil(len(labels) / lines) for lines in range(1, len(labels) + 1)}, reverse=True
    ):
        legend = figure.legend(
            entries.values(),
            labels,
            loc="outside lower center",
            ncols=columns,
            handlelength=2.4,
            columnspacing=1.2,
        )
        if columns == 1 or legend.get_window_extent().width < 0.98 * figure.bbox.width:
            return
        legend.remove()
