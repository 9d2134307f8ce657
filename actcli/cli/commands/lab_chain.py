"""act lab chain"""

import math
from typing import Annotated

import numpy as np

from actcli import limits
from actcli.cli import lab_options as lab
from actcli.cli import options as o
from actcli.cli.output import OutputOptions, open_output
from actcli.errors import ActError
from actcli.lab.chain import run_chain
from actcli.lab.network import initial_biases, weight_deviation
from actcli.present.depth_reports import chain_result


def command(
    name: o.Function = "sigmoid",
    depth: lab.Depth = 4,
    weight: Annotated[
        float | None, o.option("--weight", metavar="W", help="Every weight: 1, unless --init draws them.")
    ] = None,
    init: Annotated[str | None, lab.INIT] = None,
    bias: lab.Bias = "0",
    x: Annotated[float, o.option("--input", metavar="X", help="What the first neuron is given.")] = 0.5,
    seed: lab.Seed = 0,
    alpha: o.Alpha = None,
    *,
    out: OutputOptions,
) -> None:
    """Why gradients vanish or explode, with one neuron to a layer.

    \b
      act lab chain sigmoid
      act lab chain sigmoid --weight 100 --bias -50
    """
    function, output = o.activation_named(name, alpha), open_output(out, ("report", "chart"))
    o.at_most_one({"--weight": weight, "--init": init})
    limits.LAYERS.check(depth)
    weight, rng = 1.0 if weight is None else weight, np.random.default_rng(seed)
    if not (math.isfinite(weight) and math.isfinite(x)):
        raise ActError("--weight and --input must be finite numbers.")
    weights = np.full(depth, weight) if init is None else rng.normal(0, weight_deviation(init, 1, 1), depth)
    chain = run_chain(function, weights, initial_biases(bias, depth, rng), x)
    settings = f"{f'Init {init}' if init else f'Weight {weight:g}'}, bias {bias}, input {x:g}, seed {seed}"
    output.illustrated(*chain_result(function.label, chain, settings))
