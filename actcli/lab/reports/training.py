"""The report and picture of `lab train`."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from actcli.core.activation import Activation
from actcli.lab.training import GOOD_ACCURACY, Run
from actcli.phrases import percent, printed_name
from actcli.report import Chart, Panel, Report, Series, columns_of, drawable

Runs = Mapping[tuple[Activation, float], Run]  # by function and learning rate


def _finite_or_none(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _training_verdict(runs: Runs) -> str:
    names = {(function, rate): f"{function.label} at rate {rate:g}" for function, rate in runs}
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
            "function": function.label,
            "lr": rate,
            "accuracy": run.accuracy,
            "dead": run.dead,
            "alpha": _finite_or_none(run.alpha),
        }
        for (function, rate), run in runs.items()
    ]
    shown = [
        {
            "function": function.label,
            "lr": rate,
            "dead": f"{run.dead:.0%}" if _finite_or_none(run.dead) is not None else None,
            **({"alpha": round(run.alpha, 2)} if _finite_or_none(run.alpha) is not None else {}),
            f"{GOOD_ACCURACY:.0%} at epoch": f"{run.epochs_to_good:g}"
            if _finite_or_none(run.epochs_to_good)
            else "never",
            "accuracy": f"{run.accuracy:.0%}" if _finite_or_none(run.accuracy) is not None else "diverged",
        }
        for (function, rate), run in runs.items()
    ]
    columns = columns_of(shown)
    columns["accuracy"] = columns.pop("accuracy")  # last, beside its bars
    view = Report(columns, bars=[run.accuracy for run in runs.values()])
    report = Report(
        columns_of(rows), "Training on handwritten digits", [f"{settings}.", _training_verdict(runs)], [view]
    )
    return report, _training_chart(runs)


def _training_chart(runs: Runs) -> Chart:
    functions, rates = (list(dict.fromkeys(each)) for each in zip(*runs, strict=True))
    losses, deaths = [], []
    for (function, rate), run in runs.items():
        label, epochs = f"{printed_name(function)}, rate {rate:g}", np.arange(len(run.deaths))
        dash = rates.index(rate)
        colour = functions.index(function) if len(functions) > 1 else dash
        kind = "line" if len(run.losses) > 1 else "points"
        losses.append(Series(label, epochs[1:], drawable(run.losses, log_y=True), colour, dash, kind=kind))
        deaths.append(Series(label, epochs, 100 * run.deaths, colour, dash))
    panels = [
        Panel(losses, "Training loss", x_label="epoch", y_label="loss", log_y=True, whole_x=True),
        Panel(
            deaths, "Dead units", x_label="epoch", y_label="% of hidden units", y_span=(-3, 103), whole_x=True
        ),
    ]
    return Chart(panels, losses[0].label if len(runs) == 1 else "")  # one line gets no legend
