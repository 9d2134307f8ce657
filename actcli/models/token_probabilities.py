"""Figures from the log-probabilities that an API gives. Nothing is renormalised."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from actcli.core import exponential
from actcli.errors import InputError, locate_errors, quote
from actcli.models.losses import summarise_losses
from actcli.models.sequences import Groups, Sequences
from actcli.read.json.completions import Completion, completions_in
from actcli.read.json.positions import PLACEHOLDER, Position
from actcli.read.json.responses import Responses
from actcli.read.probabilities import are_log_distributions
from actcli.rows import Array, Numbers, Rows, array_numbers

Unmasked = Callable[[Numbers], Array | None]  # gives the numbers of the rows that count, unless all do


class Tokens:
    """The tokens of some sequences, less padding, and any null first one, which has nothing before it."""

    def __init__(
        self,
        logprobs: Array,
        lengths: Array,
        positions: Sequence[Position] = (),
        completions: Sequence[Completion] = (),
        kept: Array | None = None,
    ) -> None:
        self.sequence_count, self.completions = len(lengths), completions
        self.sequences, self.numbers = Sequences.of_lengths(lengths).locate(np.arange(len(logprobs)))
        self.logprobs, self.positions = logprobs, positions
        if skipped := [at for at in np.flatnonzero(self.numbers == 0).tolist() if self._is_null(at)]:
            kept = np.delete(np.arange(len(logprobs)), skipped)
        if kept is not None:
            self.sequences, self.numbers = self.sequences[kept], self.numbers[kept]
            self.logprobs = logprobs[kept]
            self.positions = [positions[at] for at in kept.tolist()] if positions else ()
        self._check()
        self.is_known = self.logprobs != PLACEHOLDER
        if not self.is_known.any():
            raise InputError("no token has a log-probability.")

    def _is_null(self, at: int) -> bool:
        return bool(self.completions) and self.positions[at].logprob is None

    def place(self, at: int) -> str:
        within = f" of sequence {self.sequences[at]}" if self.sequence_count > 1 else ""
        return f"position {self.numbers[at]}{within}"

    def _check(self) -> None:
        for at in np.flatnonzero(~(self.logprobs <= 0))[:1].tolist():
            raise _not_a_logprob(self.logprobs[at], self.place(at))
        for at, position in enumerate(self.positions):
            for _, logprob in position.alternatives:
                if not logprob <= 0:
                    raise _not_a_logprob(logprob, f"an alternative at {self.place(at)}")

    @property
    def counts(self) -> Array:
        """How many tokens of each sequence have a known log-probability."""
        return np.bincount(self.sequences[self.is_known], minlength=self.sequence_count)

    def summarise(self, per_sequence: bool = False) -> tuple[Groups, dict[str, Array]]:
        """The mean loss and perplexity of each group that has a token."""
        counts = self.counts
        groups = Groups(counts, np.arange(len(counts))) if per_sequence else Groups.whole(counts.sum())
        return groups, summarise_losses(0.0 - self.logprobs[self.is_known], groups)


def _not_a_logprob(value: float, place: str) -> InputError:
    if math.isnan(value):
        return InputError(f"{place} has no log-probability.")
    return InputError(
        f"{place} has {value:g}, and no log-probability is above 0.", "For logits, use act softmax."
    )


def tokens_in(found: Numbers | Responses, unmasked: Unmasked = lambda _: None) -> Tokens:
    """The tokens of an API's responses, or of bare log-probabilities with a sequence to a line."""
    if isinstance(found, Responses):
        with locate_errors(found.source):
            return _of_completions(completions_in(found))
    rows = Rows.join(list(found.blocks))
    if found.names and rows.width > 1 and rows.height > 1:
        raise InputError(
            "the table has several columns of numbers.", "Name the log-probabilities' with --columns."
        )
    if rows.height > 1 and rows.width > 1 and are_log_distributions(rows.values):
        raise InputError(
            "each row is a whole distribution, so nothing says which token was chosen.",
            "Use act softmax -i FILE --target TOKENS.",
        )
    logprobs = rows.values.reshape(-1).astype(np.float64)
    names = (rows.row_names if rows.width == 1 else found.names) or ()
    positions = [Position(name, None, []) for name in names] if len(names) == len(logprobs) else []
    lengths = np.array([rows.height]) if rows.width == 1 else rows.lengths
    shape = found.whole_shape(rows.height, rows.width) if rows.widths is None else logprobs.shape
    one_to_a_row = array_numbers(logprobs.reshape(*shape, 1))._replace(keys=found.keys)
    return Tokens(logprobs, lengths, positions, kept=unmasked(one_to_a_row))


def _of_completions(completions: list[Completion]) -> Tokens:
    each = [completion.prompt + completion.generated for completion in completions]
    if not any(each):
        if failed := next((completion for completion in completions if completion.error), None):
            raise InputError(f"the request failed: {quote(failed.error or '', 200)}.", line=failed.line)
        raise InputError(
            "the response holds no log-probabilities.", "Ask for them with logprobs in the request."
        )
    positions = [position for some in each for position in some]
    logprobs = np.array([position.logprob for position in positions], np.float64)  # None becomes NaN
    return Tokens(logprobs, np.array(list(map(len, each))), positions, completions)


def probabilities(logprobs: Array) -> Array:
    return exponential.evaluate(logprobs)


def unlisted_probability(logprobs: Sequence[float]) -> float:
    """The probability that is left beyond the listed alternatives.

    1 − p of the likeliest comes from expm1, since it would cancel when that one is nearly certain.
    """
    best, *others = sorted(logprobs, reverse=True)
    return max(-math.expm1(best) - math.fsum(map(math.exp, others)), 0.0)
