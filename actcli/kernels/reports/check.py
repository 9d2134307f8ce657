"""The result of a kernel check, as tables and as a picture."""

import math
from collections.abc import Sequence

import numpy as np

from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.kernels.judge import Judge
from actcli.kernels.measures import Errors
from actcli.kernels.tally import Tally
from actcli.phrases import number
from actcli.report import Chart, Column, Panel, Report, Series, columns_of
from actcli.rows import Array

_LEAST_DRAWN, _MOST_DRAWN = 0.01, 1e100  # ULPs


def _inputs(x: Array, number_format: NumberFormat) -> Array:
    """The shortest decimal of a very narrow float is another number, as 57340 is for 57344."""
    return x.astype(number_format.storage if number_format.bits > 16 else np.float64)


def _results(worst: Errors, number_format: NumberFormat) -> dict[str, Column]:
    digits = {64: 17, 32: 9}.get(number_format.bits, 7)
    shortened = {
        name: [
            float(f"{value:.{digits}g}") if abs(value) < 1 or value % 1 else value
            for value in column.tolist()
        ]
        for name, column in {"got": worst.got, "true": worst.true}.items()
    }
    return shortened | ({"got": worst.got.astype(np.float64)} if number_format.bits <= 16 else {})


def _worst_inputs(worst: Errors, judge: Judge) -> Report:
    measures = {"ulp": worst.ulps, "abs": worst.absolute, "index": worst.position}
    columns = {"x": _inputs(worst.x, judge.in_format), **_results(worst, judge.out_format), **measures}
    return Report(columns, "Worst inputs", in_full=["x", "got", "true"], digits=3)


def _special_inputs(tally: Tally, judge: Judge) -> Report:
    rows = [
        {"x": name, "count": each.count, "over": each.over}
        | {heading: column[0] for heading, column in _results(each.worst, judge.out_format).items()}
        for name, each in tally.special.items()
        if each.count
    ]
    return Report(columns_of(rows), "Infinite and NaN inputs", in_full=["got", "true"])


def _by_region(tally: Tally) -> Report:
    rows = [
        {
            "x": f"{number(each.low)} to {number(each.high)}",
            "count": each.values,
            "over": each.over,
            "max_ulp": each.max_ulp,
            "max_abs": each.max_abs,
        }
        for each in tally.profile.regions()
    ]
    return Report(columns_of(rows), "By region", digits=3)


def check_report(name: str, tally: Tally, judge: Judge, findings: Sequence[str]) -> Report:
    worst, has_finite = tally.worst, bool(tally.profile.count)
    of_finite = {
        "max_ulp": float(worst.ulps.max(initial=0)),
        "max_abs": float(tally.profile.bins.max_abs.max(initial=0)),
        "worst_x": float(worst.x[0]) if has_finite else math.nan,
        "max_rel": tally.max_rel,
        "mean_ulp": tally.mean_ulp,
        "worst_index": int(worst.position[0]) if has_finite else -1,
    }
    row: dict[str, float | None] = {"count": tally.count, "over": tally.over}
    row |= of_finite if has_finite else dict.fromkeys(of_finite)
    if tally.row_sums:
        row |= {"min_row_sum": tally.row_sums[0], "max_row_sum": tally.row_sums[1]}
    rounding = {
        "correctly_rounded": tally.correctly_rounded,
        "bias_to_zero": tally.bias_to_zero if has_finite else None,
    }
    shown = ["count", "over", "max_ulp", "max_abs", "max_rel", "mean_ulp"]
    totals = columns_of([row | rounding])
    view = [
        Report({each: totals[each] for each in [*shown, *rounding]}, digits=4),
        _worst_inputs(tally.worst_over if tally.profile.over else worst, judge),
        _by_region(tally),
    ][: 3 if has_finite else 1]
    if tally.count > tally.profile.count:
        view.append(_special_inputs(tally, judge))
    return Report(totals, _title(name, judge), findings, view, in_full=["worst_x"])


def _title(name: str, judge: Judge) -> str:
    if judge.in_format.name == judge.out_format.name:
        return f"{name} in {judge.out_format.name}"
    return f"{name} from {judge.in_format.name} to {judge.out_format.name}"


def check_chart(name: str, tally: Tally, judge: Judge) -> Chart:
    bins = tally.profile.bins
    bins = bins.take(np.isfinite(bins.x))
    x, is_measured = bins.x, np.isfinite(bins.max_ulp)
    top = min(max(float(bins.max_ulp[is_measured].max(initial=1)), judge.tolerance.ulps), _MOST_DRAWN)
    heights = np.clip(bins.max_ulp[is_measured], _LEAST_DRAWN, top)
    series = [Series("worst error near x", x[is_measured], heights, kind="points")]
    if not is_measured.all():
        at = x[~is_measured]
        series.append(Series("NaN or ∞ mismatch", at, np.full(len(at), 3 * top), 1, kind="points"))
    if x.size and (bins.allowed_ulps > 0).any() and judge.tolerance.ulps <= top:
        allowed = np.clip(bins.allowed_ulps, _LEAST_DRAWN, None)
        series.append(Series("allowed", x, np.minimum(allowed, _MOST_DRAWN * 100), colour=2, dash=1))
    title, spread = f"Error of {_title(name, judge)}", bool(x.size and abs(x).max() > 1000)
    y_span = (_LEAST_DRAWN / 2, max(10 * top, 2 * float(bins.allowed_ulps.min(initial=top))))
    y_label = f"ULP (at least {_LEAST_DRAWN})"
    return Chart(
        [Panel(series, title, x_label="x", y_label=y_label, y_span=y_span, log_y=True, log_x=spread)]
    )
