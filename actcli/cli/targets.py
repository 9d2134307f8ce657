"""The value of --target: a file, positions, or labels."""

import os
from collections.abc import Sequence
from math import prod
from pathlib import Path

import numpy as np

from actcli.analysis.logits import aligned_targets
from actcli.cli.reading import read_numbers
from actcli.errors import InputError, counted, located, quoted
from actcli.read.labels import read_whole_text
from actcli.read.labels.csv_column import column_of_text
from actcli.read.labels.targets import Entries
from actcli.read.numerals import is_number
from actcli.read.options import ReadOptions
from actcli.read.source import split_key
from actcli.read.vectors import Row
from actcli.rows import Array, Numbers, Rows, array_numbers


def target_column(argument: str | None, source: str | None) -> str | None:
    """The column that --target names, if that is in the file of logits."""
    if argument is None:
        return None
    (path, column), (logits_path, _) = split_key(argument), split_key(source or "-")
    if path == logits_path == "-" and source is not None:
        raise InputError("-i and --target cannot both be stdin.", "Name a file for one of them.")
    both_exist = Path(path).is_file() and Path(logits_path).is_file()
    return column if both_exist and Path(path).samefile(logits_path) else None


def _read(argument: str, names: Sequence[str] | None, options: ReadOptions) -> Numbers:
    entries, (path, column) = Entries(names), split_key(argument)
    if is_number(argument.split(",")[0].strip()) or not (path == "-" or os.path.lexists(path)):
        if argument.lstrip().startswith("[") and not entries.has_label(argument.split(",")[0]):
            return read_numbers([argument], None, ReadOptions())
        return array_numbers(np.array(entries.typed(argument), np.float64))
    if entries.has_label(argument):
        raise InputError(
            f"{quoted(argument)} is both a label and a file.", f"Say label:{argument} or ./{argument}."
        )
    if names and column and Path(path).suffix.lower() in (".csv", ".tsv") and _holds_text(argument, options):
        with located(path):
            cells = column_of_text(read_whole_text(Path(path), options.encoding), column)
        return array_numbers(np.array(entries.in_column(cells), np.float64))
    return read_numbers(None, argument, options)


def _holds_text(argument: str, options: ReadOptions) -> bool:
    try:
        read_numbers(None, argument, options).peek()
    except InputError:
        return True
    return False


def read_targets(
    argument: str, logits: Numbers, chosen: Row | None, shift: bool, options: ReadOptions
) -> Array:
    """A target for each row that will be scored. `logits` is the whole input, whatever --row chose."""
    shares_file = options.target_column is not None
    options = options if shares_file else ReadOptions(encoding=options.encoding)
    options = options._replace(columns=(), number_format=None, as_vectors=False, target_column=None)
    with located("--target"):
        given = _read(argument, logits.names, options)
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
