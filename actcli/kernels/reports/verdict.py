"""A kernel check's findings in sentences. The last is the verdict."""

from collections.abc import Iterator

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.integer_formats import IntegerFormat
from actcli.core.arithmetic.number_formats import BFLOAT16
from actcli.core.functions.catalogue import AnyFunction
from actcli.core.vector_function import VectorFunction
from actcli.errors import format_count
from actcli.kernels.diagnosis import Cause, likely_causes, past_the_range
from actcli.kernels.judge import Judge
from actcli.kernels.tally import Tally
from actcli.phrases import at_most, number

# Where the failures of each cause are, and what to make of that.
_CAUSES = {
    "special": ("at infinite or NaN inputs", "{leave_out}"),
    "subnormal": ("where the result is subnormal", "{flush}"),
    "tail": (
        "at x {beyond} {x}, where it gives 0, infinity or NaN",
        "An overflow or a cut-off is the likely cause.",
    ),
    "root": ("beside the root at x = {x}", "Terms cancel there, so a small error is many ULPs."),
}


def findings(
    tally: Tally, judge: Judge, function: AnyFunction | None, order: int, was_rounded: bool
) -> Iterator[str]:
    """The function's derivative of that order gives the true values. It is None if they have factors too."""
    if order and isinstance(function, Activation):
        function = Activation(name=function.label, definition=function.expression.differentiate(order).root)
    if tally.row_sums:
        yield "Rows sum to between {} and {}.".format(*(number(each, 9) for each in tally.row_sums))
    if tally.overflows:
        ways = " and ".join(
            f"{way} for {format_count(count, 'value')}" for way, count in tally.overflows.items()
        )
        yield f"Where the true value overflows {judge.out_format.name}, the kernel {ways}."
    if tally.truncation:
        yield f"The results look truncated {tally.truncation}, rather than rounded to the nearest."
    for got, end in past_the_range(tally, judge, function):
        yield f"A result of {number(got, 9)} is outside the function's range, which ends at {number(end, 9)}."
    if tally.over:
        yield from _about_failures(tally, judge, function, was_rounded)
        share = f"{tally.over:,} of {format_count(tally.count, 'value')}"
        yield f"FAIL: {share} off by more than {_bound(judge)}."
    else:
        yield f"PASS: no value of {tally.count:,} is off by more than {_bound(judge)}."


def _bound(judge: Judge) -> str:
    allowed = judge.tolerance
    bound = f"{allowed.ulps:g} ULP" + (" and the allowance for its sum" if allowed.allows_for_sums else "")
    others = {f"{allowed.absolute:g}": allowed.absolute, f"{allowed.relative:g} of itself": allowed.relative}
    terms = " + ".join(text for text, size in others.items() if size)
    return f"{bound} and {terms}" if terms else bound


def _about_failures(
    tally: Tally, judge: Judge, function: AnyFunction | None, was_rounded: bool
) -> Iterator[str]:
    if was_rounded:
        yield f"The f64 inputs were rounded to {judge.in_format.name}, as a kernel in that format sees them."
    shown = np.concatenate([tally.worst_over.x, tally.worst_over.got])
    is_widespread = 100 < tally.count < 10 * tally.profile.over
    if judge.out_format.bits == 32 and is_widespread and np.array_equal(BFLOAT16.round(shown), shown):
        yield "These values all fit bf16. If that is the kernel's format, say --dtype bf16."
    if tally.mismatches:
        count = format_count(tally.mismatches, "finite input")
        yield f"At {count}, the result is NaN or infinite where the truth is not, or the reverse."
    takes_vectors = isinstance(function, VectorFunction)
    has_integers = any(isinstance(each, IntegerFormat) for each in (judge.in_format, judge.out_format))
    located = function if isinstance(function, Activation) and not has_integers else None
    yield from (
        _in_words(cause, tally, judge, takes_vectors) for cause in likely_causes(tally, judge, located)
    )
    special = [float(each.worst.absolute[0]) for each in tally.special.values() if each.over]
    if not tally.mismatches and (atol := max([tally.least_atol, *special])) < np.inf:
        yield f"It would pass with --atol {at_most(atol * (1 + 2.0**-50), 3)}."


def _in_words(cause: Cause, tally: Tally, judge: Judge, takes_vectors: bool) -> str:
    worst, (place, meaning) = tally.worst_over, _CAUSES[cause.kind]
    is_flushed = not judge.tolerance.flushes and (abs(worst.got - worst.true) <= abs(worst.true)).all()
    parts = {
        "x": number(cause.x, 4),
        "beyond": "≥" if cause.x > 0 else "≤",
        "leave_out": "If the kernel never gets those, leave them out with --range." * (not takes_vectors),
        "flush": "If the hardware flushes those to 0, say --ftz." * bool(is_flushed),
    }
    some = "One failure is" if cause.count_over == 1 else f"{cause.count_over:,} failures are"
    opening = "It fails only" if cause.count_over == tally.over else some
    return f"{opening} {place}. {meaning}".format(**parts).strip()
