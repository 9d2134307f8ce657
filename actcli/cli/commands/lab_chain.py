"""act lab chain"""

import math
from typing import Annotated

from actcli.cli import lab_options as lab
from actcli.cli import options as o
from actcli.cli.figure_options import FigureOptions
from actcli.cli.output import OutputOptions, open_output
from actcli.errors import ActError, format_count, quote
from actcli.lab.chain import initial_chain, run_chain
from actcli.lab.initialisation import finite_number
from actcli.lab.reports.depth import chain_result
from actcli.lab.reports.settings import chain_settings

_USUAL_DEPTH = 4


def _weight(text: str) -> float:
    if (weight := finite_number(text)) is None:
        raise ActError(f"--weight needs finite numbers, and {quote(text)} is not one.")
    return weight


def _depth(asked: int | None, weights: list[float]) -> int:
    """One weight serves every layer, while a list has one for each."""
    if len(weights) == 1:
        return asked or _USUAL_DEPTH
    if asked not in (None, len(weights)):
        raise ActError(
            f"--weight lists {format_count(len(weights), 'layer')}, but --depth is {asked}.",
            "Leave out --depth.",
        )
    return len(weights)


def command(
    name: o.Function = "sigmoid",
    depth: Annotated[
        int | None,
        o.option("--depth", metavar="N", min=1, help=f"Layers: {_USUAL_DEPTH}, unless --weight lists them."),
    ] = None,
    weight: Annotated[
        str | None,
        o.option(
            "--weight",
            metavar="W,W",
            help="One weight for all layers, or one for each: 1, unless --init draws them.",
        ),
    ] = None,
    init: Annotated[str | None, lab.INIT] = None,
    bias: lab.Bias = "0",
    x: Annotated[float, o.option("--input", metavar="X", help="What the first neuron is given.")] = 0.5,
    seed: lab.Seed = 0,
    alpha: o.Alpha = None,
    *,
    out: OutputOptions,
    figure: FigureOptions,
) -> None:
    """Why gradients vanish or explode, with one neuron to a layer.

    \b
      act lab chain sigmoid
      act lab chain sigmoid --weight 100 --bias -50
      act lab chain sigmoid --weight 0.5,0.8,1.2
    """
    function, output = o.parse_activation(name, alpha), open_output(out, ("report", "chart"), figure=figure)
    o.at_most_one({"--weight": weight, "--init": init})
    given = [1.0] if weight is None else [_weight(text) for text in weight.split(",")]
    depth = _depth(depth, given)
    if not math.isfinite(x):
        raise ActError("--input must be a finite number.")
    chain = run_chain(function, *initial_chain(depth, given, init, bias, seed), x)
    output.report_and_draw(*chain_result(function, chain, chain_settings(given, init, bias, x, seed)))
