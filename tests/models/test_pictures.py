"""What the pictures of model output show."""

from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "line",
    [
        "softmax",
        "softmax --row 0 --deriv --top-k 1",
        "diff a a",
        "calibrate --target 0,0,1",
        "compare relu gelu -i a",
    ],
)
def test_pictures(act, line):
    Path("a").write_text(text := "1 2\n3 -1\n0 4\n")
    assert act(f"{line} -o a.png", text).status == 0
    assert Path("a.png").stat().st_size > 10_000
