"""The value of --target: a file, positions, or labels."""

import os
from collections.abc import Sequence
from math import prod
from pathlib import Path

import numpy as np

from actcli.cli.logit_input import Logits, split_meaning
from actcli.cli.reading import read_numbers
from actcli.cli.softmax_options import TargetOptions
from actcli.errors import InputError, locate_errors, quote
from actcli.models.scoring import align_targets, require_count
from actcli.read.labels import read_column
from actcli.read.labels.entries import Entries
from actcli.read.numerals import is_number
from actcli.read.pairing import refuse_other_order
from actcli.read.read_options import ReadOptions
from actcli.read.source import split_key
from actcli.rows import Array, Numbers, Rows, array_numbers


def _read(argument: str, names: Sequence[str] | None, options: ReadOptions) -> Numbers:
    meaning, argument = split_meaning(argument)
    entries, (path, column) = Entries(names), split_key(argument)
    if is_number(argument.split(",")[0].strip()) or not (path == "-" or os.path.lexists(path)):
        if argument.lstrip().startswith("[") and not entries.has_label(argument.split(",")[0]):
            return read_numbers([argument], None, ReadOptions())
        return array_numbers(np.array(entries.parse_typed(argument), np.float64))
    if entries.has_label(argument):
        raise InputError(
            f"{quote(argument)} is both a label and a file.", f"Say label:{argument} or ./{argument}."
        )
    suffix = Path(path).suffix.lower()
    may_hold_labels = suffix in (".csv", ".tsv") or (column is None and suffix in (".txt", ".json"))
    if names and may_hold_labels and _holds_text(argument, options):
        cells = read_column(Path(path), column, options.encoding)
        return array_numbers(np.array(entries.in_column(cells), np.float64))
    numbers = read_numbers(None, argument, options)
    return numbers._replace(
        blocks=(rows._replace(values=entries.from_file(rows.values, meaning)) for rows in numbers.blocks)
    )


def _holds_text(argument: str, options: ReadOptions) -> bool:
    try:
        read_numbers(None, argument, options).peek()
    except InputError:
        return True
    return False


def _refuse_other_order(argument: str, logits: Logits) -> None:
    path = Path(split_key(split_meaning(argument)[1])[0])
    if path.suffix.lower() not in (".csv", ".tsv") or not path.is_file():
        return
    for name, labels in logits.first_labels.items():
        try:
            others = read_column(path, name, logits.reading.encoding)
        except InputError:
            continue
        refuse_other_order(labels, others, "the logits and --target")


def read_targets(options: TargetOptions, logits: Logits) -> Array:
    """A target for each row that was asked for."""
    shares_layout = logits.reading.target_column is not None and ".json" not in (options.target or "")
    reading = logits.reading if shares_layout else ReadOptions(encoding=logits.reading.encoding)
    reading = reading._replace(columns=(), number_format=None, as_vectors=False, target_column=None)
    _refuse_other_order(options.target or "", logits)
    with locate_errors("--target"):
        given = _read(options.target or "", logits.names, reading)
        rows = Rows.join(list(given.blocks))
    values = rows.values.astype(np.float64)
    if rows.widths is None:
        values = values.reshape(given.whole_shape(rows.height, rows.width))
    selection, shape = logits.selection, logits.whole_shape
    if selection and values.size == selection.stop - selection.start and not options.shift:
        return align_targets(values, None, shift=False)
    if shape and len(shape) > 1 and not logits.is_whole_known and values.ndim == 1 and rows.widths is None:
        each = prod(shape[:-1])  # arrays of this shape come one after another
        values = values.reshape(-1, *shape[:-1]) if values.size % each == 0 else values
    # So only a shape that accounts for every target is known to be the whole input's.
    is_known = logits.is_whole_known or (shape and prod(shape[:-1]) == values.size)
    targets = align_targets(values, shape if is_known else None, options.shift, rows.widths)
    if selection is None:
        return targets
    require_count(targets, selection.height)
    return targets[selection.start : selection.stop]
