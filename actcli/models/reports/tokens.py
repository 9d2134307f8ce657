"""The reports of `act logprobs`."""

from typing import Any

import numpy as np

from actcli.errors import InputError
from actcli.models.reports.rows import is_between, loss_sentence
from actcli.models.token_probabilities import Tokens, probabilities, unlisted_probability
from actcli.read.json.responses import PLACEHOLDER
from actcli.report import Column, Report, columns_of
from actcli.rows import Array


def _unless_placeholder(values: Array, logprobs: Array) -> Column:
    is_placeholder = logprobs == PLACEHOLDER
    return np.where(is_placeholder, None, values).tolist() if is_placeholder.any() else values  # type: ignore[call-overload]


def _where_listed(values: list[float], listed: list[list[float]]) -> Column:
    """An array where there are no gaps, since that is written many times faster."""
    if all(listed):
        return np.array(values)
    return [value if some else None for value, some in zip(values, listed, strict=True)]


def _notes(tokens: Tokens) -> list[str]:
    unknown = tokens.numbers[~tokens.is_known].tolist()
    places = ", ".join(map(str, unknown[:10])) + (" and more" if len(unknown) > 10 else "")
    return (
        [f"-9999 is a placeholder for an unknown value, and is left out at position {places}."]
        if unknown
        else []
    )


def tokens_summary(tokens: Tokens) -> Report:
    row = {"tokens": tokens.loss.count, "mean_loss": tokens.loss.mean, "perplexity": tokens.loss.perplexity}
    return Report(columns_of([row]), summary=_notes(tokens))


def tokens_report(tokens: Tokens) -> Report:
    prob, blank = probabilities(tokens.logprobs), [None] * len(tokens.logprobs)
    listed = [[logprob for _, logprob in each.alternatives] for each in tokens.positions]
    best = [
        max(each.alternatives, key=lambda pair: pair[1], default=(None, np.nan)) for each in tokens.positions
    ]
    best_probs = probabilities(np.array([logprob for _, logprob in best])).tolist()
    columns: dict[str, Column] = {
        "position": tokens.numbers,
        "token": [each.token for each in tokens.positions] or blank,
        "logprob": tokens.logprobs,
        "prob": _unless_placeholder(prob, tokens.logprobs),
        "best": [token for token, _ in best] or blank,
        "best_prob": _where_listed(best_probs, listed) if listed else blank,
        "unlisted": _where_listed([unlisted_probability(some) if some else 1 for some in listed], listed)
        if listed
        else blank,
    }
    return Report(
        columns,
        summary=[loss_sentence(tokens.loss, "token"), *_notes(tokens)],
        shown=[name for name, column in columns.items() if any(cell is not None for cell in column[:1000])],
        bars=prob,
        bars_beside="prob",
        inexact={"prob": is_between(tokens.logprobs)},
        digits=4,
    )


def alternatives_report(tokens: Tokens, count: int) -> Report:
    rows: list[dict[str, Any]] = [
        {
            "position": number,
            "token": position.token,
            "rank": rank,
            "alternative": token,
            "logprob": logprob,
        }
        for number, position in zip(tokens.numbers.tolist(), tokens.positions, strict=False)
        for rank, (token, logprob) in enumerate(
            sorted(position.alternatives, key=lambda pair: -pair[1])[:count], 1
        )
    ]
    if not rows:
        raise InputError("no alternatives are listed.", "Ask for them with top_logprobs in the request.")
    logprobs = np.array([row["logprob"] for row in rows])
    prob = probabilities(logprobs)
    columns = columns_of(rows) | {"prob": _unless_placeholder(prob, logprobs)}
    return Report(
        columns, summary=_notes(tokens), bars=prob, inexact={"prob": is_between(logprobs)}, digits=4
    )
