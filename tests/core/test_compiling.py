"""The tracer, its loops, and when they are compiled. NumPy, mpmath and exact sums are the references."""

import math
import mmap
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest

from actcli.core import get, sigmoid
from actcli.core.arithmetic.arrays import look_up
from actcli.core.arithmetic.wide import Wide, as_pair
from actcli.core.compiling import loops, payoff
from actcli.core.compiling.compounds import COMPOUNDS
from actcli.core.compiling.instructions import INSTRUCTIONS
from actcli.core.compiling.loops import Loop
from actcli.core.compiling.workload import Workload
from tests import reference

pytest.importorskip("llvmlite")

SIZES = [0.0, 5e-324, 1e-310, 2.3e-308, 1e-20, 0.5, 1.0, 1.5, 2.5, 3.0, 1e17, 1.7e308, math.inf, math.nan]
FLOATS = np.array([sign * size for size in SIZES for sign in (1, -1)])
OPERANDS = {"f": FLOATS, "i": np.array([-(2.0**31) + 1, -7, -1, 0, 1, 5, 20]), "b": np.array([0.0, 1.0])}
ROUNDED = {np.exp: "exp", np.expm1: "expm1", np.log: "log", np.log1p: "log1p", np.tanh: "tanh"}
ROUNDED |= {np.arctan: "atan", np.sin: "sin", np.cos: "cos"}


@pytest.fixture(autouse=True)
def quietly():
    with np.errstate(all="ignore"):
        yield


@pytest.fixture
def compiled(monkeypatch):
    """The kernels that are made from now on."""
    from actcli.core.compiling import machine

    made, kernel = [], machine.Kernel
    monkeypatch.setattr(machine, "Kernel", lambda *args: made.append(kernel(*args)) or made[-1])
    return made


def assert_same_bits(got, expected):
    np.testing.assert_array_equal(got, expected, strict=True)
    if got.dtype.kind == "f":
        np.testing.assert_array_equal(np.signbit(got) | np.isnan(got), np.signbit(expected) | np.isnan(got))


def operation(ufunc, kind, *operands):
    typed = [
        each if kind == "f" else each != 0 if kind == "b" else each.astype(np.int32) for each in operands
    ]
    if ufunc in (np.left_shift, np.right_shift):
        typed[1] = typed[1] & 7
    if ufunc is np.ldexp:  # whose operand is near 1 wherever we use it
        typed = [
            np.copysign(1.75, typed[0]),
            np.fmax(np.minimum(typed[1] * 700, 3000), -3000).astype(np.int32),
        ]
    result = ufunc(*typed)
    if ufunc in (np.minimum, np.maximum, np.fmax) and kind == "f":  # NumPy leaves open which zero it gives
        result = result + 0.0
    return result if ufunc.nout > 1 else [result]


@pytest.mark.parametrize(
    ("ufunc", "kind"), [key for key in INSTRUCTIONS | COMPOUNDS if key[0] not in ROUNDED], ids=str
)
def test_each_exact_operation_gives_what_numpy_does(ufunc, kind, take_route):
    operands = [each.reshape(1, -1) for each in np.meshgrid(*[OPERANDS[kind]] * ufunc.nin)]
    take_route("compiled")
    for got, expected in zip(
        Loop(operation, ufunc, kind).map(*operands), operation(ufunc, kind, *operands), strict=True
    ):
        assert_same_bits(got, expected)


@pytest.mark.parametrize("ufunc", ROUNDED, ids=ROUNDED.get)
@pytest.mark.parametrize("route", ["compiled", "without fma"])
def test_each_plain_function_is_within_4_ulp(ufunc, route, take_route, thorough):
    rng, count = np.random.default_rng(0), 10_000 if thorough else 100
    x = [rng.uniform(-1, 3, count), rng.uniform(-745, 710, count), rng.normal(size=count) * 10 ** rng.uniform(-20, 1, count)]  # fmt: skip
    x = np.concatenate([*x, [709.7, -0.9999999999, 1e-310]])
    take_route(route)
    (y,) = Loop(operation, ufunc, "f").map(x[None])
    with mp.workprec(120):
        true = [getattr(mp, ROUNDED[ufunc])(each) for each in x.tolist()]
        assert max(reference.ulp_error(got, mp.nan if each.imag else each) for got, each in zip(y[0], true, strict=True)) <= 4  # fmt: skip
    special = np.array([[0.0, -0.0, math.inf, -math.inf, math.nan]])
    assert_same_bits(Loop(operation, ufunc, "f").map(special)[0], ufunc(special))


def entries(rows, index):
    return look_up(np.arange(rows * 5.0).reshape(rows, 5), index.astype(np.int32))


@pytest.mark.parametrize("rows", [1, 2, 3, 8])
def test_a_look_up_never_leaves_its_table(rows, take_route):
    take_route("compiled")
    found = Loop(entries, rows).map(np.array([[4, 0, 3, 1, 2, 2, 0, 4, 1, 5, -1, 2e9, 1e300, math.nan]]))
    for row, got in enumerate(found):
        assert got[0, :9].tolist() == [5 * row + each for each in (4, 0, 3, 1, 2, 2, 0, 4, 1)]
        assert set(got[0].tolist()) <= set(range(5 * row, 5 * row + 5))


def test_a_body_that_branches_on_its_values_is_refused(take_route):
    take_route("compiled")
    with pytest.raises(TypeError, match="cannot branch"):
        Loop(lambda x: [x if x > 0 else -x]).map(np.ones((1, 1)))


def mixture(x, column, row):
    return [x * column + row, x > row]


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("dtype", ["f8", "f4", "f2", ">f8", "i8", "i1"])
def test_operands_of_every_shape_and_stride(dtype, monkeypatch):
    monkeypatch.setattr(loops, "_KERNEL_BLOCK", 50)
    monkeypatch.setattr(loops, "BLOCK", 50)
    whole = np.random.default_rng(0).integers(-99, 99, (40, 240)).astype(dtype)
    views = [whole[:rows, :columns] for rows in (0, 1, 3, 40) for columns in (0, 1, 7, 8, 9, 16, 17, 101)]
    for x in [*views, whole[::-3, ::2], whole.T[:20], np.asfortranarray(whole[:, :3])]:
        column, row = np.arange(len(x) + 0.0)[:, None], np.arange(x.shape[1] + 0.0)[None]
        expected = mixture(x.astype(float), column, row)
        for got, true in zip(Loop(mixture).map(x, column, row), expected, strict=True):
            np.testing.assert_array_equal(got, true, strict=True)
        for got, true in zip(Loop(mixture).sum(x, column, row), expected, strict=True) if x.size else ():
            np.testing.assert_array_equal(as_pair(got)[0], true.sum(axis=1, keepdims=True))


def test_the_end_of_a_row_is_never_read_past(take_route):
    """The page after the values is unmapped, so a whole vector's load there would end the process."""
    import ctypes

    pages = mmap.mmap(-1, 2 * mmap.PAGESIZE)
    x = np.frombuffer(pages, count=mmap.PAGESIZE // 8)
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(x.ctypes.data + x.nbytes), mmap.PAGESIZE, 0) == 0
    take_route("compiled")
    assert [sigmoid(x[-count:]).tolist() for count in (1, 9)] == [[0.5], [0.5] * 9]


def plain_and_wide(hi, lo):
    return [hi, Wide(hi, lo)]


def test_compiled_sums_are_compensated_and_the_same_on_every_processor(take_route):
    hi = np.append(1.0, np.full(100_002, 0.1 * 2.0**-20))[None]
    lo, found = hi * 2.0**-55, []
    for route in ("compiled", "without fma"):
        take_route(route)
        sums = Loop(plain_and_wide).sum(hi, lo)
        found.append([sum(Fraction(part.item()) for part in each.pair) for each in sums])
    true = 1 + 100_002 * Fraction(hi[0, 1])
    most_error = (hi.size / 8 * 2.0**-53) ** 2  # of eight lanes, by Ogita, Rump and Oishi (2005)
    assert found[0] == found[1]
    assert abs(found[0][0] - true) < most_error
    assert abs(found[0][1] - true * (1 + Fraction(2) ** -55)) < most_error


def test_a_loop_is_compiled_once_its_work_has_paid(compiled):
    function, x = get("x*sigmoid(0.123*x)"), np.zeros(50_000)
    counts = [(function(x), len(compiled))[1] for _ in range(60)]
    assert (counts[4], counts[-1]) == (0, 1)


def test_a_job_of_known_size_takes_one_route_throughout(compiled):
    x = np.zeros(100_000)
    with Workload(len(x), is_known=True).expected():
        for _ in range(30):
            get("x*sigmoid(0.124*x)")(x)
    assert not compiled
    with Workload(10**8, is_known=True).expected():
        get("x*sigmoid(0.124*x)")(x[:1])
    assert len(compiled) == 1


def test_kernels_are_reused_and_only_so_many_are_kept(compiled, monkeypatch):
    monkeypatch.setattr(payoff, "break_even", lambda _: 0)
    payoff._record_of.cache_clear()
    for slope in [*range(2, 72), 71, 2]:
        assert get("leaky_relu")(-1.0, alpha=slope) == -slope
    assert (len(compiled), payoff._record_of.cache_info().currsize) == (71, 64)
    payoff._record_of.cache_clear()


def loads_llvm(shell, command):
    done = shell(command.replace("act ", "python -X importtime -m actcli "))
    assert done.status == 0, done.err[-300:]
    return "llvmlite" in done.err


def test_only_long_inputs_load_llvm(shell, tmp_path):
    np.save(tmp_path / "long.npy", np.linspace(-9, 9, 2_000_000))
    assert not loads_llvm(shell, "seq 50000 | act eval gelu")
    assert not loads_llvm(shell, "act info 'x*erf(softplus(x))'")
    assert loads_llvm(shell, "act eval gelu -i long.npy -o y.npy")
    assert loads_llvm(shell, "yes 0.5 | head -2000000 | act eval gelu > /dev/null")


@pytest.mark.parametrize("stand_in", ["raise ImportError", "raise OSError", "llvm_version_info = (14, 0, 6)"])
def test_without_a_usable_llvmlite_the_results_are_the_same(shell, tmp_path, stand_in):
    (tmp_path / "llvmlite").mkdir()
    (tmp_path / "llvmlite/__init__.py").touch()
    (tmp_path / "llvmlite/binding.py").write_text(f"open('was_tried', 'w').close()\n{stand_in}")
    np.save(tmp_path / "x.npy", x := np.linspace(-9, 9, 1_100_001))
    done = shell("PYTHONPATH=. act eval gelu -i x.npy -o y.npy")
    assert (done.status, done.err, (tmp_path / "was_tried").exists()) == (0, "", True)
    assert_same_bits(np.load(tmp_path / "y.npy"), get("gelu")(x))
