"""The values of --range, --ylim, --normal, --step and -n, as exact decimals."""

from decimal import Decimal
from fractions import Fraction
from math import isfinite
from typing import Annotated

from actcli.cli.options import at_most_one, option
from actcli.cli.parsing import OptionGroup
from actcli.curves.grid import grid, grid_of_count
from actcli.errors import ActError, InputError, locate_errors, quote
from actcli.read.numerals import parse_number, to_ascii
from actcli.rows import Array

DEFAULT_RANGE = "-5:5"

Range = Annotated[
    str | None, option("--range", metavar="A:B", help=f"The range of x. Default: {DEFAULT_RANGE}.")
]


def exact_number(text: str, option: str) -> Fraction:
    text = to_ascii(text).strip()
    try:
        value = parse_number(text)
    except InputError:
        from actcli.core.user_formulas import evaluate_constant

        with locate_errors(option):
            return evaluate_constant(text)
    if not isfinite(value) or len(text) > 400:
        raise ActError(f"{option} needs finite numbers, and {quote(text)} is not one.")
    return Fraction(value if value == 0 or "x" in text.lower() else Decimal(text))


def _ends(text: str, option: str) -> tuple[Fraction, Fraction]:
    parts = to_ascii(text).split(":" if ":" in to_ascii(text) else ",")
    if len(parts) != 2:
        raise ActError(f"{option} must be A:B, such as -5:5, not {quote(text)}.")
    start, stop = (exact_number(part, option) for part in parts)
    if start > stop:
        raise ActError(f"{option} {text} runs backward. Put the smaller number first.")
    return start, stop


def span_of(text: str | None, option: str = "--range") -> tuple[float, float]:
    """A range that can be drawn."""
    text = DEFAULT_RANGE if text is None else text
    low, high = map(float, _ends(text, option))
    size = max(abs(low), abs(high))
    if not (1e-280 <= size <= 1e300 and high - low > size * 1e-13):
        raise ActError(
            f"{option} {text} is too narrow or too wide. "
            "Ends must lie within ±1e300, and differ by the 13th digit."
        )
    return low, high


def normal_of(text: str) -> tuple[float, float]:
    """The mean and the standard deviation of --normal."""
    parts = to_ascii(text).split(",")
    if len(parts) != 2:
        raise ActError(f"--normal must be MEAN,STD, such as 0,1, not {quote(text)}.")
    mean, deviation = (float(exact_number(part, "--normal")) for part in parts)
    if deviation <= 0:
        raise ActError(f"--normal needs a standard deviation above 0, not {parts[1].strip()}.")
    return mean, deviation


class GridOptions(OptionGroup):
    span: Range = None
    step: Annotated[str | None, option("--step", metavar="S", help="The distance between points.")] = None
    count: Annotated[
        int | None, option("--points", "-n", metavar="N", min=1, help="How many points: 11, or 257 for q15.")
    ] = None

    @property
    def given(self) -> dict[str, object]:
        return {"--range": self.span, "--step": self.step, "-n": self.count}

    def points(self, default_count: int) -> Array:
        at_most_one({"--step": self.step, "-n": self.count})
        start, stop = _ends(DEFAULT_RANGE if self.span is None else self.span, "--range")
        if self.step is not None:
            if (stride := exact_number(self.step, "--step")) <= 0:
                raise ActError(f"--step must be above 0, not {self.step}.")
            return grid(start, stop, stride)
        return grid_of_count(start, stop, self.count or default_count)
