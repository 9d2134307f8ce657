"""The values of --target and --mask: typed, or in a file."""

import os
from collections.abc import Sequence
from math import prod
from pathlib import Path
from typing import NamedTuple

import numpy as np

from actcli.errors import InputError, format_list, quote
from actcli.models.arrangement import Arrangement
from actcli.models.interpretation import Reader, Source, split_meaning
from actcli.models.row_order import refuse_reordered_rows
from actcli.read.labels import has_columns, read_column
from actcli.read.labels.entries import Entries
from actcli.read.numerals import is_number
from actcli.read.pairing import in_order_of
from actcli.read.read_options import ReadOptions
from actcli.read.source import names_a_file, read_arguments, require_numbers, split_key
from actcli.rows import Array, Numbers, Rows, Shape, array_numbers


class SideInput(NamedTuple):
    values: Array  # in their own shape; or flat, when their lines differ in length
    lengths: Array | None = None  # of those lines
    keys: Sequence[str] = ()  # everything that their file holds
    is_from_file: bool = False


def read_targets(argument: str, logits: Arrangement, read: Reader) -> SideInput:
    numbers = logits.vectors.numbers
    entries = Entries(numbers.names, have_positions=not (numbers.by_label and not logits.is_binary))
    return _load(argument, logits, _numbers(argument, entries, read, _reading(argument, logits.source)))


def read_mask(argument: str, logits: Arrangement, read: Reader) -> SideInput:
    is_typed = is_number(argument.split(",")[0].strip()) or argument.lstrip().startswith("[")
    reading = _reading(argument, logits.source)
    return _load(argument, logits, _typed(argument, Entries(None)) if is_typed else read(argument, reading))


def stated_shape(argument: str, source: Source, read: Reader) -> Shape:
    """The shape of an array in a file that can be read again later; () for anything else."""
    argument = split_meaning(argument)[1]
    if not names_a_file(argument):
        return ()
    try:
        return read(argument, _reading(argument, source)).shape or ()
    except InputError:  # it may hold labels, and any fault is reported when it is read in full
        return ()


def _reading(argument: str, logits: Source) -> ReadOptions:
    shares_layout = logits.reading.side_columns and ".json" not in argument
    reading = logits.reading if shares_layout else ReadOptions(encoding=logits.reading.encoding)
    return reading._replace(
        columns=(), number_format=None, as_vectors=False, side_columns=(), is_paired=False, width=None
    )


def _load(argument: str, logits: Arrangement, given: Numbers) -> SideInput:
    argument = split_meaning(argument)[1]
    refuse_reordered_rows(logits.source, argument, logits.first_labels)
    names = logits.decision_names or ()
    if is_named := bool(names) and sorted(given.names or ()) == sorted(names):
        given = in_order_of(names, given)
    rows = Rows.join(list(given.blocks))
    values = rows.values.astype(np.float64)
    if logits.decisions_go_by_label and not is_named and values.size == prod(logits.shape or ()):
        raise InputError(
            "the scores go by label, so nothing says which label each of these values is for.",
            f"Name their columns, or put {format_list(names)} in the model's order with --labels.",
        )
    if rows.widths is None:
        values = np.atleast_1d(values.reshape(given.whole_shape(rows.height, rows.width)))
    return SideInput(values, rows.widths, given.keys, names_a_file(argument))


def _typed(argument: str, entries: Entries) -> Numbers:
    if argument.lstrip().startswith("[") and not entries.has_label(argument.split(",")[0]):
        return _as_positions(require_numbers(read_arguments([argument], ReadOptions())), entries, "position")
    return array_numbers(np.array(entries.parse_typed(argument), np.float64))


def _numbers(argument: str, entries: Entries, read: Reader, options: ReadOptions) -> Numbers:
    meaning, argument = split_meaning(argument)
    path, column = split_key(argument)
    if is_number(argument.split(",")[0].strip()) or not (path == "-" or os.path.lexists(path)):
        return _typed(argument, entries)
    if entries.has_label(argument):
        raise InputError(
            f"{quote(argument)} is both a label and a file.", f"Say label:{argument} or ./{argument}."
        )
    is_list = Path(path).suffix.lower() in (".csv", ".tsv", ".txt", ".json")
    may_hold_labels = is_list if column is None else has_columns(Path(path))
    if entries.names and may_hold_labels and _holds_text(argument, read, options):
        cells = read_column(Path(path), column, options.encoding)
        return array_numbers(np.array(entries.in_column(cells), np.float64))
    return _as_positions(read(argument, options), entries, meaning)


def _as_positions(numbers: Numbers, entries: Entries, meaning: str | None) -> Numbers:
    return numbers._replace(
        blocks=(rows._replace(values=entries.from_file(rows.values, meaning)) for rows in numbers.blocks)
    )


def _holds_text(argument: str, read: Reader, options: ReadOptions) -> bool:
    try:
        read(argument, options).peek()
    except InputError:
        return True
    return False
