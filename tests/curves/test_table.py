import json
from decimal import Decimal

import numpy as np
import pytest


@pytest.mark.parametrize(
    ("options", "start", "step", "count"),
    [
        ("", "-5", "1", 11),
        ("--range -3:3 --step 0.1", "-3", "0.1", 61),
        ("--range 0:1 --step 0.3", "0", "0.3", 4),
        ("--range -1:1 -n 21", "-1", "0.1", 21),
        ("--range 2:2", "2", "1", 1),
        ("--range 1e-30:1e-29 --step 1e-30", "1e-30", "1e-30", 10),
        ("--range -1e308:1e308 -n 5", "-1e308", "5e307", 5),
    ],
)
def test_grids_are_exact_decimals(act, options, start, step, count):
    x = [row[0] for row in act(f"table relu {options} --format plain").rows]
    assert x == [float(Decimal(start) + i * Decimal(step)) for i in range(count)]


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("relu --range 5:-5", "backward"),
        ("relu --range 5", "A:B"),
        ("relu --range 0:inf", "finite"),
        ("relu --step 0", "above 0"),
        ("relu --step 1e-300", "10,000,000"),
        ("relu --step 1 -n 3", "do not go together"),
        ("softmax", "whole vector"),
        ("relu --all", "f16"),
    ],
)
def test_refusals(act, options, word):
    assert act(f"table {options}").refused(word)


def test_formats(act):
    line = "table relu2 --deriv --deriv2 --range 0:3 -n 2"
    assert act(f"{line} --format csv").out == "x,relu2,relu2',relu2''\n0.0,0.0,0.0,0.0\n3.0,9.0,6.0,2.0\n"
    assert json.loads(act(f"{line} --format json").out)[1] == {"x": 3, "relu2": 9, "relu2'": 6, "relu2''": 2}
    assert act(f"{line} --format markdown").out.splitlines()[-1] == "| 3 | 9 | 6 | 2 |"
    assert act(line).out.splitlines()[-1].split() == ["3", "9", "6", "2"]
    assert len(act("table relu -n 1001").rows) == 1001


def test_list(act):
    rows = json.loads(act("list --format json").out)
    assert len(rows) == 46
    assert all(row["name"] in act("list", encoding="ascii").out for row in rows[::9])


@pytest.mark.parametrize(("dtype", "count"), [("f16", 63488), ("bf16", 65280)])
def test_golden_files_read_back_with_numpy_alone(act, dtype, count):
    for suffix in ("npz", "csv", "bin"):
        assert act(f"table relu --dtype {dtype} --all -o golden.{suffix}").status == 0
    with np.load("golden.npz") as golden:
        x, y = golden["x"], golden["y"]
    assert len(set(x.tolist())) == count - 1  # both zeros are there
    assert np.array_equal(y, np.maximum(x, 0))
    bits = np.fromfile("golden.bin", "<u2").reshape(-1, 2)
    raw = bits.view(np.float16) if dtype == "f16" else (bits.astype(np.uint32) << 16).view(np.float32)
    for table in (raw, np.loadtxt("golden.csv", delimiter=",", skiprows=1)):
        assert np.array_equal(table, np.column_stack([x, y]))
