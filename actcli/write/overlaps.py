"""Where curves coincide, they take turns to lie on top."""

import numpy as np

from actcli.report import Panel, Series
from actcli.rows import Array

_COLUMNS = 601


def _is_graph(series: Series) -> bool:
    return series.kind == "line" and series.colour is not None and len(series.x) > 1


@np.errstate(all="ignore")
def turns_on_top(
    panel: Panel, closeness: float, turns: float, inset: float = 0
) -> dict[int, tuple[Array, Array]]:
    """By position, each curve that runs along another, with NaN wherever it is not its turn.

    `closeness` is a share of the panel's height, and its width is cut into so many `turns`, each
    less a share `inset` at both ends.
    """
    graphs = {at: each for at, each in enumerate(panel.series) if _is_graph(each)}
    if len(graphs) < 2 or panel.log_x:
        return {}
    scale = np.log10 if panel.log_y else np.asarray
    x = np.linspace(
        min(each.x[0] for each in graphs.values()), max(each.x[-1] for each in graphs.values()), _COLUMNS
    )
    y = np.array([np.interp(x, each.x, scale(each.y), np.nan, np.nan) for each in graphs.values()])
    if not np.isfinite(y).any():
        return {}
    height = np.ptp(scale(panel.y_span) if panel.y_span else y[np.isfinite(y)])
    turn, progress = np.divmod(np.arange(_COLUMNS) * turns / _COLUMNS, 1)
    found = {}
    for row, at in enumerate(graphs):
        near = abs(y - y[row]) <= closeness * height
        company = near.sum(axis=0)
        if (company > 1).mean() > 2 * closeness + 0.04:  # more than a crossing
            on_top = (company > 1) & (turn % np.maximum(company, 1) == near[:row].sum(axis=0))
            on_top[1:] |= on_top[:-1].copy()  # up to the start of the next turn
            on_top &= abs(progress - 0.5) <= 0.5 - inset
            found[at] = x, np.where(on_top, 10 ** y[row] if panel.log_y else y[row], np.nan)
    return found
