"""The options that say what a model's output is, for `softmax`, `diff`, `calibrate` and `compare -i`."""

import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

from actcli.cli.options import at_most_one, option
from actcli.cli.parsing import OptionGroup
from actcli.cli.reading import read_numbers
from actcli.cli.streams import note
from actcli.errors import ActError, quote
from actcli.models.interpretation import Assumptions, Interpretation, Source, without_side_columns
from actcli.read.read_options import ReadOptions

if TYPE_CHECKING:
    from actcli.models.batch import Batch

_PANEL = "Rows of a model's output"

Mask = Annotated[
    str | None,
    option(
        "--mask",
        metavar="FILE:KEY",
        panel=_PANEL,
        help="A 1 or 0 for each row; those with 0, such as padding, are dropped. none keeps every row.",
    ),
]


class RowOptions(OptionGroup):
    axis: Annotated[
        int | None,
        option(
            "--axis", metavar="N", panel=_PANEL, help="The axis of the classes or units, if not the last."
        ),
    ] = None
    row: Annotated[
        str | None,
        option(
            "--row",
            metavar="I|A:B",
            panel=_PANEL,
            help="One row, from 0 (-1 is the last); or A up to but not B.",
        ),
    ] = None
    mask: Mask = None

    def interpretation(self) -> Interpretation:
        return Interpretation(self._rows(), self.axis, self.mask)

    def _rows(self) -> int | slice | None:
        if self.row is None:
            return None
        if not re.fullmatch(r"\s*(-?[0-9]{1,18}|(-?[0-9]{1,18})?:(-?[0-9]{1,18})?)\s*", self.row):
            raise ActError(f"--row must be a position or A:B, such as -1 or 0:8, not {quote(self.row)}.")
        ends = [int(end) if end.strip() else None for end in self.row.split(":")]
        return slice(*ends) if len(ends) > 1 else ends[0]

    def read(self, argument: str | None, reading: ReadOptions, values: Sequence[str] | None = None) -> Source:
        """The typed values, or else FILE[:KEY], or else stdin."""
        if not values:
            argument = "-" if argument is None else argument
            reading = without_side_columns(reading, argument, self.interpretation())
        return Source(read_numbers(values, argument, reading), argument, reading)

    def batches(self, assumed: Assumptions, *sources: Source) -> list["Batch"]:
        from actcli.models.opening import open_batches

        return open_batches(sources, self.interpretation(), assumed, partial(read_numbers, None), note)


class LogitOptions(RowOptions):
    target: Annotated[
        str | None,
        option(
            "--target",
            metavar="T,T|FILE:KEY",
            panel=_PANEL,
            help="Each row's right entry, for the loss; -100 drops a row.",
        ),
    ] = None
    shift: Annotated[bool, option("--shift", panel=_PANEL, help="Score position i against target i+1.")] = (
        False
    )
    labels: Annotated[
        str | None,
        option(
            "--labels",
            metavar="A,B|FILE",
            panel=_PANEL,
            help="Names for the entries: typed, a list, a CSV column, or a tokenizer's file or folder.",
        ),
    ] = None
    given_as: Annotated[
        Literal["logits", "probs"] | None,
        option("--from", metavar="KIND", panel=_PANEL, help="What the numbers are: logits or probs."),
    ] = None

    def interpretation(self) -> Interpretation:
        meant = super().interpretation()
        meant = meant._replace(
            labels=self.labels, given_as=self.given_as, target=self.target, shift=self.shift
        )
        if self.shift and not meant.beside:
            raise ActError("--shift moves the targets, so it needs --target.")
        return meant


class ClassifierOptions(LogitOptions):
    sigmoid: Annotated[
        bool,
        option(
            "--sigmoid",
            panel=_PANEL,
            help="Each logit is a binary decision of its own, as in a binary or multi-label model.",
        ),
    ] = False

    def interpretation(self) -> Interpretation:
        at_most_one({"--sigmoid": self.sigmoid, "--shift": self.shift})
        return super().interpretation()._replace(sigmoid=self.sigmoid)
