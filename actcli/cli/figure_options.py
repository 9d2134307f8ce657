"""The options of every command that draws."""

import re
from typing import TYPE_CHECKING, Annotated, Literal

from actcli import limits
from actcli.cli.options import option
from actcli.cli.parsing import OptionGroup
from actcli.errors import ActError, format_count, quote
from actcli.write.context import Looks

if TYPE_CHECKING:
    from actcli.report import Chart

_PANEL = "Picture"
_SIZE = r"([0-9]{1,12}(?:\.[0-9]+)?)\s*[xX×]\s*([0-9]{1,12}(?:\.[0-9]+)?)\s*(px|in|cm|mm|)"
_PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4}


class FigureOptions(OptionGroup):
    title: Annotated[
        str | None, option("--title", metavar="TEXT", panel=_PANEL, help="A title, in plain text.")
    ] = None
    x_label: Annotated[
        str | None, option("--xlabel", metavar="TEXT", panel=_PANEL, help="The x axis's label.")
    ] = None
    y_label: Annotated[
        str | None, option("--ylabel", metavar="TEXT", panel=_PANEL, help="The y axis's label.")
    ] = None
    legend: Annotated[
        str | None,
        option("--legend", metavar="A,B", panel=_PANEL, help="The legend's entries in order, or none."),
    ] = None
    style: Annotated[
        Literal["light", "dark", "mono"] | None,
        option("--style", metavar="NAME", panel=_PANEL, help="light, dark or mono."),
    ] = None
    size: Annotated[
        str | None,
        option("--size", metavar="WxH", panel=_PANEL, help="Pixels, or a print size: 3.5x2.5in, 9x6cm."),
    ] = None
    dpi: Annotated[
        int | None, option("--dpi", metavar="N", min=30, max=2400, panel=_PANEL, help="Pixels to the inch.")
    ] = None

    @property
    def given(self) -> list[str]:
        return [f"--{name.replace('_', '')}" for name, value in vars(self).items() if value is not None]

    @property
    def looks(self) -> Looks:
        looks = Looks(self.style or "light", dpi=self.dpi)
        if self.size is None:
            return looks
        match = re.fullmatch(_SIZE, self.size.strip())
        width, height, unit = (float(match[1]), float(match[2]), match[3]) if match else (0, 0, "")
        if unit not in _PER_INCH:
            if min(width, height) < 64 or width % 1 or height % 1:
                raise ActError(
                    f"--size must be WxH in pixels, each 64 or more, not {quote(self.size)}.",
                    "Try 1600x900, or 3.5x2.5in for print.",
                )
            limits.PIXELS.check(int(width * height))
            if self.dpi is None:
                return looks._replace(pixels=(int(width), int(height)))
        per_inch = _PER_INCH.get(unit) or self.dpi or 1
        if min(width, height) < per_inch:
            raise ActError(f"--size {self.size} is under an inch on one side, which leaves no room for text.")
        return looks._replace(inches=(width / per_inch, height / per_inch))

    def reword(self, chart: "Chart") -> "Chart":
        """An axis label replaces that of the first panel, wherever it stands: not a derivative's too."""
        first, names = chart.panels[0], self._legend_names(chart)
        panels = [
            panel._replace(
                series=[each._replace(label=names.get(each.label, each.label)) for each in panel.series],
                x_label=panel.x_label
                if self.x_label is None or panel.x_label != first.x_label
                else self.x_label,
                y_label=panel.y_label
                if self.y_label is None or panel.y_label != first.y_label
                else self.y_label,
            )
            for panel in chart.panels
        ]
        chart = chart._replace(panels=panels, names_a_lone_series=bool(names))
        if self.title is None:
            return chart
        if len(panels) == 1:
            return chart._replace(panels=[panels[0]._replace(title=self.title, latex="")], title="")
        return chart._replace(title=self.title)

    def _legend_names(self, chart: "Chart") -> dict[str, str]:
        import csv

        entries = chart.legend
        if self.legend is None:
            return {}
        if self.legend.strip().lower() in ("", "none"):
            return dict.fromkeys(entries, "")
        if len(entries) == 1 and len(chart.panels) > 1:
            raise ActError("--legend names curves, and these panels have titles in its place.")
        line = self.legend.replace("\n", " ").replace("\r", " ")
        names = [line] if len(entries) == 1 else next(csv.reader([line], skipinitialspace=True))
        if len(names) > len(entries):
            raise ActError(
                f"--legend gives {format_count(len(names), 'name')} for {len(entries)} in the picture.",
                'Put a name that holds a comma in "double quotes".',
            )
        if len({*names, *entries[len(names) :]} - {""}) < len(entries) - names.count(""):
            raise ActError("--legend would give two curves the same name.")
        return dict(zip(entries, names, strict=False))
