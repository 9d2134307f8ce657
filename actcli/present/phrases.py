"""Numbers and names as they appear in sentences."""

import math
from collections.abc import Sequence

from actcli.core.function import Function
from actcli.write.notation import for_people


def number(value: float, digits: int = 5) -> str:
    return for_people(value, digits).replace("inf", "∞")


def percent(fraction: float) -> str:
    return f"{fraction:.0%}" if not 0 < fraction < 0.005 else "under 1%"


def times(ratio: float) -> str:
    return f"{number(ratio, 3)}×" if math.isfinite(ratio) else "beyond measure"


def intervals(parts: Sequence[tuple[float, float, bool, bool]], digits: int = 5) -> str:
    """Such as (−∞, -0.5) ∪ {0} ∪ (0.5, ∞), or {0, 1}."""
    texts = [
        f"{{{number(low, digits)}}}"
        if low == high
        else ("[" if has_low else "(")
        + f"{number(low, digits)}, {number(high, digits)}"
        + ("]" if has_high else ")")
        for low, high, has_low, has_high in parts
    ]
    return " ∪ ".join(texts).replace("} ∪ {", ", ") or "empty"


def primed(function: Function, order: int) -> str:
    """The name of a derivative: relu', or (elu:alpha=2)' where a prime could be misread."""
    return (
        f"({function.label})" + "'" * order
        if order and not function.label.isidentifier()
        else function.label + "'" * order
    )
