"""What a caller knows of the job that a loop is part of: its size, and any threads that are free for it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]  # `map`, or the same on threads


class Workload(NamedTuple):
    values: float = 0  # in the whole job, at least
    is_known: bool = False  # that is all, so every block can take one route, whichever thread runs first
    mapper: Mapper = map  # for the blocks of one loop

    def of_at_least(self, values: float) -> "Workload":
        return self._replace(values=max(self.values, values))

    def share(self, fraction: float) -> "Workload":
        return Workload(self.values * fraction)

    @contextmanager
    def expected(self) -> Iterator[None]:
        token = _PRESENT.set(self)
        try:
            yield
        finally:
            _PRESENT.reset(token)


_PRESENT = ContextVar("workload", default=Workload())  # noqa: B039 (immutable)
present_workload = _PRESENT.get
