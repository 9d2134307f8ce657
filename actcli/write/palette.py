"""The colours of charts: Okabe and Ito's, which stay distinct under the common colour blindnesses."""

from typing import NamedTuple

_BLUE, _VERMILION, _GREEN, _PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
_ORANGE, _SKY, _YELLOW = "#E69F00", "#56B4E9", "#F0E442"


class Style(NamedTuple):
    paper: str
    ink: str
    faint: str
    colours: tuple[str, ...]

    @property
    def has_one_ink(self) -> bool:
        return len(self.colours) == 1

    def colour(self, number: int) -> str:
        return self.colours[number % len(self.colours)]


STYLES = {
    "light": Style(
        "#ffffff", "#222222", "#e6e6e6", (_BLUE, _VERMILION, _GREEN, _PURPLE, _ORANGE, _SKY, "#000000")
    ),
    "dark": Style(
        "#16181d", "#e4e4e4", "#30333a", (_SKY, _ORANGE, _GREEN, _PURPLE, _YELLOW, _VERMILION, "#ffffff")
    ),
    "mono": Style("#ffffff", "#000000", "#ebebeb", ("#000000",)),
}
TERMINAL_COLOURS = (_SKY, _ORANGE, _GREEN, _PURPLE, _VERMILION, _BLUE)  # legible on light and on dark
