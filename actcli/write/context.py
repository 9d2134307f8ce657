"""What a writer is told, besides the result and the stream."""

from collections.abc import Callable
from typing import NamedTuple

from actcli.core.arithmetic.number_formats import FLOAT64, NumberFormat
from actcli.write.notation import Notation


class Looks(NamedTuple):
    style: str = "light"
    pixels: tuple[int, int] | None = None  # text keeps its share of the picture
    inches: tuple[float, float] | None = None  # text is no smaller than in print
    dpi: int | None = None


class Context(NamedTuple):
    notation: Notation
    on_note: Callable[[str], None]  # for words that must stay out of the stream
    on_progress: Callable[[float], None]
    is_terminal: bool = False
    encoding: str = "utf-8"
    number_format: NumberFormat = FLOAT64
    looks: Looks = Looks()
