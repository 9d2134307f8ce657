"""Inputs to try a kernel on: about a million edge cases and ordinary values, or all that there are."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.integer_formats import IntegerFormat
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.arithmetic.wide import Array
from actcli.core.functions.catalogue import AnyFunction
from actcli.curves.floats import WHOLE_LINE
from actcli.curves.properties import Properties
from actcli.errors import ActError
from actcli.kernels.trials import Inputs, Program
from actcli.rows import Rows, Span, array_numbers

_INPUT_COUNT = 1 << 20
_NEIGHBOURS = 64  # on each side of a corner or an edge
_BLOCK = 1 << 17


def choose_inputs(
    function: AnyFunction,
    program: Program,
    every: bool = False,
    span: Span | None = None,
    width: int | None = None,
) -> Inputs:
    """Every input, if there are about a million at most or `every` asks for it."""
    in_format = program.in_format
    if not isinstance(function, Activation):
        return _as_inputs(generate_vectors(in_format, width, function.settings.get("temperature", 1)))
    if every and not in_format.is_narrow:
        raise ActError("--all covers float32 or narrower.", "Leave it out for a million generated inputs.")
    if isinstance(in_format, IntegerFormat):
        return _as_inputs(_within(in_format.every_finite(), span or WHOLE_LINE)[None])
    ranges = pattern_ranges(in_format, span)
    if (count := sum(each.stop - each.start for each in ranges)) <= _INPUT_COUNT or every:
        return Inputs(lambda: (Rows(x[None]) for x in every_input(in_format, ranges)), count)
    x = generate_inputs(function, in_format, program.out_format)
    return _as_inputs((x if span is None else _topped_up(_within(x, span), in_format, span, ranges))[None])


def _as_inputs(matrix: Array) -> Inputs:
    return Inputs(lambda: array_numbers(matrix).blocks, matrix.size)


@np.errstate(all="ignore")
def pattern_ranges(number_format: NumberFormat, span: Span | None) -> list[range]:
    """Every bit pattern, or those of the values within a range."""
    if span is None:
        return [range(1 << number_format.bits)]
    sign, ranges = 1 << number_format.bits - 1, []
    for offset, (low, high) in ((0, span), (sign, (-span[1], -span[0]))):
        ends = np.clip([low, high], 0, number_format.largest) + 0.0
        held = number_format.round(ends)
        first, last = number_format.to_bits(held).tolist()
        if high >= 0 and low <= number_format.largest:
            ranges.append(
                range(offset + first + int(held[0] < ends[0]), offset + last + 1 - int(held[1] > ends[1]))
            )
    return ranges


def every_input(number_format: NumberFormat, ranges: list[range]) -> Iterator[Array]:
    """Blocks end at round patterns, so that each lies in one bin of the errors."""
    unsigned = "u4" if number_format.is_narrow else "u8"
    for patterns in ranges:
        inner = range(patterns.start // _BLOCK * _BLOCK + _BLOCK, patterns.stop, _BLOCK)
        for start, stop in pairwise([patterns.start, *inner, patterns.stop]) if patterns else ():
            yield number_format.from_bits(np.arange(stop - start, dtype=unsigned) + np.array(start, unsigned))


@np.errstate(all="ignore")
def generate_inputs(function: Activation, in_format: NumberFormat, out_format: NumberFormat) -> Array:
    """The same on every run: special values, each exponent, each edge's neighbours, then common sizes."""
    rng, found = np.random.default_rng(0), Properties(function)
    lowest = 2 - in_format.max_exponent - in_format.precision
    powers = 2.0 ** np.arange(lowest, in_format.max_exponent + 1)
    # Where a kernel's exp overflows, turns subnormal, and underflows.
    overflows = np.log([in_format.largest, in_format.smallest_normal, powers[0]])
    edges = [
        *(place.x for place in found.shape.pieces.joins),
        *(turn.x for turn in found.shape.slope.turns[:50]),
    ]
    edges += [x for x in found.rounds_to_limit(out_format) or () if x is not None]
    marks = np.concatenate([edges, overflows, overflows / 2, [math.sqrt(in_format.largest)]])
    sizes = [
        np.array([0.0, np.inf, in_format.largest]),
        _neighbours_of(marks, in_format),
        np.outer(powers, [1, 1 - 2.0**-in_format.precision, 1 + 2.0 ** (1 - in_format.precision)]).reshape(
            -1
        ),
        (powers[:, None] * rng.uniform(1, 2, (len(powers), _INPUT_COUNT // 16 // len(powers)))).reshape(-1),
    ]
    x = in_format.round(np.concatenate([*sizes, *(-each for each in sizes), [np.nan]]))
    rest = _INPUT_COUNT - len(x)
    common = rng.uniform(-1, 1, rest) * rng.choice([1, 4, 4, 16, 1.2 * overflows[0]], rest)
    return np.concatenate([x, in_format.round(common)])


def _neighbours_of(x: Array, number_format: NumberFormat) -> Array:
    near: Array = x[:, None] + number_format.ulp(x)[:, None] / 2 * np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1)
    return near.reshape(-1)


@np.errstate(all="ignore")
def _topped_up(x: Array, in_format: NumberFormat, span: Span, ranges: list[range]) -> Array:
    """With the neighbours of the range's ends, and points spread evenly in x and in bit patterns."""
    rng, (low, high) = np.random.default_rng(1), np.clip(span, in_format.least, in_format.largest)
    x = np.concatenate([x, _within(in_format.round(_neighbours_of(np.array([low, high]), in_format)), span)])
    rest, total = max(_INPUT_COUNT - len(x), 0), sum(each.stop - each.start for each in ranges)
    even = _within(in_format.round(rng.uniform(low, high, rest * 3 // 4)), span)
    places = rng.integers(total, size=rest - len(even), dtype=np.uint64)
    first, last = ranges[0], ranges[-1]
    is_later, length = places >= first.stop - first.start, np.uint64(first.stop - first.start)
    patterns = np.where(is_later, places - length + np.uint64(last.start), places + np.uint64(first.start))
    return np.concatenate([x, even, in_format.from_bits(patterns)])


def _within(x: Array, span: Span) -> Array:
    low, high = np.array(span)  # NumPy would round Python's floats to the type of x
    inside: Array = x[(x >= low) & (x <= high)]
    return inside


def generate_vectors(in_format: NumberFormat, width: int | None, temperature: float) -> Array:
    """Logits of every spread: some far from 0, some masked, and some with one entry far above the rest.

    Such an entry overflows a kernel that leaves it out of the maximum, or out of the sum.
    """
    if width is None:
        raise ActError("a vector function's inputs need a length.", "Give --width N, or -i.")
    rng, height = np.random.default_rng(0), max(_INPUT_COUNT // width, 8)
    x = rng.normal(size=(height, width)) * np.resize([0.1, 1, 4, 10], (height, 1)) + np.resize(
        [0, 0, 200, 0, -200], (height, 1)
    )
    x[::7, 1::3] = -np.inf
    peaks = [0, width - 1, width // 2, *rng.integers(width, size=height // 16)]
    peaked, padded = rng.normal(size=(len(peaks), width)), rng.normal(size=(1, width))
    peaked[range(len(peaks)), peaks] = min(800, in_format.largest)
    padded[:, : width // 2] = -np.inf
    # Attention adds such a mask to whole rows. A kernel may divide by a low temperature before it subtracts.
    room = 1 if temperature >= 1 else temperature / 2
    masks = np.maximum([-1e4 * room, -1e9, -np.inf], in_format.least * room)
    masked = rng.normal(size=(2, len(masks), width)) + masks[:, None]
    masked[1, :, width // 2 :] = rng.normal(size=width - width // 2)
    # Entries at every depth at which exp turns subnormal or underflows, in float32 and in float64.
    deep = (
        -rng.random((height // 16 + 2, width))
        * np.resize([120, 800], (height // 16 + 2, 1))
        * (temperature or 1)
    )
    deep[range(len(deep)), rng.integers(width, size=len(deep))] = 0
    finite = np.maximum(np.concatenate([*masked, deep]), in_format.least)
    return in_format.round(np.concatenate([x, peaked, padded, finite]))
