"""Inputs to try a kernel on: about a million edge cases and ordinary values, or all that there are."""

import math
from collections.abc import Iterator

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.arithmetic.wide import Array
from actcli.core.functions.catalogue import AnyFunction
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
    """A format of 16 bits or fewer gets every input. float32 does so only if `every` asks for it."""
    in_format = program.in_format
    if not isinstance(function, Activation):
        if every or span:
            raise ActError(
                f"--all and --range are for elementwise functions, and {function.name} takes vectors."
            )
        x = generate_vectors(in_format, width)
        return Inputs(lambda: array_numbers(x).blocks, x.size)
    if every and not in_format.is_narrow:
        raise ActError("--all covers float32 or narrower.", "Leave it out for a million generated inputs.")
    if every or in_format.bits <= 16:
        ranges = pattern_ranges(in_format, span)
        return Inputs(lambda: (Rows(x[None]) for x in every_input(in_format, ranges)), sum(map(len, ranges)))
    x = generate_inputs(function, in_format, program.out_format, span)
    return Inputs(lambda: iter([Rows(x[None])]), x.size)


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
    for patterns in ranges:
        for start in range(patterns.start, patterns.stop, _BLOCK):
            yield number_format.from_bits(
                np.arange(start, min(start + _BLOCK, patterns.stop), dtype=np.uint32)
            )


@np.errstate(all="ignore")
def generate_inputs(
    function: Activation, in_format: NumberFormat, out_format: NumberFormat, span: Span | None
) -> Array:
    """The same on every run: special values, each exponent, each edge's neighbours, then common sizes."""
    rng, found = np.random.default_rng(0), Properties(function)
    lowest = 2 - in_format.max_exponent - in_format.precision
    powers = 2.0 ** np.arange(lowest, in_format.max_exponent + 1)
    # Where a kernel's exp overflows, turns subnormal, and underflows.
    overflows = np.log([in_format.largest, in_format.smallest_normal, powers[0]])
    edges = [
        *(place.x for place in found.shape.pieces.joins),
        *(turn.x for turn in found.shape.slope.turns[:50]),
        *(span or ()),
    ]
    edges += [x for x in found.rounds_to_limit(out_format) or () if x is not None]
    marks = np.concatenate([edges, overflows, overflows / 2, [math.sqrt(in_format.largest)]])
    steps = np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1)
    sizes = [
        np.array([0.0, np.inf, in_format.largest]),
        (marks[:, None] + in_format.ulp(marks)[:, None] / 2 * steps).reshape(-1),
        np.outer(powers, [1, 1 - 2.0**-in_format.precision, 1 + 2.0 ** (1 - in_format.precision)]).reshape(
            -1
        ),
        (powers[:, None] * rng.uniform(1, 2, (len(powers), _INPUT_COUNT // 16 // len(powers)))).reshape(-1),
    ]
    x = in_format.round(np.concatenate([*sizes, *(-each for each in sizes), [np.nan]]))
    x = x if span is None else _within(x, span)
    rest = _INPUT_COUNT - len(x)
    if span is None:
        common = rng.uniform(-1, 1, rest) * rng.choice([1, 4, 4, 16, 1.2 * overflows[0]], rest)
        return np.concatenate([x, in_format.round(common)])
    inside = np.concatenate([x, _within(in_format.round(rng.uniform(*span, rest)), span)])
    return np.resize(inside, _INPUT_COUNT) if inside.size else inside


def _within(x: Array, span: Span) -> Array:
    low, high = np.array(span)  # NumPy would round Python's floats to the type of x
    inside: Array = x[(x >= low) & (x <= high)]
    return inside


def generate_vectors(in_format: NumberFormat, width: int | None) -> Array:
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
    return in_format.round(np.concatenate([x, peaked, padded]))
