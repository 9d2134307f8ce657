"""Numbers in a formula: decimals, C's 0.5f and hexadecimal floats, and 1.5×10^−6."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np

from actcli.core.formula.reading.state import Reading
from actcli.core.formula.tree import Node, literal_of, node, number
from actcli.errors import quote


def read_number(reading: Reading) -> Node:
    first, text = reading.at, reading.advance().text
    is_hexadecimal = "x" in text.lower()
    try:
        value = float.fromhex(text) if is_hexadecimal else float(text)
    except OverflowError:
        value = math.inf
    except ValueError:
        raise reading.mistake(f"{quote(text)} is not a number.", at=first) from None
    if reading.touches() and reading.peek().text.startswith("_"):
        raise reading.mistake("a number holds only digits.", "Leave out the _.")
    if is_float32 := not text.isdigit() and _takes_float32_mark(reading):
        with np.errstate(over="ignore"):
            value = float(np.float32(value))
    if math.isinf(value):
        cause = f"{quote(reading.typed(first))} is too large for float{32 if is_float32 else 64}."
        raise reading.mistake(cause, at=first)
    is_exact = reading.exact_decimals and not (is_float32 or is_hexadecimal)
    if is_exact and len(text.lower().partition("e")[2].lstrip("+-0")) > 4:
        raise reading.mistake(f"{quote(text)} has too long an exponent.", at=first)
    return number(Fraction(Decimal(text)) if is_exact else value)


def _takes_float32_mark(reading: Reading) -> bool:
    """Move past the f of 0.5f, unless it is a factor."""
    mark = reading.peek()
    if mark.text not in ("f", "F") or not reading.touches() or reading.scope.is_value(mark.text):
        return False
    reading.advance()
    if reading.sees_factor() or reading.sees("."):
        reading.at -= 1
        return False
    return True


def in_scientific_notation(mantissa: Node, power: Node) -> Node | None:
    """1.5×10^−6 is one number, and so the same float64 as 1.5e-6."""
    digits = literal_of(mantissa)
    exponent = literal_of(power.args[1]) if power.op == "pow" and power.args[0] is number(10) else None
    if digits is None or exponent is None or exponent % 1 or "e" in repr(digits):
        return None
    size = float(f"{abs(digits)!r}e{exponent:.0f}")
    if not 0 < size < math.inf:
        return None
    return number(size) if digits > 0 else node("neg", number(size))
