"""act lab gradients"""

from typing import Annotated

from actcli.cli import lab_options as lab
from actcli.cli import options as o
from actcli.cli import progress
from actcli.cli.figure_options import FigureOptions
from actcli.cli.output import OutputOptions, open_output
from actcli.lab.gradients import learning_speeds
from actcli.lab.network import Design
from actcli.lab.reports.depth import gradients_result
from actcli.lab.reports.settings import gradients_settings


def command(
    names: o.OptionalFunctions = None,
    depth: lab.Depth = 4,
    width: lab.Width = 30,
    init: lab.Init = "lecun",
    bias: lab.Bias = "normal:1",
    epochs: Annotated[
        int, o.option("--epochs", metavar="N", min=0, help="Follow the speeds through training.")
    ] = 0,
    neurons: Annotated[bool, o.option("--neurons", help="Each neuron's speed at the start.")] = False,
    seed: lab.Seed = 0,
    alpha: o.Alphas = None,
    *,
    out: OutputOptions,
    figure: FigureOptions,
) -> None:
    """How fast each layer learns: Michael Nielsen's experiment.

    \b
      act lab gradients sigmoid relu
      act lab gradients sigmoid --epochs 100 -o speeds.png
    """
    functions = o.parse_activations(names or ["sigmoid"], alpha)
    output = open_output(out, ("report", "chart"), figure=figure)
    o.at_most_one({"--neurons": neurons, "--epochs": epochs > 0})
    design, on_epoch = Design(depth, width, init, bias), progress.counter(len(functions) * (epochs + 1))
    runs = {each: learning_speeds(each, design, epochs, seed, on_epoch) for each in functions}
    output.report_and_draw(*gradients_result(runs, neurons, gradients_settings(design, seed)))
