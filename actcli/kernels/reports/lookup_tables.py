"""Lookup tables as reports, and as C headers that say how they were made."""

import math

from actcli.core.activation import Activation
from actcli.kernels.int8_table import CODES
from actcli.kernels.q15_table import Q15Table
from actcli.phrases import derivative_name
from actcli.report import Report
from actcli.rows import Array
from actcli.write.c_header import int8_header, q15_header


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
    return q15_header(_c_name(function, order), table.entries.tolist(), table.span, table.scale, comment)


def int8_report(entries: Array) -> Report:
    return Report({"x": CODES, "y": entries})


def int8_source(function: Activation, order: int, entries: Array, command_line: str) -> str:
    comment = [f"{derivative_name(function, order)} from int8 to int8.", "", command_line]
    return int8_header(_c_name(function, order), entries.tolist(), comment)


def _c_name(function: Activation, order: int) -> str:
    return f"act_{function.label.replace('-', 'm')}_{('', 'deriv', 'deriv2')[order]}"
