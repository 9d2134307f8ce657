"""The result of a kernel check, and the notes at the head of a lookup table."""

import math

import numpy as np

from actcli.analysis.kernel_check import Region, Tally
from actcli.analysis.lookup_table import LookupTable
from actcli.core.formats import NumberFormat
from actcli.errors import counted
from actcli.present.words import number
from actcli.report import Chart, Panel, Report, Series, Span, columns_of


def _region_name(region: Region) -> str:
    return "NaN" if math.isnan(region.low) else f"{number(region.low)} to {number(region.high)}"


def check_report(name: str, tally: Tally, number_format: NumberFormat) -> Report:
    worst = tally.worst
    totals = {
        "count": [tally.count],
        "over": [tally.over],
        "max_ulp": [float(worst.ulps[0])],
        "max_abs": [tally.max_abs],
        "worst_x": [float(worst.x[0])],
    }
    stored = number_format.storage
    offenders = {
        "x": worst.x.astype(stored),
        "got": worst.got,
        "true": worst.true,
        "ulp": worst.ulps,
        "abs": worst.absolute,
    }
    regions = columns_of(
        [
            {
                "x": _region_name(each),
                "count": each.values,
                "over": each.over,
                "max_ulp": each.max_ulp,
                "max_abs": each.max_abs,
            }
            for each in tally.regions()
        ]
    )
    bound = f"{tally.allowed_ulps:g} ULP" + (
        f" and {tally.allowed_absolute:g}" if tally.allowed_absolute else ""
    )
    verdict = f"PASS: no value of {tally.count:,} is off by more than {bound}."
    if tally.over:
        verdict = f"FAIL: {tally.over:,} of {counted(tally.count, 'value')} off by more than {bound}."
    mismatches = [f"NaN or infinity where the truth differs, or the reverse: {tally.mismatches:,}."]
    view = [
        Report(totals | {"worst_x": offenders["x"][:1]}, in_full=["worst_x"]),
        Report(
            offenders, "Worst inputs", in_full=["x"], digits={"f64": 17, "f32": 9}.get(number_format.name)
        ),
        Report(regions, "By region"),
    ]
    title = f"{name} in {number_format.name}"
    return Report(totals, title, [verdict, *mismatches[: tally.mismatches]], view, in_full=["worst_x"])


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
