"""The value of --target: a file, positions, or labels."""

import os
from collections.abc import Sequence
from math import prod

import numpy as np

from actcli.analysis.logits import aligned_targets
from actcli.cli.reading import read_numbers
from actcli.errors import InputError, counted, quoted
from actcli.read.numerals import is_number
from actcli.read.options import ReadOptions
from actcli.read.source import naming, split_key
from actcli.read.vectors import Row
from actcli.rows import Array, Numbers, Rows


def _read(argument: str, names: Sequence[str] | None) -> Numbers:
    words = argument.replace(",", " ").split()
    if words and all(map(is_number, words)):
        return read_numbers([argument.replace(",", ", ")], None, ReadOptions())
    if not names or os.path.lexists(split_key(argument)[0]):
        return read_numbers(None, argument, ReadOptions())
    positions = {name: at for at, name in reversed(list(enumerate(names)))}
    if unknown := [label for label in argument.split(",") if label not in positions]:
        raise InputError(
            f"{quoted(unknown[0])} is neither a label nor a file. A token's leading space counts."
        )
    return read_numbers([str(positions[label]) for label in argument.split(",")], None, ReadOptions())


def read_targets(argument: str, logits: Numbers, chosen: Row | None, shift: bool) -> Array:
    """A target for each row that will be scored. `logits` is the whole input, whatever --row chose."""
    with naming("--target"):
        given = _read(argument, logits.names)
        rows = Rows.joined(list(given.blocks))
    values = rows.values.astype(np.float64)
    if rows.widths is None:
        values = values.reshape(given.whole_shape(rows.height, rows.width))
    if chosen and values.size == 1 and not shift:
        return aligned_targets(values, None, shift)
    # Pasted arrays may come one after another, so only a shape that accounts for every target is known whole.
    known = logits.array is not None or (logits.shape and prod(logits.shape[:-1]) == values.size)
    targets = aligned_targets(values, logits.shape if known else None, shift, rows.widths)
    if chosen and len(targets) != chosen.height:
        raise InputError(
            f"--target gives {counted(len(targets), 'target')} for {counted(chosen.height, 'row')}."
        )
    return targets[chosen.position :][:1] if chosen else targets
