"""The printouts that act recognises. Text that fits none of them is a table, or is refused."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.read.chunks import Chunk
from actcli.read.numerals import is_number, to_ascii
from actcli.read.pasted import grids, octave, python
from actcli.read.pasted.brackets import read_brackets
from actcli.rows import Numbers

_GLANCE = 1000  # characters at each end


class Form(NamedTuple):
    name: str
    read: Callable[[Iterator[Chunk], NumberFormat | None], Numbers]
    start: str = ""  # a pattern for how it starts, after any comments and any `name =`
    end: str = ""  # or for how it ends
    comment: str = ""  # or for the comments above it


def _output_object(chunks: Iterator[Chunk], number_format: NumberFormat | None) -> Numbers:
    return read_brackets(python.only_logits(chunks), number_format)


FORMS = (
    Form("Octave", octave.read_octave, comment=octave.VARIABLE),
    Form("R", grids.read_r, start=r"\[1\] +[^\s\[,]|\[,\d+\]|(?:[^\n\[]*\n)?\s*\[1,\] "),
    Form("Julia", grids.read_julia, start=r"\d+(?:-element|(?:×\d+)+) [^\n]*\{[^\n]*:\n"),
    Form("libtorch", grids.read_libtorch, start=r"Columns \d+ to \d", end=r"\[ \w+Type\{[\d,]*\} \]"),
    Form("MATLAB", grids.read_matlab, start=rf"(?:{grids.MATLAB_SIZE}|{grids.SCALE}|{grids.COLUMNS})\s"),
    Form("a Julia or MATLAB literal", grids.read_literal, start=r"Float\d\d\[|\[[^\[\]{#]*;"),
    Form("a transformers output", _output_object, start=r"[A-Z]\w*Output\w*\("),
    *(
        Form(name, read_brackets, start=rf"(?:{library.calls})\(")
        for name, library in python.LIBRARIES.items()
    ),
    Form("a TensorFlow variable", read_brackets, start=r"<tf\."),
    Form("a list or tuple", read_brackets, start=r"[\[(]"),
)


def _opening(text: str) -> str:
    comments = re.match(r"(?:\s++|#(?: .*+)?\n)*+", text)
    start = comments.end() if comments else 0
    opening = python.without_prefixes(to_ascii(text[start : start + _GLANCE]))
    return re.sub(r"^\s*(?:[\w.]{1,40} =\s*\n\s*)?", "", opening, count=1)


def form_of(text: str) -> Form | None:
    opening = _opening(text)
    word = re.match(r"[\[(](/?[^\W\d][\w ]*)[\])]", opening)
    if word and not is_number(word[1]):  # the header "[CLS],[SEP]", or the title "(draft)"
        return None
    for form in FORMS:
        if (
            (form.start and re.match(form.start, opening))
            or (form.end and re.search(rf"{form.end}\s*$", text[-_GLANCE:]))
            or (form.comment and re.match(rf"(?:\s*#.*\n)*?\s*{form.comment}", text[:_GLANCE]))
        ):
            return form
    return None


def holds_objects(text: str) -> bool:
    return bool(re.match(r"[\s\[]*\{", _opening(text)))
