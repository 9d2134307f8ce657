"""First rows that give evidence of a second reading, and so get a question in place of a guess."""

import re
from collections.abc import Iterator
from copy import copy
from itertools import islice, pairwise, takewhile, tee

from actcli.errors import quote
from actcli.read.columns import names_labels
from actcli.read.numerals import NUMBER, is_label
from actcli.read.read_options import ReadOptions
from actcli.read.table import marks, r_vectors
from actcli.read.table.cells import SPACE
from actcli.read.table.line_kinds import Line, counts_from_zero, is_whole

_DECIMALS_UNDER_A_ZERO = 3


def refuse_doubtful_first_row(
    first: Line, ahead: Iterator[Line], options: ReadOptions, under_titles: bool
) -> None:
    """Raise if a first row with no header above it may itself be the header, or a title."""
    ahead, further = tee(ahead)
    labels = list(takewhile(is_label, first.cells))
    numbers = first.cells[len(labels) : first.width]
    if (
        labels
        and first.delimiter == SPACE
        and len(numbers) > 1
        and is_whole(numbers[0])
        and not options.columns
    ):
        following = next(copy(further), None)
        if following and following.cells[: len(labels)] == labels:
            raise first.record.fault(
                f"the {numbers[0]} after {quote(labels[-1])} may be part of the label.",
                "Name the columns of numbers with --columns.",
            )
    if not labels and _has_names_after_numbers(first, copy(further), options):
        raise first.record.fault(
            f"{quote(first.text.strip())} holds numbers and words.", "If it is a header, say --header."
        )
    if r_vectors.may_be_names(first, copy(further)) or _may_be_header(
        first, labels, numbers, further, options
    ):
        hint = "Start the titles with #, and say" if under_titles else "Say"
        raise first.record.fault(
            f"{quote(first.text.strip())} may be a header or data.", f"{hint} --header or --no-header."
        )
    if not labels or options.columns:
        return
    if re.search(rf"(?i)[\s:=\[({{]{NUMBER}$", labels[-1]) and '"' not in first.text:
        raise first.record.fault(
            f"{quote(labels[-1])} may be a label, or may hold the first number.",
            "If it is a label, add a header. If not, remove the words.",
        )
    if first.is_mostly_numbers and first.delimiter != SPACE:
        return
    below = list(islice(ahead, 2))
    if [line.after_blank for line in below] == [True, False]:
        raise first.record.fault(
            f"{quote(first.text.strip())} may be a title or a row.",
            "Start a title with #, or remove the blank line under a row.",
        )


def refuse_doubtful_header(header: Line, first: Line, reports_failure: bool) -> None:
    """Raise if a header such as "cat,about 2.5" or "cat,failed" may be the first of the labelled rows."""
    corner = header.cells[0]
    if is_label(first.cells[0]) and corner and not names_labels(corner) and header.width == first.width:
        if reports_failure:
            raise header.record.fault(
                f"{quote(header.text.strip())} may be a header, or a row with no value.",
                "Write nan for a missing value. If it is a header, say --header.",
            )
        for cell in header.cells[1:]:
            if re.fullmatch(r"\w+ -?\d+[.,]\d+", cell):
                raise header.record.fault(
                    f"{quote(cell)} may be a name, or a number with a word before it.",
                    "Remove the word, or say --header.",
                )


def refuse_second_header(header: Line, first: Line, ahead: Iterator[Line]) -> None:
    """pandas writes a second level of names as a row: numbers that rise under each repeated name."""
    cells = [cell.strip() for cell in first.cells[: first.width]]
    under: dict[str, list[str]] = {}
    name = ""
    for heading, cell in zip(header.cells, cells[max(len(cells) - len(header.cells), 0) :], strict=False):
        name = heading or name  # a spreadsheet merges equal names
        under.setdefault(name, []).append(cell)
    index = under.pop("", None)
    lacks_its_index = index is not None and not any(index) and all(map(is_whole, cells[len(index) :]))
    repeated = [each for each in under.values() if len(each) > 1]
    if (lacks_its_index or (repeated and all(map(_rises, repeated)))) and next(ahead, None):
        raise first.record.fault(
            f"{quote(first.text.strip())} may be a second header row, or data.",
            "Remove it if it holds names. If it is data, say --header.",
        )


def _has_names_after_numbers(first: Line, ahead: Iterator[Line], options: ReadOptions) -> bool:
    """As pandas writes 0,1,label. A column of text would have a word in the next row too."""
    numbers = list(takewhile(is_whole, first.cells))
    words = [at for at, cell in enumerate(first.cells) if is_label(cell)]
    if options.typed or not words or not numbers or not _rises(numbers) or words[0] != len(numbers):
        return False
    second = next(ahead, None)
    return second is not None and (not options.columns or not is_label("".join(second.cells[words[0] :][:1])))


def _rises(cells: list[str]) -> bool:
    return all(map(is_whole, cells)) and all(int(a) < int(b) for a, b in pairwise(cells))


def _may_be_header(
    first: Line, labels: list[str], numbers: list[str], ahead: Iterator[Line], options: ReadOptions
) -> bool:
    """Names may be numbers: pandas' 0, 1, 2, or years. Rows of decimals under them are the evidence."""
    if not numbers:
        return False
    if not labels and not first.cells[0]:
        return any(is_label(line.cells[0]) for line in islice(ahead, 1))
    if not labels and numbers == ["0"]:
        return _zero_may_be_a_name(ahead, options)
    if not labels and first.text.count('"') == 2 * len(numbers) and "," not in "".join(numbers):
        ahead, below = tee(ahead)
        if any('"' not in line.text for line in islice(below, 1)):  # R quotes its names, and no number
            return True
    if not labels and not counts_from_zero(numbers):
        return False
    named = bool(labels) and names_labels(labels[0]) and not options.columns
    if not (named or counts_from_zero(numbers) or (_rises(numbers) and len(numbers) > 1)):
        return False
    second = next(ahead, None)
    if second is None:
        return False
    decimals = [not is_whole(cell) for cell in second.cells[-len(numbers) :]]
    if labels:
        return named or any(decimals) or (counts_from_zero(numbers) and len(numbers) > 1)
    return all(decimals) and len(decimals) == len(numbers) if first.delimiter == SPACE else any(decimals)


def _zero_may_be_a_name(ahead: Iterator[Line], options: ReadOptions) -> bool:
    """Whether a lone 0 may be pandas' name for a column: it stands above an index, or above decimals."""
    below = list(islice(ahead, _DECIMALS_UNDER_A_ZERO if options.as_vectors else 1))
    decimals = [line for line in below if not is_whole(line.cells[-1])]
    if decimals and len(below[0].cells) == 2 and below[0].cells[0].strip() == "0":
        return True
    return len(decimals) == _DECIMALS_UNDER_A_ZERO and all(len(line.cells) == 1 for line in below)


def has_unnamed_index(names: Line, first: Line, ahead: Iterator[Line], options: ReadOptions) -> bool:
    """Whether a line with one word too few is a header over an unnamed index, rather than a title."""
    lead, lone_name = first.cells[0], names.width == 1
    if lone_name and first.delimiter == "," and options.delimiter is None:
        marks.refuse_one_number(first.record, under_one_name=True)
    if is_label(lead) or (is_whole(lead) and first.text.startswith('"') and not first.text.endswith('"')):
        return True
    delimited = first.delimiter != SPACE and not lone_name
    if not is_whole(lead):
        return delimited  # and its layout will find a name missing
    second = next(ahead, None)
    counts_on = lead in ("0", "1") and second is not None and second.cells[0] == str(int(lead) + 1)
    if counts_on and (delimited or names.text.startswith((SPACE, '"'))):
        return True
    if counts_on or delimited or not all(map(is_whole, first.cells[1:])):
        raise names.record.fault(
            f"{quote(names.text.strip())} may be a title, or a header with no name for an index.",
            "Start each title with #. If the first column is an index, say --header.",
        )
    return False
