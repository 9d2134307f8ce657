"""The report and picture of `lab zigzag`."""

import numpy as np

from actcli.core.activation import Activation
from actcli.lab.zigzag import GOAL, START, Descent, Descents
from actcli.phrases import percent, printed_name, times
from actcli.report import Chart, Dot, Panel, Remark, Report, Series, columns_of, drawable

_MARKED = 1.5  # smaller ratios between the two descents come and go with the seed


def _ending(descent: Descent, steps: float) -> str:
    taken = f"{steps:,g} step" if steps == 1 else f"{steps:,g} steps"
    return {
        "arrived": f"arrives in {taken}",
        "diverged": f"diverges after {taken}",
        "unfinished": f"has not arrived after {taken}",
        "constant": "never moves",
    }[descent.outcome]


def _describe(descents: Descents) -> str:
    ending = _ending(descents.typical, descents.steps)
    if descents.alike < descents.seeds:
        return f"{ending} ({descents.alike} of {descents.seeds} seeds)"
    return ending


def _lesson(raw: Descents, centred: Descents) -> str:
    """What two descents that both arrived show."""
    if raw.steps > _MARKED * centred.steps:
        speed = f"Centring makes it {times(raw.steps / centred.steps)} as fast"
    elif centred.steps > _MARKED * raw.steps:
        speed = f"Centring makes it take {times(centred.steps / raw.steps)} as long"
    else:
        speed = "Centring makes little difference to its speed"
    if raw.path_ratio > _MARKED * centred.path_ratio and raw.same_sign > centred.same_sign:
        return (
            f"{speed}. Uncentred, it zigzags: {percent(raw.same_sign)} of steps move both weights "
            f"the same way, on a path {times(raw.path_ratio)} the straight line."
        )
    return (
        f"{speed}. The path is {times(raw.path_ratio)} the straight line, "
        f"and {times(centred.path_ratio)} when centred."
    )


def _verdict(label: str, raw: Descents, centred: Descents) -> list[str]:
    outcomes = {raw.typical.outcome, centred.typical.outcome}
    if outcomes == {"constant"}:
        return [f"{label} is constant on the samples, so the weights get no gradient, centred or not."]
    endings = f"With {label} inputs, descent {_describe(raw)}; centred, it {_describe(centred)}."
    if outcomes == {"arrived"}:
        return [endings, _lesson(raw, centred)]
    return [endings, "Try a lower --lr."] if "diverged" in outcomes else [endings]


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
    return Panel(
        [*contours, Series("", path[:, 0], path[:, 1], colour, dots=ends, kind="path")],
        f"{name}: {_ending(descent, descent.steps)}",
        x_label="weight 1",
        y_label="weight 2",
        x_span=(-1.6, 1.6),
        y_span=(-1.6, 1.6),
        remarks=[Remark(START[0], START[1], "start"), Remark(GOAL[0], GOAL[1], "goal")],
        square=True,
    )


def zigzag_result(
    function: Activation, raw: Descents, centred: Descents, settings: str
) -> tuple[Report, Chart]:
    rows = [
        {"inputs": name, "same_sign": each.same_sign, "path_ratio": each.path_ratio, "steps": each.steps}
        for name, each in ((function.label, raw), ("centred", centred))
    ]
    # A short bar for a quick divergence would look like success.
    steps = [each.steps if each.typical.outcome == "arrived" else 0 for each in (raw, centred)]
    report = Report(
        columns_of(rows),
        "Descent with and without centred inputs",
        [f"{settings}.", *_verdict(function.label, raw, centred)],
        bars=[each / (max(steps) or 1) for each in steps],
        in_full=["steps"],
        digits=3,
    )
    panels = [
        _path_panel(f"{printed_name(function)} inputs", raw.typical, 0),
        _path_panel("centred inputs", centred.typical, 1),
    ]
    return report, Chart(panels)
