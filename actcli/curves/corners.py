"""Whether a function has a derivative at given places."""

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.wide import Array
from actcli.curves.samples import find_breaks_at, joins_of, sign_of

_FAULTS = ("a jump", "a corner", "a jump in its curvature")


def find_discontinuities(function: Activation, x: Array, order: int) -> dict[float, str]:
    """Those of x at which the derivative of this order does not exist, and what is there."""
    x = x[np.isfinite(x)].astype(np.float64) + 0.0
    if function.fast:
        places = set(x[np.isin(x, joins_of(function))].tolist())
    else:
        places = {at for each in function.expression.switches() for at in x[sign_of(each)(x) == 0].tolist()}
    faults: dict[float, str] = {}
    for lower in range(order + 1) if places else ():
        for found in find_breaks_at(function, lower, sorted(places)):
            if found.is_jump:
                faults.setdefault(found.x, _FAULTS[lower])
    return faults
