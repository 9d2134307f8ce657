"""Reports on where gradient descent leads: `lab train` and `lab zigzag`."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from actcli.errors import counted
from actcli.lab.training import GOOD_ACCURACY, Run
from actcli.lab.zigzag import GOAL, START, Descent
from actcli.present.plots import drawable
from actcli.present.words import percent, times
from actcli.report import Chart, Dot, Panel, Report, Series, columns_of

Runs = Mapping[tuple[str, float], Run]  # by function and learning rate


def _known(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _training_verdict(runs: Runs) -> str:
    names = {(label, rate): f"{label} at rate {rate:g}" for label, rate in runs}
    finite = {key: run for key, run in runs.items() if math.isfinite(run.accuracy)}
    clauses = []
    if finite:
        best = max(finite, key=lambda key: finite[key].accuracy)
        deadest = max(finite, key=lambda key: finite[key].dead)
        clauses.append(f"{names[best]} reaches {percent(finite[best].accuracy)} accuracy")
        if finite[deadest].dead == 0:
            clauses.append("no unit dies")
        elif deadest == best:
            clauses[0] += f" with {percent(finite[best].dead)} of its units dead"
        else:
            run = finite[deadest]
            clauses.append(
                f"{names[deadest]} leaves {percent(run.dead)} of its units dead "
                f"and reaches {percent(run.accuracy)}"
            )
    clauses += [f"{names[key]} diverged" for key in runs if key not in finite]
    return "; ".join(clauses) + "."


def training_result(runs: Runs, settings: str) -> tuple[Report, Chart]:
    rows: list[dict[str, Any]] = [
        {
            "function": label,
            "lr": rate,
            "accuracy": run.accuracy,
            "dead": run.dead,
            "alpha": _known(run.alpha),
        }
        for (label, rate), run in runs.items()
    ]
    shown = [
        {
            "function": label,
            "lr": rate,
            "dead": f"{run.dead:.0%}" if _known(run.dead) is not None else None,
            **({"alpha": round(run.alpha, 2)} if _known(run.alpha) is not None else {}),
            f"{GOOD_ACCURACY:.0%} at epoch": f"{run.epochs_to_good:g}"
            if _known(run.epochs_to_good)
            else "never",
            "accuracy": f"{run.accuracy:.0%}" if _known(run.accuracy) is not None else "diverged",
        }
        for (label, rate), run in runs.items()
    ]
    columns = columns_of(shown)
    columns["accuracy"] = columns.pop("accuracy")  # last, beside its bars
    view = Report(columns, bars=[run.accuracy for run in runs.values()])
    report = Report(
        columns_of(rows), "Training on handwritten digits", [f"{settings}.", _training_verdict(runs)], [view]
    )
    labels, rates = (list(dict.fromkeys(each)) for each in zip(*runs, strict=True))
    series = [
        Series(
            f"{label}, rate {rate:g}",
            np.arange(1, len(run.losses) + 1),
            drawable(run.losses, log_y=True),
            colour=labels.index(label) if len(labels) > 1 else rates.index(rate),
            dash=rates.index(rate),
            kind="line" if len(run.losses) > 1 else "points",
        )
        for (label, rate), run in runs.items()
    ]
    title = "Training loss" + f": {series[0].label}" * (len(series) == 1)
    return report, Chart([Panel(series, title, x_label="epoch", y_label="loss", log_y=True, whole_x=True)])


def _described(descent: Descent) -> str:
    if descent.outcome != "arrived":
        advice = " (try a lower --lr)" * (descent.outcome == "diverged")
        return f"descent {descent.outcome} after {counted(descent.steps, 'step')}{advice}"
    return (
        f"both weights move the same way in {percent(descent.same_sign)} of steps, "
        f"on a path {times(descent.path_ratio)} the straight line"
    )


def _path_panel(name: str, descent: Descent, colour: int) -> Panel:
    """The loss is quadratic, so each contour is an ellipse around the goal."""
    angle = np.linspace(0, 2 * np.pi, 400)
    directions = np.column_stack([np.cos(angle), np.sin(angle)])
    with np.errstate(all="ignore"):
        reach = (START - GOAL) @ descent.curvature @ (START - GOAL)
        radius = np.sqrt(reach / ((directions @ descent.curvature) * directions).sum(axis=1))
        rings = [drawable(GOAL + share * radius[:, None] * directions) for share in np.arange(1, 13) / 4]
    contours = [Series("", ring[:, 0], ring[:, 1], colour=None) for ring in rings]
    path = drawable(descent.path)
    ends = [Dot(START[0], START[1], closed=False), Dot(GOAL[0], GOAL[1], closed=True)]
    series = [*contours, Series("", path[:, 0], path[:, 1], colour, dots=ends)]
    return Panel(
        series, f"{name} inputs", x_label="weight 1", y_label="weight 2", x_span=(-2, 2), y_span=(-2, 2)
    )


def zigzag_result(label: str, raw: Descent, centred: Descent, settings: str) -> tuple[Report, Chart]:
    descents = {label: raw, "centred": centred}
    rows = [
        {"inputs": name, "same_sign": each.same_sign, "path_ratio": each.path_ratio, "steps": each.steps}
        for name, each in descents.items()
    ]
    ratios = [each.path_ratio if each.outcome == "arrived" else 0 for each in descents.values()]
    verdict = f"With {label} inputs {_described(raw)}; centred, "
    arrived = raw.outcome == centred.outcome == "arrived"
    verdict += (
        f"{percent(centred.same_sign)} and {times(centred.path_ratio)}."
        if arrived
        else f"{_described(centred)}."
    )
    summary = [f"{settings}.", verdict]
    bars = [ratio / (max(ratios) or 1) for ratio in ratios]
    report = Report(
        columns_of(rows),
        "Descent with inputs that are not zero-centred",
        summary,
        bars=bars,
        bars_heading="path_ratio",
        digits=3,
    )
    return report, Chart(
        [_path_panel(name, each, colour) for colour, (name, each) in enumerate(descents.items())]
    )
