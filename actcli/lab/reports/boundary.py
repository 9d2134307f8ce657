"""The report and picture of `lab boundary`."""

import math
from collections.abc import Mapping

from actcli.core.activation import Activation
from actcli.lab.boundary import REACH, Boundary
from actcli.lab.digits import Examples
from actcli.lab.patterns import pattern_examples
from actcli.lab.training import GOOD_ACCURACY
from actcli.phrases import printed_name
from actcli.report import Chart, Panel, Report, Series

_TITLES = {"xor": "XOR", "circles": "two circles", "spiral": "a spiral"}


def _score(boundary: Boundary) -> str:
    """Rounded down, so that neither a pass nor a perfect score is shown where there was none."""
    if math.isnan(boundary.accuracy):
        return "diverged"
    return f"{math.floor(round(100 * boundary.accuracy, 6))}%"


def _verdict(label: str, boundary: Boundary) -> str:
    if math.isnan(boundary.accuracy):
        return f"With {label}, training diverged."
    passes = boundary.accuracy >= GOOD_ACCURACY
    score = f"{label} gets {'' if passes else 'only '}{_score(boundary)} right"
    if not boundary.had_gradient:
        return f"{score}: no gradient reaches its first hidden layer, which never learns."
    if boundary.is_linear:
        return f"{score}: its network is linear, so the boundary cannot bend."
    if passes:
        return f"{score}: it bends the boundary to separate the classes."
    return f"{score}: its network is not linear, but has not learned the shape."


def _regions_panel(function: Activation, boundary: Boundary, test: Examples) -> Panel:
    points = [test.inputs[test.answers[:, 0] == answer] for answer in (0, 1)]
    return Panel(
        [Series(f"class {i}", each[:, 0], each[:, 1], i, kind="points") for i, each in enumerate(points)],
        f"{printed_name(function)}: {_score(boundary)}",
        x_label="input 1",
        y_label="input 2",
        x_span=(-REACH, REACH),
        y_span=(-REACH, REACH),
        regions=None if boundary.margins is None else (boundary.margins > 0).astype(int),
        square=True,
    )


def boundary_result(
    boundaries: Mapping[Activation, Boundary], pattern: str, settings: str
) -> tuple[Report, Chart]:
    labels = [function.label for function in boundaries]
    accuracies = [each.accuracy for each in boundaries.values()]
    view = Report({"function": labels, "accuracy": list(map(_score, boundaries.values()))}, bars=accuracies)
    summary = [f"{settings}.", *map(_verdict, labels, boundaries.values())]
    title = f"Decision boundaries for {_TITLES[pattern]}"
    report = Report({"function": labels, "accuracy": accuracies}, title, summary, [view])
    _, test = pattern_examples(pattern)
    return report, Chart([_regions_panel(function, each, test) for function, each in boundaries.items()])
