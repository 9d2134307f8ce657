"""Which function of the catalogue a formula is, if any."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.wide import Array
from actcli.core.functions.catalogue import ACTIVATIONS
from actcli.curves.floats import WHOLE_LINE
from actcli.curves.shape import shape_of
from actcli.errors import FunctionError

_PROBES = np.array([-11.3, -2.7, -0.6, 0.3, 0.8, 2.1, 12.9])


def _candidates(formula: Activation) -> Iterator[Activation]:
    """Each function as it is, then with its first parameter set to one of the formula's numbers."""
    yield from ACTIVATIONS
    for value in dict.fromkeys(
        sign * value for value in formula.expression.constants[:6] for sign in (1, -1)
    ):
        for function in ACTIVATIONS:
            for parameter in function.parameters[:1]:
                with suppress(FunctionError):
                    yield function.bind(**{parameter.name: value})


def _agree(a: Array, b: Array) -> bool:
    """To 12 digits, since a typed constant such as 1.702 is a float."""
    return bool(np.allclose(a, b, rtol=1e-12, atol=1e-300, equal_nan=True))


def _telling_points(function: Activation) -> Array:
    """Every scale, and its own features, however narrow they are."""
    shape = shape_of(function.expression.root, WHOLE_LINE)
    return np.append(shape.landmarks, shape.rough_inflections)


@np.errstate(all="ignore")
def find_in_catalogue(formula: Activation) -> Activation | None:
    probed = formula.evaluate(_PROBES)
    for candidate in _candidates(formula):
        if np.allclose(candidate.estimate(_PROBES, 0), probed, 1e-6, 0, equal_nan=True):
            x = np.union1d(_telling_points(formula), _telling_points(candidate))
            if _agree(formula.evaluate(x), candidate.evaluate(x)):
                return candidate
    return None
