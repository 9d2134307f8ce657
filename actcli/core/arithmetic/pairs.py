"""Double-double arithmetic: a number is a pair of floats whose exact sum has about 32 digits.

Only operations that IEEE 754 defines exactly are used, so every processor gives the same bits.
A low part of None is zero, and saves work. Where a high part overflows, its low part is NaN; sums
and the final rounding drop such low parts, so infinities behave as they do in plain arithmetic.
"""

import math
from typing import Any

import numpy as np

from actcli.core.arithmetic.arrays import Part, is_traced, multiply_add, select, throughout

Pair = tuple[Part, Part | None]

ONE: Pair = (np.float64(1), None)
PI_DIGITS, PI_SCALE = 3141592653589793238462643383279502884197169399375105820974944, 10**60  # π as a ratio
LN2 = 6931471805599453094172321214581765680755, 10**40

# The bits that a function such as exp aims for: in plain float64, in pairs quickly, and in pairs to the full.
PLAIN_BITS, WIDE_BITS, FULL_BITS = 53, 72, 104

_TOP_26_BITS = np.int64(-1 << 27)
_HALF_OF_BIT_26 = np.int64(1 << 26)


def from_ratio(numerator: int, denominator: int) -> tuple[float, float]:
    hi = numerator / denominator
    top, bottom = hi.as_integer_ratio()
    return hi, (numerator * bottom - top * denominator) / (denominator * bottom)


def constant(numerator: int, denominator: int) -> tuple[Part, Part]:
    hi, lo = from_ratio(numerator, denominator)
    return np.float64(hi), np.float64(lo)


LN2_PAIR = constant(*LN2)


def head(a: Part) -> Part:
    """The leading 26 bits. Masking cannot overflow, as Veltkamp's splitting by 2^27 + 1 can."""
    return (a.view(np.int64) & _TOP_26_BITS).view(np.float64)


def finite_or_zero(lo: Part) -> Part:
    finite = np.isfinite(lo)
    return lo if throughout(finite) else np.where(finite, lo, 0.0)


def two_sum(a: Part, b: Part) -> tuple[Part, Part]:
    """Knuth's TwoSum: the rounded sum and its exact error, whichever operand is larger."""
    total = a + b
    b_share = total - a
    error = a - (total - b_share)
    error += b - b_share
    return total, error


def fast_two_sum(large: Part, small: Part) -> tuple[Part, Part]:
    """Dekker's Fast2Sum: the rounded sum and its exact error, given |large| ≥ |small|."""
    total = large + small
    error = large - total
    error += small
    return total, error


def two_product(a: Part, b: Part) -> tuple[Part, Part]:
    """The rounded product and its exact error: by a fused multiply-add, or else by Dekker's TwoProduct.

    Rounding b's head leaves it a 26-bit tail, so each partial product is exact.
    """
    product = a * b
    if is_traced(product) and product.can_fuse:
        return product, multiply_add(a, b, -product)
    a_head = head(a)
    b_head = head(b.view(np.int64) + _HALF_OF_BIT_26)
    a_tail, b_tail = a - a_head, b - b_head
    error = a_head * b_head
    error -= product
    error += a_tail * b_head
    error += a_head * b_tail
    error += a_tail * b_tail
    return product, error


def is_power_of_two(a: Pair) -> bool:
    return a[1] is None and a[0].ndim == 0 and abs(math.frexp(a[0])[0]) == 0.5


def scale(a: Pair, factor: Part) -> Pair:
    """Multiply by signs or powers of two, which is exact."""
    return a[0] * factor, None if a[1] is None else a[1] * factor


def ldexp(a: Pair, exponent: Part) -> Pair:
    return np.ldexp(a[0], exponent), None if a[1] is None else np.ldexp(a[1], exponent)


def negative(a: Pair) -> Pair:
    return scale(a, -1.0)


def absolute(a: Pair) -> Pair:
    return (np.abs(a[0]), None) if a[1] is None else scale(a, np.copysign(1.0, a[0]))


def add(a: Pair, b: Pair) -> Pair:
    total, error = two_sum(a[0], b[0])
    for lo in (a[1], b[1]):
        if lo is not None:
            error += lo
    return fast_two_sum(total, finite_or_zero(error))


def subtract(a: Pair, b: Pair) -> Pair:
    return add(a, negative(b))


def multiply(a: Pair, b: Pair) -> Pair:
    if a[0].ndim == 0:
        a, b = b, a
    if is_power_of_two(b):
        return scale(a, b[0])
    product, error = two_product(a[0], b[0])
    if a[1] is not None:
        error += a[1] * b[0]
    if b[1] is not None:
        error += a[0] * b[1]
    return product, error


def divide(a: Pair, b: Pair) -> Pair:
    if is_power_of_two(b):
        return a[0] / b[0], None if a[1] is None else a[1] / b[0]
    quotient = a[0] / b[0]
    product, error = multiply((quotient, None), b)
    remainder = a[0] - product
    if error is not None:  # a constant quotient that is a power of two has none
        remainder -= error
    if a[1] is not None:
        remainder += a[1]
    remainder /= b[0]
    return quotient, remainder


def is_exact_sum(a: Pair, b: Pair) -> Part:
    """Where `add` loses nothing."""
    error, is_exact = two_sum(a[0], b[0])[1], np.True_
    for lo in (a[1], b[1]):
        if lo is not None:
            error, lost = two_sum(error, lo)
            is_exact = is_exact & (lost == 0)
    return is_exact


def is_exact_product(a: Pair, b: Pair) -> Part:
    """Where `multiply` loses nothing, unless its result is near to underflow."""
    error, is_exact = two_product(a[0], b[0])[1], np.True_
    for lo, other in ((a[1], b), (b[1], a)):
        if lo is not None:
            cross, lost = two_product(lo, other[0])
            is_kept = (lost == 0) & (two_sum(error, cross)[1] == 0) & (abs(cross) > 2.0**-900)
            is_exact = is_exact & ((lo == 0) | (is_kept if other[1] is None else is_kept & (other[1] == 0)))
    return is_exact


def is_exact_quotient(a: Pair, b: Pair, quotient: Pair) -> Part:
    product = negative(multiply(quotient, b))
    return is_exact_product(quotient, b) & is_exact_sum(a, product) & (add(a, product)[0] == 0)


def sqrt(a: Pair) -> Pair:
    root = np.sqrt(a[0])
    return root, finite_or_zero(subtract(a, two_product(root, root))[0] / (2 * root))  # which is 0/0 at 0


def greater(a: Pair, b: Pair) -> Part:
    exact = a[1] is None and b[1] is None
    against_zero = any(lo is None and hi.ndim == 0 and hi == 0 for hi, lo in (a, b))
    return a[0] > b[0] if exact or against_zero else subtract(a, b)[0] > 0


def where(condition: Part, a: Pair, b: Pair) -> Pair:
    hi = select(condition, a[0], b[0])
    if a[1] is None and b[1] is None:
        return hi, None
    return hi, select(condition, 0.0 if a[1] is None else a[1], 0.0 if b[1] is None else b[1])


def index(a: Pair, key: Any) -> Pair:
    return a[0][key], None if a[1] is None else a[1][key]


def total(a: Pair) -> Pair:
    """Pairwise summation along the last axis, which is kept with length 1."""
    odd_ones = []
    while (length := a[0].shape[-1]) > 1:
        half = length // 2
        if length % 2:
            odd_ones.append(index(a, np.s_[..., -1:]))
        a = add(index(a, np.s_[..., :half]), index(a, np.s_[..., half : 2 * half]))
    for odd_one in odd_ones:
        a = add(a, odd_one)
    return a


def nearest(a: Pair) -> Part:
    """The nearest float64. A result that underflowed keeps its sign."""
    return a[0] if a[1] is None else np.copysign(a[0] + finite_or_zero(a[1]), a[0])


def round_to_odd(a: Pair) -> Part:
    """Round to odd: an inexact result ends in a 1 bit, so a narrower format never sees a false tie."""
    rounded = nearest(a)
    if a[1] is None:
        return rounded
    error = finite_or_zero((a[0] - rounded) + a[1])
    inexact = (error != 0) & (rounded != 0)
    rounded_away = inexact & (np.signbit(error) != np.signbit(rounded))
    return ((rounded.view(np.int64) - rounded_away) | inexact).view(np.float64)
