"""Read a long text in a second process, while this one computes and writes.

Parsing holds the GIL, so a thread would gain nothing. The child only reads: output, files and
messages all stay here.
"""

import os
import sys
import warnings
from collections.abc import Iterator
from typing import BinaryIO, NoReturn

from actcli.cli import progress
from actcli.cli.streams import widen
from actcli.errors import ActError
from actcli.rows import Rows

_VALUES_FIRST = 50_000  # read here, so that a short input never pays for a fork


def read_ahead(blocks: Iterator[Rows]) -> Iterator[Rows]:
    """The same blocks, then the same error if there is one."""
    values = 0
    for count, rows in enumerate(blocks):
        yield rows
        values += rows.values.size
        if count and values > _VALUES_FIRST and sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1:
            yield from _from_child(blocks)
            return


def _from_child(blocks: Iterator[Rows]) -> Iterator[Rows]:
    import pickle
    import signal

    read_end, write_end = os.pipe()
    with os.fdopen(read_end, "rb") as receiver, os.fdopen(write_end, "wb") as sender:
        widen(sender)
        try:
            with warnings.catch_warnings(action="ignore"):  # about threads, whose locks the child never takes
                child = os.fork()
        except OSError:  # no process to spare
            yield from blocks
            return
        if child == 0:
            receiver.close()
            _send(blocks, sender)
        sender.close()
        try:
            while isinstance(message := pickle.load(receiver), tuple):
                progress.advance(message[1])
                yield message[0]
        except (EOFError, pickle.UnpicklingError):
            raise ActError(
                "the process that read the input was stopped, perhaps for lack of memory."
            ) from None
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
    if message is not None:
        raise message


def _send(blocks: Iterator[Rows], sender: BinaryIO) -> NoReturn:
    """Send each block with the progress so far, then None or an error."""
    import pickle

    try:
        # Whoever reads our output must never wait for this process.
        for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
            os.close(stream.fileno())
        try:
            for rows in blocks:
                pickle.dump((rows, progress.fraction()), sender, pickle.HIGHEST_PROTOCOL)
                sender.flush()
            pickle.dump(None, sender)
        except Exception as error:
            pickle.dump(error, sender)
        sender.flush()
    finally:
        os._exit(0)
