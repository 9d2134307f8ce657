"""The processes that act starts, a reader and a user's kernel, and the threads that attend them."""

import io
import math
import os
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NoReturn, TypeVar, cast

from actcli.errors import ActError

Item = TypeVar("Item")

_PR_SET_PDEATHSIG = 1
_LAST_WORDS = 5  # seconds that a program may go on after closing its output
_MOUTHFUL = 1 << 16  # bytes, so that a slow reader is seen to make progress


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


@contextmanager
def _pause_backgrounds() -> Iterator[None]:
    paused, parent = list(Background._running), os.getpid()
    for each in paused:
        each.stop()
    try:
        yield
    finally:
        for each in paused if os.getpid() == parent else ():
            each.start()


def _fork() -> int | None:
    """A child's id, or 0 in the child. None beside another thread, whose locks the child would inherit."""
    with _pause_backgrounds(), suppress(OSError):  # there may be no process to spare
        if threading.active_count() == 1:
            keep_exit_statuses()
            return os.fork()
    return None


def iterate_in_child(items: Iterator[Item]) -> Iterator[Item]:
    """The same items, then the same error if there is one, made by a second process where that can be had.

    This is for parsing, which holds the GIL. The child only reads: output and messages all stay here.
    """
    from actcli.applying.threads import core_count  # loads the catalogue, which --help must not wait for

    if sys.platform != "linux" or core_count() == 1:
        yield from items
        return
    import pickle
    import signal

    parent, (read_end, write_end) = os.getpid(), os.pipe()
    with os.fdopen(read_end, "rb") as receiver, os.fdopen(write_end, "wb") as sender:
        widen(sender)
        child = _fork()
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


class _Watchdog:
    """Acts once a program has kept act waiting for some seconds, and has taken no input in that time."""

    def __init__(self, seconds: float, act: Callable[[], None]) -> None:
        self._seconds, self._act, self.stopping, self.has_acted = seconds, act, threading.Event(), False
        self._waiting_since, self._fed_at = math.inf, -math.inf

    def note_feeding(self) -> None:
        self._fed_at = time.monotonic()

    def wait_for(self, read: Callable[[], bytes]) -> bytes:
        self._waiting_since = time.monotonic()
        data, self._waiting_since = read(), math.inf
        return data

    def watch(self) -> None:
        while not self.stopping.wait(min(self._seconds / 10, 1)):
            if time.monotonic() - max(self._waiting_since, self._fed_at) > self._seconds:
                self.has_acted = True
                self._act()


def pipe_through(command: list[str], pieces: Iterator[bytes], timeout: float) -> Generator[bytes, None, None]:
    """What a program writes, while a thread feeds it. Nothing that it started outlives this."""
    import signal
    import subprocess

    keep_exit_statuses()
    bound = partial(end_with_parent, os.getpid()) if sys.platform == "linux" else None
    try:
        with _pause_backgrounds():
            can_prepare = threading.active_count() == 1
            process = subprocess.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
                preexec_fn=bound if can_prepare else None,
            )
    except OSError as error:
        is_here = os.sep not in command[0] and Path(command[0]).is_file()
        hint = f"Say ./{command[0]} for a file here." if is_here else "It is run with no shell."
        raise ActError(f"cannot run it: {error.strerror}.", hint) from None
    stdin, stdout = cast(BinaryIO, process.stdin), cast(BinaryIO, process.stdout)

    def feed() -> None:
        with suppress(OSError), io.BufferedWriter(stdin) as sender:
            for piece in pieces:
                for start in range(0, len(piece), _MOUTHFUL):
                    sender.write(memoryview(piece)[start : start + _MOUTHFUL])
                    watchdog.note_feeding()

    def end_all() -> None:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()

    def end_all_after_it() -> None:
        """A process that it leaves behind could hold the pipes open for ever."""
        process.wait()
        end_all()

    watchdog = _Watchdog(timeout, end_all)
    helpers = [
        threading.Thread(target=work, daemon=True) for work in (feed, end_all_after_it, watchdog.watch)
    ]
    try:
        for pipe in (stdin, stdout):
            widen(pipe)
        for helper in helpers:
            helper.start()
        yield from iter(lambda: watchdog.wait_for(partial(stdout.read, 1 << 20)), b"")
        if watchdog.has_acted:
            raise ActError(
                f"it made no progress for {timeout:g} s, and was ended.",
                "If it is only slow, raise --timeout.",
            )
        helpers[1].join(_LAST_WORDS)
        if status := process.returncode:
            cause = (
                f"was stopped by {signal.strsignal(-status)}" if status < 0 else f"ended with status {status}"
            )
            raise ActError(f"it {cause}.")
    finally:
        watchdog.stopping.set()
        end_all()
        process.wait()
        stdout.close()
