"""What Octave's `save` writes as text. Its comments say how the numbers below them are laid out."""

import math
import re
from collections.abc import Iterator

from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.errors import InputError, format_count, format_list, quote
from actcli.read.chunks import Chunk, join_chunks
from actcli.read.read_options import ReadOptions
from actcli.read.table import read_table
from actcli.rows import Numbers, Rows, array_numbers

_TYPE = r"[\w ]*(?:matrix|scalar|range|bool|cell|struct|string)"
VARIABLE = rf"# name: (\S+)\s+# type: (?:global )?({_TYPE})[ \t]*\n"
_FULL = r"(?:(?:float|bool|u?int\d+) )?(?:matrix|scalar)|bool"  # the types that list every value


def read_octave(chunks: Iterator[Chunk], number_format: NumberFormat | None) -> Numbers:
    whole = join_chunks(chunks)
    (name, kind), *_ = re.findall(VARIABLE, whole.text)
    if not re.fullmatch(_FULL, kind):
        can_fill = re.search("range|sparse|diagonal|permutation", kind) and "complex" not in kind
        hint = f"Save full({name}) in its place." if can_fill else "Save a real matrix."
        raise InputError(f"{quote(name)} is saved as Octave's {quote(kind)}, which act does not read.", hint)
    if len(names := re.findall(r"# name: (\S+)", whole.text)) > 1:
        raise InputError(f"the file holds several variables: {format_list(names)}.", "Save one to a file.")
    options = ReadOptions(header=False, number_format=number_format)
    lengths = re.search(r"# ndims: \d{1,2}((?:\s+\d{1,18})(?:[ \t]+\d{1,18}){0,31})[ \t]*\n", whole.text)
    if lengths is None:
        return read_table(iter([whole]), options)
    shape, line = tuple(map(int, lengths[1].split())), whole.place(lengths.end())[0]
    values = Rows.join(list(read_table(iter([whole.from_line(line)]), options).blocks)).values
    if values.size != math.prod(shape):
        count = format_count(values.size, "value")
        raise InputError(f"the file states the shape {shape}, and holds {count}.", "Was it cut off?")
    return array_numbers(values.reshape(shape, order="F"))
