"""The stated limits. Past one, the answer is a quick refusal."""

from typing import NamedTuple

from actcli.errors import LimitError


class Limit(NamedTuple):
    most: int
    unit: str
    fix: str

    def check(self, size: int) -> None:
        if size > self.most:
            raise self.error()

    def error(self) -> LimitError:
        return LimitError(f"past the limit of {self.most:,} {self.unit}.", self.fix)


VECTOR = Limit(100_000_000, "values in one vector, line or pasted array", "Split it into shorter ones.")
GRID = Limit(10_000_000, "grid points", "Use a larger --step or a smaller -n.")
NESTING = Limit(32, "levels of nesting", "Flatten the input.")
FORMULA_LENGTH = Limit(1000, "characters in a formula", "Shorten it.")
FORMULA_DEPTH = Limit(100, "levels of nesting in a formula", "Each operator in a chain counts as one.")
FORMULA_STEPS = Limit(5000, "operations in a formula or its derivative", "Simplify it.")
FUNCTIONS = Limit(1000, "functions from lists of parameters", "Give fewer values.")
JACOBIAN = Limit(4096, "entries in a vector for a full Jacobian", "Use act softmax --deriv --show N.")
PIXELS = Limit(100_000_000, "pixels in an image", "Use a smaller --size.")
LAYERS = Limit(1000, "layers", "Use a smaller --depth.")
WEIGHTS = Limit(50_000_000, "weights in a network", "Use a smaller --width or --depth.")
LOOKUP = Limit(65_537, "entries in a q15 lookup table", "Use a larger --step or a smaller -n.")
FIT_DEGREE = Limit(
    24, "for the degree of a fit, or the sum of a ratio's two", "Use --pieces of a lower degree."
)
FIT_PIECES = Limit(256, "pieces in a fit", "Use a higher --degree, or a narrower --range.")
