"""The reports of `act logprobs`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from actcli.errors import InputError
from actcli.models.reports.rows import is_between, loss_sentence
from actcli.models.scoring import MeanLoss
from actcli.models.token_probabilities import check_logprobs, probabilities, unlisted_probability
from actcli.read.json.responses import PLACEHOLDER, Position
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


class Tokens:
    def __init__(self, logprobs: Sequence[float | None] | Array, positions: Sequence[Position] = ()) -> None:
        start = 1 if len(logprobs) and logprobs[0] is None else 0
        self._logprobs = check_logprobs([0.0, *logprobs[1:]] if start else logprobs, "position {}")[start:]  # type: ignore[arg-type]
        self._numbers, self._positions = np.arange(start, len(logprobs)), positions[start:]
        for number, position in enumerate(self._positions, start):
            if not all(logprob <= 0 for _, logprob in position.alternatives):
                check_logprobs(
                    [each for _, each in position.alternatives], f"an alternative at position {number}"
                )
        self._is_known = self._logprobs != PLACEHOLDER
        if not self._is_known.any():
            raise InputError("no token has a log-probability.")
        self._loss = MeanLoss()
        self._loss.add(0.0 - self._logprobs[self._is_known])

    @classmethod
    def bare(cls, logprobs: Array, names: Sequence[str] | None) -> "Tokens":
        is_named = names and len(names) == len(logprobs)
        return cls(logprobs, [Position(name, None, []) for name in names or ()] if is_named else ())

    def _notes(self) -> list[str]:
        unknown = self._numbers[~self._is_known].tolist()
        places = ", ".join(map(str, unknown[:10])) + (" and more" if len(unknown) > 10 else "")
        return (
            [f"-9999 is a placeholder for an unknown value, and is left out at position {places}."]
            if unknown
            else []
        )

    def summary(self) -> Report:
        row = {"tokens": self._loss.count, "mean_loss": self._loss.mean, "perplexity": self._loss.perplexity}
        return Report(columns_of([row]), summary=self._notes())

    def by_position(self) -> Report:
        prob, blank = probabilities(self._logprobs), [None] * len(self._logprobs)
        listed = [[logprob for _, logprob in each.alternatives] for each in self._positions]
        best = [
            max(each.alternatives, key=lambda pair: pair[1], default=(None, np.nan))
            for each in self._positions
        ]
        best_probs = probabilities(np.array([logprob for _, logprob in best])).tolist()
        columns: dict[str, Column] = {
            "position": self._numbers,
            "token": [each.token for each in self._positions] or blank,
            "logprob": self._logprobs,
            "prob": _unless_placeholder(prob, self._logprobs),
            "best": [token for token, _ in best] or blank,
            "best_prob": _where_listed(best_probs, listed) if listed else blank,
            "unlisted": _where_listed([unlisted_probability(some) if some else 1 for some in listed], listed)
            if listed
            else blank,
        }
        return Report(
            columns,
            summary=[loss_sentence(self._loss, "token"), *self._notes()],
            shown=[
                name for name, column in columns.items() if any(cell is not None for cell in column[:1000])
            ],
            bars=prob,
            bars_beside="prob",
            inexact={"prob": is_between(self._logprobs)},
            digits=4,
        )

    def alternatives(self, count: int) -> Report:
        rows: list[dict[str, Any]] = [
            {
                "position": number,
                "token": position.token,
                "rank": rank,
                "alternative": token,
                "logprob": logprob,
            }
            for number, position in zip(self._numbers.tolist(), self._positions, strict=False)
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
            columns, summary=self._notes(), bars=prob, inexact={"prob": is_between(logprobs)}, digits=4
        )
