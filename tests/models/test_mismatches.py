"""Inputs that fit together badly, and kernels that only some rows expose."""

import json
import math
import sys
from pathlib import Path

import numpy as np
import pytest

KERNEL = """
import sys, numpy as np
np.seterr(all="ignore")
x = np.frombuffer(sys.stdin.buffer.read(), np.float32).reshape(-1, {width})
e = np.exp(x - {peak})
sys.stdout.buffer.write(np.float32(e / {total}).tobytes())
"""
PEAK, TOTAL = "x.max(1, keepdims=True)", "e.sum(1, keepdims=True)"


@pytest.mark.parametrize(
    ("width", "peak", "total", "status"),
    [
        (1024, PEAK, TOTAL, 0),
        (1024, "x[:, -32:].max(1, keepdims=True)", TOTAL, 1),
        (1024, "x[:, :-1].max(1, keepdims=True)", TOTAL, 1),
        (50257, PEAK, "e[:, :-1].sum(1, keepdims=True)", 1),
        (64, PEAK, TOTAL + " + 0 * x[:, :1]", 1),  # as a running maximum that starts at -inf does
    ],
)
def test_telling_rows_expose_a_wrong_maximum_or_sum(act, width, peak, total, status):
    Path("k.py").write_text(KERNEL.format(width=width, peak=peak, total=total))
    assert act(f"check softmax --dtype f32 --width {width} --run '{sys.executable} k.py'").status == status


@pytest.mark.parametrize("logits", ["1 2 3 -1e9", "-1e9 -1e9 -1e9 -1e9"])
def test_a_mask_buys_no_allowance(act, logits):
    x = np.float32(logits.split())
    e = np.exp((x - x.max()) / np.float32(0.7))
    np.savez("a.npz", x=x, good=e / e.sum(), bad=e / e.sum() * np.float32(1.01))
    assert [act(f"check softmax:0.7 -i a.npz:x --got a.npz:{y}").status for y in ("good", "bad")] == [0, 1]


def test_factors_keep_their_own_format(act):
    np.savez("a.npz", x=np.float16([1]), t=np.float32([1.0004]))
    assert (
        act("check identity -i a.npz:x --times a.npz:t --got a.npz:t --in-dtype f16 --max-ulp 0").status == 0
    )


def test_a_stream_of_several_choices_is_divided_by_index(act):
    pieces = [(0, -1), (1, -3), (0, -1)]
    chunks = [
        {"choices": [{"index": at, "logprobs": {"content": [{"token": "a", "logprob": y}]}}]}
        for at, y in pieces
    ]
    Path("s.txt").write_text("".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks))
    for choice, expected in enumerate(["2 1.0", "1 3.0"]):
        assert act(f"logprobs -i s.txt:choices.{choice} --summary --format plain").out.startswith(expected)
    assert act("logprobs -i s.txt:choices.2").refused("no choice 2")


def test_rows_in_another_order_are_refused(act):
    Path("a.csv").write_text("file,no,yes\na.jpg,5,0\nb.jpg,0,5\n")
    Path("b.csv").write_text("file,no,yes\nb.jpg,0,5\na.jpg,5,0\n")
    Path("t.csv").write_text("file,label\nb.jpg,yes\na.jpg,no\n")
    for line in (
        "diff a.csv b.csv",
        "softmax -i a.csv --target t.csv:label",
        "calibrate -i a.csv --target t.csv:label",
    ):
        assert act(line).refused("'a.jpg' in different rows")
    assert act("softmax -i b.csv --target t.csv:label").status == 0


def test_one_logit_to_a_row_is_a_binary_classifier(act):
    np.savez("z.npz", a=[[5.0], [-5.0]], b=[[-5.0], [5.0]])
    (row,) = json.loads(act("diff z.npz:a z.npz:b --summary --format json").out)
    assert row["mean_kl"] == pytest.approx(5 * math.tanh(2.5))


def test_a_column_of_predictions_is_no_class(act):
    Path("a.csv").write_text("a,b,y_true,y_pred\n3,0,0,0\n0,2,0,1\n")
    assert act("calibrate -i a.csv --target a.csv:y_true").refused("y_pred")


def test_whole_distributions_have_no_perplexity(act):
    np.save("a.npy", np.log([[0.5, 0.25, 0.25], [0.1, 0.2, 0.7]]))
    assert act("logprobs -i a.npy").refused("--target")
