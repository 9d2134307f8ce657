"""Reports on what depth does to a gradient: `lab chain` and `lab gradients`."""

from collections.abc import Mapping

import numpy as np

from actcli.core.activation import Activation
from actcli.errors import format_count
from actcli.lab.chain import Chain
from actcli.lab.gradients import Speeds
from actcli.lab.reports.depth_verdict import depth_verdict, first_against_last
from actcli.phrases import printed_name
from actcli.report import Chart, Column, Panel, Report, Series, drawable
from actcli.rows import Array

_NEAR_UNDERFLOW = 1e-250


def _log_bars(values: Array) -> Array:
    """Bar lengths on a log scale that spans the values."""
    with np.errstate(all="ignore"):
        logs = np.log10(abs(values))
    finite = logs[np.isfinite(logs)]
    low, high = (finite.min() - 0.5, finite.max()) if finite.size else (0, 1)
    bars: Array = np.clip((logs - low) / (high - low), 0, 1)
    return bars


def _bars_panel(heights: Mapping[str, Array], title: str, y_label: str) -> Panel:
    series = [
        Series(label, np.arange(1, len(y) + 1), drawable(abs(y), log_y=True), colour, kind="bars")
        for colour, (label, y) in enumerate(heights.items())
    ]
    span = (0.4, len(series[0].x) + 0.6)
    return Panel(
        series, title, x_label="hidden layer", y_label=y_label, x_span=span, log_y=True, whole_x=True
    )


def chain_result(function: Activation, chain: Chain, settings: str) -> tuple[Report, Chart]:
    layers, name = np.arange(1, len(chain.z) + 1), printed_name(function)
    verdict = depth_verdict(chain.gradient, blocked=not chain.factor.all()).capitalize()
    report = Report(
        {"layer": layers} | chain._asdict(),
        f"A chain of {function.label} neurons",
        [f"{settings}; bars on a log scale.", f"{verdict}."],
        shown=["layer", "z", "activation", "slope", "factor", "gradient"],
        bars=_log_bars(chain.gradient),
    )
    panel = _bars_panel(
        {name: chain.gradient}, f"A chain of neurons: {name}", "size of the gradient at the bias"
    )
    return report, Chart([panel])


def _long_form(runs: Mapping[Activation, Speeds], neurons: bool) -> dict[str, Column]:
    grids = [speeds.by_neuron[None] if neurons else speeds.by_layer for speeds in runs.values()]
    epoch, layer, *neuron = np.concatenate(
        [np.indices(grid.shape).reshape(grid.ndim, -1) for grid in grids], axis=1
    )
    return {
        "function": [
            function.label for function, grid in zip(runs, grids, strict=True) for _ in range(grid.size)
        ],
        "epoch": epoch,
        "layer": layer + 1,
        **({"neuron": neuron[0] + 1} if neurons else {}),
        "speed": np.concatenate([grid.reshape(-1) for grid in grids]),
    }


def _speed_verdict(label: str, speeds: Array) -> str:
    fades_out = ((speeds[0] > 0) & (speeds[0] < _NEAR_UNDERFLOW)).any()
    start = depth_verdict(speeds[0], blocked=not fades_out)
    epochs, depth = len(speeds) - 1, speeds.shape[1]
    if not np.isfinite(speeds[-1]).all() and epochs:
        return f"With {label}, {start}; training diverged at epoch {epochs}."
    if epochs == 0 or depth == 1:
        return f"With {label}, {start}."
    return f"With {label}, {start}; after {format_count(epochs, 'epoch')}, {first_against_last(speeds[-1])}."


def gradients_result(runs: Mapping[Activation, Speeds], neurons: bool, settings: str) -> tuple[Report, Chart]:
    columns = _long_form(runs, neurons)
    last = np.concatenate([np.full(run.by_layer.size, len(run.by_layer) - 1) for run in runs.values()])
    shown = (
        np.arange(len(columns["speed"]))
        if neurons
        else np.flatnonzero((columns["epoch"] == 0) | (columns["epoch"] == last))
    )
    view = {
        name: column[shown] if name != "function" else [column[i] for i in shown]
        for name, column in columns.items()
    }
    summary = [
        f"{settings}; bars on a log scale.",
        *(_speed_verdict(function.label, run.by_layer) for function, run in runs.items()),
    ]
    report = Report(
        columns,
        "How fast each hidden layer learns",
        summary,
        [Report(view, bars=_log_bars(columns["speed"][shown]))],
    )
    if neurons:
        return report, Chart(
            [_neurons_panel(printed_name(function), run.by_neuron) for function, run in runs.items()]
        )
    if not last.any():
        heights = {printed_name(function): run.by_layer[0] for function, run in runs.items()}
        return report, Chart(
            [_bars_panel(heights, f"Learning speed at the start: {'; '.join(heights)}", "speed")]
        )
    chart = Chart([_curves_panel(printed_name(function), run.by_layer) for function, run in runs.items()])
    return report._replace(view=[*report.view, chart]), chart


def _neurons_panel(label: str, speeds: Array) -> Panel:
    depth, width = speeds.shape
    x = np.arange(1, depth + 1)[:, None] + np.linspace(-0.45, 0.45, width + 2)[1:-1]
    panel = _bars_panel({label: speeds.reshape(-1)}, f"Each neuron at the start: {label}", "speed")
    return panel._replace(
        series=[panel.series[0]._replace(x=x.reshape(-1), label="")], x_span=(0.4, depth + 0.6)
    )


def _curves_panel(label: str, speeds: Array) -> Panel:
    epochs, depth = speeds.shape
    layers = sorted(
        set(np.linspace(0, depth - 1, 6).round().astype(int).tolist())
    )  # as many as colours can tell apart
    series = [
        Series(f"layer {layer + 1}", np.arange(epochs), drawable(speeds[:, layer], log_y=True), colour)
        for colour, layer in enumerate(layers)
    ]
    return Panel(
        series, f"Learning speed with {label}", x_label="epoch", y_label="speed", log_y=True, whole_x=True
    )
