"""Noticing an attention mask that was saved beside the logits, and that the user has not mentioned."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from actcli.errors import InputError
from actcli.models.alignment import align
from actcli.models.arrangement import Arrangement
from actcli.models.interpretation import NO_MASK, Reader, attention_masks
from actcli.models.sequences import Sequences
from actcli.models.side_inputs import read_mask
from actcli.read.source import names_a_file, split_key
from actcli.rows import Array

_OTHERWISE = f"or --mask {NO_MASK} to count every row."


class Padding(NamedTuple):
    argument: str  # FILE:KEY of the mask
    rows: Array  # for each row that would count, whether the mask says that it is padding
    remedy: str


class PaddingCheck(NamedTuple):
    logits: Arrangement
    is_counted: Array | None  # for each row that was asked for, unless all count
    sequences: Sequences
    shift: bool
    read: Reader

    def ask_for_mask(self, files: Mapping[str, Sequence[str]]) -> None:
        """`files` has the keys in the file of each FILE:KEY."""
        for argument, keys in files.items():
            if (masks := _nearest_masks(argument, keys)) and not names_a_file(argument):
                raise InputError(
                    f"{masks[0]} may mark some rows as padding.",
                    f"Save it to a file and give --mask, {_OTHERWISE}",
                )
            for found in filter(None, map(self._padding, masks)):
                if found.rows.any():
                    raise InputError(
                        f"{found.argument} has zeros on rows that would count.",
                        f"{found.remedy}, {_OTHERWISE}",
                    )

    def refuse_different_padding(self, models: Mapping[str, Sequence[str]]) -> None:
        masks = [
            mask
            for argument, keys in models.items()
            if names_a_file(argument)
            for mask in _nearest_masks(argument, keys)[:1]
        ]
        found = list(filter(None, map(self._padding, masks))) if len(masks) > 1 else []
        if len(found) > 1 and not np.array_equal(found[0].rows, found[1].rows):
            raise InputError(
                f"{masks[0]} and {masks[1]} differ, so A and B do not have the same tokens in each row.",
                "Run both models on one batch, padded in one way.",
            )

    def _padding(self, argument: str) -> Padding | None:
        """None if the mask is for other rows, as a classifier's is for its tokens."""
        remedy, shape = f"Say --mask {argument}", self.logits.rows_shape or ()
        try:
            given = read_mask(argument, self.logits, self.read)
            if len(shape) > 1 and given.values.shape == (*shape[:-1], shape[-1] + 1):  # shifted already
                given = given._replace(values=given.values[..., :-1] * given.values[..., 1:])
                remedy = "It has one more position, so give --mask a copy of mask[:, :-1] * mask[:, 1:]"
            mask = align(given, self.logits, "--mask", self.shift)
        except InputError:
            return None
        rows = ~(mask.sequences or self.sequences).real_rows(mask.values, self.shift)[self.logits.asked_rows]
        if self.is_counted is None:
            return Padding(argument, rows, remedy)
        return Padding(argument, rows[self.is_counted], remedy) if len(rows) == len(self.is_counted) else None


def _nearest_masks(argument: str, keys: Sequence[str]) -> list[str]:
    """FILE:KEY for the attention masks in a file. Of several batches', only the nearest to the given key."""
    path, own = split_key(argument)
    nearness = {key: _shared_steps(key, own or "") for key in attention_masks(keys)}
    return [f"{path}:{key}" for key in sorted(nearness)[::-1] if nearness[key] == max(nearness.values())]


def _shared_steps(first: str, second: str) -> int:
    steps = zip(first.split("."), second.split("."), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], steps)))
