"""The gradient of each row's loss with respect to its logits."""

from collections.abc import Iterator

import numpy as np

from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.arithmetic.precision import BLOCK, blocks, precision_for
from actcli.core.distribution import Distribution
from actcli.models.scoring import require_all_used, targets_at
from actcli.models.softmax_task import SoftmaxTask
from actcli.rows import IGNORED_TARGET, Array, Numbers, Rows, as_floats, delay_by_one, enumerate_blocks


@np.errstate(all="ignore")
def loss_gradient(x: Array, targets: Array, temperature: float, number_format: NumberFormat) -> Array:
    """(p − y)/T for each row of x; 0 for a row that is skipped, as in PyTorch."""
    precision = precision_for(number_format)
    gradient = np.empty(x.shape, number_format.storage)
    for some in blocks(len(x), BLOCK // x.shape[1]):
        distribution = Distribution(x[some], precision, temperature)
        gradient[some] = distribution.loss_gradient(np.maximum(targets[some], 0))
    gradient[targets == IGNORED_TARGET] = 0
    return gradient


def loss_gradients(task: SoftmaxTask, targets: Array) -> Numbers:
    """Every row's gradient, laid out as the input was. A wrong count of targets is found before the end."""
    logits = task.logits
    given = logits.vectors.numbers

    def of_matrix(start: int, x: Array) -> Array:
        chosen = targets_at(targets, start + np.arange(len(x)), x.shape[1], logits.first_row)
        return loss_gradient(as_floats(x), chosen, task.sampler.temperature, task.number_format)

    def of_block(block: tuple[int, Rows]) -> tuple[int, Rows, Rows]:
        start, rows = block
        if rows.widths is None:
            values = of_matrix(start, rows.values) if rows.values.size else rows.values
        else:
            vectors = enumerate(np.split(rows.values, rows.starts[1:]), start)
            values = np.concatenate([of_matrix(at, vector[None])[0] for at, vector in vectors])
        return start, rows, rows._replace(values=values)

    def results() -> Iterator[Rows]:
        height = 0
        for start, rows, result in logits.mapper(of_block, enumerate_blocks(given.blocks)):
            if task.undefined and np.isnan(result.values).any():
                task.undefined.inspect(rows, start)
            height = start + rows.height
            yield result
        require_all_used(targets, height)

    return logits.vectors.restore(given._replace(blocks=delay_by_one(results()), array=None))
