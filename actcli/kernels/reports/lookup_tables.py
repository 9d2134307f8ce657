"""Lookup tables as reports, and as C headers that say how they were made."""

import math

from actcli.core.activation import Activation
from actcli.kernels.q15_table import Q15Table
from actcli.kernels.reports.c_names import c_name
from actcli.phrases import derivative_name
from actcli.report import Report
from actcli.rows import Array
from actcli.write.c_header import integer_header, q15_header


def q15_notes(function: Activation, order: int, table: Q15Table) -> list[str]:
    name, (low, high) = derivative_name(function, order), table.span
    outside = f"{table.error_outside:.2g}" if math.isfinite(table.error_outside) else "unbounded"
    scale = f", scaled down by {table.scale:g} to fit" if table.scale != 1 else ""
    return [
        f"{name} as {len(table.entries)} q15 entries from {low:g} to {high:g}{scale}.",
        f"Largest error inside the range: {table.error_inside:.2g} "
        f"({table.error_in_integers:.2g} in integers).",
        f"Largest error outside the range: {outside}.",
    ]


def q15_report(function: Activation, order: int, table: Q15Table) -> Report:
    return Report(
        {"x": table.x, "y": table.entries}, summary=q15_notes(function, order, table), in_full=["x"]
    )


def q15_source(function: Activation, order: int, table: Q15Table, command_line: str) -> str:
    comment = [*q15_notes(function, order, table), "", command_line]
    return q15_header(c_name(function, order), table.entries.tolist(), table.span, table.scale, comment)


def integer_report(table: Array) -> Report:
    return Report({"x": table[:, 0], "y": table[:, 1]})


def integer_source(function: Activation, order: int, dtype: str, table: Array, command_line: str) -> str:
    comment = [f"{derivative_name(function, order)} from {dtype} to {dtype}.", "", command_line]
    return integer_header(c_name(function, order), dtype, int(table[0, 0]), table[:, 1].tolist(), comment)
