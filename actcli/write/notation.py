"""How numbers are spelled: in bulk for programs, and one at a time for people."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import orjson

from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.rows import BLOCK_VALUES, Array, Rows

VIEW_DIGITS = 6


class Notation(NamedTuple):
    digits: int | None = None  # None: the fewest that read back exactly
    bits_of: NumberFormat | None = None  # write bit patterns of this format
    in_json: bool = False  # quote what JSON has no number for

    def join(self, values: Array) -> bytes:
        """A flat array's numbers, each followed by a comma."""
        quote = b'"' if self.in_json else b""
        if not values.size:
            return b""
        if self.bits_of:
            size = self.bits_of.bits // 8
            digits = self.bits_of.to_bits(values).astype(f">u{size}").tobytes().hex(",", size).encode()
            return b"%b0x%b%b," % (quote, digits.replace(b",", b"%b,%b0x" % (quote, quote)), quote)
        with np.errstate(invalid="ignore"):
            values = np.add(values, 0.0, dtype=np.float64)  # −0.0 becomes 0.0
        if self.digits:
            text = (b"%%.%dg," % self.digits * len(values)) % tuple(values.tolist())
            if quote and b"n" in text:
                text = text.replace(b"nan", b'"nan"').replace(b"inf", b'"inf"').replace(b'-"inf', b'"-inf')
            return text
        text = b"".join([memoryview(orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY))[1:-1], b","])
        if b"n" not in text:
            return text
        odd = values[~np.isfinite(values)]  # orjson writes each of these as null
        words = np.array([quote + word + quote for word in (b"nan", b"inf", b"-inf")], object)
        return text.replace(b"null", b"%b") % tuple(words[(odd > 0) + 2 * (odd < 0)].tolist())

    def each(self, values: Array) -> list[str]:
        return self.join(values).decode().split(",")[:-1]

    def lines(self, rows: Rows, separator: str) -> Iterator[bytes | bytearray]:
        """A line for each row, in pieces of a bounded size."""
        flat = rows.values.reshape(-1)
        ends = None if rows.width == 1 else np.cumsum(rows.lengths) - 1
        for start in range(0, flat.size, BLOCK_VALUES):
            text = self.join(flat[start : start + BLOCK_VALUES])
            if ends is None:
                yield text.replace(b",", b"\n")
                continue
            editable = bytearray(text)
            code = np.frombuffer(editable, np.uint8)
            commas = np.flatnonzero(code == ord(","))
            first, last = np.searchsorted(ends, [start, start + BLOCK_VALUES])
            code[commas] = ord(separator)
            code[commas[ends[first:last] - start]] = ord("\n")
            yield editable

    def row_texts(self, rows: Rows, separator: str) -> list[str]:
        return b"".join(self.lines(rows, separator)).decode().split("\n")[:-1] or [""] * rows.height


def for_people(value: float, digits: int | None = None) -> str:
    """A few significant digits; more where those would pass a value off as exactly 1."""
    value = float(value) + 0.0
    digits = digits or VIEW_DIGITS
    while abs(float(text := f"{value:.{digits}g}")) == 1 != abs(value):
        digits += 1
    return text


def in_full(value: float | np.floating) -> str:
    """The fewest digits that tell a value from its neighbours in its own type."""
    return repr(float(str(value)) + 0.0).removesuffix(".0")
