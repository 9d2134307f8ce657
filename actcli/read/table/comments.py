"""What looks like a comment. Whether it is one also depends on the table: see `strict`."""

import re

from actcli.read.asides import is_aside
from actcli.read.numerals import is_spreadsheet_error

# Those that no table of bare numbers could take for a cell.
SURE_COMMENT = r"#(?<![^ \t\n]#)(?: |[a-z]++ |[a-z]*+$).*"


def _first_word(text: str) -> str:
    return re.split(r"[\s,;；，、|]", text, maxsplit=1)[0]


def looks_like_a_comment(line: str) -> bool:
    """#N/A is a cell, and "#,a,b" a header. A row of hashes may be a banner."""
    text = line.lstrip()
    if not text.startswith("#"):
        return is_aside(line)
    word = _first_word(text)
    return not re.match(r"#(?:[,;]|\t\S+\t)", text) and not (is_spreadsheet_error(word) and word.strip("#"))


def without_trailing_comment(text: str) -> str:
    if "#" not in text:
        return text
    for mark in re.finditer(r'"[^"]*"|(?<=[ \t])#', text):
        if mark[0] == "#" and not is_spreadsheet_error(_first_word(text[mark.start() :])):
            return text[: mark.start()]
    return text
