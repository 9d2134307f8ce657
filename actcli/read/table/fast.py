"""The fast route through a table: a whole block at once.

It gives what `strict` would give, or None for anything irregular or wrong, which that route then judges.
"""

import re

import numpy as np

from actcli.errors import InputError
from actcli.read.chunks import codes
from actcli.read.numerals import NUMBER, parse_many, to_ascii
from actcli.read.table import marks
from actcli.read.table.cells import LINE_BREAKS_ELSEWHERE, SPACE
from actcli.read.table.comments import SURE_COMMENT
from actcli.read.table.layout import Layout
from actcli.rows import Array, Rows

_NEWLINE, _COMMA = b"\n,"
_WINDOW = 1 << 19
_ASIDE = "\1"


def read_block(text: str, layout: Layout) -> Rows | None:
    try:
        if layout.picked is not None or '"' in text:
            return _from_grid(text, layout)
        return _from_numbers(text, layout)
    except InputError:
        return None


def _from_numbers(text: str, layout: Layout) -> Rows | None:
    delimiter = layout.delimiter
    if "#" in text:
        text = re.sub(SURE_COMMENT, "", text, flags=re.MULTILINE)
    text = text.replace("−", "-")
    if not text.isascii():
        if delimiter in "，、；" and "," not in text:
            text, delimiter = text.replace(delimiter, ";"), ";"
        if not delimiter.isascii() or re.search("[，、；]", text) or not (text := to_ascii(text)).isascii():
            return None
    if delimiter == "," and layout.loose and marks.may_read_two_ways(text):
        return None
    if layout.may_be_one_column and marks.has_likely_decimal_comma(text):
        return None
    rows = _parse(
        (text if delimiter == "," else layout.mark.known_as_points(text)).encode(), delimiter, layout
    )
    if rows is None or (layout.fixed and rows.width != layout.width):
        return None
    if layout.loose and layout.delimiter in ";\t" and layout.width > 1 and 1 in rows.lengths:
        return None
    if "." in text:
        layout.mark.accept_point(text.replace(",", SPACE) if layout.mark.comma_declared else text)
    return rows


def _parse(data: bytes, delimiter: str, layout: Layout) -> Rows | None:
    one_column = layout.width == 1 and delimiter == SPACE and b" " not in data
    if (
        one_column
        and (values := parse_many(data[:-1].replace(b"\n", b","), layout.number_format)) is not None
    ):
        return Rows(values[:, None])
    joined, widths = (
        _split_at_spaces(data) if delimiter == SPACE else _split_at(data, delimiter, layout.width)
    )
    values = parse_many(joined, layout.number_format)
    return Rows.of(values, widths) if values is not None and len(values) == widths.sum() else None


def _split_at_spaces(data: bytes) -> tuple[bytes, Array]:
    """The words of some lines between commas, and how many words each line that is not blank has."""
    joined = np.frombuffer(data, np.uint8).copy()
    words, last, before_each_newline = 0, 0, []
    for start in range(0, len(data), _WINDOW):  # so that one huge line needs no huge index
        code = np.frombuffer(data[start : start + _WINDOW + 1], np.uint8)
        gap = (code == ord(SPACE)) | (code == _NEWLINE) | (code == ord("\t"))
        ends = np.flatnonzero(gap[1:] > gap[:-1])
        before_each_newline.append(
            words + np.searchsorted(ends, np.flatnonzero(code[1:] == _NEWLINE), "right")
        )
        joined[start + 1 :][ends] = _COMMA
        words, last = words + len(ends), start + 1 + ends[-1] if len(ends) else last
    widths = np.diff(np.concatenate([[0], *before_each_newline]))
    return joined[:last].tobytes(), widths[widths > 0]


def _split_at(data: bytes, delimiter: str, width: int) -> tuple[bytes, Array]:
    code = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero((code == ord(delimiter)) | (code == _NEWLINE))
    last_in_line = code[ends] == _NEWLINE
    line_ends = np.flatnonzero(last_in_line)
    widths = np.diff(line_ends, prepend=-1)
    joined = code.copy()
    joined[ends] = _COMMA
    empty = np.diff(ends, prepend=-1) == 1
    if empty.any():  # harmless only as a whole row, or past the first row's width
        empties = np.add.reduceat(empty, line_ends - widths + 1)
        position = np.arange(len(ends)) - np.repeat(line_ends - widths + 1, widths)
        blank = empties == widths
        harmless = empty & np.repeat(blank | (widths - empties == width), widths)
        harmless &= np.repeat(blank, widths) | (position >= width)
        joined[ends[harmless]] = ord(SPACE)
        widths = (widths - empties)[~blank]
        ends = ends[~harmless]
    return joined[: ends[-1] if len(ends) else 0].tobytes(), widths


def _from_grid(text: str, layout: Layout) -> Rows | None:
    """A block with quotes or with columns of text, whose rows all have the first row's width."""
    if (
        "#" in text
        and (text[0] == "#" or re.search(r"#(?<=\s#)", text))
        and not _has_only_word_pieces(text, layout)
    ):
        return None
    if layout.mark.comma_declared and not text.isascii():
        text = marks.without_thousands_spaces(text)
    grid = _grid(text, layout)
    if grid is None:
        return None
    cells = grid if layout.picked is None else grid[:, layout.picked]
    joined = "\n".join(cells.ravel().tolist()).replace("−", "-")
    if not joined.isascii():
        return None
    if layout.loose and "," in joined and not all('"' in line for line in text.splitlines()):
        return None
    values = parse_many(
        layout.mark.known_as_points(joined).encode().replace(b"\n", b","), layout.number_format
    )
    if values is None or len(values) != cells.size:
        return None
    labels = tuple(grid[:, column].tolist() for column in layout.text)
    for column, texts in zip(layout.text, labels, strict=True):
        if column in layout.wordy and _may_hold_number(texts):
            return None
    if "." in joined:
        layout.mark.accept_point(joined)
    return Rows(values.reshape(cells.shape), None, labels)


def _has_only_word_pieces(text: str, layout: Layout) -> bool:
    """Whether each # that might start a comment starts a label such as ##ing."""
    return 0 in layout.wordy and not re.search(r"(?m)[^\S\n]#|^#(?!#[^\s#])", text)


def _may_hold_number(texts: list[str]) -> bool:
    lines = to_ascii("\n".join(["", *map(str.strip, texts), ""]).replace(",", ".")).lower()
    return bool(re.search(rf"\n(?=[-+.0-9]|inf|nan)(?:{NUMBER}\n|[+-]?0x)", lines))


def _grid(text: str, layout: Layout) -> Array | None:
    """The cells, less their quotes. Quoted ones are set aside first, so that a plain split will do."""
    if '"' not in text:
        return _split_grid(text, layout)
    parts = text.split('"')
    if "" in parts[2:-1:2]:  # a doubled quote stands for one
        parts = re.split(r'"([^"]*+(?:""[^"]*+)*+)"', text)
        parts[1::2] = [cell.replace('""', '"') for cell in parts[1::2]]
    rest, contents = _ASIDE.join(parts[::2]), parts[1::2]
    if len(parts) % 2 == 0 or "\n" in "".join(contents):
        return None
    if layout.delimiter == SPACE and ("\t" in text or not text.isascii()):
        return None
    if layout.delimiter != SPACE and SPACE in rest:
        rest = rest.replace(layout.delimiter + SPACE + _ASIDE, layout.delimiter + _ASIDE)
    doubtful = layout.loose and layout.delimiter == "," and marks.pads_with_zero(text)
    grid = None if doubtful or '"' in rest or _ASIDE in text else _split_grid(rest, layout)
    if grid is None or np.count_nonzero(aside := grid == np.array(_ASIDE, object)) != len(contents):
        return None
    grid[aside] = np.array(contents, object)
    return grid


def _split_grid(text: str, layout: Layout) -> Array | None:
    delimiter, width = layout.delimiter, layout.width
    if delimiter == SPACE and any(mark in text for mark in LINE_BREAKS_ELSEWHERE):
        return None
    newlines = codes(text) == _NEWLINE
    height = np.count_nonzero(newlines[1:] > newlines[:-1])
    if height != np.count_nonzero(newlines):
        text = re.sub(r"\n\n+", "\n", text).lstrip("\n")
    # A NUL cell ends each row, so that one flat split can be checked for every row's width.
    marked = text.replace("\n", f"{delimiter}\0{delimiter}")
    cells = marked.split() if delimiter == SPACE else marked.split(delimiter)[:-1]
    stride = cells.index("\0") + 1 if cells else 0
    ends = cells[stride - 1 :: stride] if stride > width else []
    if not ends or len(ends) * stride != len(cells) or not len(ends) == ends.count("\0") == height:
        return None
    grid = np.fromiter(cells, object, len(cells)).reshape(-1, stride)
    if any(grid[:, width:-1].ravel().tolist()):
        return None
    for column in layout.text:
        grid[:, column] = np.fromiter(map(str.strip, grid[:, column].tolist()), object, len(grid))
    return grid[:, :width]
