"""C headers: lookup tables and fitted functions."""

import hashlib
import re
import textwrap
from collections.abc import Sequence
from typing import BinaryIO

from actcli.write.context import Context
from actcli.write.escaping import escape_controls

_FRAME = """\
/*
{comment}
 */
#ifndef {guard}
#define {guard}

{body}
#endif
"""

_Q15 = """\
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
"""

_INTEGERS = """\
#include <stdint.h>

/* The outputs for the inputs from {least} to {greatest}, in that order. */
static const {type}_t {name}_{type}_lut[{size}] = {{
{entries}
}};

static inline {type}_t {name}_lookup_{type}({type}_t x)
{{
    return {name}_{type}_lut[{index}];
}}
"""

_FUNCTION = """\
#define {macro}_X_MIN ({low!r})
#define {macro}_X_MAX ({high!r})

static inline {type} {name}({type} x)
{{
{statements}
}}
"""

_LINE = 100


def q15_header(
    name: str, entries: Sequence[int], span: tuple[float, float], scale: float, notes: Sequence[str]
) -> str:
    body = _Q15.format(
        **_names(name),
        entries=_in_rows(entries),
        size=len(entries),
        low=span[0],
        high=span[1],
        scale=scale,
        steps_per_unit=(len(entries) - 1) / (span[1] - span[0]),
    )
    return _framed(name, body, notes)


def integer_header(
    name: str, integer_type: str, least: int, entries: Sequence[int], notes: Sequence[str]
) -> str:
    body = _INTEGERS.format(
        **_names(name),
        entries=_in_rows(entries),
        type=integer_type,
        size=len(entries),
        least=least,
        greatest=least + len(entries) - 1,
        index=f"x + {-least}" if least else "x",
    )
    return _framed(name, body, notes)


def function_header(
    name: str,
    float_type: str,
    span: tuple[float, float],
    branches: Sequence[tuple[str, str]],
    otherwise: str,
    notes: Sequence[str],
) -> str:
    """Each branch is a condition, and the expression that holds under it."""
    lines = [*(f"if ({condition}) return {value};" for condition, value in branches), f"return {otherwise};"]
    if "x" not in "".join(lines):
        lines.insert(0, "(void)x;")
    statements = "\n".join(
        textwrap.fill(line, _LINE, initial_indent=" " * 4, subsequent_indent=" " * 8, break_on_hyphens=False)
        for line in lines
    )
    body = _FUNCTION.format(**_names(name), type=float_type, low=span[0], high=span[1], statements=statements)
    return _framed(name, body, notes)


def _framed(name: str, body: str, notes: Sequence[str]) -> str:
    """The guard follows from the code, so a second table of one name is a clash, and is never passed over."""
    guard = f"{_names(name)['macro']}_{hashlib.sha256(body.encode()).hexdigest()[:16].upper()}_H"
    comment = "\n".join(f" * {_in_comment(note)}".rstrip() for note in notes)
    return _FRAME.format(comment=comment, guard=guard, body=body)


def _in_comment(text: str) -> str:
    """Text that can neither end the comment, nest another, nor form a trigraph."""
    return re.sub(
        r"\*(?=/)|/(?=\*)|\?(?=\?)",
        r"\g<0> ",
        escape_controls(text).encode("ascii", "backslashreplace").decode(),
    )


def _names(name: str) -> dict[str, str]:
    name = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
    return {"name": name, "macro": name.upper()}


def _in_rows(entries: Sequence[int]) -> str:
    rows = (entries[start : start + 12] for start in range(0, len(entries), 12))
    return "\n".join("    " + " ".join(f"{entry:6}," for entry in row) for row in rows)


def write_header(text: str, stream: BinaryIO, _: Context) -> None:
    stream.write(text.encode())
