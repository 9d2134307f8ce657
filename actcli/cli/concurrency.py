"""All that runs beside the main thread: a reading process, and threads to compute and show progress."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, BinaryIO, NoReturn, TypeVar

from actcli.errors import ActError

Item = TypeVar("Item")
Result = TypeVar("Result")

_PR_SET_PDEATHSIG = 1


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Background:
    """A thread that runs until it is told to stop. It is stopped for the moment of a fork."""

    _running: "set[Background]" = set()  # noqa: RUF012 (shared on purpose)

    def __init__(self, work: Callable[[threading.Event], None]) -> None:
        self._work = work
        self.start()

    def start(self) -> None:
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._work, args=[self._stopping], daemon=True)
        self._thread.start()
        self._running.add(self)

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()
        self._running.discard(self)


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, on a thread for each core, and never more than a few items ahead."""
    items = iter(items)
    opening = list(islice(items, 3))
    if len(opening) < 3 or core_count() == 1:
        yield from map(work, chain(opening, items))
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(core_count())
    try:
        for item in chain(opening, items):
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * core_count():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def keep_exit_statuses() -> None:
    """An inherited SIG_IGN makes the kernel discard children at once, and lets their ids be used again."""
    import signal

    if hasattr(signal, "SIGCHLD") and signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)


def end_with_parent(parent: int) -> None:
    """In a child, on Linux: have the kernel kill this process when its parent ends, however that ends."""
    import ctypes
    import signal

    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
    if os.getppid() != parent:
        os._exit(0)


def _forked() -> int | None:
    """A child's id, or 0 in the child. None beside another thread, whose locks the child would inherit."""
    paused = list(Background._running)
    for each in paused:
        each.stop()
    child = None
    if threading.active_count() == 1:
        keep_exit_statuses()
        try:
            child = os.fork()
        except OSError:  # no process to spare
            child = None
    if child != 0:
        for each in paused:
            each.start()
    return child


def in_child(items: Iterator[Item]) -> Iterator[Item]:
    """The same items, then the same error if there is one, made by a second process where that can be had.

    This is for parsing, which holds the GIL. The child only reads: output and messages all stay here.
    """
    if sys.platform != "linux" or core_count() == 1:
        yield from items
        return
    import pickle
    import signal

    parent, (read_end, write_end) = os.getpid(), os.pipe()
    with os.fdopen(read_end, "rb") as receiver, os.fdopen(write_end, "wb") as sender:
        widen(sender)
        child = _forked()
        if child is None:
            yield from items
            return
        if child == 0:
            _send(items, sender, parent)
        sender.close()
        try:
            while isinstance(message := pickle.load(receiver), list):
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


def _send(items: Iterator[Any], sender: BinaryIO, parent: int) -> NoReturn:
    """Send each item in a list, then None or an error."""
    import pickle

    try:
        end_with_parent(parent)
        # Whoever reads our output must never wait for this process.
        for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
            os.close(stream.fileno())
        try:
            for item in items:
                pickle.dump([item], sender, pickle.HIGHEST_PROTOCOL)
                sender.flush()
            pickle.dump(None, sender)
        except Exception as error:
            pickle.dump(error, sender)
        sender.flush()
    finally:
        os._exit(0)


def widen(pipe: Any) -> None:
    """Linux pipes hold 64 kB, which makes for blocks too small to be fast. Anything else refuses."""
    try:
        import fcntl

        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)
    except (ImportError, AttributeError, OSError):
        return
