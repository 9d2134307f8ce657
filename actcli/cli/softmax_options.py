"""The options of `act softmax`. `diff` and `calibrate` share those for the logits and their targets."""

import re
from functools import cache, partial
from typing import Annotated, Literal

from actcli.cli.options import option
from actcli.cli.parsing import OptionGroup
from actcli.cli.reading import read_numbers
from actcli.cli.streams import note
from actcli.errors import ActError, quote
from actcli.models.logits import Interpretation, Logits
from actcli.models.sampling import Sampler
from actcli.rows import Array

_FILTERS, _REPORTS = "Sampling filters, in the order applied", "Reports"

Summary = Annotated[bool, option("--summary", panel=_REPORTS, help="One row of figures for the whole input.")]


class LogitOptions(OptionGroup):
    row: Annotated[
        str | None,
        option("--row", metavar="I|A:B", help="One vector, from 0 (-1 is the last); or A up to but not B."),
    ] = None
    labels: Annotated[
        str | None,
        option(
            "--labels",
            metavar="A,B|FILE",
            help="Names for the entries: typed, a list, a CSV column, or a tokenizer's file or folder.",
        ),
    ] = None
    given_as: Annotated[
        Literal["logits", "probs"] | None,
        option("--from", metavar="KIND", help="What the numbers are: logits or probs."),
    ] = None

    def interpretation(self, axis: int | None = None) -> Interpretation:
        return Interpretation(self._rows(), self.labels, self.given_as, axis)

    def _rows(self) -> int | slice | None:
        if self.row is None:
            return None
        if not re.fullmatch(r"\s*(-?[0-9]{1,18}|(-?[0-9]{1,18})?:(-?[0-9]{1,18})?)\s*", self.row):
            raise ActError(f"--row must be a position or A:B, such as -1 or 0:8, not {quote(self.row)}.")
        ends = [int(end) if end.strip() else None for end in self.row.split(":")]
        return slice(*ends) if len(ends) > 1 else ends[0]


class FilterOptions(OptionGroup):
    top_k: Annotated[
        int | None,
        option(
            "--top-k",
            metavar="K",
            min=-1,
            panel=_FILTERS,
            help="Keep the K likeliest, and any tied with the last.",
        ),
    ] = None
    top_p: Annotated[
        float | None,
        option("--top-p", metavar="P", panel=_FILTERS, help="Keep the fewest whose probabilities reach P."),
    ] = None
    min_p: Annotated[
        float | None,
        option(
            "--min-p",
            metavar="P",
            panel=_FILTERS,
            help="Keep those at least P times as likely as the likeliest.",
        ),
    ] = None
    temperature_last: Annotated[
        bool,
        option(
            "--temperature-last",
            panel=_FILTERS,
            help="Filter before the temperature, in llama.cpp's order; ties may differ.",
        ),
    ] = False

    def sampler(self, temperature: float) -> Sampler:
        for name, share in {"--top-p": self.top_p, "--min-p": self.min_p}.items():
            if share is not None and not 0 <= share <= 1:
                raise ActError(f"{name} must be from 0 to 1, not {share:g}.")
        top_p = 1.0 if self.top_p is None else self.top_p

        @cache
        def note_split_tie() -> None:
            order = "; llama.cpp may keep others" if self.temperature_last else ""
            note(f"top-p splits a tie, and keeps the later of the equal entries{order}.")

        top_k = max(self.top_k or 0, 0)
        return Sampler(temperature, top_k, top_p, self.min_p or 0.0, self.temperature_last, note_split_tie)


class TargetOptions(OptionGroup):
    target: Annotated[
        str | None,
        option(
            "--target",
            metavar="T,T|FILE:KEY",
            panel=_REPORTS,
            help="Each row's right entry, for the loss; -100 skips a row.",
        ),
    ] = None
    shift: Annotated[bool, option("--shift", panel=_REPORTS, help="Score position i against target i+1.")] = (
        False
    )

    def __init__(self, **values: object) -> None:
        super().__init__(**values)
        if self.shift and self.target is None:
            raise ActError("--shift moves the targets, so it needs --target.")

    def read(self, logits: Logits) -> Array:
        from actcli.models.targets import read_targets

        return read_targets(self.target or "", logits, partial(read_numbers, None), shift=self.shift)


class ReportOptions(TargetOptions):
    summary: Summary = False
    deriv: Annotated[
        bool,
        option(
            "--deriv",
            "-d",
            "--jacobian",
            panel=_REPORTS,
            help="The Jacobian, or its block for --show N; with --target, the loss's gradient.",
        ),
    ] = False
    show: Annotated[
        int | None, option("--show", metavar="N", min=1, panel=_REPORTS, help="The N likeliest entries.")
    ] = None
    stats: Annotated[
        bool, option("--stats", panel=_REPORTS, help="Each vector's argmax, entropy and logsumexp.")
    ] = False
    explain: Annotated[
        bool, option("--explain", panel=_REPORTS, help="The steps, with the naive overflow beside them.")
    ] = False

    @property
    def asked(self) -> str:
        """The options that choose a report, as a key of the table of reports."""
        given = {
            "--target": self.target is not None,
            "--summary": self.summary,
            "--show": self.show is not None,
            "--deriv": self.deriv,
            "--stats": self.stats,
            "--explain": self.explain,
        }
        return " ".join(name for name, is_given in given.items() if is_given)
