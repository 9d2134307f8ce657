"""The result of a kernel check."""

import math
from collections.abc import Iterator

import numpy as np

from actcli.core.arithmetic.number_formats import BFLOAT16
from actcli.errors import format_count
from actcli.kernels.judge import Errors, Judge
from actcli.kernels.tally import Region, Tally
from actcli.phrases import number
from actcli.report import Chart, Column, Panel, Report, Series, columns_of


def _region_name(region: Region) -> str:
    return "NaN" if math.isnan(region.low) else f"{number(region.low)} to {number(region.high)}"


def _worst_inputs(worst: Errors, judge: Judge) -> Report:
    digits = {64: 17, 32: 9}.get(judge.out_format.bits, 6)
    columns = {
        "x": worst.x.astype(judge.in_format.storage),
        "got": worst.got.astype(judge.out_format.storage),
        "true": [float(f"{value:.{digits}g}") for value in worst.true.tolist()],
        "ulp": worst.ulps,
        "abs": worst.absolute,
        "index": worst.position,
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


def _verdict(tally: Tally, judge: Judge, was_rounded: bool) -> Iterator[str]:
    allowed, number_format = judge.tolerance, judge.out_format
    bound = f"{allowed.ulps:g} ULP" + (" and the allowance for its sum" if allowed.allows_for_sums else "")
    others = {f"{allowed.absolute:g}": allowed.absolute, f"{allowed.relative:g} of itself": allowed.relative}
    if any(others.values()):
        bound += " and " + " + ".join(text for text, size in others.items() if size)
    if not tally.over:
        yield f"PASS: no value of {tally.count:,} is off by more than {bound}."
        return
    yield f"FAIL: {tally.over:,} of {format_count(tally.count, 'value')} off by more than {bound}."
    if tally.mismatches:
        yield f"NaN or infinity where the truth differs, or the reverse: {tally.mismatches:,}."
    if was_rounded:
        yield f"The f64 inputs were rounded to {judge.in_format.name}, as a kernel in that format sees them."
    worst = tally.worst_over
    shown = np.concatenate([worst.x, worst.got])
    if (
        number_format.bits == 32
        and 100 < tally.count < 10 * tally.over
        and np.array_equal(BFLOAT16.round(shown), shown)
    ):
        yield "These values all fit bf16. If that is the kernel's format, say --dtype bf16."
    if ((worst.got == 0) & (abs(worst.true) < number_format.smallest_normal)).all():
        yield "The worst are subnormal results given as 0. If the hardware flushes those, say --ftz."


def check_report(name: str, tally: Tally, judge: Judge, was_rounded: bool) -> Report:
    totals: dict[str, Column] = {
        "count": [tally.count],
        "over": [tally.over],
        "max_ulp": tally.worst.ulps[:1],
        "max_abs": [tally.max_abs],
        "worst_x": tally.worst.x[:1].astype(judge.in_format.storage),
        "max_rel": [tally.max_rel],
        "mean_ulp": [tally.mean_ulp],
        "worst_index": tally.worst.position[:1],
    }
    shown = {name: column for name, column in totals.items() if not name.startswith("worst")}
    view = [
        Report(shown, digits=4),
        _worst_inputs(tally.worst_over if tally.over else tally.worst, judge),
        _by_region(tally),
    ]
    summary = list(_verdict(tally, judge, was_rounded))
    if tally.row_sums:
        totals |= {"min_row_sum": [tally.row_sums[0]], "max_row_sum": [tally.row_sums[1]]}
        summary.insert(
            0, "Rows sum to between {} and {}.".format(*(number(each, 9) for each in tally.row_sums))
        )
    return Report(totals, _title(name, judge), summary, view, in_full=["worst_x"])


def _title(name: str, judge: Judge) -> str:
    if judge.in_format is judge.out_format:
        return f"{name} in {judge.out_format.name}"
    return f"{name} from {judge.in_format.name} to {judge.out_format.name}"


def check_chart(name: str, tally: Tally, judge: Judge) -> Chart:
    x, ulps = tally.profile()
    finite, floor = np.isfinite(ulps), 0.01
    top = min(max(float(ulps[finite].max(initial=1)), judge.tolerance.ulps), 1e100)
    series = [Series("worst error near x", x[finite], np.clip(ulps[finite], floor, top), kind="points")]
    if not finite.all():
        series.append(
            Series("NaN or ∞ mismatch", x[~finite], np.full((~finite).sum(), 3 * top), 1, kind="points")
        )
    if x.size and 0 < judge.tolerance.ulps <= top:
        series.append(Series("--max-ulp", [x.min(), x.max()], [judge.tolerance.ulps] * 2, colour=2, dash=1))
    title, spread = f"Error of {_title(name, judge)}", bool(x.size and abs(x).max() > 1000)
    return Chart(
        [Panel(series, title, x_label="x", y_label=f"ULP (at least {floor})", log_y=True, log_x=spread)]
    )
