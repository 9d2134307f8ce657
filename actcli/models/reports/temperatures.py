"""One vector's softmax at several temperatures, side by side."""

from actcli.applying.roundings import strictly_inside
from actcli.models import row_figures
from actcli.models.reports.distributions import RANKED, choose_entries, entry_columns
from actcli.models.reports.softmax_charts import bar_chart
from actcli.models.softmax_task import Sweep
from actcli.phrases import number
from actcli.report import Chart, Report
from actcli.rows import Array
from actcli.write.notation import in_full


def _by_heading(sweep: Sweep) -> dict[str, tuple[Array, float]]:
    """For each column, the logits that pass the filters, and their temperature."""
    samplers = [task.sampler for task in sweep.tasks]
    return {
        f"T = {in_full(each.temperature)}": (each.filter(sweep.x[None]), each.temperature)
        for each in samplers
    }


def sweep_view(sweep: Sweep) -> Report:
    x, names, log, kept = sweep.x, sweep.tasks[0].batch.names, sweep.tasks[0].log, _by_heading(sweep)
    ids, is_whole = choose_entries(x, None, RANKED)
    columns = entry_columns(ids, names, with_ids=not is_whole) | {"logit": x[ids]}
    entropies = ", ".join(number(row_figures.entropy(*each), 4) for each in kept.values())
    extent = "" if is_whole else f" of the {RANKED} likeliest of {len(x):,}"
    return Report(
        columns | dict(zip(kept, sweep.results()[:, ids], strict=True)),
        summary=[f"{'Log-probabilities' if log else 'Probabilities'}{extent}. Entropy in nats: {entropies}."],
        in_full=["logit"],
        inexact={} if log else {name: strictly_inside(*each)[0, ids] for name, each in kept.items()},
    )


def sweep_chart(sweep: Sweep) -> Chart:
    ids, _ = choose_entries(sweep.x, None, RANKED)
    return bar_chart(_by_heading(sweep), ids, sweep.tasks[0].batch.names, "softmax at each temperature")
