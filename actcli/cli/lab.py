"""act lab"""

import math
from typing import Annotated, Literal

import numpy as np
import typer

from actcli import limits
from actcli.cli import options as o
from actcli.cli import progress
from actcli.cli.output import PICTURES, Output
from actcli.errors import ActError, counted, quoted
from actcli.lab.chain import run_chain
from actcli.lab.digits import TRAINING_SIZE
from actcli.lab.gradients import learning_speeds
from actcli.lab.network import Design, finite_number, initial_biases, weight_deviation
from actcli.lab.training import Schedule, median_run, train
from actcli.lab.zigzag import descend
from actcli.present.depth import chain_result, gradients_result
from actcli.present.descent import training_result, zigzag_result
from actcli.report import Chart, Report

command = typer.Typer(
    help="""Run the experiments that textbooks describe.

    \b
      act lab chain sigmoid
      act lab gradients sigmoid relu
      act lab train relu
      act lab zigzag
    """
)

Depth = Annotated[int, o.option("--depth", metavar="N", min=1, help="Hidden layers.")]
Width = Annotated[int, o.option("--width", metavar="N", min=1, help="Neurons in each hidden layer.")]
_INIT = o.option("--init", metavar="NAME", help="Starting weights: lecun, xavier, he or normal:STD.")
Bias = Annotated[str, o.option("--bias", metavar="B", help="Starting biases: a number, or normal:STD.")]
Batch = Annotated[
    int, o.option("--batch", metavar="N", min=1, max=TRAINING_SIZE, help="Samples in each step.")
]
Seed = Annotated[int, o.option("--seed", metavar="N", min=0, help="The same seed gives the same output.")]


def _finish(output: Output, result: tuple[Report, Chart]) -> None:
    output.draw(lambda: result[1])
    output.report(result[0])


def _described(design: Design) -> str:
    return (
        f"{counted(design.depth, 'hidden layer')} of {design.width}, init {design.init}, bias {design.bias}"
    )


def _rate(text: str) -> float:
    if (rate := finite_number(text)) is None or rate <= 0:
        raise ActError(f"--lr needs finite numbers above 0, and {quoted(text)} is not one.")
    return rate


@command.command("chain")
def chain_command(
    name: o.Function = "sigmoid",
    depth: Depth = 4,
    weight: Annotated[
        float | None, o.option("--weight", metavar="W", help="Every weight: 1, unless --init draws them.")
    ] = None,
    init: Annotated[str | None, _INIT] = None,
    bias: Bias = "0",
    x: Annotated[float, o.option("--input", metavar="X", help="What the first neuron is given.")] = 0.5,
    seed: Seed = 0,
    alpha: o.Alpha = None,
    path: o.Destination = None,
    format_name: o.Format = None,
    digits: o.Digits = None,
) -> None:
    """Why gradients vanish or explode, with one neuron to a layer.

    \b
      act lab chain sigmoid
      act lab chain sigmoid --weight 100 --bias -50
    """
    (function,), output = o.activations_named([name], alpha), Output(path, format_name, digits, PICTURES)
    o.at_most_one({"--weight": weight, "--init": init})
    limits.LAYERS.check(depth)
    weight, rng = 1.0 if weight is None else weight, np.random.default_rng(seed)
    if not (math.isfinite(weight) and math.isfinite(x)):
        raise ActError("--weight and --input must be finite numbers.")
    weights = np.full(depth, weight) if init is None else rng.normal(0, weight_deviation(init, 1, 1), depth)
    chain = run_chain(function, weights, initial_biases(bias, depth, rng), x)
    settings = f"{f'Init {init}' if init else f'Weight {weight:g}'}, bias {bias}, input {x:g}, seed {seed}"
    _finish(output, chain_result(function.label, chain, settings))


@command.command("gradients")
def gradients_command(
    names: o.OptionalFunctions = None,
    depth: Depth = 4,
    width: Width = 30,
    init: Annotated[str, _INIT] = "lecun",
    bias: Bias = "normal:1",
    epochs: Annotated[
        int, o.option("--epochs", metavar="N", min=0, help="Follow the speeds through training.")
    ] = 0,
    neurons: Annotated[bool, o.option("--neurons", help="Each neuron's speed at the start.")] = False,
    seed: Seed = 0,
    alpha: o.Alpha = None,
    path: o.Destination = None,
    format_name: o.Format = None,
    digits: o.Digits = None,
) -> None:
    """How fast each layer learns: Michael Nielsen's experiment.

    \b
      act lab gradients sigmoid relu
      act lab gradients sigmoid --epochs 100 -o speeds.png
    """
    functions, output = (
        o.activations_named(names or ["sigmoid"], alpha),
        Output(path, format_name, digits, PICTURES),
    )
    o.at_most_one({"--neurons": neurons, "--epochs": epochs or None})
    design, on_epoch = Design(depth, width, init, bias), progress.counter(len(functions) * (epochs + 1))
    runs = {each.label: learning_speeds(each, design, epochs, seed, on_epoch) for each in functions}
    _finish(output, gradients_result(runs, neurons, f"{_described(design)}, seed {seed}"))


@command.command("train")
def train_command(
    names: o.OptionalFunctions = None,
    rates: Annotated[str, o.option("--lr", metavar="R,R", help="Learning rates to try.")] = "0.1,1",
    optimizer: Annotated[
        Literal["sgd", "adagrad", "adam"],
        o.option("--optimizer", metavar="NAME", help="sgd, adagrad or adam."),
    ] = "sgd",
    epochs: Annotated[
        int, o.option("--epochs", metavar="N", min=1, help="Passes over the training digits.")
    ] = 10,
    batch: Batch = 32,
    depth: Depth = 2,
    width: Width = 30,
    init: Annotated[str, _INIT] = "he",
    bias: Bias = "0",
    seed: Seed = 0,
    seeds: Annotated[
        int, o.option("--seeds", metavar="N", min=1, help="Report the median of this many seeds.")
    ] = 5,
    alpha: o.Alpha = None,
    path: o.Destination = None,
    format_name: o.Format = None,
    digits: o.Digits = None,
) -> None:
    """Dead units and convergence, by training on handwritten digits.

    \b
      act lab train relu leaky_relu
      act lab train relu elu --bias -1 --lr 0.1 -o loss.png
    """
    functions, output = (
        o.activations_named(names or ["relu"], alpha),
        Output(path, format_name, digits, PICTURES),
    )
    design, schedules = (
        Design(depth, width, init, bias),
        [Schedule(optimizer, _rate(text), epochs, batch) for text in rates.split(",")],
    )
    on_epoch = progress.counter(len(functions) * len(schedules) * seeds * epochs)
    runs = {
        (function.label, schedule.rate): median_run(
            [train(function, design, schedule, seed + i, on_epoch) for i in range(seeds)]
        )
        for function in functions
        for schedule in schedules
    }
    seeded = f"median of {seeds} seeds from seed {seed}" if seeds > 1 else f"seed {seed}"
    _finish(
        output,
        training_result(
            runs, f"{_described(design)}, {optimizer}, batch {batch}, {counted(epochs, 'epoch')}, {seeded}"
        ),
    )


@command.command("zigzag")
def zigzag_command(
    name: o.Function = "sigmoid",
    batch: Batch = 1,
    rate_text: Annotated[str, o.option("--lr", metavar="R", help="The learning rate.")] = "2",
    seed: Seed = 0,
    alpha: o.Alpha = None,
    path: o.Destination = None,
    format_name: o.Format = None,
    digits: o.Digits = None,
) -> None:
    """Why outputs that are not zero-centred make descent zigzag.

    \b
      act lab zigzag -o paths.png
      act lab zigzag --batch 32
    """
    (function,), output = o.activations_named([name], alpha), Output(path, format_name, digits, PICTURES)
    rate = _rate(rate_text)
    raw, centred = (descend(function, centred, batch, rate, seed) for centred in (False, True))
    _finish(
        output,
        zigzag_result(function.label, raw, centred, f"Batch {batch}, rate {rate:g}, seed {seed}"),
    )
