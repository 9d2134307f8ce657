"""Points that need not be floats, such as √2: finding one in Arb, and a tree's value at it or beside it."""

import math

from flint import arb

from actcli.core.formula import balls
from actcli.core.formula.balls import Finite
from actcli.core.formula.exact import Program, nearest_pair
from actcli.core.formula.expression import expression_of
from actcli.core.formula.tree import Node

_PLACED_BITS = 1200  # of a located point: enough for what cancels there to snap to 0
_MOST_STEPS = 24  # each gains about 1.6 times the bits of the last


def locate_zero(root: Node, below: float, above: float) -> Finite | None:
    """A narrow ball around the tree's zero between neighbouring floats, or None if it has none there.

    This is the secant method on f/f′, which converges as quickly at a multiple zero as at a simple one.
    """
    slope = expression_of(root).differentiate(1).root
    value_at, slope_at = (Program(expression_of(each).steps).run for each in (root, slope))

    def newton_step(x: arb) -> arb | None:
        value = value_at(point := Finite(x.fmpq()))
        if isinstance(value, Finite) and not balls.sign(value):
            return arb(0)
        step = balls.ARITHMETIC["div"](value, slope_at(point))
        return step.ball.mid() if isinstance(step, Finite) else None

    with balls.precision(balls.SNAPPING_BITS):
        low, high = arb(below), arb(above)
        radius = (abs(low) + abs(high)) / 2**_PLACED_BITS
        earlier, x = (2 * low + high) / 3, (low + 2 * high) / 3
        earlier, x = earlier.mid(), x.mid()
        earlier_step = newton_step(earlier)
        for _ in range(_MOST_STEPS):
            if (step := newton_step(x)) is None or earlier_step is None or step == earlier_step != 0:
                return None
            move = step * (x - earlier) / (step - earlier_step) if step != 0 else step
            earlier, earlier_step, x = x, step, (x - move).mid()
            if not low - (high - low) < x < high + (high - low):
                return None
            if abs(move) < radius:
                return Finite(x.fmpq(), arb(0, radius)) if low + radius < x < high - radius else None
    return None


def value_at(root: Node, point: Finite) -> tuple[float, float]:
    """The value, and its sign, which survives underflow. They are NaN where it is undefined or unknown."""
    with balls.precision(balls.SNAPPING_BITS):
        value = Program(expression_of(root).steps, snaps=True).run(point)
        sign = None if balls.is_nan(value) else balls.sign(value)
    return nearest_pair(value)[0], math.nan if sign is None else sign


def limit_beside(root: Node, point: Finite, side: int) -> float:
    from actcli.core.formula import asymptotics

    return nearest_pair(asymptotics.limit_beside(root, point, side))[0]
