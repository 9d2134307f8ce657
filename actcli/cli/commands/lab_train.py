"""act lab train"""

from typing import Annotated, Literal

from actcli.cli import lab_options as lab
from actcli.cli import options as o
from actcli.cli import progress
from actcli.cli.figure_options import FigureOptions
from actcli.cli.output import OutputOptions, open_output
from actcli.lab.network import Design
from actcli.lab.reports.settings import training_settings
from actcli.lab.reports.training import training_result
from actcli.lab.training import Schedule, train_all


def command(
    names: o.OptionalFunctions = None,
    rates: Annotated[str, o.option("--lr", metavar="R,R", help="Learning rates to try.")] = "0.1,1",
    optimizer: Annotated[
        Literal["sgd", "adagrad", "adam"],
        o.option("--optimizer", metavar="NAME", help="sgd, adagrad or adam."),
    ] = "sgd",
    epochs: Annotated[
        int, o.option("--epochs", metavar="N", min=1, help="Passes over the training digits.")
    ] = 10,
    batch: lab.Batch = 32,
    depth: lab.Depth = 2,
    width: lab.Width = 30,
    init: lab.Init = "he",
    bias: lab.Bias = "0",
    seed: lab.Seed = 0,
    seeds: lab.Seeds = 5,
    alpha: o.Alphas = None,
    *,
    out: OutputOptions,
    figure: FigureOptions,
) -> None:
    """Dead units and convergence, by training on handwritten digits.

    \b
      act lab train relu leaky_relu
      act lab train relu elu --bias -1 --lr 0.1 -o loss.png
    """
    functions = o.parse_activations(names or ["relu"], alpha)
    output = open_output(out, ("report", "chart"), figure=figure)
    design = Design(depth, width, init, bias)
    schedules = [Schedule(optimizer, lab.learning_rate(text), epochs, batch) for text in rates.split(",")]
    on_epoch = progress.counter(len(functions) * len(schedules) * seeds * epochs)
    seed_range = range(seed, seed + seeds)
    runs = train_all(functions, design, schedules, seed_range, on_epoch)
    settings = training_settings(design, optimizer, batch, epochs, seed_range)
    output.report_and_draw(*training_result(runs, settings))
