"""The notes at the head of a lookup table."""

import math

from actcli.kernels.q15_table import LookupTable
from actcli.report import Span


def lookup_notes(name: str, table: LookupTable, span: Span) -> list[str]:
    outside = f"{table.error_outside:.2g}" if math.isfinite(table.error_outside) else "unbounded"
    scale = f", scaled down by {table.scale:g} to fit" if table.scale != 1 else ""
    return [
        f"{name} as {len(table.entries)} q15 entries from {span[0]:g} to {span[1]:g}{scale}.",
        f"Largest error inside the range: {table.error_inside:.2g} "
        f"({table.error_in_integers:.2g} in integers).",
        f"Largest error outside the range: {outside}.",
    ]
