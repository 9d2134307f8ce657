"""The sentence in which each experiment's report states its settings."""

from collections.abc import Sequence

from actcli.errors import format_count
from actcli.lab.network import Design


def _describe_design(design: Design) -> str:
    layers = format_count(design.depth, "hidden layer")
    return f"{layers} of {design.width}, init {design.init}, bias {design.bias}"


def _describe_seeds(seeds: range) -> str:
    return f"median of {len(seeds)} seeds from seed {seeds[0]}" if len(seeds) > 1 else f"seed {seeds[0]}"


def boundary_settings(design: Design, rate: float, epochs: int, seeds: range) -> str:
    schedule = f"adam, rate {rate:g}, {format_count(epochs, 'epoch')}"
    return f"{_describe_design(design)}, {schedule}, {_describe_seeds(seeds)}"


def chain_settings(weights: Sequence[float], init: str | None, bias: str, x: float, seed: int) -> str:
    given = ("Weight " if len(weights) == 1 else "Weights ") + ", ".join(f"{each:g}" for each in weights)
    return f"{given if init is None else f'Init {init}'}, bias {bias}, input {x:g}, seed {seed}"


def gradients_settings(design: Design, seed: int) -> str:
    return f"{_describe_design(design)}, seed {seed}"


def training_settings(design: Design, optimizer: str, batch: int, epochs: int, seeds: range) -> str:
    schedule = f"{optimizer}, batch {batch}, {format_count(epochs, 'epoch')}"
    return f"{_describe_design(design)}, {schedule}, {_describe_seeds(seeds)}"


def zigzag_settings(batch: int, rate: float, seeds: range) -> str:
    return f"Inputs of mean square 1, batch {batch}, rate {rate:g}, {_describe_seeds(seeds)}"
