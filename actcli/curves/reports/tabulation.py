"""Functions over a grid: as a report, as one matrix, or as a golden file's arrays."""

from collections.abc import Sequence

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.curves.roundings import only_rounds_to_limit
from actcli.phrases import derivative_name
from actcli.report import Report, make_distinct
from actcli.rows import Array, Numbers, array_numbers

_GOLDEN_NAMES = ("y", "dy", "d2y")


class Tabulation:
    def __init__(
        self, functions: Sequence[Activation], orders: Sequence[int], x: Array, number_format: NumberFormat
    ) -> None:
        self._x = x
        self._results = {
            (each, order): each.evaluate(x, order, number_format) for each in functions for order in orders
        }

    def report(self, marks_roundings: bool) -> Report:
        names = make_distinct(["x", *(derivative_name(*key) for key in self._results)])
        columns = dict(zip(names, [self._x, *self._results.values()], strict=True))
        keys = zip(names[1:], self._results, strict=True)
        inexact = {name: only_rounds_to_limit(*key, self._x) for name, key in keys} if marks_roundings else {}
        return Report(columns, in_full=["x"], inexact=inexact)

    def numbers(self) -> Numbers:
        return array_numbers(np.column_stack([self._x, *self._results.values()]))

    def arrays(self) -> dict[str, Array]:
        by_order: dict[str, list[Array]] = {}
        for (_, order), y in self._results.items():
            by_order.setdefault(_GOLDEN_NAMES[order], []).append(y)
        return {"x": self._x} | {
            name: each[0] if len(each) == 1 else np.column_stack(each) for name, each in by_order.items()
        }
