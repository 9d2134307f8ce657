"""softmax at several temperatures."""

import numpy as np

from actcli.cli.softmax_reports import Request
from actcli.models.reports.temperatures import Sweep
from actcli.rows import Numbers, Rows


def write_sweep(request: Request, temperatures: list[float]) -> None:
    """A row of results for each temperature; people see them side by side."""
    x, _ = request.only_vector("a list of temperatures")
    job, names, output = request.job, request.logits.names, request.output
    jobs = [
        job._replace(
            function=job.function.bind(temperature=each), sampler=job.sampler._replace(temperature=each)
        )
        for each in temperatures
    ]
    sweep = Sweep(x, names, [each.sampler for each in jobs])
    if output.picture:
        output.draw(sweep.chart)
        return
    results = np.concatenate([each.apply(Rows(x[None])).values for each in jobs])
    output.write(
        numbers=lambda: Numbers(iter([Rows(results)]), names, shape=results.shape),
        report=lambda: [sweep.view(results, request.log)],
    )
