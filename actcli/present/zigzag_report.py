"""The report and picture of `lab zigzag`."""

import numpy as np

from actcli.errors import counted
from actcli.lab.zigzag import GOAL, START, Descent
from actcli.present.phrases import percent, times
from actcli.present.plots import drawable
from actcli.report import Chart, Dot, Panel, Report, Series, columns_of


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
        bars_beside="path_ratio",
        digits=3,
    )
    return report, Chart(
        [_path_panel(name, each, colour) for colour, (name, each) in enumerate(descents.items())]
    )
