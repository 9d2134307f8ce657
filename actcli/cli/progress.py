"""A bar on stderr for work that lasts over a second. There is one process, so there is one bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_DELAY = 1.0

_fraction: float | None = None
_running: tuple[Any, Any] | None = None  # the thread that draws, and the event that ends it


def advance(done: float | None) -> None:
    global _fraction
    _fraction = done


def fraction() -> float | None:
    return _fraction


def counter(total: int) -> Callable[[], None]:
    """A function to call after each of so many steps."""
    steps = iter(range(1, total + 2))
    return lambda: advance(next(steps, total) / max(total, 1))


def start() -> None:
    global _running
    if _running is None and sys.stderr.isatty():
        import threading

        ended = threading.Event()
        _running = threading.Thread(target=_draw, args=[ended], daemon=True), ended
        _running[0].start()


def stop() -> None:
    """Clear the bar. Call it before anything else is written to the terminal."""
    global _running
    if _running:
        (thread, ended), _running = _running, None
        ended.set()
        thread.join()


@contextmanager
def watching() -> Iterator[None]:
    start()
    try:
        yield
    finally:
        stop()


def _draw(ended: Any) -> None:
    if ended.wait(_DELAY):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = "working", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    options: dict[str, Any] = dict.fromkeys(("auto_refresh", "redirect_stdout", "redirect_stderr"), False)
    with Progress(*columns, console=Console(stderr=True), transient=True, **options) as bar:
        task = bar.add_task("", total=None)
        while not ended.wait(0.1):
            bar.update(task, total=None if _fraction is None else 1, completed=_fraction or 0, refresh=True)
