"""Numbers and names as they appear in sentences."""

import math

from actcli.core.function import Function
from actcli.write.notation import for_people


def number(value: float, digits: int = 5) -> str:
    return for_people(value, digits).replace("inf", "∞")


def percent(fraction: float) -> str:
    return f"{fraction:.0%}" if not 0 < fraction < 0.005 else "under 1%"


def times(ratio: float) -> str:
    return f"{number(ratio, 3)}×" if math.isfinite(ratio) else "beyond measure"


def primed(function: Function, order: int) -> str:
    """The name of a derivative: relu', or (elu:alpha=2)' where a prime could be misread."""
    return f"({function.label})" + "'" * order if order and function.chosen else function.label + "'" * order
