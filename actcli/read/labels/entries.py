"""Targets as text: each is the position of an entry, or its label."""

import re
import shlex
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from actcli.errors import InputError, format_list, quote
from actcli.read.labels.vocabulary import Vocabulary
from actcli.read.numerals import is_number, parse_number
from actcli.rows import IGNORED_TARGET, Array


class Entries:
    """The entries of a vector, which a target must name exactly one of."""

    def __init__(self, names: Sequence[str] | None, have_positions: bool = True) -> None:
        self.names, self._have_positions = names or (), have_positions

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        if isinstance(self.names, Vocabulary):
            return self.names.positions()
        positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            positions.setdefault(name, []).append(position)
        return positions

    def has_label(self, text: str) -> bool:
        return text in self._positions

    def parse_typed(self, argument: str) -> list[float]:
        """One label, which may hold commas, or several targets between commas."""
        words = re.sub("[,，、]", " ", argument).split()
        is_token = bool(self.names) and argument != argument.strip()
        if words and all(map(is_number, words)) and not (is_token and isinstance(self.names, Vocabulary)):
            return [self._number(word) for word in words]
        if self.has_label(argument) or re.fullmatch(r"""'[^']+'|"[^"]+"|label:,""", argument):
            return [self._one(argument)]
        return [self._one(word) for word in re.split("," if "," in argument else "[，、]", argument)]

    def from_file(self, values: Array, meant_as: str | None) -> Array:
        """A file's numbers as positions. Where classes are named by other numbers, the user must say."""
        if meant_as != "label" and (values != IGNORED_TARGET).any():
            self._require_positions()
        if isinstance(self.names, Vocabulary) or meant_as == "position":
            return values
        by_number = {parse_number(name): at for at, name in enumerate(self.names) if is_number(name)}
        found = {value: by_number[value] for value in set(values.ravel().tolist()) if value in by_number}
        if meant_as is None and any(value != position for value, position in found.items()):
            raise InputError(
                "these numbers may be the classes' labels, or their positions from 0.",
                "Put label: or position: before the file's name.",
            )
        if meant_as and (unknown := set(values.ravel().tolist()) - {*found, IGNORED_TARGET}):
            raise InputError(f"no class has the label {min(unknown):g}.")
        return (
            np.vectorize(lambda value: found.get(value, value), [np.float64])(values) if meant_as else values
        )

    def in_column(self, cells: Sequence[str]) -> list[float]:
        return [self._label(cell) if self.has_label(cell) else self._one(cell) for cell in cells]

    def _one(self, word: str) -> float:
        if is_number(word):
            return self._number(word)
        if self.has_label(word):
            return self._label(word)
        if spelled := re.fullmatch(r"""(?s)\s*(?:label:(.*)|'(.+)'|"(.+)")""", word):
            return self._label(next(group for group in spelled.groups() if group is not None))
        if spelled := re.fullmatch(r"\s*position:(-?[0-9]{1,18})", word):
            self._require_positions()
            return int(spelled[1])
        if isinstance(self.names, Vocabulary):  # where a space makes another token
            return self._label(word.replace("␣", " ").replace("\\n", "\n"))  # as tables show them
        return self._number(word.strip()) if is_number(word.strip()) else self._label(word.strip())

    def _number(self, word: str) -> float:
        """A number as a position. In a vocabulary it always is one, though small numbers are tokens too."""
        value = parse_number(word)
        if not self.has_label(word) and value != IGNORED_TARGET:
            self._require_positions()
        if isinstance(self.names, Vocabulary) or not self.has_label(word):
            return value
        labelled = self._label(word)
        if value in range(len(self.names)) and value != labelled:
            other = quote(self.names[int(value)])
            raise InputError(
                f"{word} is the label of entry {labelled}, and the position of the one labelled {other}.",
                f"Say {shlex.quote(f'label:{word}')} or position:{int(value)}.",
            )
        return labelled

    def _require_positions(self) -> None:
        if not self._have_positions:
            raise InputError(
                "the scores go by label, so nothing says which class a number stands for.",
                f"Give labels as targets, or put {format_list(self.names)} "
                "in the model's order with --labels.",
            )

    def _label(self, text: str) -> int:
        positions = self._positions.get(text, [])
        if len(positions) > 1:
            spellings = " or ".join(f"position:{position}" for position in positions[:4])
            raise InputError(f"several entries have the label {quote(text)}.", f"Say {spellings}.")
        if positions:
            return positions[0]
        hint = "" if self.names else "There are no labels: give --labels."
        if isinstance(self.names, Vocabulary):
            hint = "A token's leading space counts."
        raise InputError(f"{quote(text)} is neither a label, a position nor a file.", hint)
