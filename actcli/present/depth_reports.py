"""Reports on what depth does to a gradient: `lab chain` and `lab gradients`."""

import math
from collections.abc import Mapping

import numpy as np

from actcli.errors import counted
from actcli.lab.chain import Chain
from actcli.lab.gradients import Speeds
from actcli.present.phrases import number, times
from actcli.present.plots import drawable
from actcli.report import Chart, Column, Panel, Report, Series
from actcli.rows import Array


def _log_bars(values: Array) -> Array:
    """Bar lengths on a log scale that spans the values."""
    with np.errstate(all="ignore"):
        logs = np.log10(abs(values))
    finite = logs[np.isfinite(logs)]
    low, high = (finite.min() - 0.5, finite.max()) if finite.size else (0, 1)
    bars: Array = np.clip((logs - low) / (high - low), 0, 1)
    return bars


def _verdict(gradients: Array, blocked: bool) -> str:
    """What the gradients' sizes, first layer to last, show."""
    first, last = abs(float(gradients[0])), abs(float(gradients[-1]))
    if not np.isfinite(gradients).all():
        return "the network explodes until it overflows float64"
    if first == 0:
        cause = "a factor on the way is 0" if blocked else "it vanishes until it underflows float64"
        return f"no gradient reaches layer 1, as {cause}"
    if len(gradients) == 1:
        return "one layer has no depth for the gradient to cross"
    marked = min(3.0 ** min(len(gradients) - 1, 3), 10)  # threefold from layer to layer, or tenfold in all
    if last == 0 or first > marked * last:
        ratio = first / last if last else math.inf
        return f"the gradient explodes: layer 1 gets {times(ratio)} that of layer {len(gradients)}"
    if last > marked * first:
        return f"the gradient vanishes: layer {len(gradients)} gets {times(last / first)} that of layer 1"
    return f"the gradient holds up: layer 1 gets {times(first / last)} that of layer {len(gradients)}"


def _bars_panel(heights: Mapping[str, Array], title: str, y_label: str) -> Panel:
    series = [
        Series(label, np.arange(1, len(y) + 1), drawable(abs(y), log_y=True), colour, kind="bars")
        for colour, (label, y) in enumerate(heights.items())
    ]
    span = (0.4, len(series[0].x) + 0.6)
    return Panel(
        series, title, x_label="hidden layer", y_label=y_label, x_span=span, log_y=True, whole_x=True
    )


def chain_result(label: str, chain: Chain, settings: str) -> tuple[Report, Chart]:
    columns = {"layer": np.arange(1, len(chain.z) + 1)} | chain._asdict()
    verdict = _verdict(chain.gradient, blocked=not chain.factor.all()).capitalize()
    summary = [f"{settings}; bars on a log scale.", f"{verdict}."]
    title = f"A chain of {label} neurons"
    report = Report(columns, title, summary, bars=_log_bars(chain.gradient))
    return report, Chart([_bars_panel({label: chain.gradient}, title, "size of the gradient at the bias")])


def _long_form(runs: Mapping[str, Speeds], neurons: bool) -> dict[str, Column]:
    grids = [speeds.by_neuron[None] if neurons else speeds.by_layer for speeds in runs.values()]
    epoch, layer, *neuron = np.concatenate(
        [np.indices(grid.shape).reshape(grid.ndim, -1) for grid in grids], axis=1
    )
    return {
        "function": [label for label, grid in zip(runs, grids, strict=True) for _ in range(grid.size)],
        "epoch": epoch,
        "layer": layer + 1,
        **({"neuron": neuron[0] + 1} if neurons else {}),
        "speed": np.concatenate([grid.reshape(-1) for grid in grids]),
    }


def _speed_verdict(label: str, speeds: Array) -> str:
    start = _verdict(speeds[0], blocked=not speeds[0].any())
    if len(speeds) == 1:
        return f"With {label}, {start}."
    epochs, (first, last) = len(speeds) - 1, speeds[-1, [0, -1]].tolist()
    if not np.isfinite(speeds[-1]).all():
        return f"With {label}, {start}; training diverged at epoch {epochs}."
    end = f"last / first is {number(last / first, 3)}" if first else "layer 1 has stopped learning"
    return f"With {label}, {start}; after {counted(epochs, 'epoch')}, {end}."


def gradients_result(runs: Mapping[str, Speeds], neurons: bool, settings: str) -> tuple[Report, Chart]:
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
        *(_speed_verdict(label, run.by_layer) for label, run in runs.items()),
    ]
    report = Report(
        columns,
        "How fast each hidden layer learns",
        summary,
        [Report(view, bars=_log_bars(columns["speed"][shown]))],
    )
    if neurons:
        return report, Chart([_neurons_panel(label, run.by_neuron) for label, run in runs.items()])
    if not last.any():
        heights = {label: run.by_layer[0] for label, run in runs.items()}
        return report, Chart(
            [_bars_panel(heights, f"Learning speed at the start: {', '.join(runs)}", "speed")]
        )
    chart = Chart([_curves_panel(label, run.by_layer) for label, run in runs.items()])
    return report._replace(view=[*report.view, chart]), chart


def _neurons_panel(label: str, speeds: Array) -> Panel:
    depth, width = speeds.shape
    x = np.arange(1, depth + 1)[:, None] + np.linspace(-0.45, 0.45, width + 2)[1:-1]
    panel = _bars_panel({label: speeds.reshape(-1)}, f"Each {label} neuron at the start", "speed")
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
