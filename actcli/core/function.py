"""What every entry of the catalogue has: names, parameters and notes."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from actcli.core.arithmetic.number_formats import FLOAT64, NumberFormat, format_of
from actcli.core.arithmetic.precision import Precision
from actcli.core.arithmetic.wide import Array
from actcli.errors import FunctionError, InputError, nearest, quoted

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Parameter(NamedTuple):
    name: str
    default: float
    above: float = -math.inf
    at_least: float = -math.inf
    at_most: str | None = None  # the name of another parameter
    is_learned: bool = False  # a network trains it

    @property
    def allowed(self) -> str:
        if self.above > -math.inf:
            return f"a finite number above {self.above:g}"
        if self.at_least > -math.inf:
            return f"a finite number, {self.at_least:g} or more"
        return f"a finite number, at most {self.at_most}" if self.at_most else "a finite number"

    def accepts(self, settings: dict[str, float]) -> bool:
        value = settings[self.name]
        too_large = self.at_most is not None and value > settings[self.at_most]
        return math.isfinite(value) and value > self.above and value >= self.at_least and not too_large


class Notes(NamedTuple):
    strengths: str
    weaknesses: str
    use: str
    paper: str = ""
    frameworks: str = ""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Function:
    name: str
    aliases: tuple[str, ...] = ()
    formula: str
    derivative: str
    latex: str
    notes: Notes
    parameters: tuple[Parameter, ...] = ()
    given: tuple[tuple[str, float], ...] = ()  # the parameters that the user has set

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.label}>"

    @property
    def chosen(self) -> dict[str, float]:
        """The parameters that differ from their defaults."""
        settings = self.settings
        return {
            each.name: settings[each.name] for each in self.parameters if settings[each.name] != each.default
        }

    @property
    def settings(self) -> dict[str, float]:
        """Every parameter's value, in the order that the formulas take them."""
        return {each.name: float(each.default) for each in self.parameters} | dict(self.given)

    @property
    def label(self) -> str:
        """The text that `get` turns back into this function."""
        chosen = ",".join(f"{name}={repr(value).removesuffix('.0')}" for name, value in self.chosen.items())
        return f"{self.name}:{chosen}" if chosen else self.name

    def bind(self, /, **given: float | str) -> Self:
        """This function with other parameters.

        >>> from actcli.core import elu
        >>> elu.bind(alpha=0.5).label
        'elu:alpha=0.5'
        """
        if not given:
            return self
        settings = self.settings | {name: self._number(name, value) for name, value in given.items()}
        for each in self.parameters:
            if not each.accepts(settings):
                value = settings[each.name]
                raise FunctionError(f"{self.name}: {each.name} must be {each.allowed}, not {value:g}.")
        names = {*given, *dict(self.given)}
        return replace(self, given=tuple((name, value) for name, value in settings.items() if name in names))

    def precision_for(self, number_format: NumberFormat) -> Precision:
        """Plain float64 is enough for float32 results, unless chosen parameters may cancel."""
        return Precision(number_format, wide=number_format.bits != 32 or bool(self.chosen))

    def _number(self, name: str, value: float | str) -> float:
        if name not in self.settings:
            match = nearest(name, self.settings)
            hint = f"Did you mean {match}?" if match else f"It has {', '.join(self.settings) or 'none'}."
            raise FunctionError(f"{self.name} has no parameter {quoted(name)}. {hint}")
        try:
            return float(value)
        except (TypeError, ValueError, OverflowError):
            raise FunctionError(f"{self.name}: {name} must be a number, not {quoted(str(value))}.") from None


def real_array(x: "ArrayLike") -> Array:
    """x as an array of one of the four formats; integers become float64."""
    try:
        array = np.asarray(x)
        if format_of(array.dtype):
            return array
        # Integers too large for int64 and Fractions arrive as objects; so does None, which float refuses.
        if array.dtype == object and not any(isinstance(item, str) for item in array.flat):
            return np.array([float(item) for item in array.flat]).reshape(array.shape)
        return array.astype(np.float64, casting="same_kind")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"expected real numbers in a regular array: {error}") from None


def result_format(x: Array) -> NumberFormat:
    return format_of(x.dtype) or FLOAT64
