"""The gradient of each row's loss with respect to its logits."""

from collections.abc import Iterator

import numpy as np

from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.arithmetic.precision import blocks, precision_for
from actcli.core.compiling.loops import rows_in_a_loop
from actcli.core.distribution import Distribution
from actcli.models.softmax_task import SoftmaxTask
from actcli.rows import IGNORED_TARGET, Array, Numbers, Rows, as_floats, enumerate_blocks


@np.errstate(all="ignore")
def loss_gradient(x: Array, targets: Array, temperature: float, number_format: NumberFormat) -> Array:
    """(p − y)/T for each row of x; 0 for a row that is skipped, as in PyTorch."""
    precision = precision_for(number_format)
    gradient = np.empty(x.shape, number_format.storage)
    for some in blocks(len(x), rows_in_a_loop(x.shape[1])):
        distribution = Distribution(x[some], precision, temperature)
        gradient[some] = distribution.loss_gradient(np.maximum(targets[some], 0))
    gradient[targets == IGNORED_TARGET] = 0
    return gradient


def loss_gradients(task: SoftmaxTask) -> Numbers:
    """Every row's gradient, laid out as the input was. The batch must have kept its layout."""
    batch = task.batch

    def of_matrix(start: int, x: Array) -> Array:
        targets = batch.targets_at(start + np.arange(len(x)))
        return loss_gradient(as_floats(x), targets, task.sampler.temperature, task.number_format)

    def of_block(block: tuple[int, Rows]) -> tuple[int, Rows, Rows]:
        start, rows = block
        if rows.widths is None:
            values = of_matrix(start, rows.values) if rows.values.size else rows.values
        else:
            vectors = enumerate(np.split(rows.values, rows.starts[1:]), start)
            values = np.concatenate([of_matrix(at, vector[None])[0] for at, vector in vectors])
        return start, rows, rows._replace(values=values)

    def results() -> Iterator[Rows]:
        for start, rows, result in batch.mapper(of_block, enumerate_blocks(batch.numbers.blocks)):
            if task.undefined and np.isnan(result.values).any():
                task.undefined.inspect(rows, start)
            yield result

    return batch.vectors.restore(batch.numbers._replace(blocks=results(), array=None))
