"""The handwritten digits of Alpaydin and Kaynak (see digits.LICENSE)."""

import gzip
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.wide import Array

PIXELS, CLASSES, TRAINING_SIZE = 64, 10, 1000


class Examples(NamedTuple):
    inputs: Array
    answers: Array  # 0 or 1 for each output


@cache
def digits() -> tuple[Examples, Examples]:
    """The training and test sets. The split is the same for every seed."""
    lines = gzip.decompress(files(__package__).joinpath("digits.csv.gz").read_bytes()).decode().splitlines()
    table = np.random.default_rng(0).permutation(np.loadtxt(lines, np.int64, delimiter=","))
    training, test = (
        Examples(part[:, :PIXELS] / 16, np.eye(CLASSES)[part[:, PIXELS]])
        for part in np.split(table, [TRAINING_SIZE])
    )
    return training, test
