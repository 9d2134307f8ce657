import math
import pickle

import pytest

from actcli.core.arithmetic.number_formats import BFLOAT16, FLOAT16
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
        "2\xa0-0.5\n1\u30003\n",
        "name,cat,dog\na\u2028b\x85\x0c,2,-0.5\nc,1,3\n",
        "cat,2,-0.5\ndog,1,3\n",
        "cat: 2 -0.5\n\ndog: 1 3\n",
        "##ing,2,-0.5\nthe,1,3\n",
        "name,cat,dog\n# a note\n#,2,-0.5 # first\nitem #3,1,3\n",
        "name,cat,dog\nitem #3,2,-0.5\n>>> ,1,3\n",
        "########\n# a banner\n2 -0.5\n# 9 9\n#9 9\n1 3\n",
        "Scores for run 7\n2 -0.5\n1 3\n",
        "Scores of the run\n2 -0.5\n1 3\n",
        "2024 results\ncat,dog\n2,-0.5\n1,3\n",
        "Run 7\nSeed 3\ncat,dog\n2,-0.5\n1,3\n",
        "Run,7\n\ncat,dog\n2,-0.5\n1,3\n",
        "Scores, final\nname,cat,dog\na,2,-0.5\nb,1,3\n",
        "cat,dog\r\r\n2,-0.5\r\r\n1,3\r\r\n",
        "cat;x,dog\n2,-0.5\n1,3\n",
        pytest.param('t,a,b\n"' + "a, b\n" * 30_000 + '",2,-0.5\nc,1,3', id="a long cell"),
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
        ("1,2\n3,45\n1000,1001", {}, [[1, 2], [3, 45], [1000, 1001]]),
        ("0\n1\n2", {"as_vectors": True}, [[0], [1], [2]]),
        ("0\n0.5\n1.5\n2.5", {}, [[0], [0.5], [1.5], [2.5]]),
        ("Scores for run 7\nscore\n1", {}, [[1]]),
        ("error\n1", {}, [[1]]),
        ("token,logit\nNone,2.5\nthe,1", {}, [[2.5], [1]]),
        ("Class 1 0.5\nClass 2 2.5", {"columns": ("3",)}, [[0.5], [2.5]]),
        ("1.5\n# a note\n#another\n2.5 # more", {}, [[1.5], [2.5]]),
        ("a,b\n#1,2\n3,4", {"columns": ("b",)}, [[4]]),
        ("id,a,b,c\n7,1,2,3", {"columns": ("2-4",), "as_vectors": True}, [[1, 2, 3]]),
        ("class_0,LABEL_1,target_logit\n1,2,3", {"as_vectors": True}, [[1, 2, 3]]),
        ("a,b,y\n1,2,0", {"side_columns": ("y",), "as_vectors": True}, [[1, 2]]),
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
        ("a b c\n1 2\n3 4 5", "line 3"),
        ("score\nfailed\n1\n2", "line 2.*'failed'"),
        ("test score\nfailed\n1\n2", "line 2.*'failed'"),
        ("score\nnot measured\n1\n2", "line 2"),
        ("score\r\r\nlost\r\r\n1\r\r\n2", "'lost'"),
        ("a b\nlost lost\n1 2", "line 2"),
        ("Epoch 3\n1 2\n3 4", "line 1"),
        ("cat,about 2.5\ndog,1.5", "line 1.*word before"),
        ("cat,failed\ndog,1.5", "line 1.*no value"),
        ("logit a  logit b\n0  0.5  1.5\n1  2.5  3.5", "index"),
        ('"1","2"\n0.5,1.5', "--header or --no-header"),
        ("a,b\ntensor(1.5),2\ntensor(2.5),3", "tensor"),
        ("tensor(1.5) tensor(2.5)\ntensor(0.5) tensor(1.)", "no array"),
        ("Class 1 0.5\nClass 2 2.5", "--columns"),
        ("cat,n/a\ndog,1.5", "missing value. Write nan for it.$"),
        ("big cat 1\ndog 2\nfox 3", "line 2|line 1"),
        ("cat,\ndog,1\nfox,2", "line 1.*empty"),
        ("cat,1\ndog,oops\nfox,2", "line 2"),
        ("cat,1\ndog,2\nfox,3,4\nowl,5,6", "line 1|line 3"),
        ("cat 1\n\ndog 2\nfox 3", "title or a row"),
        ("logits: 1, 2, 3", "first number"),
        ("layer 1 2.5\nlayer 2 1.5", "part of the label"),
        ("name,0,1\ncat,2,3", "--header or --no-header"),
        ("country,2019,2020\nFR,1.5,2.5", "--header or --no-header"),
        ("0 1\n0.5 1.5", "--header or --no-header"),
        ("Title\n\n0,1\n0.5,1.5", "titles with #"),
        ("     1    2\n0  2.5 -0.5", "--header"),
        ("     a    b\nid\n0  1.0  2.0", "line 2"),
        ("Scores, final\n7,2,3\n4,5,6", "title, or a header"),
        *(
            (f"a;b\n1;2\n{cell};3", "line 3.*missing")
            for cell in ["#N/D", "#¡DIV/0!", "#ЗНАЧ!", "#名前?", "#YOK", "#####"]
        ),
        ("1 #N/D 2", "missing"),
        ("1\n########\n2", "line 2"),
        ("########\n1\n2", "line 1"),
        ("1 1.#INF 2", "#INF"),
        ("1 2#3", "2#3"),
        ("1\t2\t3\n1\t#x\t3", "line 2"),
        ("1 2\u20283 4", "not a number"),
        ("\t2.5\n1\t2", "empty"),
        ("\t2,5\n1\t2", "empty"),
        ("1\t\n2\t3", "line 2"),
        ('""\n1.5\n2.5', "empty"),
        ('t\tl\nthe\t1\n"\t2\na\t3\n"\t4\n', "line 3.*quote"),
        ('l\tt\n1\t"\n2\ta\n3\t"\n', "line 2.*quote"),
        ("1.234;2\n12;0,5", "line 2.*points and commas"),
        ("12;0,5\n1.5;2", "line 2.*points and commas"),
        ("1;2\n1.5;2\n3;0,5", "line 3.*points and commas"),
        *(
            (text, "--decimal-comma")
            for text in ["2,3456", "1,5\n-0,5", "1,5\n2\n3,25", "1,5e-3", "1,234\n2,345"]
        ),
        ("a,b\n1x,2", "'1x'"),
        ("a,b\nx4,2\n3,4", "line 3.*--columns"),
        ("name,score\ncat,oops\ndog,1", "line 2"),
        ("name,score\ncat,\ndog,1", "line 2"),
        ("model,x\n7b,1.5\n1.5B,2.5", "--columns"),
        ("name,x\n# of items,3\nb,4", "row or a comment"),
        ("1,5 2,5", "--decimal-comma"),
        ("1,5, 2,5", "--decimal-comma"),
        ("1,000", "--delimiter"),
        ("1,234.5", "--delimiter"),
        ("1,234\t5", "thousands"),
        ('"1,234",5', "thousands"),
        ("2,5;1.234", "points and commas"),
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
    ],
)
def test_refusals_name_the_cause(data, words):
    with pytest.raises(InputError, match=words):
        read(data)


def test_labels():
    numbers, rows = read('name,cat,dog\n"a, b",1,2\nc,3,4\n')
    assert (numbers.names, numbers.label_names, rows.labels) == (["cat", "dog"], ("name",), (["a, b", "c"],))


@pytest.mark.parametrize("piece", [4, 1 << 18])
def test_quoted_labels_keep_their_spaces(piece):
    assert read('t,x\n" the",1\n the ,2\n"the ",3\n', piece=piece)[1].labels == ([" the", "the", "the "],)


@pytest.mark.parametrize(
    "name", ["id", "ID", "sampleId", "row_idx", "Index", "true label", "class", "targets"]
)
@pytest.mark.parametrize("form", ["{0},a,b\n7,1,2", '[{{"{0}": 7, "a": 1, "b": 2}}]', "# {0},a,b\n7,1,2"])
def test_an_identifier_is_no_logit_and_its_hint_is_right(name, form):
    text = form.format(name)
    assert values(text) == [[7, 1, 2]]
    with pytest.raises(InputError) as raised:
        read(text, as_vectors=True)
    spelled = raised.value.hint.removesuffix(".").split("--columns ")[1]
    assert values(text, as_vectors=True, columns=tuple(spelled.split(","))) == [[1, 2]]


def test_a_lone_zero_above_a_vector_of_decimals_may_be_a_header():
    with pytest.raises(InputError, match="--header"):
        read("0\n2.5\n-0.5\n1e-3", as_vectors=True)


@pytest.mark.parametrize(
    "text", ["1 2x 3\n4 5 6", "O.5\n1.5", "1.5x,2.5x\n1,2", "Title\n\n7b,13b\n1,2", "5 *\n1 2"]
)
def test_no_hint_of_header_where_it_would_lose_a_row(text):
    with pytest.raises(InputError) as raised:
        read(text)
    assert "--header" not in raised.value.hint


def test_an_error_holds_its_place_as_data():
    with pytest.raises(InputError) as raised:
        read("1 2\n3 NA")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.line, error.column, error.cause) == (2, 2, "'NA' is a missing value.")


def test_negative_zero_keeps_its_sign():
    assert math.copysign(1, values('{"a": -0}')[0][0]) == -1
    assert [math.copysign(1, x) for x in values("-0 0 -0.0")[0]] == [-1, 1, -1]


def test_the_line_number_a_million_lines_in():
    with pytest.raises(InputError, match="line 1000003, column 1: 'x'"):
        read("n\r\n" + "1.5\r\n" * 1_000_000 + "\r\nx\r\n")


def test_unknown_columns_get_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean 'logit'"):
        read("id,logit\n1,2", columns=("logits",))
