"""Where a command's result goes, and in which format."""

import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, NamedTuple, cast

from actcli.cli import progress
from actcli.cli.concurrency import widen
from actcli.cli.options import option
from actcli.cli.parsing import OptionGroup
from actcli.cli.streams import Terminal, note, quiet_if_pipe_closes, stop_cleanly, tell
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.errors import ActError, quote
from actcli.write.context import Context, Looks
from actcli.write.notation import Notation
from actcli.write.output_formats import OUTPUT_FORMATS, PLAIN, TABLE, Kind, OutputFormat

if TYPE_CHECKING:
    from actcli.cli.figure_options import FigureOptions
    from actcli.report import Chart, Report

PANEL = "Output"
_NAMED = {each.name: each for each in OUTPUT_FORMATS if "report" in each.writers}

Destination = Annotated[
    str | None,
    option(
        "--output",
        "-o",
        metavar="FILE",
        panel=PANEL,
        help="Write a file, in the format that its suffix names.",
    ),
]


class OutputOptions(OptionGroup):
    path: Destination = None
    format_name: Annotated[
        str | None, option("--format", metavar="NAME", panel=PANEL, help=f"One of {', '.join(_NAMED)}.")
    ] = None
    digits: Annotated[
        int | None,
        option(
            "--digits",
            metavar="N",
            min=1,
            max=17,
            panel=PANEL,
            help="Significant digits. Tables show 6; other formats are exact.",
        ),
    ] = None


class NumberOutputOptions(OutputOptions):
    bit_patterns: Annotated[
        bool, option("--hex", panel=PANEL, help="Print bit patterns in place of decimals.")
    ] = False


class Picture(NamedTuple):
    path: str
    format: OutputFormat
    is_ours: bool = False  # we chose the name, so it must replace nothing


class Output(NamedTuple):
    format: OutputFormat
    path: str | None  # None for stdout
    picture: Picture | None
    context: Context
    reword: Callable[["Chart"], "Chart"] = lambda chart: chart

    @property
    def elides(self) -> bool:
        """Whether a long table shows only its ends."""
        return self.context.is_terminal and self.format.is_styled

    def in_number_format(self, number_format: NumberFormat, bit_patterns: bool) -> "Output":
        notation = self.context.notation._replace(bits_of=number_format if bit_patterns else None)
        return self._replace(context=self.context._replace(notation=notation, number_format=number_format))

    def write(self, **results: Callable[[], Any]) -> None:
        """Write the first of these kinds of result that the format can write. The others are never made."""
        kind = next(kind for kind in results if kind in self.format.writers)
        # Python can lose a Ctrl-C during an import, so none is left for while a file is open.
        writer, result = self.format.writers[cast(Kind, kind)](), results[kind]()
        with self._stream(self.path) as stream:
            writer(result, stream, self.context)

    def report(self, report: "Report") -> None:
        self.pages([report])

    def report_and_draw(self, report: "Report", chart: "Chart") -> None:
        self.draw(lambda: chart)
        self.report(report)

    def pages(self, pages: Iterable["Report"]) -> None:
        self.write(report=lambda: pages)

    def line(self, text: str) -> None:
        with self._stream(self.path) as stream:
            stream.write(os.fsencode(text) + b"\n")

    def draw(self, chart: Callable[[], "Chart"]) -> None:
        """Write the picture, if there is to be one, and name it on stderr."""
        if path := self.save_picture(chart):
            note(f"wrote {path}")

    def save_picture(self, chart: Callable[[], "Chart"]) -> str | None:
        if self.picture is None:
            return None
        from actcli.write.files import claim_name

        writer, drawn = self.picture.format.writers["chart"](), self.reword(chart())
        with claim_name(self.picture.path, self.picture.is_ours) as path, self._stream(path) as stream:
            writer(drawn, stream, self.context)
        return path

    @contextmanager
    def _stream(self, path: str | None) -> Iterator[BinaryIO]:
        with quiet_if_pipe_closes():
            if path is not None:
                from actcli.write.files import replace_file

                with stop_cleanly(), replace_file(path) as file:
                    yield file
            elif self.context.is_terminal:
                yield cast(BinaryIO, Terminal(escapes=self.format.is_styled))
            else:
                widen(sys.stdout)
                yield sys.stdout.buffer
                sys.stdout.buffer.flush()


def open_output(
    options: OutputOptions,
    kinds: Sequence[Kind] = ("report",),
    piped: OutputFormat = TABLE,
    figure: "FigureOptions | None" = None,
) -> Output:
    """Call this before the work, so that a bad -o is reported at once.

    `kinds` are the results that the command can give, and `piped` is its format away from a terminal.
    """
    path, named = None if options.path == "-" else options.path, _parse_format(options.format_name)
    by_suffix = None if path is None else _format_of_file(path, kinds, named, piped)
    picture = None
    if path is not None and by_suffix and by_suffix.is_picture:
        picture = Picture(path, by_suffix)
        path = by_suffix = None
    if figure and figure.given and not picture and "report" in kinds:
        raise ActError(f"{figure.given[0]} is for a picture.", "Name one with -o, as in -o figure.png.")
    if sys.stdout is None and path is None:
        raise ActError("stdout is closed.", "Name a file with -o.")
    is_terminal = path is None and sys.stdout.isatty()
    usual = TABLE if is_terminal and piped is PLAIN else piped
    encoding = sys.stdout.encoding if path is None else "utf-8"
    looks = figure.looks if figure else Looks()
    context = Context(Notation(options.digits), tell, progress.advance, is_terminal, encoding, looks=looks)
    output = Output(by_suffix or named or usual, path, picture, context)
    return output._replace(reword=figure.reword) if figure else output


def _parse_format(name: str | None) -> OutputFormat | None:
    if name is not None and name not in _NAMED:
        raise ActError(f"unknown --format {quote(name)}.", f"Use one of {', '.join(_NAMED)}.")
    return _NAMED.get(name or "")


def _format_of_file(
    path: str, kinds: Collection[Kind], named: OutputFormat | None, usual: OutputFormat
) -> OutputFormat:
    from actcli.write.files import check_writable

    check_writable(path)
    suffix = os.path.splitext(path)[1].lower()  # noqa: PTH122 (takes any text)
    possible = [each for each in OUTPUT_FORMATS if each.suffixes and set(kinds) & set(each.writers)]
    found = next((each for each in possible if suffix in each.suffixes), None)
    if found and named and not found.is_picture and "report" not in found.writers:
        raise ActError(f"--format {named.name} does not fit a {suffix} file.", "Leave one of them out.")
    if found and (found.is_picture or not named):
        return found
    is_binary = any(suffix in each.suffixes and not each.is_text for each in OUTPUT_FORMATS)
    if named and not is_binary:
        return named
    if not suffix and "header" in usual.writers:
        return usual
    known = ", ".join(each.suffixes[0] for each in possible)
    alternative = ", or give --format" if "report" in kinds and not is_binary else ""
    raise ActError(f"the suffix of {path!r} names no format of this result.", f"Use {known}{alternative}.")
