"""The options of `act softmax` that choose its filters and its report."""

from functools import cache
from typing import Annotated

from actcli.cli.options import REPORTS, PerSequence, Summary, option
from actcli.cli.parsing import OptionGroup
from actcli.cli.streams import note
from actcli.errors import ActError
from actcli.models.sampling import Sampler

_FILTERS = "Sampling filters, in the order applied"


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


class ReportOptions(OptionGroup):
    summary: Summary = False
    per_sequence: PerSequence = False
    deriv: Annotated[
        bool,
        option(
            "--deriv",
            "-d",
            "--jacobian",
            panel=REPORTS,
            help="The Jacobian, or its block for --show N; with --target, the loss's gradient.",
        ),
    ] = False
    show: Annotated[
        int | None, option("--show", metavar="N", min=1, panel=REPORTS, help="The N likeliest entries.")
    ] = None
    stats: Annotated[
        bool, option("--stats", panel=REPORTS, help="Each vector's argmax, entropy and logsumexp.")
    ] = False
    explain: Annotated[
        bool, option("--explain", panel=REPORTS, help="The steps, with the naive overflow beside them.")
    ] = False

    def asked(self, has_targets: bool) -> str:
        """The options that choose a report, as a key of the table of reports."""
        given = {
            "--target": has_targets,
            "--summary": self.summary and not self.per_sequence,
            "--per-sequence": self.per_sequence,
            "--show": self.show is not None,
            "--deriv": self.deriv,
            "--stats": self.stats,
            "--explain": self.explain,
        }
        return " ".join(name for name, is_given in given.items() if is_given)
