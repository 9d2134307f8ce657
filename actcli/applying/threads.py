"""Working on blocks of an array with a thread for each core."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

from actcli.core.compiling.workload import Workload
from actcli.rows import Item, Mapper, Numbers, look_ahead

Result = TypeVar("Result")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, on a thread for each core, and never more than a few items ahead."""
    _, are_few, items = look_ahead(items, 2)
    if are_few or core_count() == 1:
        yield from map(work, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(core_count())
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * core_count():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def map_job(values: float, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """The same for a job of so many values, or 0 if that is unknown.

    Where it is one long vector, its loops get the threads instead.
    """
    _, are_few, items = look_ahead(items, 2)
    yield from map_in_threads(
        _within(Workload(values, values > 0, map_in_threads if are_few else map), work), items
    )


def _within(workload: Workload, work: Callable[[Item], Result]) -> Callable[[Item], Result]:
    def work_in_job(item: Item) -> Result:
        with workload.expected():
            return work(item)

    return work_in_job


def mapper_for(numbers: Numbers) -> Mapper:
    """Only an array gets threads. A line of text must be answered without waiting for later ones."""
    if numbers.array is not None:
        return partial(map_job, numbers.array.size)
    return lambda work, items: map(_within(Workload(numbers.likely_values), work), items)
