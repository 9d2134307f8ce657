"""The cells of a Report as people read them."""

from collections.abc import Callable
from itertools import repeat
from typing import Any

import numpy as np

from actcli.report import Column, Report
from actcli.write.notation import Notation, for_people, in_full


def is_text(column: Column) -> bool:
    """Whether a column is set flush left. Text among numbers, such as "the rest", does not make it so."""
    return not isinstance(column, np.ndarray) and all(
        cell is None or isinstance(cell, str | bool) for cell in column
    )


def people_cells(
    report: Report, name: str, rows: slice, notation: Notation, escape: Callable[[str], str]
) -> list[str]:
    digits, column = notation.digits or report.digits, report.columns[name][rows]

    def cell(value: Any, inexact: bool | None) -> str:
        if isinstance(value, float | np.floating):
            if notation.bits_of:
                return notation.each(np.array([value]))[0]
            text = in_full(value) if name in report.in_full else for_people(float(value), digits)
            return escape("≈") + text if inexact and abs(value) in (0, 1) else text
        if isinstance(value, bool | np.bool):
            return "yes" if value else "no"
        return "" if value is None else escape(value) if isinstance(value, str) else str(value)

    return list(map(cell, column, report.inexact[name][rows] if name in report.inexact else repeat(False)))
