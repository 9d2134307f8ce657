"""What a caller knows of the job that a loop is part of: its size, and any threads that are free for it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]  # `map`, or the same on threads

_WORKLOAD: ContextVar[tuple[float, Mapper]] = ContextVar("workload", default=(0, map))


@contextmanager
def expecting(values: float, mapper: Mapper = map) -> Iterator[None]:
    """Say how many values the whole job has, so that all its blocks take one route, in any order."""
    token = _WORKLOAD.set((values, mapper))
    try:
        yield
    finally:
        _WORKLOAD.reset(token)


def expected() -> float:
    """That count, or 0 for a job of unknown length."""
    return _WORKLOAD.get()[0]


def spread(work: Callable[[Any], Any], blocks: Iterable[Any]) -> Iterator[Any]:
    """The results for the blocks of one loop, in order."""
    return _WORKLOAD.get()[1](work, blocks)
