"""Which rows count: those that the mask keeps and that have a target."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from actcli.errors import InputError, format_count, locate_errors
from actcli.models.alignment import NOUNS, align, wrong_count
from actcli.models.arrangement import Arrangement
from actcli.models.interpretation import NO_MASK, Assumptions, Interpretation, Reader, split_meaning
from actcli.models.padding import PaddingCheck
from actcli.models.sequences import Sequences
from actcli.models.side_inputs import read_mask, read_targets
from actcli.rows import IGNORED_TARGET, Array, Rows, as_floats, delay_by_one, enumerate_blocks


class Counted(NamedTuple):
    """For each row that was asked for, whether it counts, and its target."""

    option: str  # that says how many rows there are
    first_row: int
    is_counted: Array
    targets: Array | None  # IGNORED_TARGET in each row that does not count

    def keep(self, blocks: Iterator[Rows], is_binary: bool, keeps_layout: bool) -> Iterator[Rows]:
        """The rows that count. A wrong number of rows is found before the last of them are given."""

        def kept() -> Iterator[Rows]:
            height = 0
            for start, rows in enumerate_blocks(blocks):
                if (height := start + rows.height) > len(self.is_counted):
                    count = format_count(len(self.is_counted), NOUNS[self.option])
                    raise InputError(f"{self.option} gives {count}, and the input has more rows.")
                self._check_targets(start, np.full(rows.height, 2) if is_binary else rows.lengths)
                chosen = self.is_counted[start:height]
                if chosen.all():
                    yield rows
                elif keeps_layout:
                    yield _make_blank(rows, ~chosen)
                elif chosen.any():
                    yield rows.take(chosen)
            if height != len(self.is_counted):
                raise wrong_count(self.option, len(self.is_counted), format_count(height, "row"))

        return delay_by_one(kept())

    def _check_targets(self, start: int, widths: Array) -> None:
        if self.targets is None:
            return
        targets = self.targets[start : start + len(widths)]
        if (outside := ((targets < 0) | (targets >= widths)) & (targets != IGNORED_TARGET)).any():
            at = int(outside.argmax())
            raise InputError(
                f"the target for row {self.first_row + start + at}, {targets[at]}, is out of range: "
                f"entries run from 0 to {widths[at] - 1}, and {IGNORED_TARGET} skips a row.",
                "To skip rows with another target, give them a 0 in --mask.",
            )


def _make_blank(rows: Rows, is_blank: Array) -> Rows:
    """Equal shares are valid as logits and as probabilities."""
    values = as_floats(rows.values).copy()
    lengths = rows.lengths[is_blank]
    values.reshape(-1)[np.repeat(is_blank, rows.lengths)] = np.repeat(1 / lengths, lengths)
    return rows._replace(values=values)


def count_rows(
    inputs: Sequence[Arrangement], meant: Interpretation, assumed: Assumptions, read: Reader
) -> tuple[Counted | None, Sequences]:
    """The rows that count in inputs of one layout, unless all do; and their sequences."""
    logits = max(inputs, key=lambda each: len(each.rows_shape or ()))
    logits = logits.with_numbers(next((each for each in inputs if each.names), logits).vectors.numbers)
    models = {each.source.argument: each.source.numbers.keys for each in inputs if each.source.argument}
    files, sides = dict(models), {}
    for option, argument in meant.beside.items():
        with locate_errors(option):
            given = (read_targets if option == "--target" else read_mask)(argument, logits, read)
        sides[option] = align(given, logits, option, meant.shift)
        files[split_meaning(argument)[1]] = given.keys
    sequences = _sequences_of(logits, [side.sequences for side in sides.values() if side.sequences])
    values = {option: side.values for option, side in sides.items()}
    counted = _counted(values, logits, sequences, meant.shift) if values else None
    if assumed.asks_for_mask and meant.mask != NO_MASK:
        check = PaddingCheck(logits, counted.is_counted if counted else None, sequences, meant.shift, read)
        check.refuse_different_padding(models)
        if meant.mask is None:
            check.ask_for_mask(files)
    return counted, sequences


def _sequences_of(logits: Arrangement, shown: list[Sequences]) -> Sequences:
    if len(shown) > 1 and not all(map(np.array_equal, *shown)):
        raise InputError("--target and --mask divide the rows into different sequences.")
    length = logits.sequence_length
    return shown[0] if shown else Sequences(length) if length else Sequences()


def _counted(sides: dict[str, Array], logits: Arrangement, sequences: Sequences, shift: bool) -> Counted:
    option, targets, mask = next(iter(sides)), sides.get("--target"), sides.get("--mask")
    height = len(sides[option])
    if mask is not None and len(mask) != height:
        raise InputError(f"--target is for {format_count(height, 'row')}, but --mask for {len(mask):,}.")
    if mask is not None and (odd := mask[(mask != 0) & (mask != 1)]).size:
        raise InputError(f"--mask takes 1 for a row that counts and 0 for one that does not, not {odd[0]:g}.")
    is_counted = sequences.real_rows(np.ones(height) if mask is None else mask, shift)
    asked = logits.asked_rows
    if targets is not None:
        targets = np.where(is_counted, np.roll(targets, -1) if shift else targets, IGNORED_TARGET)[asked]
        if (odd := targets[~(abs(targets) < 2**53) | (targets != np.floor(targets))]).size:
            raise InputError(f"a target is an entry's position, so it cannot be {odd[0]:g}.")
        targets = targets.astype(np.int64)
    is_counted = is_counted[asked] if targets is None else targets != IGNORED_TARGET
    if not is_counted.any():
        causes = {
            "is masked": mask is not None,
            f"is marked {IGNORED_TARGET}": targets is not None,
            "is last in its sequence under --shift": shift,
        }
        every = ", or ".join(cause for cause, applies in causes.items() if applies)
        raise InputError(f"no row {'is left' if targets is None else 'has a target'} to count: each {every}.")
    return Counted(option, asked.start or 0, is_counted, targets)
