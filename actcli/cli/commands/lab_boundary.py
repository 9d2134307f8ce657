"""act lab boundary"""

from typing import Annotated, Literal

from actcli.cli import lab_options as lab
from actcli.cli import options as o
from actcli.cli import progress
from actcli.cli.figure_options import FigureOptions
from actcli.cli.output import OutputOptions, open_output
from actcli.lab.boundary import fit_boundaries
from actcli.lab.network import Design
from actcli.lab.reports.boundary import boundary_result
from actcli.lab.reports.settings import boundary_settings


def command(
    names: o.OptionalFunctions = None,
    pattern: Annotated[
        Literal["xor", "circles", "spiral"],
        o.option("--data", metavar="NAME", help="xor, circles or spiral."),
    ] = "xor",
    rate_text: lab.Rate = "0.1",
    epochs: Annotated[
        int, o.option("--epochs", metavar="N", min=1, help="Passes over the training points.")
    ] = 500,
    depth: lab.Depth = 1,
    width: lab.Width = 8,
    init: lab.Init = "he",
    bias: lab.Bias = "0",
    seed: lab.Seed = 0,
    seeds: lab.Seeds = 5,
    alpha: o.Alphas = None,
    *,
    out: OutputOptions,
    figure: FigureOptions,
) -> None:
    """Why a network needs a bend, on points that no line separates.

    \b
      act lab boundary identity relu -o xor.png
      act lab boundary relu tanh --data spiral
    """
    functions = o.parse_activations(names or ["identity", "relu"], alpha)
    output = open_output(out, ("report", "chart"), figure=figure)
    design, rate = Design(depth, width, init, bias), lab.learning_rate(rate_text)
    seed_range, on_epoch = range(seed, seed + seeds), progress.counter(len(functions) * seeds * epochs)
    boundaries = fit_boundaries(functions, design, pattern, rate, epochs, seed_range, on_epoch)
    output.report_and_draw(
        *boundary_result(boundaries, pattern, boundary_settings(design, rate, epochs, seed_range))
    )
