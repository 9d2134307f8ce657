"""The mean of losses, and the perplexity that follows from it."""

import math

import numpy as np

from actcli.models.sequences import Groups
from actcli.rows import Array

_SCALE = 2.0**64  # keeps a sum finite, though each loss may be as large as a float


@np.errstate(over="ignore")
def summarise_losses(losses: Array, groups: Groups) -> dict[str, Array]:
    """The figures of each group that holds something. Its sum is rounded once."""
    scaled, (starts, counts) = (losses.astype(np.float64) / _SCALE).data, groups.filled
    ends = zip(starts.tolist(), (starts + counts).tolist(), strict=True)
    means = np.array([math.fsum(scaled[start:stop]) for start, stop in ends]) / counts * _SCALE
    return {"mean_loss": means, "perplexity": np.exp(means)}
