"""The number formats that kernels' data comes in."""

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file

from actcli.core.arithmetic.number_formats import parse_format


@pytest.mark.parametrize(("factor", "status"), [(1, 0), (2, 1)])
def test_signed_integers_are_bit_patterns(act, factor, status):
    x = np.linspace(-4, 4, 99).astype(ml_dtypes.bfloat16)
    np.savez(
        "a.npz",
        x=x.view("i2"),
        y=(np.maximum(x, 0) * factor).astype(x.dtype).view("i2"),
        floats=x.astype("f4"),
    )
    assert act("check relu -i a.npz:x --got a.npz:y --dtype bf16").status == status
    assert act("check relu -i a.npz:x --got a.npz:y").refused("--dtype")
    assert act("check identity -i a.npz:x --got a.npz:floats --dtype bf16").refused("signed")


def test_inputs_of_a_wider_format(act):
    x = np.linspace(-9, 9, 4001, dtype="f4")
    np.savez("a.npz", x=x, y=np.exp(x.astype("f8")).astype("f2"))
    line = "check exp -i a.npz:x --got a.npz:y --max-ulp 0.5"
    assert act(line).refused("--in-dtype f32", "--in-dtype f16")
    assert [act(f"{line} --in-dtype {name}").status for name in ("f32", "f16")] == [0, 1]


def test_factors_keep_their_own_format(act):
    np.savez("a.npz", x=np.float16([1]), t=np.float32([1.0004]))
    assert (
        act("check identity -i a.npz:x --times a.npz:t --got a.npz:t --in-dtype f16 --max-ulp 0").status == 0
    )


@pytest.mark.parametrize(
    ("name", "dtype"), [("e4m3", ml_dtypes.float8_e4m3fn), ("e5m2", ml_dtypes.float8_e5m2)]
)
def test_fp8_agrees_with_ml_dtypes(act, name, dtype):
    ours, patterns = parse_format(name), np.arange(256, dtype=np.uint8)
    values = patterns.view(dtype).astype(np.float32)
    np.testing.assert_array_equal(ours.from_bits(patterns), values)
    assert (ours.to_bits(values) == patterns)[~np.isnan(values)].all()
    finite = np.sort(values[np.isfinite(values)])
    assert ours.every_finite().tolist() == finite.tolist()
    ties = (finite[1:] + finite[:-1]) / 2
    x = np.concatenate([ties, np.nextafter(ties, np.float32(1e9)), np.nextafter(ties, np.float32(-1e9))])
    assert ours.round(x).tolist() == x.astype(dtype).astype(float).tolist()
    assert act(f"eval identity 1e9 --dtype {name}").rows == [[448 if name == "e4m3" else np.inf]]
    save_file({"x": finite.astype(dtype)}, "a.safetensors")
    assert act("eval identity -i a.safetensors").rows == [finite.tolist()]


def test_a_signalling_nan_raises_no_warning(act):
    np.array([0x7F800001, 0], "<u4").tofile("x.bin")
    assert act("check identity -i x.bin --got x.bin --dtype f32").status == 0
    assert act("eval gelu -i x.bin --dtype f32").out == "nan 0.0\n"
    assert act("softmax -i x.bin --dtype f32 --stats").status == 0
