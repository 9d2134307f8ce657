"""Figures from the log-probabilities that an API gives. Nothing is renormalised."""

import math
from collections.abc import Sequence

import numpy as np

from actcli.core import exponential
from actcli.errors import InputError, locate_errors
from actcli.models.scoring import MeanLoss
from actcli.read.json.responses import PLACEHOLDER, Position, Response, positions_in
from actcli.read.probabilities import are_log_distributions
from actcli.rows import Array, Numbers, Rows


class Tokens:
    """A text's tokens, less a first one that has no log-probability because nothing came before it."""

    def __init__(self, logprobs: Sequence[float | None] | Array, positions: Sequence[Position] = ()) -> None:
        start = 1 if len(logprobs) and logprobs[0] is None else 0
        self.logprobs = _check_logprobs([0.0, *logprobs[1:]] if start else logprobs, "position {}")[start:]
        self.numbers, self.positions = np.arange(start, len(logprobs)), positions[start:]
        for number, position in enumerate(self.positions, start):
            if not all(logprob <= 0 for _, logprob in position.alternatives):
                _check_logprobs(
                    [each for _, each in position.alternatives], f"an alternative at position {number}"
                )
        self.is_known = self.logprobs != PLACEHOLDER
        if not self.is_known.any():
            raise InputError("no token has a log-probability.")
        self.loss = MeanLoss()
        self.loss.add(0.0 - self.logprobs[self.is_known])


def tokens_in(found: Numbers | Response) -> Tokens:
    """The tokens of an API's response, or of bare log-probabilities."""
    if isinstance(found, Response):
        with locate_errors(found.source):
            positions = positions_in(found.contents)
        return Tokens([each.logprob for each in positions], positions)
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
    logprobs, names = rows.values.reshape(-1), (rows.row_names if rows.width == 1 else found.names) or ()
    return Tokens(
        logprobs, [Position(name, None, []) for name in names] if len(names) == len(logprobs) else ()
    )


def _check_logprobs(logprobs: Sequence[float | None] | Array, place: str) -> Array:
    """The values as an array. `place` is a template that names a wrong one's position in a message."""
    values = np.array(logprobs, np.float64)  # None becomes NaN
    if (wrong := np.flatnonzero(~(values <= 0))).size:
        value, where = values[wrong[0]], place.format(wrong[0])
        if math.isnan(value):
            raise InputError(f"{where} has no log-probability.")
        raise InputError(
            f"{where} has {value:g}, and no log-probability is above 0.", "For logits, use act softmax."
        )
    return values


def probabilities(logprobs: Array) -> Array:
    return exponential.evaluate(logprobs)


def unlisted_probability(logprobs: Sequence[float]) -> float:
    """The probability that is left beyond the listed alternatives.

    1 − p of the likeliest comes from expm1, since it would cancel when that one is nearly certain.
    """
    best, *others = sorted(logprobs, reverse=True)
    return max(-math.expm1(best) - math.fsum(map(math.exp, others)), 0.0)
