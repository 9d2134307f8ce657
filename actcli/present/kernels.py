"""The result of a kernel check, and the notes at the head of a lookup table."""

import math
from collections.abc import Iterator

import numpy as np

from actcli.analysis.kernel_check import Errors, Region, Tally
from actcli.analysis.lookup_table import LookupTable
from actcli.core.arithmetic.number_formats import BFLOAT16, NumberFormat
from actcli.errors import counted
from actcli.present.phrases import number
from actcli.report import Chart, Column, Panel, Report, Series, Span, columns_of
from actcli.rows import Array


def _region_name(region: Region) -> str:
    return "NaN" if math.isnan(region.low) else f"{number(region.low)} to {number(region.high)}"


def _worst_inputs(worst: Errors, number_format: NumberFormat) -> Report:
    def to_digits(values: Array, digits: int) -> list[float]:
        return [float(f"{value:.{digits}g}") for value in values.tolist()]

    columns = {
        "x": worst.x.astype(number_format.storage),
        "got": worst.got.astype(number_format.storage),
        "true": to_digits(worst.true, {64: 17, 32: 9, 16: 6}[number_format.bits]),
        "ulp": worst.ulps,
        "abs": worst.absolute,
    }
    return Report(columns, "Worst inputs", in_full=["x", "got", "true"], digits=3)


def _by_region(tally: Tally) -> Report:
    rows = [
        {
            "x": _region_name(each),
            "count": each.values,
            "over": each.over,
            "max_ulp": each.max_ulp,
            "max_abs": each.max_abs,
        }
        for each in tally.regions()
    ]
    return Report(columns_of(rows), "By region", digits=3)


def _verdict(tally: Tally, number_format: NumberFormat, inputs_format: NumberFormat | None) -> Iterator[str]:
    bound = f"{tally.allowed_ulps:g} ULP" + (
        f" and {tally.allowed_absolute:g}" if tally.allowed_absolute else ""
    )
    if not tally.over:
        yield f"PASS: no value of {tally.count:,} is off by more than {bound}."
        return
    yield f"FAIL: {tally.over:,} of {counted(tally.count, 'value')} off by more than {bound}."
    if tally.mismatches:
        yield f"NaN or infinity where the truth differs, or the reverse: {tally.mismatches:,}."
    if inputs_format and inputs_format.bits == 64 > number_format.bits:
        yield f"The f64 inputs were rounded to {number_format.name}, as a kernel in that format sees them."
    shown = np.concatenate(tally.worst_over[:2])
    if number_format.bits == 32 and tally.count > 100 and np.array_equal(BFLOAT16.round(shown), shown):
        yield "These values all fit bf16. If that is the kernel's format, say --dtype bf16."


def check_report(
    name: str, tally: Tally, number_format: NumberFormat, inputs_format: NumberFormat | None
) -> Report:
    totals: dict[str, Column] = {
        "count": [tally.count],
        "over": [tally.over],
        "max_ulp": tally.worst.ulps[:1],
        "max_abs": [tally.max_abs],
        "worst_x": tally.worst.x[:1].astype(number_format.storage),
    }
    worst = _worst_inputs(tally.worst_over if tally.over else tally.worst, number_format)
    view = [Report(totals, in_full=["worst_x"]), worst, _by_region(tally)]
    summary = list(_verdict(tally, number_format, inputs_format))
    return Report(totals, f"{name} in {number_format.name}", summary, view, in_full=["worst_x"])


def check_chart(name: str, tally: Tally, number_format: NumberFormat) -> Chart:
    x, ulps = tally.profile()
    finite, floor = np.isfinite(ulps), 0.01
    top = min(max(float(ulps[finite].max(initial=1)), tally.allowed_ulps), 1e100)
    series = [Series("worst error near x", x[finite], np.clip(ulps[finite], floor, top), kind="points")]
    if not finite.all():
        series.append(
            Series("NaN or ∞ mismatch", x[~finite], np.full((~finite).sum(), 3 * top), 1, kind="points")
        )
    if x.size and 0 < tally.allowed_ulps <= top:
        series.append(Series("--max-ulp", [x.min(), x.max()], [tally.allowed_ulps] * 2, colour=2, dash=1))
    title, spread = f"Error of {name} in {number_format.name}", bool(x.size and abs(x).max() > 1000)
    return Chart(
        [Panel(series, title, x_label="x", y_label=f"ULP (at least {floor})", log_y=True, log_x=spread)]
    )


def lookup_notes(name: str, table: LookupTable, span: Span) -> list[str]:
    outside = f"{table.error_outside:.2g}" if math.isfinite(table.error_outside) else "unbounded"
    scale = f", scaled down by {table.scale:g} to fit" if table.scale != 1 else ""
    return [
        f"{name} as {len(table.entries)} q15 entries from {span[0]:g} to {span[1]:g}{scale}.",
        f"Largest error inside the range: {table.error_inside:.2g} "
        f"({table.error_in_integers:.2g} in integers).",
        f"Largest error outside the range: {outside}.",
    ]
