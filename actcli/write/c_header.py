"""A lookup table as a C header."""

import re
import textwrap
from collections.abc import Sequence
from typing import BinaryIO

from actcli.write.context import Context
from actcli.write.escaping import escape_controls

_TEMPLATE = """\
/*
{comment}
 */
#ifndef {macro}_LUT_H
#define {macro}_LUT_H

#include <stdint.h>

#define {macro}_LUT_SIZE {size}
#define {macro}_LUT_X_MIN ({low!r})
#define {macro}_LUT_X_MAX ({high!r})
#define {macro}_LUT_SCALE ({scale!r})

/* An entry e stands for e * {macro}_LUT_SCALE / 32768. */
static const int16_t {name}_lut[{macro}_LUT_SIZE] = {{
{entries}
}};

/* The value at x, by linear interpolation. Past either end it is that end's value; NaN stays NaN. */
static inline float {name}_lookup(float x)
{{
    const float last = (float)({macro}_LUT_SIZE - 1);
    float position = (x - (float){macro}_LUT_X_MIN) * (float)({steps_per_unit!r});
    if (!(position > 0.0f)) {{
        if (!(position <= 0.0f)) return x;
        position = 0.0f;
    }}
    if (position > last) position = last;
    const int32_t i = position < last ? (int32_t)position : {macro}_LUT_SIZE - 2;
    const float left = (float){name}_lut[i], right = (float){name}_lut[i + 1];
    return (left + (right - left) * (position - (float)i)) * (float)({macro}_LUT_SCALE / 32768.0);
}}

/* The same in integers alone: x from -32768 to 32768 spans the range, and the result is like an entry. */
static inline int16_t {name}_lookup_q15(int16_t x)
{{
    const uint32_t position = (uint32_t)((int32_t)x + 32768) * (uint32_t)({macro}_LUT_SIZE - 1);
    const uint32_t i = position >> 16, share = position & 0xFFFFu;
    const uint32_t left = (uint32_t)((int32_t){name}_lut[i] + 32768);
    const uint32_t right = (uint32_t)((int32_t){name}_lut[i + 1u] + 32768);
    return (int16_t)((int32_t)((left * (65536u - share) + right * share + 32768u) >> 16) - 32768);
}}

#endif
"""


_INT8_TEMPLATE = """\
/*
{comment}
 */
#ifndef {macro}_INT8_LUT_H
#define {macro}_INT8_LUT_H

#include <stdint.h>

/* The outputs for the inputs from -128 to 127, in that order. */
static const int8_t {name}_int8_lut[256] = {{
{entries}
}};

static inline int8_t {name}_lookup_int8(int8_t x)
{{
    return {name}_int8_lut[x + 128];
}}

#endif
"""


def q15_header(
    name: str, entries: Sequence[int], span: tuple[float, float], scale: float, notes: Sequence[str]
) -> str:
    return _TEMPLATE.format(
        **_common_parts(name, entries, notes),
        size=len(entries),
        low=span[0],
        high=span[1],
        scale=scale,
        steps_per_unit=(len(entries) - 1) / (span[1] - span[0]),
    )


def _in_comment(text: str) -> str:
    """Text that can neither end the comment, nest another, nor form a trigraph."""
    return re.sub(
        r"\*(?=/)|/(?=\*)|\?(?=\?)",
        r"\g<0> ",
        escape_controls(text).encode("ascii", "backslashreplace").decode(),
    )


def int8_header(name: str, entries: Sequence[int], notes: Sequence[str]) -> str:
    return _INT8_TEMPLATE.format(**_common_parts(name, entries, notes))


def _common_parts(name: str, entries: Sequence[int], notes: Sequence[str]) -> dict[str, str]:
    name = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
    rows = (entries[start : start + 12] for start in range(0, len(entries), 12))
    return {
        "comment": "\n".join(f" * {_in_comment(note)}".rstrip() for note in notes),
        "name": name,
        "macro": name.upper(),
        "entries": textwrap.indent(
            "\n".join(" ".join(f"{entry:6}," for entry in row) for row in rows), "    "
        ),
    }


def write_header(text: str, stream: BinaryIO, _: Context) -> None:
    stream.write(text.encode())
