"""The console that tables and terminal charts are printed to."""

import io
import re
from functools import partial

from rich.console import Console
from rich.text import Text

from actcli.write.escaping import encodable, visible


class Screen:
    """A console that renders to bytes. Markup is off, so users' text is never interpreted."""

    def __init__(self, is_terminal: bool, encoding: str) -> None:
        self._buffer = io.BytesIO()
        self._file = io.TextIOWrapper(self._buffer, encoding, "replace")
        console = partial(Console, file=self._file, markup=False, emoji=False, highlight=False)
        styled = console(force_terminal=is_terminal)
        self.has_colour = is_terminal and not styled.no_color and bool(styled.color_system)
        self.console = styled if self.has_colour else console(force_terminal=False)
        self.has_unicode = not self.console.options.ascii_only

    def text(self, text: str, style: str = "") -> Text:
        return Text(encodable(visible(text), self.console.encoding), style)

    def contents(self) -> bytes:
        self._file.flush()
        return re.sub(rb" +\n", b"\n", self._buffer.getvalue())
