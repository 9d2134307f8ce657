"""Some logits, with the temperature, filters and number format of the softmax to take of them."""

from typing import NamedTuple

import numpy as np

from actcli.applying.job import Job, UndefinedRows
from actcli.core import log_softmax, softmax
from actcli.core.arithmetic.number_formats import FLOAT64, NumberFormat
from actcli.core.vector_function import VectorFunction
from actcli.errors import InputError
from actcli.models.batch import Batch
from actcli.models.sampling import Sampler
from actcli.rows import Array, Numbers, Rows, as_floats, look_ahead


def softmax_function(temperature: float, log: bool) -> VectorFunction:
    return (log_softmax if log else softmax).bind(temperature=temperature)


class SoftmaxTask(NamedTuple):
    """Its logits can be read once, so a method that looks at them also gives a task that is still unread."""

    batch: Batch
    sampler: Sampler = Sampler()
    log: bool = False
    number_format: NumberFormat = FLOAT64
    undefined: UndefinedRows | None = None

    @property
    def job(self) -> Job:
        function = softmax_function(self.sampler.temperature, self.log)
        return Job(function, 0, self.number_format, self.sampler.filter, self.undefined, self.batch.mapper)

    def peek(self, most: int = 1) -> tuple[Rows, bool, "SoftmaxTask"]:
        """All the rows and True, if there are at most so many; otherwise the first block and False."""
        numbers = self.batch.numbers
        opening, are_few, blocks = look_ahead(numbers.blocks, most, lambda rows: rows.height)
        are_all = are_few and any(rows.height for rows in opening) and opening[0].width != 0
        unread = self._replace(batch=self.batch.with_numbers(numbers._replace(blocks=blocks)))
        return Rows.join(opening) if are_all else opening[0], are_all, unread

    def only_vector(self, needed_by: str) -> tuple[Array, "SoftmaxTask"]:
        first, is_alone, unread = self.peek()
        if not is_alone:
            raise InputError(f"{needed_by} needs exactly one vector.", "Choose one with --row.")
        if self.undefined:
            self.undefined.inspect(first, 0)
        return as_floats(first.values[0]), unread

    def sweep(self, temperatures: list[float]) -> "Sweep":
        x, _ = self.only_vector("a list of temperatures")
        return Sweep(
            x, [self._replace(sampler=self.sampler._replace(temperature=each)) for each in temperatures]
        )


class Sweep(NamedTuple):
    """One vector at several temperatures."""

    x: Array
    tasks: list[SoftmaxTask]

    def results(self) -> Array:
        """A row for each temperature."""
        return np.concatenate([task.job.apply(Rows(self.x[None])).values for task in self.tasks])

    def numbers(self) -> Numbers:
        results = self.results()
        return Numbers(iter([Rows(results)]), self.tasks[0].batch.names, shape=results.shape)
