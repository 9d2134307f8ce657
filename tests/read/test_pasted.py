import json
import math

import numpy as np
import pytest

from actcli.errors import ActError
from tests.read.reading import as_lists, read, values

MATRIX = np.array([[2, -0.5], [1, 3]])


@pytest.mark.parametrize("piece", [5, 1 << 18])
@pytest.mark.parametrize(
    "text",
    [
        str(MATRIX),
        repr(MATRIX.astype(np.float32)),
        repr(MATRIX.tolist()),
        repr([list(row) for row in MATRIX]),
        repr(list(MATRIX)),
        repr(tuple(map(tuple, MATRIX.tolist()))),
        json.dumps(MATRIX.tolist(), indent=2),
        "[2, -0.5]\n[1, 3]\n",
        ">>> print(x.shape, x)\ntorch.Size([2, 2])\ntensor([[2, -0.5], [1, 3]])\n>>>",
        "[[2, −0.5,], # first\n [1, 3,],]",
        "x = np.array([[2, -.5], [1, 3]], dtype=np.float32)",
        "Out[7]: \narray([[ 2. , -0.5],\n       [ 1. ,  3. ]])",
        "tensor([[ 2.0, -0.5],\n [ 1.0,  3.0]], device='cuda:0',\n dtype=torch.bfloat16, grad_fn=<MmBackward0>)",
        "Parameter containing:\ntensor([[2., -.5], [1., 3.]], requires_grad=True)",
        "Array([[2, -0.5], [1, 3]], dtype=float32, weak_type=True)",
        "tf.Tensor(\n[[ 2.  -0.5]\n [ 1.   3. ]], shape=(2, 2), dtype=float32)",
        "<tf.Tensor: shape=(2, 2), dtype=float32, numpy=\narray([[2., -0.5],\n [1., 3.]], dtype=float32)>",
        "<tf.Variable 'w:0' shape=(2, 2) dtype=float32, numpy=array([[2., -0.5], [1., 3.]], dtype=float32)>",
        "     [,1] [,2]\n[1,]    2 -0.5\n[2,]    1  3.0\n",
        "     [,1]\n[1,]    2\n[2,]    1\n     [,2]\n[1,] -0.5\n[2,]  3.0\n",
        "> x\n[1] 2\n[2] -0.5\n> y\n[1] 1 3\n",
        "julia> x\n2×2 Matrix{Float32}:\n 2.0  -0.5\n 1.0   3.0\n",
        "Float32[2.0 -5.0f-1; 1.0 3.0]",
        "A = [2, -0.5; 1, 3];",
        ">> A\n\nA =\n\n   1.0e-03 *\n\n    2000   -500\n    1000   3000\n",
        "A =\n\n  2×2 single matrix\n\n    2.0000   -0.5000\n    1.0000    3.0000\n",
        "A =\n\n   1.0e+01 *\n\n  Column 1\n\n  0.2\n  0.1\n\n  Columns 2 through 2\n\n -0.05\n  0.3\n",
        "CausalLMOutput(loss=tensor(7.), logits=tensor([[2, -0.5],\n [1, 3]], grad_fn=<A>), attentions=(tensor([[9., ...]]),))",
        "[{0: 2, 1: -0.5}, {0: 1, 1: 3}]",
        '{"logits": [[2, -0.5], [1, 3]]}',
        '[\n{"a": 2, "b": -0.5},\n{"b": 3, "a": 1}\n]',
        '{"name": "x: {", "a": 2, "b": -0.5}\n\n{"name": "y", "a": 1, "b": 3}\n',
        "[{'a': np.float32(2.0), 'b': -0.5}, {'a': 1, 'b': 3}]",
    ],
)
def test_forms_of_one_matrix(text, piece):
    numbers, rows = read(text, piece=piece)
    assert as_lists(rows) == MATRIX.tolist()
    assert numbers.whole_shape(rows.height, rows.width) == (2, 2)


@pytest.mark.parametrize("shape", [(1,), (40,), (1, 1), (3, 1), (2, 1, 3), (2, 3, 2, 30)])
@pytest.mark.parametrize("printed", [str, repr, lambda array: json.dumps({"x": array.tolist()})])
def test_shapes_survive(shape, printed):
    array = np.arange(math.prod(shape)).reshape(shape) / 4
    numbers, rows = read(printed(array))
    assert rows.values.reshape(numbers.whole_shape(rows.height, rows.width)).tolist() == array.tolist()


def test_an_array_longer_than_one_window():
    array = np.random.default_rng(0).normal(size=(3, 20_000))
    text = json.dumps(array.tolist())
    assert values(text) == array.tolist()
    with pytest.raises(ActError, match=f"column {len(text)}: a value is missing"):
        read(text[:-2] + ",,1]]")


@pytest.mark.parametrize(
    ("text", "key", "expected"),
    [
        ("tensor(2.5, grad_fn=<SumBackward0>)", None, [[2.5]]),
        ("(1,)", None, [[1]]),
        ("[[1, 2], [3]]", None, [[1, 2], [3]]),
        ('[2, -Infinity, "inf"]', None, [[2, -math.inf, math.inf]]),
        ('{"a": -Infinity, "b": "inf"}', None, [[-math.inf, math.inf]]),
        ('{"id": 7, "logits": [1, 2]}\n{"id": 8, "logits": [3]}', "logits", [[1, 2], [3]]),
        ('{"data": [{"p": [1, 2]}, {"p": [3, 4]}], "n": 2}', "data.p", [[1, 2], [3, 4]]),
        ('[{"loss": 1, "step": 5}, {"loss": 2, "step": 6}]', "loss", [[1], [2]]),
        ('[{"top": [{"p": 1}, {"p": 2}]}, {"top": [{"p": 3}]}]', "top.p", [[1, 2], [3]]),
        ('[{"p": 1}, {"p": 2}]\n[{"p": 3}, {"p": 4}]', "p", [[1, 2], [3, 4]]),
        ('[[{"p": 1}, {"p": 2}], [{"p": 3}, {"p": 4}]]', "p", [[1, 2], [3, 4]]),
        (
            '{"c": [{"t": [{"p": 1}]}]}\n{"c": [{"t": [{"p": 2}, {"p": 3}]}, {"t": [{"p": 4}]}]}',
            "c.t.p",
            [[1], [2, 3], [4]],
        ),
        ('{"c": [{"v": [1, 2]}, {"v": [3, 4]}]}', "c.1.v", [[3, 4]]),
        ('[{"v": [1, 2]}, {"v": [3, 4]}]', "-1.v.0", [[3]]),
        ('{"a.b": {"1": [5]}, "a": 0}', "a.b.1", [[5]]),
        ('{"text": "a\u2028b\x85", "v": [1, 2]}', "v", [[1, 2]]),
        ("0.01 *\n 1.5000 -0.7000\n[ CPUFloatType{1,2} ]", None, [[0.015, -0.007]]),
        ("Columns 1 to 1\n 1\n 2\n\nColumns 2 to 2\n 3\n 4\n[ CUDAHalfType{2,2} ]", None, [[1, 3], [2, 4]]),
        (" 1\n 2\n[ CPUFloatType{2} ]", None, [[1, 2]]),
        ("2-element Vector{Float64}:\n  1.0\n -Inf", None, [[1, -math.inf]]),
        ("      cat dog\n[1,]    1   2", None, [[1, 2]]),
    ],
)
def test_other_shapes_and_keys(text, key, expected):
    assert values(text, key=key) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (repr(np.arange(2000.0)), "shortened"),
        ("tensor([[1., 2.],\n ...,\n [3., 4.]])", "line 2.*shortened"),
        ("[1, 2", "cut off"),
        ("tensor([1, 2]", "cut off"),
        ("[1,\n true]", "line 2, column 2: 'true'"),
        ('[1, "2"]', "not a number"),
        ("[1, null]", "missing"),
        ("[1,, 2]", "missing"),
        ("[1, [2]]", "depths"),
        ("[2]  2.0  1.0", "depths"),
        ("[[[1], [2]], [[3]]]", "shape"),
        ("[1,5 2,5]", "two ways"),
        ("[1,000, 2,000]", "two ways"),
        ("[1 2; 3]", "differ in length"),
        ("[0,512; 1,25]", "two ways"),
        ("(3,)\n[1. 2. 3.]", "shape"),
        ("[1. 2. 3.] (3,)", "shape"),
        ("shape: (1, 2)\ntensor([3., 4.])", "shape"),
        ("[1] 1 2 3\n[7] 7 8", r"line 2.*\[4\]"),
        ("     [,1] [,2]\n[2,]    1    2", "line 2.*missing"),
        ("     [,3] [,4]\n[1,]    1    2", "do not match"),
        ("[1] 1 NA 3", "missing"),
        ("3-element Vector{Float64}:\n 1.0\n 2.0", "size of 3"),
        ("300-element Vector{Float64}:\n 1.0\n ⋮\n 2.0", "shortened"),
        ("1×2×2 Array{Float64, 3}:\n[:, :, 1] =\n 1.0  2.0", "vector or matrix"),
        ("x =\n  Columns 4 through 5\n   1  2", "Columns 4 through 5"),
        ("x =\n  3.0e+03 *\n   1  2", "scales"),
        ("(1,.,.) =\n 1 2\n[ CPUFloatType{1,1,2} ]", "one or two axes"),
        (" 1 2\n[ CPUFloatType{2,2} ]", "size of 2×2"),
        ("BaseModelOutput(last_hidden_state=tensor([[1., 2.]]))", "no logits="),
        ("QuestionAnsweringModelOutput(start_logits=tensor([1.]), end_logits=tensor([2.]))", "no logits="),
        ("CausalLMOutput(logits=tensor([[1., 2.]]), attentions=(tensor(", "cut off"),
        ('[{"id": 7, "top": [{"t": "a", "lp": 1}]}]', "Numbers are in 'id', 'top.lp'.$"),
        ('[[{"t": "a", "p": 1}], [{"t": "b", "p": 2}]]', ":p"),
        ('[{"t": "a", "p": 1}]\n[{"t": "b", "p": 2}]', ":p"),
        ("{0: 1, 0: 2}", "twice"),
        ("[1+2j]", "not a number"),
        ("[1e400]", "too large"),
        ("[]", "empty"),
        ("[torch.Size([2, 3])]", "torch.Size"),
        ("tensor(indices=tensor([[0]]), values=tensor([3.]))", "indices"),
        ("[" * 33 + "1" + "]" * 33, "32 levels"),
        pytest.param('{"a":' * 500_000, "32 levels", id="deep objects"),
        ('{"a": 1, "a": 2}', "twice"),
        ('{"p": {"a": 1, "a" : 2}}', "twice"),
        ('{"a": [1], "a": [2]}', "twice"),
        ('{"p": [{"t": "12:30", "a": 1, "a": 2}]}', "twice"),
        ('{"a": 1e400}', "too large"),
        ('{"cat": "high", "dog": 1}', "--columns"),
        ('{"cat": "n/a", "dog": 1}', "n/a"),
        ('{"a": true, "b": 1}', "not a JSON number"),
        ('{"a": "1.5", "b": 1}', "not a JSON number"),
        ('{"a": 1}\n{"a": null}', "line 2: null"),
        ('{"a": 1}\n{"b": 1}', "line 2.*'a' is missing"),
        ('{"a": 1}\n{"a": 1, "b": 2}', "line 2.*--columns"),
        ('{"id": 7, "logits": [1, 2]}', "KEY.*'logits'"),
        ('{"a": 1,\n "b" 2}', "line 2, column 6"),
    ],
)
def test_refusals_name_the_cause(text, words):
    with pytest.raises(ActError, match=words):
        read(text)
