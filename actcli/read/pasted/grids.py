"""Printouts that are rows of spaced numbers: those of R, Julia, MATLAB and libtorch."""

import math
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

import numpy as np

from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.errors import InputError, NoNumbersError, format_count, locate_errors, quote
from actcli.read.chunks import Chunk, join_chunks
from actcli.read.numerals import parse_many, parse_number
from actcli.read.pasted.python import without_prefixes
from actcli.read.table import marks
from actcli.rows import Numbers, Rows, Shape

SCALE = r"[\d.]+(?:e[+-]\d{1,3})? +\*"
COLUMNS = r"Columns? (\d+)(?: (?:through|to|and) (\d+))?:?"
MATLAB_SIZE = r"\d+[×x]\d+ \w+ (?:matrix|row vector|column vector)"

Line = tuple[int, str]  # its number and its text
Grid = list[list[float]]


def _lines(chunks: Iterator[Chunk]) -> list[Line]:
    lines = ((number, text.strip()) for number, text in join_chunks(chunks).lines())
    return [(number, text) for number, text in lines if text and not text.startswith("# ")]


def _row(line: Line, number_format: NumberFormat | None, exponent: int = 0) -> list[float]:
    """A common factor is applied to the decimals as printed, so that each is rounded only once."""
    tokens = re.sub(r"(?<=\d)f(?=-?\d)", "e", line[1]).split()  # Julia's 1.5f0
    values = None if exponent else parse_many(",".join(tokens).encode(), number_format)
    if values is not None and len(values) == len(tokens):
        return list(values.tolist())
    row = []
    for column, token in enumerate(tokens, 1):
        with locate_errors(line=line[0], column=column):
            value = parse_number(token, number_format)
            row.append(parse_number(f"{Decimal(repr(value)).scaleb(exponent)}") if exponent else value)
    return row


def _append(grid: Grid, block: Grid, line: int) -> Grid:
    """Put a further block of columns to the right of those so far."""
    if grid and len(block) != len(grid):
        raise InputError(f"these columns have {format_count(len(block), 'row')}, not {len(grid)}.", line=line)
    for row, more in zip(grid, block, strict=False):
        row += more
    return grid or block


def _numbers(grid: Grid, stated: Shape | None = None, line: int | None = None) -> Numbers:
    """Without a stated shape the rows are like lines of text, so one column is one vector."""
    if not grid or not grid[0]:
        raise NoNumbersError
    if len(set(map(len, grid))) > 1:
        raise InputError("the rows differ in length.", "Was the printout cut off?", line=line)
    values = np.array(grid)
    if stated is None:
        return Numbers(iter([Rows(values)]))
    if values.size != math.prod(stated) or (len(stated) == 2 and values.shape != stated):
        size = "×".join(map(str, stated)) or "1"
        raise InputError(
            f"the printout states a size of {size}, and shows {len(grid)}×{len(grid[0])}.",
            "Was it cut off?",
            line=line,
        )
    return Numbers(iter([Rows(values.reshape(-1, stated[-1] if stated else 1))]), shape=stated)


def _scaled_blocks(lines: Iterable[Line], number_format: NumberFormat | None) -> Grid:
    """Rows under any common factor, in one block or under headings such as "Columns 1 through 3"."""
    blocks: list[tuple[Line, Grid]] = [((0, ""), [])]
    exponent = 0
    for line in lines:
        number, text = line
        if re.fullmatch(SCALE, text):
            with locate_errors(line=number):
                factor = Decimal(repr(parse_number(text[:-1].strip()))).normalize()
            if factor.as_tuple().digits != (1,) or exponent or blocks[0][1] or len(blocks) > 1:
                raise InputError(f"act cannot tell what {quote(text)} scales.", line=number)
            exponent = factor.adjusted()
        elif re.fullmatch(COLUMNS, text):
            blocks.append((line, []))
        else:
            blocks[-1][1].append(_row(line, number_format, exponent))
    grid = blocks[0][1]
    for (number, text), block in blocks[1:]:
        ends = [int(end) for end in re.findall(r"\d{1,18}", text)]
        so_far = len(grid[0]) if grid else 0
        if ends[0] != so_far + 1 or {len(row) for row in block} != {ends[-1] - so_far}:
            raise InputError(
                f"the numbers do not match {quote(text)}.", "Was the printout cut off?", line=number
            )
        grid = _append(grid, block, number)
    return grid


def read_matlab(chunks: Iterator[Chunk], number_format: NumberFormat | None) -> Numbers:
    lines = _lines(chunks)
    while lines and re.fullmatch(rf"[\w.]+ =|{MATLAB_SIZE}", lines[0][1]):
        del lines[0]
    return _numbers(_scaled_blocks(lines, number_format))


def read_libtorch(chunks: Iterator[Chunk], number_format: NumberFormat | None) -> Numbers:
    *lines, (number, footer) = _lines(chunks)
    if not (stated := re.fullmatch(r"\[ \w+Type\{((?:\d{1,18},?){0,2})\} \]", footer)):
        raise InputError("act reads one libtorch tensor of one or two axes.", line=number)
    shape = tuple(map(int, re.findall(r"\d+", stated[1])))
    return _numbers(_scaled_blocks(_with_headings_apart(lines), number_format), shape, number)


def _with_headings_apart(lines: list[Line]) -> list[Line]:
    """libtorch runs each "Columns 1 to 10" into the first row, or into a factor that every block repeats."""
    apart: list[Line] = []
    factors: list[Line] = []
    for number, text in lines:
        scaled = re.fullmatch(r"(Columns \d+ to \d+?) ?((?:0\.0*1|10+|1e[+-]\d+) \*)", text)
        if heading := scaled or re.fullmatch(r"(Columns \d+ to \d+)([ -].*|)", text):
            factors.append((number, heading[2] if scaled else ""))
            apart += [(number, heading[1]), *([(number, heading[2])] if heading[2] and not scaled else [])]
        else:
            apart.append((number, text))
    for number, factor in factors:
        if factor != factors[0][1]:
            raise InputError("the blocks of columns have different factors.", line=number)
    return [each for each in factors[:1] if each[1]] + apart


def read_julia(chunks: Iterator[Chunk], number_format: NumberFormat | None) -> Numbers:
    (number, heading), *lines = _lines(chunks)
    if not (stated := re.match(r"(\d{1,18})(?:-element|×(\d{1,18})) ", heading)):
        raise InputError("act reads a Julia vector or matrix, and this is neither.", line=number)
    shape = tuple(int(length) for length in stated.groups() if length)
    return _numbers([_row(line, number_format) for line in lines], shape, number)


def read_literal(chunks: Iterator[Chunk], number_format: NumberFormat | None) -> Numbers:
    """[1 2; 3 4], [1, 2; 3, 4] or Float32[1, 2]."""
    whole = join_chunks(chunks)
    literal = re.fullmatch(r"\s*(?:Float\d\d)?\[([^\[\]]*)\];?\s*", without_prefixes(whole.text))
    if literal is None:
        raise InputError("act reads one matrix of this kind, in one pair of brackets.", line=whole.line)
    grid, number = [], whole.place(literal.start(1))[0]
    for number, text in enumerate(literal[1].split("\n"), number):  # noqa: B020 (counts on from there)
        for row in filter(None, map(str.strip, text.split(";"))):
            decimal = marks.pads_with_zero(row) or ("," in row and marks.has_likely_decimal_comma(row))
            if decimal or re.search(r"^,|,\s*,|\d,\d+ +[-\d]", row):
                raise InputError(
                    f"the commas in {quote(row)} read two ways.", "Write decimal points.", line=number
                )
            grid.append(_row((number, row.replace(",", " ")), number_format))
    return _numbers(grid)


def read_r(chunks: Iterator[Chunk], number_format: NumberFormat | None) -> Numbers:
    lines = _lines(chunks)
    return (
        _r_vectors(lines, number_format)
        if lines[0][1].startswith("[1] ")
        else _r_matrix(lines, number_format)
    )


def _r_vectors(lines: list[Line], number_format: NumberFormat | None) -> Numbers:
    """Each line starts with the position of its first value, so [1] starts a vector."""
    vectors: Grid = []
    for number, text in lines:
        position, _, rest = text.partition(" ")
        if position == "[1]":
            vectors.append([])
        elif position != f"[{len(vectors[-1]) + 1}]":
            raise InputError(
                f"expected R's [{len(vectors[-1]) + 1}] here.", "Was the printout cut off?", line=number
            )
        vectors[-1] += _row((number, rest), number_format)
    rows = Rows.of(np.concatenate(vectors), np.array([len(vector) for vector in vectors]))
    return Numbers(iter([rows]), shape=(len(vectors[0]),))


def _r_matrix(lines: list[Line], number_format: NumberFormat | None) -> Numbers:
    """A wide matrix is printed as blocks of columns, each under its own headings."""
    blocks: list[tuple[Line, Grid]] = []
    for number, text in lines:
        row = re.fullmatch(r"\[(\d+),\](.*)", text)
        if row is None:
            blocks.append(((number, text), []))
        elif not blocks or row[1] != str(len(blocks[-1][1]) + 1):
            raise InputError("a row of this R matrix, or its headings, is missing.", line=number)
        else:
            blocks[-1][1].append(_row((number, row[2]), number_format))
    grid: Grid = []
    names: list[str] = []
    for (number, text), block in blocks:
        grid = _append(grid, block, number)
        names += text.split()
        if (
            not block
            or len(names) != len(grid[0])
            or re.match(rf"\[,(?!{len(names) - len(block[0]) + 1}\])", text)
        ):
            raise InputError(f"the numbers do not match {quote(text)}.", line=number)
    return _numbers(grid)._replace(names=None if names[0] == "[,1]" else names)
