import io
import json
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file

CUBE = np.arange(24).reshape(2, 3, 4) - 5


@pytest.mark.parametrize(
    "array",
    [
        *(CUBE.astype(dtype) for dtype in ("f8", "f4", "f2", ">f8", ">f4", "i1", ">i4")),
        CUBE > 0,
        np.asfortranarray(CUBE / 4),
        np.array(2.5),
        *map(np.empty, [(0,), (0, 3), (3, 0), (2, 0, 3)]),
    ],
    ids=lambda array: f"{array.dtype.str}{array.shape}",
)
def test_arrays_keep_their_shape(act, array):
    np.save("in.npy", array)
    assert act("eval identity -i in.npy -o out.npy").status == 0
    result = np.load("out.npy")
    assert (result.shape, result.tolist()) == (array.shape, array.tolist())
    assert result.dtype == (np.float32 if array.dtype.char in "fe" else np.float64)
    assert json.loads(act("eval identity -i in.npy --format json").out) == array.tolist()
    assert act("softmax -i in.npy -o out.npy").status == 0
    assert np.load("out.npy").shape == array.shape


@pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, np.float16, np.float32, np.int64])
def test_safetensors(act, dtype):
    save_file({"a:b": CUBE.astype(dtype), "other": np.zeros(1)}, "m.safetensors", metadata={"by": "a test"})
    assert act("eval identity -i m.safetensors:a:b").rows == CUBE.reshape(6, 4).tolist()
    assert act("eval identity -i m.safetensors").refused("'a:b'", "'other'")
    assert act("eval identity -i m.safetensors:othr").refused("Did you mean 'other'")


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz(act, save):
    save("a.npz", small=CUBE, large=np.arange(2_200_000.0).reshape(-1, 2))
    assert act("eval identity -i a.npz:small").rows == CUBE.reshape(6, 4).tolist()
    assert (
        act("softmax -i a.npz:large --row -1 --show 1 --format csv")
        .out.split("\n")[1]
        .startswith("1,1,,2199999.0")
    )


def test_raw_files_need_a_format(act):
    np.array([1, -2], ml_dtypes.bfloat16).tofile("a.bin")
    assert act("eval identity -i a.bin --dtype bf16").rows == [[1, -2]]
    assert act("eval identity -i a.bin").refused("--dtype")
    assert act("eval identity -i a.bin --dtype f64").refused("4 bytes")


def test_binary_on_stdin(act):
    file = io.BytesIO()
    np.save(file, [1.0, -1.0])
    assert act("eval relu", file.getvalue()).rows == [[1, 0]]


@pytest.mark.parametrize(
    ("array", "words"), [(np.array([{}]), "pickle"), (np.array([1j]), "complex"), (np.array(["1"]), "<U1")]
)
def test_arrays_of_other_things_are_refused(act, array, words):
    np.save("a.npy", array)
    assert act("eval relu -i a.npy").refused("a.npy", words)


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.safetensors"])
@pytest.mark.parametrize("kept", [0, 20, -1])
def test_cut_off_files_are_refused(act, name, kept):
    np.save("a.npy", CUBE)
    np.savez("a.npz", CUBE)
    save_file({"x": CUBE}, "a.safetensors")
    Path(name).write_bytes(Path(name).read_bytes()[:kept])
    assert act(f"eval relu -i {name}").refused(name, "cut off")


@pytest.mark.parametrize("axis", [0, 1, 2, -2])
@pytest.mark.parametrize("name", ["a.npy", "a.json"])
def test_axis(act, axis, name):
    np.save("a.npy", CUBE / 4)
    Path("a.json").write_text(json.dumps((CUBE / 4).tolist()))
    assert act(f"softmax -i {name} --axis {axis} -o out.npy").status == 0
    weights = np.exp(CUBE / 4)
    np.testing.assert_allclose(np.load("out.npy"), weights / weights.sum(axis, keepdims=True), rtol=1e-15)
    assert act(f"softmax -i {name} --axis 3").refused("out of range")


def test_a_vector_past_the_limit_is_refused(act):
    np.lib.format.open_memmap("long.npy", "w+", np.int8, (10**8 + 1,)).flush()
    assert act("softmax -i long.npy").refused("100,000,000")
    assert act("softmax -i long.npy --stats").refused("100,000,000")
    assert act("eval relu -i long.npy").refused("100,000,000")


@pytest.mark.parametrize(
    ("stored", "dtype"), [(np.array([0x3E00], ">u2"), "f16"), (np.array([0x3FC0], "<u2").view("V2"), "bf16")]
)
def test_bit_patterns_in_any_wrapping(act, stored, dtype):
    np.save("a.npy", stored)
    assert act(f"eval identity -i a.npy --dtype {dtype}").rows == [[1.5]]


@pytest.mark.skipif(np.finfo(np.longdouble).maxexp <= 1024, reason="long double is double here")
def test_a_long_double_past_float64_is_refused(act):
    np.save("a.npy", np.array([1e308], np.longdouble) * 10)
    assert act("eval identity -i a.npy").refused("too large")
