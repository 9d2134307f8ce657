"""The lines that people will see, and what their terminal can show. rich's own tables take 0.3 ms a row."""

import os
import re
import shutil

from actcli.write.escaping import escape_controls, make_encodable

BOLD, DIM, CYAN = "1", "2", "36"


def width_of(text: str) -> int:
    """In terminal cells, with no count of escape codes."""
    if text.isascii() and "\x1b" not in text:
        return len(text)
    plain = re.sub(r"\x1b\[[\d;]*m", "", text)
    if not re.search(
        "[^ -\u02ff\u0370-\u03ff\u2010-\u2027\u2190-\u22ff\u2423\u2500-\u259f\u2800-\u28ff]", plain
    ):
        return len(plain)
    from rich.cells import cell_len

    return cell_len(plain)


def pad(text: str, width: int) -> str:
    return text + " " * (width - width_of(text))


def wrap(text: str, width: int) -> list[str]:
    """Broken at spaces, and inside a word only if it is wider than a line."""
    if width_of(text) <= width:
        return [text]
    lines = [""]
    for word in text.split(" "):
        joined = f"{lines[-1]} {word}" if lines[-1] else word
        if width_of(joined) <= width:
            lines[-1] = joined
            continue
        if lines[-1]:
            lines.append("")
        for character in word:
            if lines[-1] and width_of(lines[-1] + character) > width:
                lines.append("")
            lines[-1] += character
    return lines


def width_of_stderr() -> int:
    """stdout may be a pipe while stderr is a terminal."""
    try:
        return os.get_terminal_size(2).columns or 80
    except OSError:
        return shutil.get_terminal_size().columns


class Screen:
    def __init__(self, is_terminal: bool, encoding: str) -> None:
        self.encoding, self.lines = encoding, list[str]()
        self.width, self.height = shutil.get_terminal_size((80, 25))
        self.has_colour = is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self.has_unicode = encoding.lower().startswith("utf")

    def text(self, text: str) -> str:
        """Users' text, as this terminal can safely show it."""
        return make_encodable(escape_controls(text), self.encoding)

    def apply_style(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.has_colour and style and text.strip() else text

    def paragraph(self, text: str, style: str = "", width: int | None = None) -> list[str]:
        return (
            [self.apply_style(line, style) for line in wrap(self.text(text), width or self.width)]
            if text
            else []
        )

    def add(self, lines: list[str]) -> None:
        """A block of lines, with a blank one between it and the last."""
        self.lines += ["", *lines] if self.lines and lines else lines

    def contents(self) -> bytes:
        return "".join(line.rstrip(" ") + "\n" for line in self.lines).encode(self.encoding, "replace")
