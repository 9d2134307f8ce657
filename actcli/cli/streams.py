"""The standard streams, and the signals that interrupt writing."""

import errno
import io
import os
import stat
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast

from actcli.cli import progress
from actcli.errors import UnsettledWarning
from actcli.write.escaping import escape_controls, make_encodable

# Windows reports a write to a closed pipe as an invalid argument.
CLOSED_PIPE_ERRORS = (errno.EPIPE, errno.EINVAL) if os.name == "nt" else (errno.EPIPE,)


def tell(message: str) -> None:
    """A line on stderr, broken at words on a terminal."""
    progress.stop()
    if sys.stderr:  # None when the shell has closed it
        with suppress(OSError):
            lines = [make_encodable(escape_controls(message), sys.stderr.encoding)]
            if sys.stderr.isatty():
                from actcli.write.screen import width_of_stderr, wrap

                lines = wrap(lines[0], width_of_stderr())
            print(*lines, sep="\n", file=sys.stderr, flush=True)


def note(message: str) -> None:
    tell(f"act: {message}")


@contextmanager
def note_unsettled() -> Iterator[None]:
    """However many values could not be settled, say so in one line at the end."""
    seen: set[type[Warning]] = set()
    with warnings.catch_warnings(action="always", category=UnsettledWarning):
        warnings.showwarning = lambda _, category, *__: seen.add(category)
        yield
    if UnsettledWarning in seen:
        note(str(UnsettledWarning()))


def stdin_brings_data() -> bool:
    """Whether it is a pipe or a file, and not a terminal or the null device."""
    try:
        mode = os.fstat(sys.stdin.fileno()).st_mode
    except (AttributeError, OSError):
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)


def stdin_has_data_waiting() -> bool:
    """An open pipe alone says nothing: scripts inherit idle ones."""
    import select

    try:
        is_ready = stdin_brings_data() and select.select([sys.stdin], [], [], 0)[0]
    except OSError:  # Windows can poll only sockets
        return False
    return bool(is_ready and cast(io.BufferedReader, sys.stdin.buffer).peek(1))


def is_closed_pipe(error: BaseException | None) -> bool:
    return isinstance(error, OSError) and error.errno in CLOSED_PIPE_ERRORS


@contextmanager
def quiet_if_pipe_closes() -> Iterator[None]:
    """A reader that closes the pipe has all it wants."""
    try:
        yield
    except OSError as error:
        if not is_closed_pipe(error):
            raise


class Terminal(io.RawIOBase):
    """stdout on a terminal: the progress bar gives way, and labels in CSV or JSON cannot steer it."""

    def __init__(self, escapes: bool) -> None:
        self._escapes = escapes

    def write(self, data: Any) -> int:
        progress.stop()
        text = bytes(data)
        if not self._escapes:
            lines = text.decode("utf-8", "replace").split("\n")
            text = "\n".join("\t".join(map(escape_controls, line.split("\t"))) for line in lines).encode()
        sys.stdout.buffer.write(text)
        sys.stdout.buffer.flush()
        return len(data)


@contextmanager
def stop_cleanly() -> Iterator[None]:
    """Treat `kill` and a closed terminal like Ctrl-C, so that no temporary file is left."""
    import signal

    numbers = [signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)]
    before = {number: signal.getsignal(number) for number in numbers}
    for number, handler in before.items():
        if handler == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
