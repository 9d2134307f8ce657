"""Two classes of points in the square from −1 to 1, which no straight line separates."""

from collections.abc import Callable

import numpy as np

from actcli.core.arithmetic.wide import Array
from actcli.lab.digits import Examples

_EACH_CLASS = 100  # points, in each set
_TURNS = 1.0  # of each arm of the spiral

Pattern = Callable[[Array, np.random.Generator], Array]  # from classes, 0 or 1, to a point for each


def _polar(radius: Array, angle: Array) -> Array:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _xor(classes: Array, rng: np.random.Generator) -> Array:
    """Class 1 where the coordinates differ in sign. Each quadrant gets as many points."""
    side = (-1.0) ** np.arange(len(classes))
    signs = np.column_stack([side, side * (1 - 2 * classes)])
    return signs * rng.uniform(0.1, 1, signs.shape)


def _circles(classes: Array, rng: np.random.Generator) -> Array:
    radius = 0.2 + 0.5 * classes + rng.uniform(0, 0.3, len(classes))
    return _polar(radius, rng.uniform(0, 2 * np.pi, len(classes)))


def _spiral(classes: Array, rng: np.random.Generator) -> Array:
    along = rng.uniform(0, 1, len(classes))
    radius = 0.15 + 0.8 * along + rng.uniform(-0.05, 0.05, len(classes))
    return _polar(radius, np.pi * (2 * _TURNS * along + classes))


PATTERNS: dict[str, Pattern] = {"xor": _xor, "circles": _circles, "spiral": _spiral}


def pattern_examples(name: str) -> tuple[Examples, Examples]:
    """The training and test sets, which are the same for every seed."""
    rng, classes = np.random.default_rng(0), np.repeat([0, 1], _EACH_CLASS)
    training, test = (Examples(PATTERNS[name](classes, rng), classes[:, None]) for _ in range(2))
    return training, test
