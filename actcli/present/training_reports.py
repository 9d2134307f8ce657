"""The report and picture of `lab train`."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from actcli.lab.training import GOOD_ACCURACY, Run
from actcli.present.phrases import percent
from actcli.present.plots import drawable
from actcli.report import Chart, Panel, Report, Series, columns_of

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
    title = f"Training loss: {series[0].label}" if len(series) == 1 else "Training loss"
    return report, Chart([Panel(series, title, x_label="epoch", y_label="loss", log_y=True, whole_x=True)])
