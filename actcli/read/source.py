"""Open an input and choose its reader, once, from how it starts."""

import io
import mmap
import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from actcli.errors import ActError, InputError, counted
from actcli.read import binary
from actcli.read.chunks import Chunk, line_chunks
from actcli.read.opening import NO_NUMBERS
from actcli.read.options import ReadOptions
from actcli.read.printed import starts_like_an_array, without_prefixes
from actcli.read.table import read_table
from actcli.rows import RAGGED, Numbers, OnProgress, Rows, array_numbers

_READ_SIZE = 1 << 18


def split_key(text: str) -> tuple[str, str | None]:
    """FILE[:KEY]. The longest start that names a file wins, since both parts may hold colons."""
    for colon in reversed([at for at, character in enumerate(text + ":") if character == ":"]):
        if text[:colon] == "-" or os.path.lexists(text[:colon]):
            return text[:colon], text[colon + 1 :] or None
    return text, None


def read_arguments(arguments: Sequence[str], options: ReadOptions) -> Numbers:
    """Arguments count as one line, and never hold labels."""
    line = " ".join(" ".join(arguments).splitlines())
    try:
        numbers = read_text(iter([Chunk(1, line + "\n")]), None, options._replace(header=False))
        return numbers.peek()[1]
    except InputError as error:
        message = re.sub(r"^line 1(, column \d+)?: | Use --columns to leave out.*", "", str(error))
        raise InputError(
            message + (" To read a file, use -i." if os.path.lexists(arguments[0]) else "")
        ) from None


def read_file(path: str, key: str | None, options: ReadOptions, on_progress: OnProgress) -> Numbers:
    try:
        stream = Path(path).open("rb")  # noqa: SIM115 (it is read, and closed, as the blocks are asked for)
    except OSError as error:
        raise InputError(f"cannot read {path!r}: {error.strerror}.") from None

    def closing(blocks: Iterator[Rows]) -> Iterator[Rows]:
        with stream:
            yield from blocks

    try:
        numbers = read_stream(stream, path, key, options, on_progress)
    except BaseException:
        stream.close()
        raise
    if numbers.array is not None:
        stream.close()  # a map stays valid
    return numbers._replace(blocks=closing(numbers.blocks)).peek()[1] if not stream.closed else numbers


def read_stream(
    stream: io.BufferedReader, name: str, key: str | None, options: ReadOptions, on_progress: OnProgress
) -> Numbers:
    size = _size(stream)

    def pieces() -> Iterator[bytes]:
        done = 0
        while piece := stream.read1(_READ_SIZE):
            if size:
                on_progress((done := done + len(piece)) / size)
            yield piece

    def named(blocks: Iterator[Rows]) -> Iterator[Rows]:
        with naming(name):
            yield from blocks

    with naming(name):
        if kind := binary.kind_of(stream.peek(16)[:16], Path(name).suffix.lower()):
            data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) if size else stream.read()
            array = binary.read_array(kind, data, key, options.number_format)
            numbers = _with_columns(array_numbers(array, on_progress), options)
        else:
            numbers = read_text(line_chunks(pieces(), options.encoding), key, options)
    return numbers._replace(blocks=named(numbers.blocks))


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put the input's name at the front of any error about it."""
    try:
        yield
    except ActError as error:
        if str(error) == NO_NUMBERS and name == "stdin":
            raise
        raise type(error)(f"{name}{', ' if str(error).startswith('line ') else ': '}{error}") from None


def _size(stream: io.BufferedReader) -> int:
    """The length of a regular file; 0 for a pipe or a terminal."""
    try:
        status = os.fstat(stream.fileno())
    except io.UnsupportedOperation:
        return 0
    return status.st_size if stat.S_ISREG(status.st_mode) else 0


def read_text(chunks: Iterator[Chunk], key: str | None, options: ReadOptions) -> Numbers:
    chunks = map(_without_fences, chunks)
    start = _first_content(chunks)
    while re.fullmatch(r"\s*\[\s*", start.text) and (more := next(chunks, None)):
        start = Chunk(start.line, start.text + more.text)
    chunks, opening = chain([start], chunks), start.text[:1000]
    tabular = options.header or options.delimiter or opening.lstrip()[0] in "0123456789-+."
    if tabular or not starts_like_an_array(opening):
        if key is not None:
            raise InputError(
                f"only JSON, .npz and .safetensors have keys. For a column, use --columns {key}."
            )
        return read_table(chunks, options)
    if key is not None or re.match(r"[\s\[]*\{", without_prefixes(opening)):
        from actcli.read.objects import read_objects

        numbers = read_objects(
            chain([Chunk(start.line, _after_prefix(next(chunks).text))], chunks), key, options
        )
        return numbers if numbers.names else _with_columns(numbers, options)
    from actcli.read.brackets import read_brackets

    return _with_columns(read_brackets(chunks, options.number_format), options)


def _without_fences(chunk: Chunk) -> Chunk:
    """Text copied from a chat or a config file may come with Markdown fences or // comments."""
    if "`" in chunk.text or "/" in chunk.text:
        return Chunk(chunk.line, re.sub(r"\n(?:```\w*|// .*)(?=\n)", "\n", "\n" + chunk.text)[1:])
    return chunk


def _after_prefix(text: str) -> str:
    return without_prefixes(text[:100]) + text[100:] if text.lstrip()[0] not in "[{" else text


def _first_content(chunks: Iterator[Chunk]) -> Chunk:
    """The first chunk, from its first line that is neither blank nor a comment."""
    for line, text in chunks:
        skipped = re.match(r"(?:[^\S\n]*+(?:#(?: .*)?)?\n)*+", text)
        if skipped and skipped.end() < len(text):
            return Chunk(line + skipped[0].count("\n"), text[skipped.end() :])
    raise InputError(NO_NUMBERS)


def _with_columns(numbers: Numbers, options: ReadOptions) -> Numbers:
    """--columns on an array picks along its last axis."""
    if not options.columns:
        return numbers
    first, numbers = numbers.peek()
    positions = options.picked(None, max(first.width, 0))

    def pick(rows: Rows) -> Rows:
        if RAGGED in (rows.width, first.width) or rows.width != first.width:
            raise InputError(f"--columns needs every row to have {counted(first.lengths[0], 'value')}.")
        return Rows(rows.values[:, positions])

    shape = (*numbers.shape[:-1], len(positions)) if numbers.shape else None
    if numbers.array is not None and numbers.array.ndim:
        return array_numbers(numbers.array[..., positions])
    return Numbers(map(pick, numbers.blocks), shape=shape)
