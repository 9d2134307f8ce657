"""Each error bound against mpmath. The true operands stand at the ends of their bounds, where errors peak."""

import itertools
import math
import operator
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest

from actcli.core.arithmetic.precision import Arithmetic
from actcli.core.arithmetic.wide import Wide, as_pair
from actcli.core.formula import bound_rules as rules
from actcli.core.formula.basis import BASIS
from actcli.core.formula.bound_rules import Bounded
from actcli.core.formula.bounded import CONSTANTS
from tests import reference

pytestmark = pytest.mark.parametrize("arithmetic", Arithmetic, ids=lambda each: each.name)

ROUNDING_OF_A_BOUND = 2.0**-48  # a bound is itself a float64, made by a few operations
BINARY = {
    "add": operator.add,
    "multiply": operator.mul,
    "divide": operator.truediv,
}


@pytest.fixture(autouse=True)
def precisely():
    with mp.workprec(300), np.errstate(all="ignore"):
        yield


@pytest.fixture
def count(thorough):
    return 5000 if thorough else 60


def spread(rng, count, low, high):
    """Both signs, and sizes from 10^low to 10^high."""
    return rng.choice([-1, 1], count) * 10 ** rng.uniform(low, high, count)


def inexact(x, bound, arithmetic):
    """An operand near x. In wide arithmetic it has a low part."""
    x = np.array(x, float)
    lo = np.spacing(x) * np.resize([0.3, -0.2, 0.45, -0.49], x.shape) * (abs(x) > 1e-280)
    return Bounded(arithmetic.lift(Wide(x, lo)), bound if bound is None else bound + 0 * x)


def exact(x, arithmetic):
    return Bounded(arithmetic.lift(x))


def at(array, index):
    return 0.0 if array is None else float(array[index] if np.ndim(array) else array)


def computed(a, index):
    return mp.fadd(*(at(part, index) for part in as_pair(a.y)), exact=True)


def extremes(a, index):
    return {mp.fadd(computed(a, index), side * at(a.bound, index), exact=True) for side in (-1, 0, 1)}


def slack(result, truth, *operands):
    """Assert that every finite bound holds, and give each as a multiple of the worst error under it."""
    ratios = []
    for index in range(np.size(result.size)):
        bound = at(result.bound, index)
        if at(result.undefined, index) or not math.isfinite(bound):
            ratios.append(math.inf)
            continue
        cases = itertools.product(*(extremes(each, index) for each in operands))
        error = max(abs(truth(*case) - computed(result, index)) for case in cases)
        given = [(float(computed(each, index)), at(each.bound, index)) for each in operands]
        assert error <= mp.mpf(bound) * (1 + ROUNDING_OF_A_BOUND), given
        ratios.append(float(bound / error) if error else math.inf if bound else 1.0)
    return np.array(ratios)


@pytest.mark.parametrize("name", BINARY)
def test_arithmetic_carries_the_errors_of_both_operands(name, arithmetic, count):
    """Either error may be the larger by far, and near enough to its value that their product counts."""
    rng = np.random.default_rng(0)
    a, b = (
        inexact(x, abs(x) * 10 ** rng.uniform(-9, -0.1, count), arithmetic)
        for x in spread(rng, (2, count), -3, 3)
    )
    assert slack(getattr(rules, name)(a, b, arithmetic), BINARY[name], a, b).max() < 1.001


@pytest.mark.parametrize("name", BINARY)
@pytest.mark.parametrize("sizes", [(-3, 3), (-323, -290), (-170, -140), (-300, 300)], ids=str)
def test_arithmetic_allows_for_its_own_rounding_and_underflow(name, sizes, arithmetic, count):
    rng = np.random.default_rng(1)
    x, y, usual = spread(rng, count, *sizes), spread(rng, count, *sizes), spread(rng, count, -3, 3)
    kinds = [exact(x, arithmetic), inexact(y, None, arithmetic), inexact(usual, None, arithmetic)]
    kinds += [
        exact(2.0**-40, arithmetic),
        exact(3.0, arithmetic),
        inexact(-x * (1 + 2.0**-50), None, arithmetic),
    ]
    for a, b in itertools.permutations(kinds, 2):
        result = getattr(rules, name)(a, b, arithmetic)
        with mp.workprec(2400):
            slack(result, BINARY[name], a, b)
        if sizes == (-3, 3) and result.bound is not None:
            unit = 2.0**-50 if arithmetic is Arithmetic.PLAIN else 2.0**-94
            assert np.all(result.bound <= unit * np.maximum(result.size, a.size + b.size))


@pytest.mark.parametrize("name", ["multiply", "divide"])
def test_an_operand_beside_the_largest_float(name, arithmetic):
    largest = np.finfo(float).max * np.array([1, 1 - 2.0**-30, 1 - 2.0**-20, -1])
    a, b = exact(np.full(4, 0.7 if name == "multiply" else 1e300), arithmetic), exact(largest, arithmetic)
    slack(getattr(rules, name)(a, b, arithmetic), BINARY[name], a, b)


@pytest.mark.parametrize("name", BINARY)
def test_an_overflow_is_never_trusted(name, arithmetic):
    other = {"add": 1e308, "multiply": 4.0, "divide": 0.25}[name]
    result = getattr(rules, name)(exact([1e308, 1.0], arithmetic), exact(other, arithmetic), arithmetic)
    assert not np.isfinite(result.bound[0])


def test_a_divisor_that_may_be_zero_is_never_trusted(arithmetic):
    b = inexact([1.0, -1.0, 0.0, 1.0], np.array([1.0, 2.0, 1e-30, 0.5]), arithmetic)
    assert np.isfinite(rules.divide(exact(1.0, arithmetic), b, arithmetic).bound).tolist() == [0, 0, 0, 1]


def test_a_zero_is_exact_only_if_its_cause_is(arithmetic):
    a, b = inexact([0.0, 0.0, 1e-200], np.array([0, 1e-250, 0]), arithmetic), exact(1e-200, arithmetic)
    assert (rules.multiply(a, b, arithmetic).bound == 0).tolist() == [True, False, False]
    assert (rules.multiply(b, a, arithmetic).bound == 0).tolist() == [True, False, False]
    assert (rules.divide(a, exact(1e200, arithmetic), arithmetic).bound == 0).tolist() == [True, False, False]


def test_negation_keeps_the_bound(arithmetic):
    a = inexact([1.5, -2.0], 1e-9, arithmetic)
    assert slack(rules.negate(a), operator.neg, a).max() < 1.001


@pytest.mark.parametrize("value", ["1/3", "0.1", "3", "-1e-320", "1e-400", "1e300", "pi", "e"])
def test_constants(value, arithmetic):
    result = rules.constant(CONSTANTS.get(value) or Fraction(value), arithmetic)
    true = {"pi": mp.pi, "e": mp.e}.get(value) or mp.mpf(value)
    slack(result, lambda: +true)
    assert at(result.bound, 0) <= abs(true) * 2.0**-51 + 1e-300
    assert (result.bound is None) == (value == "3")


def test_powers_carry_the_errors_of_base_and_exponent(arithmetic, count):
    rng = np.random.default_rng(2)
    base, exponent = abs(spread(rng, count, -3, 3)), spread(rng, count, -2, 1)
    a, b = (inexact(x, abs(x) * 10 ** rng.uniform(-12, -8, count), arithmetic) for x in (base, exponent))
    assert slack(rules.power(a, b, arithmetic), operator.pow, a, b).max() < 1.1


@pytest.mark.parametrize(
    ("base", "exponent", "verdict"),
    [
        ((-2, 0), (0.5, 1e-9), "undefined"),
        ((-2, 0), (3, 0), "in doubt"),
        ((-2, 0), (3 + 1e-10, 1e-9), "in doubt"),
        ((-1e-9, 2e-9), (0.5, 0), "in doubt"),
        ((0, 0), (0.5, 1e-9), "exactly 0"),
        ((0, 1e-30), (0.5, 0), "in doubt"),
        ((0, 0), (1e-10, 1e-9), "in doubt"),
        ((0, 0), (-0.5, 0), "in doubt"),
    ],
)
def test_powers_of_negative_numbers_and_zero(base, exponent, verdict, arithmetic):
    a, b = (inexact([x], bound, arithmetic) for x, bound in (base, exponent))
    assert verdict_on(rules.power(a, b, arithmetic)) == verdict


def verdict_on(result):
    if at(result.undefined, 0):
        return "undefined"
    if not math.isfinite(at(result.bound, 0)):
        return "in doubt"
    return "exactly 0" if at(result.bound, 0) == computed(result, 0) == 0 else "bounded"


def arguments(name, count):
    """Every scale, with more where functions bend and where they meet their limits or their domain's edge."""
    rng = np.random.default_rng(3)
    parts = [spread(rng, count, -9, 3.4), rng.uniform(-3, 3, count), rng.uniform(-45, 45, count), [0.0, 37.5]]
    x = np.concatenate(parts)
    if name == "log1p":
        return np.append(abs(x), 10 ** rng.uniform(-16, 0, count) - 1)
    return np.append(abs(x), 10 ** rng.uniform(-270, 300, count)) if name in ("log", "sqrt") else x


@pytest.mark.parametrize("name", BASIS)
def test_a_basic_function_allows_for_its_own_error(name, arithmetic, count):
    x = arguments(name, 2 * count)
    for a in (exact(x, arithmetic), inexact(x, None, arithmetic)):
        result = rules.apply_basic(BASIS[name], a, arithmetic)
        slack(result, reference.BASIS[name], a)
        assert np.mean(result.bound <= np.maximum(result.size, 1) * 2.0**-46) > 0.9


@pytest.mark.parametrize("name", BASIS)
@pytest.mark.parametrize("width", [2.0**-40, 2.0**-20.1])
def test_a_basic_function_carries_the_error_of_its_argument(name, width, arithmetic, count):
    x = arguments(name, count)
    room = x - BASIS[name].least if math.isfinite(BASIS[name].least) else np.maximum(abs(x), 1)
    a = inexact(x, room * width, arithmetic)
    ratios = slack(rules.apply_basic(BASIS[name], a, arithmetic), reference.BASIS[name], a)
    assert np.median(ratios[(abs(x) > 0.5) & (abs(x) < 2)]) < 4


@pytest.mark.parametrize("name", BASIS)
def test_a_wide_interval_holds_or_is_not_trusted(name, arithmetic, count):
    x = arguments(name, count // 2)
    a = inexact(x, np.maximum(abs(x), 1) * np.resize([2.0**-16, 2.0**-10, 2.0**-4, 0.9], x.shape), arithmetic)
    ratios = slack(rules.apply_basic(BASIS[name], a, arithmetic), reference.BASIS[name], a)
    assert np.isinf(ratios).any()


@pytest.mark.parametrize(
    ("name", "x", "bound", "verdict"),
    [
        ("log", -1e-9, 1e-10, "undefined"),
        ("log", -1e-9, 2e-9, "in doubt"),
        ("log", 1e-9, 2e-9, "in doubt"),
        ("log", 0, 0, "in doubt"),
        ("log1p", -1.1, 1e-9, "undefined"),
        ("log1p", -1 - 1e-10, 1e-9, "in doubt"),
        ("log1p", -0.9, 1e-9, "bounded"),
        ("sqrt", -1e-200, 0, "undefined"),
        ("sqrt", 0, 0, "exactly 0"),
        ("sqrt", 0, 1e-40, "in doubt"),
        ("tanh", 0, 0, "exactly 0"),
        ("exp", -800, 0, "bounded"),
    ],
)
def test_the_edges_of_domains(name, x, bound, verdict, arithmetic):
    assert verdict_on(rules.apply_basic(BASIS[name], inexact([x], bound, arithmetic), arithmetic)) == verdict


@pytest.mark.parametrize(
    "name", ["tanh", "sech2", "sigmoid", "exp", "expm1", "softplus", "erf", "erfc", "Phi", "phi"]
)
def test_a_function_of_an_overflowed_value_is_at_its_limit(name, arithmetic):
    huge = rules.apply_basic(BASIS["exp"], inexact([712.0], 1e-9, arithmetic), arithmetic)
    for sign, a in ((1, huge), (-1, rules.negate(huge))):
        result = rules.apply_basic(BASIS[name], a, arithmetic)
        if sign > 0 and name in ("exp", "expm1", "softplus"):
            assert verdict_on(result) == "in doubt"
        else:
            with mp.workprec(1000):
                true = reference.BASIS[name](sign * mp.mpf(1000))  # e^712 is nearer still to the limit
                assert abs(true - computed(result, 0)) <= result.bound[0] < 1e-200


def test_an_overflowed_divisor_outweighs_only_modest_numbers(arithmetic):
    huge = rules.apply_basic(BASIS["exp"], inexact([712.0] * 3, 1e-9, arithmetic), arithmetic)
    a = inexact([1e50, 1e300, 1.0], np.array([1e40, 0, 1e300]), arithmetic)
    quotient = rules.divide(a, huge, arithmetic)
    assert 1e50 / mp.exp(712) <= quotient.bound[0] < 1e-200
    assert not np.isfinite(quotient.bound[1:]).any()
    for sum_ in (rules.add(a, huge, arithmetic), rules.add(huge, rules.negate(a), arithmetic)):
        assert sum_.is_huge.tolist() == [True, False, False]
    assert not rules.apply_basic(BASIS["exp"], inexact([712.0], 100.0, arithmetic), arithmetic).is_huge[0]


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 0, 2), (0, 2, 2)], ids=["three pieces", "≤", "<"])
def test_a_branch_is_trusted_only_where_its_comparison_is_certain(order, arithmetic):
    gaps = np.array([-1, -1e-8, -1.5e-9, 0, 0, 1.5e-9, 1e-8, 1])
    bounds = np.array([1, 1, 1, 1, 0, 1, 1, 1]) * 1e-9
    left, right = Bounded(arithmetic.lift(2 + gaps), bounds), Bounded(arithmetic.lift(2 + 0 * gaps), bounds)
    every = [inexact([y] * 8, y * 1e-6, arithmetic) for y in (10.0, 20.0, 30.0)]
    pieces = [every[index] for index in order]
    result = rules.branch(rules.compare(left, right, arithmetic), pieces)
    ratios = slack(result, lambda a, b, *ys: ys[int(mp.sign(a - b)) + 1], left, right, *pieces)
    assert (ratios < 1.001).tolist() == [1, 1, 0, 0, 1, 0, 1, 1]


def test_a_branch_is_undefined_where_its_chosen_piece_certainly_is(arithmetic):
    left = inexact([-1.0, 1.0, -1e-10], 1e-9, arithmetic)
    missing, one = Bounded(arithmetic.lift([0.0] * 3), undefined=np.ones(3, bool)), exact(1.0, arithmetic)
    result = rules.branch(left, [missing, one, one])
    assert result.undefined.tolist() == [True, False, False]


@pytest.mark.parametrize("name", [*BINARY, "power"])
def test_an_undefined_operand_leaves_the_result_undefined(name, arithmetic):
    a, b = (Bounded(arithmetic.lift([2.0] * 3), undefined=np.arange(3) == index) for index in (0, 1))
    assert getattr(rules, name)(a, b, arithmetic).undefined.tolist() == [True, True, False]


def test_a_derivative_is_trusted_only_where_its_function_is(arithmetic):
    function = inexact([1.0, 1.0, 1.0], np.array([1e-9, np.inf, 0]), arithmetic)
    function.undefined = np.array([False, False, True])
    result = rules.restrict(inexact([5.0] * 3, 1e-12, arithmetic), function)
    assert (result.bound[:2].tolist(), result.undefined.tolist()) == ([1e-12, math.inf], [False, False, True])
