"""Scores that carry their labels, as transformers' pipelines give them: each list in its own order."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from actcli.errors import InputError, quote
from actcli.read.json import paths
from actcli.read.json.lists import floats
from actcli.read.read_options import ReadOptions
from actcli.rows import Numbers, Rows

_LABEL_FIELDS = ("label", "token_str")
_ALL_SCORES = "Save every label's score for each input, as a pipeline does with top_k=None."


class Scored(NamedTuple):
    labels: list[Any]
    scores: list[Any]


class ScoreLists(NamedTuple):
    """Where each document has its lists of scores."""

    key: str | None
    label_field: str  # of each record; or "labels", a list beside the list "scores"
    names: list[str]  # the labels, in the order of the first list

    def lists_in(self, value: Any) -> Iterator[Scored]:
        if self.label_field == "labels" and isinstance(value, dict):
            (labels,), (scores,) = paths.fields([value], "labels"), paths.fields([value], "scores")
            if not (isinstance(labels, list) and isinstance(scores, list) and len(labels) == len(scores)):
                raise InputError("'labels' and 'scores' are not lists of one length.")
            yield Scored(labels, scores)
        elif not isinstance(value, list) or not value:
            raise InputError("a list of scores is missing, or is empty.")
        elif self.label_field == "labels" or isinstance(value[0], list):
            for item in value:
                yield from self.lists_in(item)
        else:
            yield Scored(paths.fields(value, self.label_field), paths.fields(value, "score"))

    def _in_order(self, scored: Scored) -> list[Any]:
        by_label = dict(zip(map(str, scored.labels), scored.scores, strict=True))
        if len(by_label) < len(scored.labels):
            raise InputError("a label comes twice in one list, so its scores are no vector.", _ALL_SCORES)
        if lone := by_label.keys() ^ self.names:
            raise InputError(f"only some lists have a score for {quote(min(lone))}.", _ALL_SCORES)
        return [by_label[name] for name in self.names]

    def rows_of(self, values: list[Any]) -> Rows:
        scores = [
            score for value in values for scored in self.lists_in(value) for score in self._in_order(scored)
        ]
        return Rows(floats(scores).reshape(-1, len(self.names)))


def find_score_lists(document: Any, key: str | None, options: ReadOptions) -> ScoreLists | None:
    """Those that a key leads to, with or without its last step to the scores themselves."""
    parent, _, field = (key or "").rpartition(".")
    holder = parent or None if field in ("score", "scores") else paths.through_only_fields(document, key)
    found = paths.follow([document], holder)[0]
    record = paths.innermost(found)
    if not isinstance(record, dict):
        return None
    if field == "scores" and isinstance(paths.innermost(record.get("labels")), str):
        label_field = "labels"
    elif isinstance(found, list) and "score" in record and (field == "score" or len(record) == 2):
        label_field = next((name for name in _LABEL_FIELDS if isinstance(record.get(name), str)), "")
    else:
        return None
    if not label_field or label_field in options.side_columns:  # it may be each row's right answer
        return None
    lists = ScoreLists(holder, label_field, [])
    return lists._replace(names=list(map(str, next(lists.lists_in(found)).labels)))


def as_labelled_column(vector: Rows, lists: ScoreLists) -> Numbers:
    """A lone list of records keeps its layout, with a line for each."""
    rows = Rows(np.ascontiguousarray(vector.values.T), None, (lists.names,))
    return Numbers(iter([rows]), ["score"], (lists.label_field,), by_label=True)
