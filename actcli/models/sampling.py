"""The filters that a language model's sampler applies to logits. Their rules are those of transformers."""

from collections.abc import Callable, Iterator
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
    on_split_tie: Callable[[], None] = lambda: None  # top-p has kept some of several equal entries

    def _filters(self) -> dict[str, Callable[[Array], Array]]:
        """Those that are on, by name. Each marks the entries that it removes."""
        every = [
            (self.top_k > 0, f"top-k {self.top_k}", self._below_top_k),
            (self.top_p < 1, f"top-p {self.top_p:g}", self._past_top_p),
            (self.min_p > 0, f"min-p {self.min_p:g}", self._below_min_p),
        ]
        return {name: removes for is_on, name, removes in every if is_on}

    @property
    def names(self) -> list[str]:
        return list(self._filters())

    @property
    def filters(self) -> bool:
        return bool(self._filters())

    def stages(self, x: Array) -> Iterator[tuple[str, Array]]:
        """Each filter's name, and the rows of logits after it, with −inf for what it removed."""
        for name, removes in self._filters().items():
            x = np.where(removes(x), -np.inf, x)
            yield name, x

    def filter(self, x: Array) -> Array:
        return [x, *(rows for _, rows in self.stages(x))][-1] if x.size else x

    def _weights(self, x: Array) -> Array:
        """Each probability over the greatest in its row."""
        with np.errstate(all="ignore"):
            temperature = 1.0 if self.temperature_last else self.temperature
            return Distribution(x, PLAIN, temperature).weights()

    def _below_top_k(self, x: Array) -> Array:
        """Entries tied with the k-th stay."""
        position = max(x.shape[1] - self.top_k, 0)
        return x < np.partition(x, position, axis=1)[:, position, None]

    def _below_min_p(self, x: Array) -> Array:
        below: Array = self._weights(x) < self.min_p
        return below

    def _past_top_p(self, x: Array) -> Array:
        """The least likely entries go while their sum is at most 1 − p; of equal ones, the earliest."""
        rising = np.sort(x, axis=1)
        sums = np.cumsum(self._weights(rising), axis=1)
        count = (sums[:, :-1] <= (1 - self.top_p + _ROUNDING) * sums[:, -1:]).sum(axis=1, keepdims=True)
        least_kept = np.take_along_axis(rising, count, axis=1)
        removed: Array = x < least_kept
        last_removed = np.take_along_axis(rising, np.maximum(count - 1, 0), axis=1)
        if ((last_removed == least_kept) & (count > 0) & (least_kept > -np.inf)).any():
            self.on_split_tie()
            tied = x == least_kept
            removed |= tied & (np.cumsum(tied, axis=1) <= count - removed.sum(axis=1, keepdims=True))
        return removed
