"""How the lab's reports state their settings."""

from actcli.errors import counted
from actcli.lab.network import Design


def described(design: Design) -> str:
    return (
        f"{counted(design.depth, 'hidden layer')} of {design.width}, init {design.init}, bias {design.bias}"
    )


def seeded(seed: int, count: int = 1) -> str:
    return f"median of {count} seeds from seed {seed}" if count > 1 else f"seed {seed}"
