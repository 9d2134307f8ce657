"""Reports and charts as plain data. Every output format writes the same Report and draws the same Chart."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from actcli.rows import Array, Span

Column = Any  # an array, or a sequence of numbers, text and None

MOST_VIEW_ROWS = 1000  # past this a table view shows only its ends
END_ROWS = 10
LARGEST_DRAWN = 1e300  # matplotlib's margins overflow not far above this


class Mathematics(str):
    """Text for a cell or a heading, which LaTeX sets as mathematics."""

    latex: Callable[[], str]  # gives nothing where the text must do

    def __new__(cls, text: str, latex: Callable[[], str]) -> "Mathematics":
        made = super().__new__(cls, text)
        made.latex = latex
        return made


class Dot(NamedTuple):
    """One end of a jump: closed where the function takes that value."""

    x: float
    y: float
    closed: bool


class Remark(NamedTuple):
    """A few words beside a point."""

    x: float
    y: float
    text: str


class Series(NamedTuple):
    label: str
    x: Column
    y: Column  # NaN leaves a gap
    colour: int | None = 0  # None for a grey guide line, such as a contour
    dash: int = 0
    dots: Sequence[Dot] = ()
    # Or "bars", "points", "tangent", "path" (with arrows), or "backdrop": a histogram on its own scale.
    kind: str = "line"
    sizes: Column | None = None  # what the areas of points stand for


def drawable(y: Array, log_y: bool = False) -> Array:
    """An array of heights, with NaN for those that a chart cannot show."""
    shown = (abs(y) < LARGEST_DRAWN) & ((y > 0) | (not log_y))
    return np.where(shown, y, np.nan)


class Cells(NamedTuple):
    """A heat map."""

    values: Any  # a matrix
    row_names: Sequence[str]
    label: str
    is_signed: bool = False


class Panel(NamedTuple):
    series: Sequence[Series]
    title: str = ""
    latex: str = ""  # typeset under the title; never users' text
    x_label: str = ""
    y_label: str = ""
    x_span: Span | None = None
    y_span: Span | None = None
    log_y: bool = False
    log_x: bool = False  # on both sides of 0
    small: bool = False  # a sketch beside other things
    origin: bool = False  # draw the axes through (0, 0)
    whole_x: bool = False  # x counts things, so ticks are whole numbers
    categories: Sequence[str] = ()  # names for x = 0, 1, 2, …
    cells: Cells | None = None
    regions: Any = None  # a matrix of colours, tinted behind the series over both spans, bottom row first
    remarks: Sequence[Remark] = ()
    square: bool = False  # x and y share a scale

    @property
    def x_caption(self) -> str:
        return f"{self.x_label} (log scale beyond ±10)".lstrip() if self.log_x else self.x_label

    @property
    def y_caption(self) -> str:
        return f"{self.y_label} (log scale)".lstrip() if self.log_y else self.y_label


class Chart(NamedTuple):
    panels: Sequence[Panel]
    title: str = ""
    names_a_lone_series: bool = False  # which the title usually does

    @property
    def legend(self) -> list[str]:
        return list(dict.fromkeys(each.label for panel in self.panels for each in panel.series if each.label))

    @property
    def has_legend(self) -> bool:
        return len(self.legend) > (0 if self.names_a_lone_series else 1)


class Report(NamedTuple):
    """A whole report, or one page of a long one. Pages share their columns; any may add to the summary."""

    columns: Mapping[str, Column]
    title: str = ""
    summary: Sequence[str] = ()
    view: Sequence[Any] = ()  # Reports and Charts that people see in place of the columns
    shown: Sequence[str] = ()  # or the columns that they see, in order, if not all
    bars: Column | None = None  # for each row, a fraction to draw beside it
    bars_beside: str = ""  # the column that they show, unless it is the last
    in_full: Collection[str] = ()  # columns of inputs, which --digits never shortens
    headings: bool = True
    inexact: Mapping[str, Column] = {}  # for each cell of a column, whether a 0 or 1 there is only a rounding
    digits: int | None = None  # where a view needs other than the usual number
    omitted: int = 0  # rows already left out, after the first END_ROWS

    @property
    def height(self) -> int:
        return len(next(iter(self.columns.values())))

    @property
    def main_view(self) -> "Report":
        """The one table that stands for this report where people read it."""
        if self.view:
            first: Report = self.view[0]
            return first
        return self._replace(columns={name: self.columns[name] for name in self.shown or self.columns})

    def cut(self, rows: slice) -> "Report":
        return self._replace(
            columns={name: column[rows] for name, column in self.columns.items()},
            bars=None if self.bars is None else self.bars[rows],
            inexact={name: marks[rows] for name, marks in self.inexact.items()},
        )


def gather_pages(pages: Iterable[Report]) -> Report:
    """Pages as one report. Of a long one only both ends are kept."""
    pages = iter(pages)
    whole = next(pages)
    for page in pages:
        whole = _join_pages(whole, page)
        if whole.height > MOST_VIEW_ROWS or (whole.omitted and page.height):
            ends = _join_pages(
                whole.cut(slice(END_ROWS)), whole.cut(slice(-END_ROWS, None))._replace(summary=())
            )
            whole = ends._replace(omitted=whole.omitted + whole.height - ends.height)
    return whole


def _join_pages(first: Report, second: Report) -> Report:
    def join(top: Column, bottom: Column) -> Column:
        return np.concatenate([top, bottom]) if isinstance(top, np.ndarray) else list(chain(top, bottom))

    return first._replace(
        title=first.title or second.title,
        columns={name: join(column, second.columns[name]) for name, column in first.columns.items()},
        bars=None if first.bars is None else join(first.bars, second.bars),
        inexact={name: join(marks, second.inexact[name]) for name, marks in first.inexact.items()},
        summary=[*first.summary, *second.summary],
    )


def columns_of(rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}


def make_distinct(names: Iterable[str]) -> list[str]:
    """Number repeated names, so that none is lost as the key of an object."""
    given = list(names)
    taken = set(given)
    if len(taken) == len(given):
        return given
    counts: dict[str, int] = {}
    for position, name in enumerate(given):
        counts[name] = counts.get(name, 0) + 1
        if counts[name] > 1:
            while f"{name} ({counts[name]})" in taken:
                counts[name] += 1
            given[position] = f"{name} ({counts[name]})"
    return given
