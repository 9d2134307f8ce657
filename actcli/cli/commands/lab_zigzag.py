"""act lab zigzag"""

from actcli.cli import lab_options as lab
from actcli.cli import options as o
from actcli.cli import progress
from actcli.cli.figure_options import FigureOptions
from actcli.cli.output import OutputOptions, open_output
from actcli.lab.reports.settings import describe_seeds
from actcli.lab.reports.zigzag import zigzag_result
from actcli.lab.zigzag import descend, median_descent


def command(
    name: o.Function = "sigmoid",
    batch: lab.Batch = 1,
    rate_text: lab.Rate = "0.2",
    seed: lab.Seed = 0,
    seeds: lab.Seeds = 15,
    alpha: o.Alpha = None,
    *,
    out: OutputOptions,
    figure: FigureOptions,
) -> None:
    """Why outputs that are not zero-centred make descent zigzag.

    \b
      act lab zigzag -o paths.png
      act lab zigzag --batch 32
    """
    function, output = o.parse_activation(name, alpha), open_output(out, ("report", "chart"), figure=figure)
    rate = lab.learning_rate(rate_text)
    raw, centred, on_seed = [], [], progress.counter(seeds)
    for i in range(seeds):
        raw.append(descend(function, centred=False, batch=batch, rate=rate, seed=seed + i))
        centred.append(descend(function, centred=True, batch=batch, rate=rate, seed=seed + i))
        on_seed()
    settings = f"Inputs of mean square 1, batch {batch}, rate {rate:g}, {describe_seeds(seed, seeds)}"
    output.report_and_draw(*zigzag_result(function, median_descent(raw), median_descent(centred), settings))
