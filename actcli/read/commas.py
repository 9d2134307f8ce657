"""Commas, points and spaces inside numbers: decimal marks, thousands marks, or separators."""

import re
from collections.abc import Sequence

from actcli.errors import InputError, quoted
from actcli.read.cells import SPACE, Record

_THOUSANDS = r"(?<![\d.,])[1-9]\d{0,2}(?:%s\d{3})+(?![\deE])"
_NO_BREAK = r"(?<=\d)[\xa0\u202f\u2009](?=\d{3}(?!\d))"
_SETTLE = "Use --decimal-comma if commas are decimal marks, or --delimiter , if they separate numbers."


def decimal_mark(cells: Sequence[str], delimiter: str) -> str:
    """The mark that the first row's numbers show, or "" if they leave it open."""
    with_comma = [cell for cell in cells if "," in cell]
    if any(not re.search(_THOUSANDS % ",", cell) for cell in with_comma):
        return ","
    if any("." in cell for cell in cells):
        return "."
    return "," if with_comma and delimiter == ";" else ""


def with_points(text: str, mark: str, delimiter: str) -> str:
    """One number or many, with decimal commas turned into points. No comma in the text separates."""
    if mark == "," and "." in text and (grouped := re.search(_THOUSANDS % r"\.", text)):
        raise InputError(f"{quoted(grouped[0])} has a point among decimal commas. Remove thousands marks.")
    if "," not in text:
        return text
    if re.search(r",(?!\d)", text):
        raise InputError(f"{quoted(text)} is not a number.")
    if mark != "," and delimiter == SPACE:
        raise InputError(f"{quoted(text)} has a comma, and the first row has none. {_SETTLE}")
    if mark != "," and (mark or delimiter != ";") and (grouped := re.search(_THOUSANDS % ",", text)):
        raise InputError(
            f"the comma in {quoted(grouped[0])} may mark decimals or thousands. "
            "Use --decimal-comma for decimals, or save the numbers without thousands marks."
        )
    return text.replace(",", ".")


def without_thousands_spaces(text: str) -> str:
    return text if text.isascii() else re.sub(_NO_BREAK, "", text)


def pads_with_zero(text: str) -> bool:
    """Whether digits follow a comma as in 1,000 or 2,05, which no list of numbers would have."""
    return bool(re.search(r",0(?<=\d,0)\d", text))


def may_read_two_ways(text: str) -> bool:
    """A quick test of many comma-separated rows: if it fails, `refuse_two_readings` passes each."""
    spaced = (SPACE in text or "\t" in text) and re.search(r",(?:[ \t]+\S|(?<=[ \t],))", text)
    return pads_with_zero(text) or bool(spaced and re.search(r",\d", text))


def refuse_two_readings(text: str, delimiter: str) -> None:
    """Raise if a row of loosely separated numbers could be divided in another way."""
    spaces = _NO_BREAK + (r"|(?<![\d.,])\d{1,3} \d{3}(?!\d)" if delimiter in ";\t" else "")
    if (delimiter in ";\t" or not text.isascii()) and re.search(spaces, text):
        raise InputError(
            f"a space in {quoted(text.strip())} may mark thousands. Use --delimiter ' ' if it separates "
            "numbers, or --decimal-comma if it is a no-break space inside one."
        )
    if delimiter != ",":
        return
    words = text.replace(";", SPACE).split()
    one_number = r"[+\-−]?\d+,\d+(?:[eE][+-]?\d+)?,?|[+\-−]?\d{1,3}(?:,\d{3})+(?:\.\d+)?,?"
    if pads_with_zero(text) or (len(words) > 1 and any(re.fullmatch(one_number, word) for word in words)):
        raise InputError(f"the commas in {quoted(text.strip())} read two ways. {_SETTLE}")


def refuse_one_number(row: Record, under_one_name: bool) -> None:
    """Raise if a first row that commas divide could well be a single number."""
    single = r"\d+,\d+(?:[eE][+-]?\d+)?" if under_one_name else r"[1-9]\d{0,2}(?:,\d{3})+\.\d+"
    if re.fullmatch(rf"\s*[+\-−]?{single}\s*", row.text):
        raise row.fault(f"{quoted(row.text.strip())} may be one number. {_SETTLE}")
