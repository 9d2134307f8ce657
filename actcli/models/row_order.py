"""Rows are paired by position, so two files must not name their rows in different orders."""

from pathlib import Path

from actcli.errors import InputError, quote
from actcli.models.arrangement import Arrangement
from actcli.read.columns import names_rows
from actcli.read.labels import has_columns, read_column
from actcli.read.pairing import refuse_other_order
from actcli.read.source import split_key


def refuse_reordered_rows(logits: Arrangement, argument: str) -> None:
    """Compare the logits' row labels, and the ids that were left out of them, with those in another file."""
    own, other = (Path(split_key(each)[0]) for each in (logits.source.argument or "-", argument))
    both = f"{quote(str(own)) if own.is_file() else 'the logits'} and {quote(str(other))}"
    if not has_columns(other) or (own.is_file() and own.samefile(other)):
        return
    ids = filter(names_rows, logits.source.numbers.keys) if has_columns(own) else ()
    encoding = logits.source.reading.encoding
    for name in dict.fromkeys([*logits.first_labels, *ids]):
        try:
            theirs = read_column(other, name, encoding)
            ours = logits.first_labels.get(name) or read_column(own, name, encoding)
        except InputError:  # only one file has it
            continue
        refuse_other_order(ours, theirs, both)
