"""How the lab's reports state their settings."""

from actcli.errors import format_count
from actcli.lab.network import Design


def describe_design(design: Design) -> str:
    return f"{format_count(design.depth, 'hidden layer')} of {design.width}, init {design.init}, bias {design.bias}"


def describe_seeds(seed: int, count: int = 1) -> str:
    return f"median of {count} seeds from seed {seed}" if count > 1 else f"seed {seed}"
