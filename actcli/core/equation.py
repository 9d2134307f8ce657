"""An equation in x."""

from collections.abc import Callable, Mapping
from typing import Any

from actcli.core.activation import Activation


class Equation(Activation):
    """As a function, it is its left side minus its right."""

    def __init__(
        self,
        *,
        sides_for: Callable[[Mapping[str, float]], list[Activation]],
        could_be_definition: bool,
        **record: Any,
    ) -> None:
        super().__init__(**record)
        self._sides_for = sides_for
        self.could_be_definition = could_be_definition  # as tanh(x) = x/2 could

    @property
    def sides(self) -> list[Activation]:
        """With any side that has no x on the right."""
        return sorted(self._sides_for(self.settings), key=lambda side: not side.tree.has_x)
