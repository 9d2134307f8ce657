"""From numbers as they were read to a Batch. This is the one place that decides what a row is."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from actcli.applying.threads import mapper_for
from actcli.errors import InputError, locate_errors
from actcli.models.arrangement import (
    Arrangement,
    arrange,
    needs_an_axis,
    select,
    settle_axis,
    split_decisions,
)
from actcli.models.batch import Batch, Extent
from actcli.models.interpretation import Assumptions, Interpretation, Reader, Source
from actcli.models.sequences import Sequences
from actcli.read import probabilities
from actcli.read.axes import Vectors, note_lone_entries
from actcli.rows import Numbers, OnNote, array_numbers, round_numbers

if TYPE_CHECKING:
    from actcli.models.counting import Counted

_SAY_WHICH = "Say --from probs if they are, or --from logits."


def open_batches(
    sources: Sequence[Source],
    meant: Interpretation,
    assumed: Assumptions,
    read: Reader,
    note: OnNote = lambda _: None,
) -> list[Batch]:
    """A batch for one model, or for each of two that had the same input. The same rows count in both."""
    names = [source.argument if len(sources) > 1 else None for source in sources]
    inputs = []
    for source, name in zip(sources, names, strict=True):
        with locate_errors(name):
            inputs.append(arrange(source, _with_axis(source, meant, assumed, read), assumed))
    if assumed.flat_array == "one vector":
        note_lone_entries(inputs[0].vectors, note)
    if len(inputs) > 1:
        from actcli.models.pairs import match_layouts

        inputs = match_layouts(*inputs)
    inputs = [select(split_decisions(each), meant.rows) for each in inputs]

    counted, sequences = None, Sequences()
    if meant.beside or assumed.asks_for_mask:  # a plain softmax must start quickly
        from actcli.models.counting import count_rows

        counted, sequences = count_rows(inputs, meant, assumed, read)
    batches = []
    for arranged, name in zip(inputs, names, strict=True):
        with locate_errors(name):
            batch = _batch(arranged, counted, sequences, meant, assumed, note)
        batches.append(batch.with_numbers(batch.numbers.locate_errors(name)))
    return batches


def _with_axis(source: Source, meant: Interpretation, assumed: Assumptions, read: Reader) -> Interpretation:
    if not needs_an_axis(source, meant, assumed):
        return meant
    from actcli.models.side_inputs import stated_shape

    side_shapes = [stated_shape(argument, source, read) for argument in meant.beside.values()]
    return meant._replace(axis=settle_axis(source.numbers.shape or (), side_shapes, meant))


def _batch(
    arranged: Arrangement,
    counted: "Counted | None",
    sequences: Sequences,
    meant: Interpretation,
    assumed: Assumptions,
    note: OnNote,
) -> Batch:
    source, selection, given = arranged.source, arranged.selection, arranged.vectors.numbers
    number_format, are_probabilities, extent = (
        source.reading.number_format,
        meant.given_as == "probs",
        Extent(),
    )
    first_row = selection.start if selection else 0
    drops = counted is not None and not assumed.keeps_layout and not counted.is_counted.all()
    positions = np.flatnonzero(counted.is_counted) if counted and drops else None
    targets = counted.targets if counted else None

    def rows_that_count(numbers: Numbers) -> Numbers:
        if counted:
            blocks = counted.keep(numbers.blocks, arranged.is_binary, assumed.keeps_layout)
            numbers = numbers._replace(blocks=blocks, shape=None if drops else numbers.shape, array=None)
        return round_numbers(numbers._replace(blocks=extent.watch(numbers.blocks)), number_format)

    def as_logits(numbers: Numbers) -> Numbers:
        if arranged.is_binary:
            return probabilities.as_two_classes(numbers, are_probabilities)
        return probabilities.as_logarithms(numbers) if are_probabilities else numbers

    numbers = rows_that_count(given)
    if meant.given_as is None and assumed.if_probabilities != "ignore":
        numbers = _doubt_probabilities(numbers, arranged.is_binary, assumed, note)
    held_as = number_format or source.numbers.stored_format
    array = None if are_probabilities else given.array  # logarithms are worth keeping
    asked_rows = len(counted.is_counted) if counted else None
    return Batch(
        Vectors(as_logits(numbers), None if drops else arranged.vectors.undo),
        extent,
        first_row,
        asked_rows,
        whole_rows=selection.height if selection else asked_rows,
        counted_rows=None if positions is None else positions + first_row,
        targets=targets if targets is None or positions is None else targets[positions],
        sequences=sequences,
        is_binary=arranged.is_binary,
        decision_names=arranged.decision_names,
        was_narrow=bool(held_as and held_as.is_narrow),
        were_probabilities=are_probabilities,
        mapper=mapper_for(source.numbers),
        read_again=None if array is None else lambda: as_logits(rows_that_count(array_numbers(array))),
    )


def _doubt_probabilities(numbers: Numbers, is_binary: bool, assumed: Assumptions, note: OnNote) -> Numbers:
    """Ask, or say, if the first rows look like probabilities. The numbers come back unread."""
    first, numbers = numbers.peek()
    if is_binary and probabilities.are_shares(first.values):
        raise InputError("every value is from 0 to 1, so these may be probabilities.", _SAY_WHICH)
    if probabilities.sum_to_one(first):
        doubt = InputError("the rows sum to 1, so they may be probabilities already.", _SAY_WHICH)
        if assumed.if_probabilities == "ask":
            raise doubt
        note(str(doubt))
    return numbers
