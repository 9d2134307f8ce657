"""A bar on stderr for work that lasts over a second. There is one process, so there is one bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from actcli.cli.concurrency import Background

_DELAY = 1.0

_fraction: float | None = None
_drawing: Background | None = None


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
    global _drawing
    if _drawing is None and sys.stderr and sys.stderr.isatty():
        _drawing = Background(_draw)


def stop() -> None:
    """Clear the bar. Call it before anything else is written to the terminal."""
    global _drawing
    drawing, _drawing = _drawing, None
    if drawing:
        drawing.stop()


@contextmanager
def watch() -> Iterator[None]:
    start()
    try:
        yield
    finally:
        stop()


def _draw(stopping: Any) -> None:
    if stopping.wait(_DELAY):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = "working", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    options: dict[str, Any] = dict.fromkeys(("auto_refresh", "redirect_stdout", "redirect_stderr"), False)
    with Progress(*columns, console=Console(stderr=True), transient=True, **options) as bar:
        task = bar.add_task("", total=None)
        while not stopping.wait(0.1):
            bar.update(task, total=None if _fraction is None else 1, completed=_fraction or 0, refresh=True)
