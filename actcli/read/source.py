"""Open an input: arguments, a file or a stream."""

import io
import mmap
import os
import re
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from actcli.errors import InputError, locate_errors
from actcli.read.axes import with_columns
from actcli.read.read_options import ReadOptions
from actcli.rows import Numbers, OnProgress, Rows, array_numbers

if TYPE_CHECKING:
    from actcli.read.json.responses import Responses

_READ_SIZE = 1 << 18
_PLAIN_NUMBER = r" ?-?(0|[1-9][0-9]{0,20})(\.[0-9]{1,30})?"  # which every reader takes the same way
_LONG_NUMBER = 25  # bytes


def split_key(text: str) -> tuple[str, str | None]:
    """FILE[:KEY]. The longest start that names a file wins, since both parts may hold colons."""
    for colon in reversed([at for at, character in enumerate(text + ":") if character == ":"]):
        if text[:colon] == "-" or os.path.lexists(text[:colon]):
            return text[:colon], text[colon + 1 :] or None
    return text, None


def names_a_file(argument: str) -> bool:
    """Whether FILE[:KEY] is a regular file, which unlike a pipe can be read again."""
    return Path(split_key(argument)[0]).is_file()


def are_one_file(first: str, second: str) -> bool:
    return Path(first).is_file() and Path(second).is_file() and Path(first).samefile(second)


def require_numbers(found: "Numbers | Responses") -> Numbers:
    if isinstance(found, Numbers):
        return found
    with locate_errors(found.source):
        raise InputError("this is an API's response, which holds log-probabilities.", "Use act logprobs.")


def read_arguments(arguments: Sequence[str], options: ReadOptions) -> "Numbers | Responses":
    """Arguments count as one line, and never hold labels."""
    says_how = options.columns or options.side_columns or options.delimiter or options.decimal_comma
    if not says_how and all(re.fullmatch(_PLAIN_NUMBER, each) for each in arguments):
        return Numbers(iter([Rows(np.array([list(map(float, arguments))]))]))
    from actcli.read.chunks import Chunk  # the readers of text take longer to load than most sums take
    from actcli.read.text_input import read_text

    line = " ".join(" ".join(arguments).splitlines())
    try:
        found = read_text(iter([Chunk(1, line + "\n")]), None, options._replace(header=False, typed=True))
        return found.peek()[1] if isinstance(found, Numbers) else found
    except InputError as error:
        error.line = error.column = None
        if os.path.lexists(arguments[0]):
            error.hint = "To read a file, use -i."
        raise


def read_file(
    path: str, key: str | None, options: ReadOptions, on_progress: OnProgress
) -> "Numbers | Responses":
    """The file stays open until its blocks run out or are dropped."""

    def open_and_read() -> Iterator[Any]:
        with Path(path).open("rb") as stream:
            found = read_stream(stream, path, key, options, on_progress)
            if not isinstance(found, Numbers) or found.array is not None:
                stream.close()  # responses have been read whole, and a map needs no open file
            yield found
            yield from require_numbers(found).blocks

    reading = open_and_read()
    try:
        found: Numbers | Responses = next(reading)
    except OSError as error:
        raise InputError(f"cannot read {path!r}: {error.strerror}.") from None
    return found._replace(blocks=reading) if isinstance(found, Numbers) else found


def read_stream(
    stream: io.BufferedReader, name: str, key: str | None, options: ReadOptions, on_progress: OnProgress
) -> "Numbers | Responses":
    from actcli.read import binary  # which arguments never need
    from actcli.read.binary.views import WantedArray
    from actcli.read.chunks import line_chunks
    from actcli.read.text_input import read_text

    size = _size(stream)

    def pieces() -> Iterator[bytes]:
        if not size:
            yield from iter(lambda: stream.read1(_READ_SIZE), b"")
            return
        # A file is read only as far as it reached at first, or `-i f >> f` would feed on its own output.
        while piece := stream.read1(min(_READ_SIZE, max(size - stream.tell(), 0))):
            on_progress(stream.tell() / size)
            yield piece

    suffix = Path(name).suffix.lower()
    if key == "bin" and not suffix:  # how a pipe with no name of its own is said to be raw
        key, suffix = None, ".bin"
    with locate_errors(name):
        file_format = binary.file_format_of(stream.peek(256)[:256], suffix)
        if file_format and file_format.stream and not size and key is None:
            numbers = with_columns(
                file_format.stream(pieces(), WantedArray(key, options.number_format), options.width), options
            )
        elif file_format:
            can_map = size and not _is_file(stream, options.unmappable)
            data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) if can_map else stream.read()
            array, keys, is_stacked = binary.read_array(
                file_format, data, WantedArray(key, options.number_format)
            )
            numbers = with_columns(array_numbers(array, on_progress), options)
            numbers = numbers._replace(keys=keys, is_stacked=is_stacked)
        else:
            found = read_text(line_chunks(pieces(), options.encoding), key, options)
            if not isinstance(found, Numbers):
                return found._replace(source=name)
            numbers = found._replace(likely_values=size // _LONG_NUMBER)
    return numbers.locate_errors(name)


def _is_file(stream: io.BufferedReader, path: str | None) -> bool:
    return (
        path is not None
        and Path(path).exists()
        and os.path.samestat(os.fstat(stream.fileno()), Path(path).stat())
    )


def _size(stream: io.BufferedReader) -> int:
    """The length of a regular file; 0 for a pipe or a terminal."""
    try:
        status = os.fstat(stream.fileno())
    except io.UnsupportedOperation:
        return 0
    return status.st_size if stat.S_ISREG(status.st_mode) else 0
