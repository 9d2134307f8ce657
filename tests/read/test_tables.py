import math

import pytest

from actcli.core.formats import BFLOAT16, FLOAT16
from actcli.errors import InputError
from tests.read.reading import read, values

INF = math.inf
TABLE = [[2, -0.5], [1, 3]]


@pytest.mark.parametrize("piece", [3, 1 << 18])
@pytest.mark.parametrize(
    "data",
    [
        "2 -0.5\n1 3",
        "  2   -0.5 \n\t1 3\n\n",
        "2,-0.5\r\n\r\n1,3\r\n,\r\n",
        "2\t-0.5\r1\t3\r",
        "2;-0,5\n1;3\n",
        "2\t-0,5\n1\t3\n",
        "2, -0.5,\n1, 3,\n",
        "2,-0.5\n1,3,\n",
        "+2. -.5\n1E0 0x1.8p1\n",
        "２，−0.5\n１、３\n",
        "2\xa0-0.5\u20281\u30003\n",
        '"2","-0,5"\n"1","3"\n',
        "# cat dog\n2 -0.5 # first\n#more\n1 3\n",
        "cat dog\n2 -0.5\n1 3\n",
        "cat,dog,\n2,-0.5,\n1,3,\n",
        "Scores for run 7\n\ncat,dog\n2,-0.5\n1,3\n",
        "My title\nRun 7\ncat,dog\n2,-0.5\n1,3\n",
        "Report,\nExported 2024-01-05,\n,\ncat,dog\n2,-0.5\n1,3\n",
        "Some long title\n2,-0.5\n1,3\n",
        "sep=;\ncat;dog\n2;-0,5\n1;3\n",
        "sep=|\ncat|dog\n2|-0.5\n1|3\n",
        ",0,1\n0,2.0,-0.5\n1,1.0,3.0\n",
        "\t0\t1\n0\t2.0\t-0.5\n1\t1.0\t3.0\n",
        ",cat,dog\n7,2,-0.5\n8,1,3\n",
        "#,cat,dog\n1,2,-0.5\n2,1,3\n",
        "cat,dog\n0,2,-0.5\n1,1,3\n",
        '"cat" "dog"\n"1" 2 -0.5\n"2" 1 3\n',
        "   cat  dog\n0  2.0 -0.5\n1  1.0  3.0\n",
        "   big cat  dog\n0      2.0 -0.5\n1      1.0  3.0\n",
        "     0    1\n0  2.0 -0.5\n1  1.0  3.0\n",
        'name,cat,dog\n"a, ""b""\nc",2,-0.5\nC# 5" x,1,3\n',
        '"two\nlines",dog\n2,-0.5\n1,3\n',
        "day,cat,note,dog\n2024-01-05,2,fine,-0.5\n2024-01-06,1,,3\n",
        "猫，狗\n2，-0.5\n1，3\n",
        b"caf\xe9,th\xe9\n2,-0.5\n1,3\n",
        "2 -0.5\n1 3\n\x1a",
        '2 -0.5 # a "quote\n1 3\n',
        "cat,dog\n2,-0.5 # one, two\n1,3\n",
        "[CLS],[/INST]\n2,-0.5\n1,3\n",
        ",,cat,dog\n1,1,2,-0.5\n1,2,1,3\n",
        "         cat  dog\nlayer 1  2.0 -0.5\nlayer 2  1.0  3.0\n",
        "ans =\n\n   2  -0.5\n   1  3\n",
        "```csv\ncat,dog\n2,-0.5\n1,3\n```",
        "name,cat,dog\n<b>&amp;\tx,2,-0.5\ny,1,3\n",
        "name,cat,dog\n3D printer,2,-0.5\ny,1,3\n",
        *("cat,dog\r\n2,−0.5\r\n1,3\r\n".encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-32")),
    ],
)
def test_forms_of_one_table(data, piece):
    assert values(data, piece=piece) == TABLE


@pytest.mark.parametrize(
    ("data", "options", "expected"),
    [
        ("1 2\n3\n4 5 6", {}, [[1, 2], [3], [4, 5, 6]]),
        ("1, 2; 3\t4", {}, [[1, 2, 3, 4]]),
        ("100,200,300", {}, [[100, 200, 300]]),
        ("0,1,2\n3,4,5", {}, [[0, 1, 2], [3, 4, 5]]),
        ("Infinity -INF ∞ 1e-400", {}, [[INF, -INF, INF, 0]]),
        ("my logit\n1.5\n2", {}, [[1.5], [2]]),
        ("1;2\n1,234;5", {}, [[1, 2], [1.234, 5]]),
        ("1,5\n2,25", {"decimal_comma": True}, [[1.5], [2.25]]),
        ("1,5 2,5", {"decimal_comma": True}, [[1.5, 2.5]]),
        ("1,5, 2,5", {"decimal_comma": True}, [[1.5, 2.5]]),
        ("1\xa0234,5;2", {"decimal_comma": True}, [[1234.5, 2]]),
        ("1,234\t5", {"decimal_comma": True}, [[1.234, 5]]),
        ("1,000", {"delimiter": ","}, [[1, 0]]),
        ("1\xa0234", {"delimiter": " "}, [[1, 234]]),
        ("1\t\t3", {"delimiter": " "}, [[1, 3]]),
        ("0,1\n0.5,2", {"header": True}, [[0.5, 2]]),
        ("0,1\n0.5,2", {"header": False}, [[0, 1], [0.5, 2]]),
        ("id,a,b\n7,1,2", {"columns": ("b", "2")}, [[2, 1]]),
        ("cat,1\ndog,2", {"columns": ("2",)}, [[1], [2]]),
        ("a,b,c\n1,,3\n4,NA,6", {"columns": ("a", "c")}, [[1, 3], [4, 6]]),
        ("token,logit\ncat,1\n7,2", {"columns": ("logit",)}, [[1], [2]]),
        ("0x3c00 0xFC00 2", {"number_format": FLOAT16}, [[1, -INF, 2]]),
        ("0x3f80\n0xc000", {"number_format": BFLOAT16}, [[1], [-2]]),
        ("é\n1".encode("cp1252"), {"encoding": "cp1252"}, [[1]]),
    ],
)
def test_layouts_and_options(data, options, expected):
    assert values(data, **options) == expected


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("", "no numbers"),
        ("# only this\n", "no numbers"),
        ("cat,dog\n", "no numbers"),
        ("1,2\n3,x4", "line 2, column 2: 'x4'"),
        ("1 2x 3\n4 5 6", "line 1, column 2: '2x'"),
        ("x4,2\n3,4", "line 1, column 1: 'x4'"),
        ("O.5\n1.5", "'O.5'"),
        ("NA,NA\n1,2", "missing"),
        ("None\n1", "missing"),
        ("1\n#N/A\n2", "line 2.*missing"),
        ("1\n#DIV/0!\n2", "line 2"),
        ("logit\n#DIV/0!\n2", "line 2.*missing"),
        ("my logits\n0 1.5 2.5", "header"),
        ('x\n1.5\n""\n3', "line 3.*empty"),
        ("  0   1\n1.5 2.5", "--header or --no-header"),
        ("0    1.5\n1    2.0\ndtype: float64", "Series"),
        ("1,2,3;4,5,6", "decimal mark"),
        ("1,,3", "empty"),
        (",1,2", "empty"),
        ("1\t\t3", "empty"),
        ("1,2,3\n4,5,\n", "line 2.*empty"),
        ("1,2,\n3,4,5", "missing"),
        ("a,b\n1,2\n3", "line 3.*missing"),
        ("a,b,c\n1,2", "missing"),
        ("a b\n1.5 2 3", "header"),
        ("a,b\n1x,2", "'1x'"),
        ("a,b\nx4,2\n3,4", "line 3.*--columns"),
        ("name,score\ncat,oops\ndog,1", "line 2"),
        ("name,score\ncat,\ndog,1", "line 2"),
        ("cat,1\ndog,2", "--columns"),
        ("token,logit\n##ing,1\nthe,2", "label or a comment"),
        ("1,5 2,5", "--decimal-comma"),
        ("1,5, 2,5", "--decimal-comma"),
        ("1,000", "--delimiter"),
        ("1,234.5", "--delimiter"),
        ("1,234\t5", "thousands"),
        ('"1,234",5', "thousands"),
        ("2,5;1.234", "thousands"),
        ("1\xa0234", "thousands"),
        ("1 234,5;2", "thousands"),
        ("logit\n1,5\n2,25", "--decimal-comma"),
        ("1\n2,5", "line 2.*--decimal-comma"),
        ("1;2\n3,4", "line 2.*--delimiter"),
        ("1,2\n1,5;2,5", "line 2"),
        ("0,1,2\n0.5,1.5,2.5", "--header or --no-header"),
        ("1e400", "too large"),
        ("1 10²", "10²"),
        ("1_000", "1_000"),
        ("1\ntrue", "true"),
        ("٣\n1\n٣", "line 1"),
        ("0x3abb", "--dtype"),
        ('1,"2', "quote"),
        (b"1 \xe9", "--encoding"),
        (b"\xff\xfe1\x00 ", "--encoding"),
        (b"\x1f\x8b\x08\x00\x00\x00\x00\x00", "not text|--encoding"),
        ("ans =\n\n   1.0e+03 *\n\n    1.0000    1.0010", r"\*"),
    ],
)
def test_refusals_name_the_cause(data, words):
    with pytest.raises(InputError, match=words):
        read(data)


def test_labels():
    numbers, rows = read('name,cat,dog\n"a, b",1,2\nc,3,4\n')
    assert (numbers.names, numbers.label_names, rows.labels) == (["cat", "dog"], ("name",), (["a, b", "c"],))


def test_negative_zero_keeps_its_sign():
    assert [math.copysign(1, x) for x in values("-0 0 -0.0")[0]] == [-1, 1, -1]


def test_the_line_number_a_million_lines_in():
    with pytest.raises(InputError, match="line 1000003, column 1: 'x'"):
        read("n\r\n" + "1.5\r\n" * 1_000_000 + "\r\nx\r\n")


def test_unknown_columns_get_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean 'logit'"):
        read("id,logit\n1,2", columns=("logits",))
