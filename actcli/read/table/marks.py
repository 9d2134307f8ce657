"""Commas, points and spaces inside numbers: decimal marks, thousands marks, or separators."""

import re
from collections.abc import Sequence

from actcli.errors import InputError, quote
from actcli.read.table.cells import SPACE, Record

_THOUSANDS = r"(?<![\d.,])[1-9]\d{0,2}(?:%s\d{3})+(?![\deE])"
_NO_BREAK = r"(?<=\d)[\xa0\u202f\u2009](?=\d{3}(?!\d))"
_ONE_NUMBER = r"[+\-−]?\d+,\d+(?:[eE][+-]?\d+)?"
# As two numbers these would be odd: -0,5  2,345  12,3456  1,5e-3. So would a lone 2 among them.
_LIKELY_ONE_NUMBER = r"[-−]0,\d+|[+\-−]?(?:\d\d?,\d{3,}|\d{3},\d{4,}|\d,\d+[eE][+-]?\d+|\d+)"
_SETTLE = "Use --decimal-comma if commas are decimal marks, or --delimiter , if they separate numbers."


class DecimalMark:
    """The one mark that a table's numbers use: whichever comes first, unless the user has said."""

    def __init__(self, first_row: Sequence[str], delimiter: str, comma_declared: bool) -> None:
        self._delimiter, self.comma_declared = delimiter, comma_declared
        sure_comma = any("," in cell and not re.search(_THOUSANDS % ",", cell) for cell in first_row)
        self._mark = "," if comma_declared or sure_comma else ""

    @property
    def is_comma(self) -> bool:
        return self._mark == ","

    def known_as_points(self, text: str) -> str:
        """Many numbers with their commas as points, if commas are already known to be the mark."""
        if "," in text and (not self.is_comma or re.search(r",(?!\d)", text)):
            raise InputError("these commas must be judged one at a time.")
        return text.replace(",", ".")

    def with_points(self, text: str) -> str:
        """One number, with a decimal comma turned into a point."""
        if "," in text:
            self._accept_comma(text)
        if "." in text:
            self.accept_point(text)
        return text.replace(",", ".")

    def accept_point(self, text: str) -> None:
        if self.is_comma and (not self.comma_declared or re.search(_THOUSANDS % r"\.", text)):
            raise _both_marks(text)
        self._mark = self._mark or "."

    def _accept_comma(self, text: str) -> None:
        if re.search(r",(?!\d)", text):
            raise InputError(f"{quote(text)} is not a number.")
        if self.is_comma:
            return
        if self._delimiter == SPACE:
            hint = "Use --decimal-comma if commas are decimal marks, or else one separator throughout."
            raise InputError(f"{quote(text)} has a comma, and the first row has none.", hint)
        if self._mark or "." in text:
            raise _both_marks(text)
        if self._delimiter != ";" and (grouped := re.search(_THOUSANDS % ",", text)):
            raise InputError(
                f"the comma in {quote(grouped[0])} may mark decimals or thousands.",
                "Use --decimal-comma for decimals, or save the numbers without thousands marks.",
            )
        self._mark = ","


def _both_marks(text: str) -> InputError:
    return InputError(
        f"with {quote(text)}, the numbers hold both points and commas, so one may mark thousands.",
        "Save them with one decimal mark and no thousands marks.",
    )


def without_thousands_spaces(text: str) -> str:
    return text if text.isascii() else re.sub(_NO_BREAK, "", text)


def pads_with_zero(text: str) -> bool:
    """Whether digits follow a comma as in 1,000 or 2,05, which no list of numbers would have."""
    return bool(re.search(r",0(?<=\d,0)\d", text))


def could_be_one_number(row: str) -> bool:
    return bool(re.fullmatch(_ONE_NUMBER, row.strip()))


def could_be_grouped(cell: str) -> bool:
    """Digits with several marks among them, as in 1.234,5."""
    return bool(re.fullmatch(r"[+-]?\d+(?:[.,]\d+)+", cell))


def has_likely_decimal_comma(rows: str) -> bool:
    """Whether any line reads better as one number than as two."""
    return bool(re.search(rf"(?m)^[^\S\n]*(?:{_LIKELY_ONE_NUMBER})[^\S\n]*$", rows))


def may_read_two_ways(text: str) -> bool:
    """A quick test of many comma-separated rows: if it fails, `refuse_two_readings` passes each."""
    spaced = (SPACE in text or "\t" in text) and re.search(r",(?:[ \t]+\S|(?<=[ \t],))", text)
    return pads_with_zero(text) or bool(spaced and re.search(r",\d", text))


def refuse_two_readings(row: Record, delimiter: str, may_be_one_column: bool) -> None:
    """Raise if a row of loosely separated numbers could be divided in another way."""
    text = row.text.strip()
    if not text.isascii() and re.search(_NO_BREAK, text):
        raise row.fault(
            f"a space in {quote(text)} may mark thousands.",
            "Use --decimal-comma if it does, or --delimiter space if it separates numbers.",
        )
    if delimiter in ";\t" and re.search(r"(?<![\d.,])\d{1,3} \d{3}(?!\d)", text):
        raise row.fault(
            f"a space in {quote(text)} may mark thousands.", "Remove thousands marks, and use one separator."
        )
    if delimiter != ",":
        return
    words = text.replace(";", SPACE).split()
    one_number = rf"{_ONE_NUMBER},?|[+\-−]?\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?,?"
    among_others = len(words) > 1 and any(re.fullmatch(one_number, word) for word in words)
    if pads_with_zero(text) or among_others or (may_be_one_column and has_likely_decimal_comma(text)):
        raise row.fault(f"with {quote(text)}, the commas read two ways.", _advice_for(text))


def refuse_one_number(row: Record, under_one_name: bool) -> None:
    """Raise if a first row that commas divide could well be a single number."""
    single = _ONE_NUMBER if under_one_name else r"[+\-−]?[1-9]\d{0,2}(?:,\d{3})+\.\d+"
    if re.fullmatch(single, text := row.text.strip()):
        raise row.fault(f"{quote(text)} may be one number.", _advice_for(text))


def _advice_for(text: str) -> str:
    """--decimal-comma would read 1,000 as 1, so a thousands mark gets its own advice."""
    return _SETTLE + " Remove any thousands marks." if re.search(_THOUSANDS % ",", text) else _SETTLE
