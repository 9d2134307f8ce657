"""Functions over a grid: as a report, as one matrix, or as a golden file's arrays."""

from collections.abc import Sequence
from itertools import product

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
        self,
        functions: Sequence[Activation],
        orders: Sequence[int],
        x: Array,
        number_format: NumberFormat,
        wrt: str | None = None,
    ) -> None:
        self._x = x
        self._results: dict[tuple[Activation, int], Array] = {}
        self._array_names = []
        for function, order in product(functions, orders):
            curve, along_x = function.derivative_along(wrt, order)
            self._results[curve, along_x] = curve.evaluate(x, along_x, number_format)
            self._array_names.append(_GOLDEN_NAMES[order] + (f"_d{wrt}" if wrt and order else ""))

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
        for name, y in zip(self._array_names, self._results.values(), strict=True):
            by_order.setdefault(name, []).append(y)
        return {"x": self._x} | {
            name: each[0] if len(each) == 1 else np.column_stack(each) for name, each in by_order.items()
        }
