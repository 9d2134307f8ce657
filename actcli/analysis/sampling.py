"""The filters that a language model's sampler applies to logits. Their rules are those of transformers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.precision import PLAIN
from actcli.core.arithmetic.wide import Array
from actcli.core.distribution import Distribution

_ROUNDING = 2.0**-51  # a boundary met in decimal, as 0.1 + 0.2 meets 0.3, counts as met


class Sampler(NamedTuple):
    temperature: float = 1.0
    top_k: int = 0
    top_p: float = 1.0
    min_p: float = 0.0
    temperature_last: bool = False

    @property
    def filters(self) -> bool:
        return self.top_k > 0 or self.top_p < 1 or self.min_p > 0

    def stages(self, x: Array) -> Iterator[tuple[str, Array]]:
        """Each filter's name, and the rows of logits after it, with −inf for what it removed."""
        if self.top_k > 0:
            x = np.where(self._below_top_k(x), -np.inf, x)
            yield f"top-k {self.top_k}", x
        if self.top_p < 1:
            x = np.where(self._past_top_p(x), -np.inf, x)
            yield f"top-p {self.top_p:g}", x
        if self.min_p > 0:
            weights = self._weights(x)
            x = np.where((weights < self.min_p) & (weights < 1), -np.inf, x)
            yield f"min-p {self.min_p:g}", x

    def filtered(self, x: Array) -> Array:
        return [x, *(rows for _, rows in self.stages(x))][-1] if x.size else x

    def _weights(self, x: Array) -> Array:
        """Each probability over the greatest in its row."""
        with np.errstate(all="ignore"):
            temperature = 1.0 if self.temperature_last else self.temperature
            weights: Array = np.exp(Distribution(x, PLAIN, temperature).shifted(np.s_[:, :]))
        return weights

    def _below_top_k(self, x: Array) -> Array:
        """Entries tied with the k-th stay."""
        position = max(x.shape[1] - self.top_k, 0)
        return x < np.partition(x, position, axis=1)[:, position, None]

    def _past_top_p(self, x: Array) -> Array:
        """The least likely entries go while their sum is at most 1 − p; of equal ones, the earliest."""
        rising = np.sort(x, axis=1)
        sums = np.cumsum(self._weights(rising), axis=1)
        count = (sums[:, :-1] <= (1 - self.top_p + _ROUNDING) * sums[:, -1:]).sum(axis=1, keepdims=True)
        least_kept = np.take_along_axis(rising, count, axis=1)
        below, tied = x < least_kept, x == least_kept
        removed: Array = below | (
            tied & (np.cumsum(tied, axis=1) <= count - below.sum(axis=1, keepdims=True))
        )
        return removed
