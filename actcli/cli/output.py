"""Where a command's result goes, and in which format."""

import os
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import TYPE_CHECKING, Any, BinaryIO, cast

from actcli.cli import progress
from actcli.cli.streams import Terminal, stopping_cleanly, tell, widen
from actcli.core.formats import FLOAT64, NumberFormat
from actcli.errors import ActError
from actcli.rows import Numbers
from actcli.write import lines
from actcli.write.notation import Notation

if TYPE_CHECKING:
    from actcli.report import Chart, Report

_TEXT_SUFFIXES = {"txt": "plain", "csv": "csv", "tsv": "tsv", "json": "json", "md": "markdown"}
_DELIMITERS = {"csv": ",", "tsv": "\t"}
PICTURES = ("png", "svg", "pdf")
ARRAYS = ("npy", "bin")


class Output:
    """Made before the work starts, so that a bad -o is reported at once."""

    def __init__(
        self,
        path: str | None,
        format_name: str | None,
        digits: int | None = None,
        files: Collection[str] = (),
        is_filter: bool = False,
    ) -> None:
        """`files` are the suffixes that the command can write, besides those of text."""
        path = None if path == "-" else path
        suffix = os.path.splitext(path or "")[1][1:].lower()  # noqa: PTH122 (takes any text)
        self.picture = path if suffix in PICTURES and suffix in files else None
        self._path = None if self.picture else path
        if sys.stdout is None and self._path is None:
            raise ActError("stdout is closed. Name a file with -o.")
        self.is_terminal = self._path is None and sys.stdout.isatty()
        self.notation = Notation(digits)
        self.format = format_name or ("plain" if is_filter and not self.is_terminal else "table")
        if path is not None:
            from actcli.write.files import check_writable

            check_writable(path)
        if self._path is None:
            return
        if suffix in files:
            if format_name:
                raise ActError(
                    f"--format {format_name} does not fit a .{suffix} file. Leave one of them out."
                )
            self.format = suffix
        elif not format_name:
            if suffix not in _TEXT_SUFFIXES:
                known = ", ".join(f".{each}" for each in (*_TEXT_SUFFIXES, *files))
                raise ActError(
                    f"cannot tell the format of {path!r} from its suffix. Use {known}, or give --format."
                )
            self.format = _TEXT_SUFFIXES[suffix]

    @property
    def for_people(self) -> bool:
        return self.format in ("table", "markdown")

    @property
    def elides(self) -> bool:
        """Whether a long table shows only its ends."""
        return self.is_terminal and self.format == "table"

    def use_bit_patterns(self, asked: bool, number_format: NumberFormat) -> None:
        self.notation = self.notation._replace(bits_of=number_format if asked else None)

    @contextmanager
    def stream(self, path: str | None = None) -> Iterator[BinaryIO]:
        """A reader that closes the pipe has all it wants, so that ends the writing quietly."""
        with suppress(BrokenPipeError):
            if path := path or self._path:
                from actcli.write.files import replacing

                with stopping_cleanly(), replacing(path) as file:
                    yield file
            elif self.is_terminal:
                yield cast(BinaryIO, Terminal(escapes=self.format == "table"))
            else:
                widen(sys.stdout)
                yield sys.stdout.buffer
                sys.stdout.buffer.flush()

    def numbers(self, result: Numbers, number_format: NumberFormat = FLOAT64) -> None:
        with self.stream() as stream:
            if self.format in ARRAYS:
                from actcli.write import arrays

                if self.format == "npy":
                    arrays.write_npy(result, stream, self.notation.bits_of)
                else:
                    arrays.write_raw(result, stream, number_format)
            elif self.format == "json":
                from actcli.write.json_text import write_json

                write_json(result, stream, self.notation)
            elif self.format in _DELIMITERS:
                lines.write_delimited(result, stream, self.notation, _DELIMITERS[self.format])
            else:
                lines.write_plain(result, stream, self.notation)

    def settle_view(self, given: Numbers) -> Numbers:
        """Away from a terminal, a table too long to read becomes plain lines."""
        if self.format != "table" or self.is_terminal:
            return given
        from actcli.report import MOST_VIEW_ROWS

        seen, height = [], 0
        for rows in given.blocks:
            seen.append(rows)
            height += rows.height
            if max(height, rows.lengths.max(initial=0)) > MOST_VIEW_ROWS:
                self.format = "plain"
                break
        return given._replace(blocks=chain(seen, given.blocks))

    def report(self, report: "Report") -> None:
        from actcli.report import MOST_VIEW_ROWS
        from actcli.write import reports

        shown = report.view[0] if report.view else report
        if self.format == "table" and (self.is_terminal or shown.height <= MOST_VIEW_ROWS):
            self.show(report)
            return
        with self.stream() as stream:
            if self.format == "markdown":
                reports.write_markdown(shown, stream, self.notation)
            elif self.format == "json":
                reports.write_json(report, stream, self.notation, progress.advance)
            elif self.format in _DELIMITERS:
                reports.write_delimited(
                    report, stream, self.notation, _DELIMITERS[self.format], progress.advance
                )
            else:
                reports.write_plain(
                    report if shown.headings else shown, stream, self.notation, progress.advance
                )
        for line in report.summary:
            tell(line)

    def show(self, item: "Report | Chart") -> None:
        from actcli.write.terminal import Screen, show

        screen = Screen(self.is_terminal, "utf-8" if self._path else sys.stdout.encoding)
        show(item, screen, self.notation)
        with self.stream() as stream:
            stream.write(screen.contents())

    def line(self, text: str) -> None:
        with self.stream() as stream:
            stream.write(os.fsencode(text) + b"\n")

    def draw(self, chart: Callable[[], "Chart"], **looks: Any) -> None:
        """Write the picture, if -o names one."""
        if self.picture:
            from actcli.write.image import render

            contents = render(chart(), self.picture[-3:].lower(), tell, **looks)
            with self.stream(self.picture) as stream:
                stream.write(contents)
