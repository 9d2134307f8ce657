"""The block of a softmax's Jacobian among its likeliest entries."""

from collections.abc import Sequence
from typing import NamedTuple

from actcli.applying.reports.values import Excerpt, matrix_view
from actcli.report import Report
from actcli.rows import Array, Numbers, Rows


class JacobianBlock(NamedTuple):
    values: Array
    ids: Array  # the position of the entry in each row and column
    names: Sequence[str] | None  # of all the entries

    def _with_labels(self) -> tuple[Rows, Numbers]:
        labels = [self.names[at] if self.names else str(at) for at in self.ids.tolist()]
        rows = Rows(self.values, None, (labels,))
        return rows, Numbers(iter([rows]), labels, ("",), self.values.shape)

    def numbers(self) -> Numbers:
        return (
            self._with_labels()[1]
            if self.names
            else Numbers(iter([Rows(self.values)]), shape=self.values.shape)
        )

    def view(self, function_label: str, elides: bool) -> Report:
        rows, numbers = self._with_labels()
        return matrix_view(numbers, Excerpt(rows), f"Jacobian of {function_label}", elides)
