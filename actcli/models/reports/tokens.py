"""The reports of `act logprobs`."""

from typing import Any

import numpy as np

from actcli.errors import InputError, format_count, quote
from actcli.models.reports.rows import is_between
from actcli.models.reports.summaries import group_columns, loss_sentence
from actcli.models.token_probabilities import Tokens, probabilities, unlisted_probability
from actcli.read.json.completions import Completion
from actcli.read.json.positions import PLACEHOLDER
from actcli.report import Column, Report, columns_of
from actcli.rows import Array

_MOST_NAMED = 5


def _unless_placeholder(values: Array, logprobs: Array) -> Column:
    is_placeholder = logprobs == PLACEHOLDER
    return np.where(is_placeholder, None, values).tolist() if is_placeholder.any() else values  # type: ignore[call-overload]


def _where_listed(values: list[float], listed: list[list[float]]) -> Column:
    """An array where there are no gaps, since that is written many times faster."""
    if all(listed):
        return np.array(values)
    return [value if some else None for value, some in zip(values, listed, strict=True)]


def _some(items: list[str], count: int) -> str:
    return "; ".join(items) + (f"; and {count - len(items):,} more" if count > len(items) else "")


def _describe(number: int, completion: Completion) -> str:
    line = f" on line {completion.line}" if completion.line else ""
    return f"sequence {number}{line}" + (f", {quote(completion.error)}" if completion.error else "")


def _notes(tokens: Tokens) -> list[str]:
    """Whatever is left out of the figures, and whatever is in them that might not be expected."""
    notes, total = [], len(tokens.completions)
    counts = np.bincount(tokens.sequences, minlength=total).tolist()
    numbered = list(enumerate(tokens.completions))
    kinds = {
        "Left out, with no log-probabilities": [each for each in numbered if not counts[each[0]]],
        "Cut short by an error": [each for each in numbered if counts[each[0]] and each[1].error],
    }
    for kind, found in kinds.items():
        if found:
            some = _some([_describe(*each) for each in found[:_MOST_NAMED]], len(found))
            notes.append(f"{kind}: {len(found):,} of {format_count(total, 'response')} ({some}).")
    if (unknown := np.flatnonzero(~tokens.is_known)).size:
        some = _some([tokens.place(at) for at in unknown[:_MOST_NAMED].tolist()], unknown.size)
        notes.append(f"-9999 is a placeholder for an unknown value, and is left out at {some}.")
    if any(completion.prompt and completion.generated for completion in tokens.completions):
        notes.append("The prompt's tokens count too, from prompt_logprobs.")
    return notes


def _title(tokens: Tokens) -> str:
    if tokens.sequence_count == 1:
        return ""
    taken = np.count_nonzero(tokens.counts)
    share = f"{taken:,} of " if taken < tokens.sequence_count else ""
    whole = format_count(tokens.sequence_count, "response" if tokens.completions else "sequence")
    return f"Loss in nats over {share}{whole}"


def _with_sequences(report: Report, tokens: Tokens, sequences: Column) -> Report:
    """Where there are several, people see each token's sequence first, and programs last."""
    if tokens.sequence_count == 1:
        return report
    shown = ["sequence", *(report.shown or report.columns)]
    return report._replace(columns={**report.columns, "sequence": sequences}, shown=shown)


def tokens_summary(tokens: Tokens, per_sequence: bool) -> Report:
    groups, figures = tokens.summarise(per_sequence)
    columns = group_columns(groups, "tokens", figures)
    if per_sequence and any(completion.custom_id for completion in tokens.completions):
        columns["custom_id"] = [completion.custom_id for completion in tokens.completions]
    return Report(columns, _title(tokens), _notes(tokens))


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
    groups, figures = tokens.summarise()
    report = Report(
        columns,
        summary=[loss_sentence(figures, groups.counts[0], "token"), *_notes(tokens)],
        shown=[name for name, column in columns.items() if any(cell is not None for cell in column[:1000])],
        bars=prob,
        bars_beside="prob",
        inexact={"prob": is_between(tokens.logprobs)},
        digits=4,
    )
    return _with_sequences(report, tokens, tokens.sequences)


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
    report = Report(
        columns, summary=_notes(tokens), bars=prob, inexact={"prob": is_between(logprobs)}, digits=4
    )
    listed = [min(len(position.alternatives), count) for position in tokens.positions]
    return _with_sequences(report, tokens, np.repeat(tokens.sequences, listed))
