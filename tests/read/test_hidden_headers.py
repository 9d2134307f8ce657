"""Headers that look like data, as pandas, R, Octave and libtorch write them."""

import numpy as np
import pytest

from actcli.errors import ActError
from tests.read.reading import read, values

R_VECTOR = "       1        2        3 \n2.083333 2.916667 4.583333 \n"
R_WRAPPED = "         1          2 \n-0.8571429 -0.7142857 \n         3          4 \n 0.1428571  0.2857143 \n"


def octave(kind, body, name="x"):
    return f"# Created by Octave 7.3.0\n# name: {name}\n# type: {kind}\n{body}\n\n\n"


@pytest.mark.parametrize("piece", [1, 1 << 18])
@pytest.mark.parametrize(
    ("text", "words"),
    [
        (",logit,logit,prob,prob\n,0,1,0,1\n0,0.5,0.5,1.0,2.0\n", "second header"),
        ("logit,logit,prob,prob\n0,1,0,1\n0.5,0.5,1.0,2.0\n", "second header"),
        ("a,b,a,b\n1,1,2,2\n0.5,0.5,1.0,2.0\n", "second header"),
        ("logit,,x\n0,1,0\n0.5,0.5,1.0\n", "second header"),
        (",a,b\n,3,3\n0,0.5,0.5\n", "second header"),
        ("kind,logit,logit\ncls,0,1\ncat,0.5,0.5\n", "second header"),
        ("0,1,label\n1.5,-1.0,0\n", "--header"),
        ("0,1,label\n1.5,-1.0,cat\n", "--header"),
        (R_VECTOR, "--header"),
        ("2019 2020 \n 1.5  2.5 \n", "--header"),
        ("    0.1     0.5 \n0.51234 0.25000 \n", "--header"),
        (" 1  2  3 \n10 20  5 \n", "--header"),
        (R_WRAPPED, "unname"),
        (octave("double_range", "# base, limit, increment\n0 10 2"), r"full\(x\)"),
        (octave("sparse matrix", "# nnz: 1\n# rows: 2\n# columns: 2\n1 1 5"), r"full\(x\)"),
        (octave("diagonal matrix", "# rows: 2\n# columns: 2\n1\n1"), r"full\(x\)"),
        (octave("matrix", "# ndims: 3\n 2 1 2\n 1\n 2\n 3"), "cut off"),
        (octave("scalar", "1") + octave("scalar", "2", "y"), "'x', 'y'"),
        ("Columns 1 to 10.01 *\n 1.0\n\nColumns 2 to 2 2.0\n[ CPUFloatType{1,2} ]\n", "factors"),
    ],
)
def test_a_header_is_never_taken_for_data(text, words, piece):
    with pytest.raises(ActError, match=words):
        read(text, piece=piece)


def test_what_the_hints_say_gives_the_right_numbers():
    assert values(R_VECTOR, header=True) == [[2.083333, 2.916667, 4.583333]]
    assert values("0,1,label\n1.5,-1.0,0\n", header=True, side_columns=("label",)) == [[1.5, -1]]
    assert values("a,a\n0,1\n2,3\n", header=True) == [[0, 1], [2, 3]]
    assert len(values(R_WRAPPED, header=False)) == 4
    with pytest.raises(ActError, match="unname"):
        read(R_WRAPPED, header=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,a\n0.5,1\n2,3\n", [[0.5, 1], [2, 3]]),
        ("a,a\n1,1\n2,3\n", [[1, 1], [2, 3]]),
        ("a,b\n0,1\n0.5,1.5\n", [[0, 1], [0.5, 1.5]]),
        ("  1   2 \n  3  14 \n", [[1, 2], [3, 14]]),
        (" 1.00  2.00 \n-3.50  4.25 \n", [[1, 2], [-3.5, 4.25]]),
        ("1 2 \n3 4 \n", [[1, 2], [3, 4]]),
        (octave("matrix", "# rows: 2\n# columns: 2\n 0 1\n 0.5 1.5"), [[0, 1], [0.5, 1.5]]),
        (octave("int32 matrix", "# ndims: 2\n 2 2\n 1\n 3\n 2\n 4"), [[1, 2], [3, 4]]),
        ("Columns 1 to 2-0.5  1.5\n 2.0  3.0\n\nColumns 3 to 3 4.0\n-5.0\n[ CPUFloatType{2,3} ]\n", [[-0.5, 1.5, 4], [2, 3, -5]]),
        ("Columns 1 to 20.001 *\n 1.5  2.5\n\nColumns 3 to 30.001 *\n-3.5\n[ CPUFloatType{1,3} ]\n", [[0.0015, 0.0025, -0.0035]]),
        (f"Columns 1 to 10100 *\n{' 1.5' * 10}\n[ CPUFloatType{{1,10}} ]\n", [[150] * 10]),
    ],
)  # fmt: skip
def test_data_that_is_like_them_is_read(text, expected):
    assert values(text) == values(text, piece=1) == expected


@pytest.mark.parametrize("line_end", ["\n", " \n", "\n\n", "\n    "])
def test_octave_saves_an_array_with_its_first_axis_running_fastest(line_end):
    text = octave("matrix", "# ndims: 3\n 2 3 2\n" + "\n".join(map(str, range(12))))
    numbers, _ = read(text.replace("\n", line_end))
    assert numbers.array[1, 2, 1] == 1 + 2 * 2 + 6
    np.testing.assert_array_equal(numbers.array[0], [[0, 6], [2, 8], [4, 10]])
