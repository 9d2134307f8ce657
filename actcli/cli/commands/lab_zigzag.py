"""act lab zigzag"""

from actcli.cli import lab_options as lab
from actcli.cli import options as o
from actcli.cli import progress
from actcli.cli.figure_options import FigureOptions
from actcli.cli.output import OutputOptions, open_output
from actcli.lab.reports.settings import zigzag_settings
from actcli.lab.reports.zigzag import zigzag_result
from actcli.lab.zigzag import compare_descents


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
    rate, seed_range = lab.learning_rate(rate_text), range(seed, seed + seeds)
    raw, centred = compare_descents(function, batch, rate, seed_range, progress.counter(seeds))
    output.report_and_draw(*zigzag_result(function, raw, centred, zigzag_settings(batch, rate, seed_range)))
