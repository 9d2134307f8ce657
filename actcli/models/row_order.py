"""Rows are paired by position, so two files must not name their rows in different orders."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from actcli.errors import InputError, quote
from actcli.models.interpretation import Source
from actcli.read.columns import names_rows
from actcli.read.labels import has_columns, read_column
from actcli.read.pairing import refuse_other_order
from actcli.read.read_options import ReadOptions
from actcli.read.source import are_one_file, read_file, require_numbers, split_key
from actcli.rows import Rows


def refuse_reordered_rows(logits: Source, argument: str, first_labels: Mapping[str, Sequence[str]]) -> None:
    """Compare the logits' row labels, and the ids that were left out of them, with those in another file."""
    own, other = (Path(split_key(each)[0]) for each in (logits.argument or "-", argument))
    if not has_columns(other) or are_one_file(str(own), str(other)):
        return
    both = f"{quote(str(own)) if own.is_file() else 'the logits'} and {quote(str(other))}"
    ids = filter(names_rows, logits.numbers.keys) if has_columns(own) else ()
    encoding = logits.reading.encoding
    for name in dict.fromkeys([*first_labels, *ids]):
        try:
            if labels := first_labels.get(name):
                others = read_column(other, name, encoding)
            else:
                others, labels = (_ids(path, name, encoding) for path in (other, own))
        except InputError:  # only one file has it
            continue
        refuse_other_order(labels, others, both)


def _ids(path: Path, name: str, encoding: str | None) -> Sequence[str]:
    """Numbers are tried first, since a long file is read several times quicker that way."""
    try:
        numbers = require_numbers(read_file(str(path), name, ReadOptions(encoding=encoding), lambda _: None))
        values = Rows.join(list(numbers.blocks)).values.reshape(-1)
        if ((abs(values) < 2**53) & (values == values.round())).all():
            return list(map(str, values.astype(int).tolist()))
    except InputError:
        pass
    return read_column(path, name, encoding)
