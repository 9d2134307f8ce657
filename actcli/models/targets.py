"""The value of --target: a file, positions, or labels."""

import os
from collections.abc import Callable, Sequence
from math import prod
from pathlib import Path

import numpy as np

from actcli.errors import InputError, format_count, locate_errors, quote
from actcli.models.logits import Logits, split_meaning
from actcli.models.scoring import require_count
from actcli.read.labels import read_column
from actcli.read.labels.entries import Entries
from actcli.read.numerals import is_number
from actcli.read.pairing import refuse_other_order
from actcli.read.read_options import ReadOptions
from actcli.read.source import read_arguments, require_numbers, split_key
from actcli.rows import IGNORED_TARGET, Array, Numbers, Rows, array_numbers

Reader = Callable[[str, ReadOptions], Numbers]  # reads FILE or FILE:KEY


def _read(argument: str, names: Sequence[str] | None, read: Reader, options: ReadOptions) -> Numbers:
    meaning, argument = split_meaning(argument)
    entries, (path, column) = Entries(names), split_key(argument)
    if is_number(argument.split(",")[0].strip()) or not (path == "-" or os.path.lexists(path)):
        if argument.lstrip().startswith("[") and not entries.has_label(argument.split(",")[0]):
            return require_numbers(read_arguments([argument], ReadOptions()))
        return array_numbers(np.array(entries.parse_typed(argument), np.float64))
    if entries.has_label(argument):
        raise InputError(
            f"{quote(argument)} is both a label and a file.", f"Say label:{argument} or ./{argument}."
        )
    suffix = Path(path).suffix.lower()
    may_hold_labels = suffix in (".csv", ".tsv") or (column is None and suffix in (".txt", ".json"))
    if names and may_hold_labels and _holds_text(argument, read, options):
        cells = read_column(Path(path), column, options.encoding)
        return array_numbers(np.array(entries.in_column(cells), np.float64))
    numbers = read(argument, options)
    return numbers._replace(
        blocks=(rows._replace(values=entries.from_file(rows.values, meaning)) for rows in numbers.blocks)
    )


def _holds_text(argument: str, read: Reader, options: ReadOptions) -> bool:
    try:
        read(argument, options).peek()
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


def read_targets(argument: str, logits: Logits, read: Reader, *, shift: bool = False) -> Array:
    """A target for each row of the logits, from the value of --target."""
    shares_layout = logits.reading.target_column is not None and ".json" not in argument
    reading = logits.reading if shares_layout else ReadOptions(encoding=logits.reading.encoding)
    reading = reading._replace(columns=(), number_format=None, as_vectors=False, target_column=None)
    _refuse_other_order(argument, logits)
    with locate_errors("--target"):
        given = _read(argument, logits.names, read, reading)
        rows = Rows.join(list(given.blocks))
    values = rows.values.astype(np.float64)
    if rows.widths is None:
        values = values.reshape(given.whole_shape(rows.height, rows.width))
    selection, shape = logits.selection, logits.whole_shape
    if selection and values.size == selection.stop - selection.start and not shift:
        return align_targets(values, None, shift=False)
    if shape and len(shape) > 1 and not logits.is_whole_known and values.ndim == 1 and rows.widths is None:
        each = prod(shape[:-1])  # arrays of this shape come one after another
        values = values.reshape(-1, *shape[:-1]) if values.size % each == 0 else values
    # So only a shape that accounts for every target is known to be the whole input's.
    is_known = logits.is_whole_known or (shape and prod(shape[:-1]) == values.size)
    targets = align_targets(values, shape if is_known else None, shift, rows.widths)
    if selection is None:
        return targets
    require_count(targets, selection.height)
    return targets[selection.start : selection.stop]


def align_targets(
    targets: Array, logits_shape: tuple[int, ...] | None, shift: bool, lengths: Array | None = None
) -> Array:
    """A target for each row of logits. With `shift`, each sequence's row i gets its target i + 1.

    `lengths` divides flat targets into sequences that differ in length.
    """
    if (odd := targets[~(abs(targets) < 2**53) | (targets != np.floor(targets))]).size:
        raise InputError(f"a target is an entry's position, so it cannot be {odd[0]:g}.")
    targets = np.atleast_1d(targets).astype(np.int64)
    if logits_shape is not None:
        targets = _reshape_like(logits_shape, targets)
    if shift:
        targets = np.roll(targets, -1, axis=-1)
        targets[..., -1:] = IGNORED_TARGET
        if lengths is not None:
            targets.flat[np.cumsum(lengths) - 1] = IGNORED_TARGET
    return targets.reshape(-1)


def _reshape_like(logits_shape: tuple[int, ...], targets: Array) -> Array:
    """Flat targets take the shape of the logits' rows, and flat logits that of the targets."""
    rows_shape = logits_shape[:-1] or (1,)
    own_axes = [length for length in targets.shape if length != 1]
    row_axes = [length for length in rows_shape if length != 1]
    both_shaped = len(own_axes) > 1 and len(row_axes) > 1
    if targets.size != prod(rows_shape) or (both_shaped and own_axes != row_axes):
        raise InputError(
            f"--target gives {format_count(targets.size, 'target')} of shape {targets.shape}, "
            f"but logits of shape {logits_shape} need {rows_shape}."
        )
    return targets.reshape(rows_shape) if len(row_axes) >= len(own_axes) else targets
