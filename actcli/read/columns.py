"""Which columns of a table, or fields of a record, are the numbers."""

import re
from collections.abc import Sequence

from actcli.errors import InputError, format_count, format_list, nearest, quote
from actcli.read.read_options import ReadOptions

_ROW_IDS = ("id", "idx", "index")
_ROW_IDS_ALONE = ("row", "level_0", "qid", "docid", "pid", "uid", "guid", "uuid", "rowid")
_IDENTIFYING = (*_ROW_IDS, "label", "class", "target")
_BOOKKEEPING = ("y_true", "gold", "correct", "fold", "split", "epoch", "step", "attention_mask")
_ROW_TEXTS = ("name", "text", "sentence", "prompt", "question", "file", "filename", "path")
_POSITIONS = r"([0-9]{1,11})(?:-([0-9]{1,11}))?"
_PREDICTED = ("pred", "preds", "prediction", "predicted", "y_pred", "y_hat", "argmax")


def names_labels(name: str) -> bool:
    """Whether a name is like those of columns of labels."""
    return name.lower() in ("name", "token", "text", "word", "model") or is_identifier(name)


def names_rows(name: str) -> bool:
    """Whether a column of this name may tell each row from the others."""
    return _last_word(name) in (*_ROW_IDS, *_ROW_TEXTS) or name.lower() in _ROW_IDS_ALONE


def names_predictions(name: str) -> bool:
    return _last_word(name) in ("label", "class") or name.lower() in _PREDICTED


def is_identifier(name: str) -> bool:
    """Whether a name is like id, sampleId or true_label. class_0 and target_logit are not."""
    last = _last_word(name)
    return (
        last in _IDENTIFYING
        or last.removesuffix("s") in _IDENTIFYING
        or name.lower() in (*_ROW_IDS_ALONE, *_BOOKKEEPING)
        or name.startswith("Unnamed: ")
    )


def _last_word(name: str) -> str:
    return "".join(re.findall(r"[A-Z]?[a-z]+|[^\W_a-z]+", name)[-1:]).lower()


def is_position(column: str) -> bool:
    """Whether a column is given by its position, or some by a range."""
    return bool(re.fullmatch(_POSITIONS, column))


def find_positions(columns: Sequence[str], names: Sequence[str] | None, width: int) -> list[int]:
    """The positions that --columns names. A name wins over a position or a range of them."""
    positions = [position for column in columns for position in _positions(column, names or (), width)]
    if len(set(positions)) < len(positions) and len(set(columns)) == len(columns):
        raise InputError(
            "--columns names one column twice.", "A number is a column's name before it is a position."
        )
    return positions


def _positions(column: str, names: Sequence[str], width: int) -> Sequence[int]:
    if names.count(column) > 1:
        raise InputError(f"several columns are named {quote(column)}.", "Give --columns a position instead.")
    if column in names:
        return [names.index(column)]
    if span := re.fullmatch(_POSITIONS, column):
        first, last = int(span[1]), int(span[2] or span[1])
        if 1 <= first <= last <= width:
            return range(first - 1, last)
    match = nearest(column, names)
    there = (
        f"The columns are {format_list(names)}."
        if names
        else f"It has {format_count(width, 'column')}, from 1."
    )
    raise InputError(f"no column {quote(column)}.", f"Did you mean {quote(match)}?" if match else there)


def choose(numeric: list[int], names: Sequence[str] | None, width: int, options: ReadOptions) -> list[int]:
    """The columns to read, given those that hold numbers."""
    if options.columns:
        return find_positions(options.columns, names, width)
    sides = [column for column in options.side_columns if is_position(column) or column in (names or ())]
    left_out = set(find_positions(sides, names, width))
    numeric = [position for position in numeric if position not in left_out]
    if names:
        refuse_identifiers(numeric, names, options)
    return numeric


def refuse_identifiers(
    numeric: list[int], names: Sequence[str], options: ReadOptions, by_position: bool = False
) -> None:
    """Raise if a column of ids is among the logits, where it would silently take some probability."""
    if not options.as_vectors or options.columns:
        return
    predicted = _PREDICTED if len(numeric) > 1 else ()  # alone, a prediction is a binary classifier's score
    suspects = {at for at in numeric if is_identifier(names[at]) or names[at].lower() in predicted}
    if not suspects:
        return
    others = [position for position in numeric if position not in suspects]
    spelled = ",".join(names[position] for position in others)
    plain = re.fullmatch(r"[\w.,+-]{1,40}", spelled) and len(set(spelled.split(","))) == len(others)
    if by_position or not plain or spelled.count(",") >= len(others):
        spelled = _as_ranges(others)
    import shlex  # which no other path needs at start-up

    raise InputError(
        f"the column {quote(names[min(suspects)])} may be no part of the vectors.",
        f"To leave it out, say --columns {shlex.quote(spelled)}."
        if others
        else "Name it with --columns if it is.",
    )


def _as_ranges(positions: list[int]) -> str:
    runs: list[list[int]] = []
    for position in positions:
        if runs and runs[-1][1] == position:
            runs[-1][1] += 1
        else:
            runs.append([position + 1, position + 1])
    return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in runs)
