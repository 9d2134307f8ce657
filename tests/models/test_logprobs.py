"""`act logprobs`, on each API's form of response."""

import json
import math
from pathlib import Path

import mpmath as mp
import numpy as np
import pytest

from tests.outputs import column, report

TOKENS = [
    {
        "token": "a",
        "logprob": -1.0,
        "top_logprobs": [{"token": "a", "logprob": -1.0}, {"token": "z", "logprob": -0.5}],
    },
    {"token": "b", "logprob": -2.0, "top_logprobs": []},
]


LEGACY = {
    "tokens": ["a", "b"],
    "token_logprobs": [-1.0, -2.0],
    "top_logprobs": [{"a": -1.0, "z": -0.5}, None],
}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"choices": [{"logprobs": {"content": TOKENS}}]}, indent=2),
        json.dumps({"choices": [{"logprobs": LEGACY}]}),
        json.dumps({"model": "m", "done": True, "logprobs": TOKENS}),
        json.dumps({"content": "ab", "completion_probabilities": TOKENS}),
        "".join(f"data: {json.dumps({'choices': [{'delta': {}, 'logprobs': {'content': [each]}}]})}\n\n" for each in TOKENS) + "data: [DONE]\n",
    ],
    ids=["chat", "legacy", "Ollama", "llama.cpp", "stream"],
)  # fmt: skip
def test_responses(act, text):
    first = {
        "position": 0,
        "token": "a",
        "logprob": -1,
        "prob": math.exp(-1),
        "best": "z",
        "best_prob": math.exp(-0.5),
        "unlisted": 1 - math.exp(-1) - math.exp(-0.5),
    }
    rows = report(act, "logprobs", text)
    assert (rows[0], rows[1]["best"]) == (pytest.approx(first), None)
    assert report(act, "logprobs --summary", text) == [
        pytest.approx({"tokens": 2, "mean_loss": 1.5, "perplexity": math.exp(1.5)})
    ]
    assert column(report(act, "logprobs --show 1", text), "alternative") == ["z"]
    assert act("softmax", text).refused("act logprobs")


def test_nulls_placeholders_and_positive_values(act):
    assert column(report(act, "logprobs", "[null, -1, -2]"), "position") == [1, 2]
    done = act("logprobs -1 -9999 --summary --format plain")
    assert (done.rows[0][:2], "position 1" in done.err) == ([1, 1], True)
    assert act("logprobs", "[null, -1, null]").refused("position 2")
    assert act("logprobs -1 0.5").refused("position 1", "above 0")
    two = json.dumps({"choices": [{"logprobs": LEGACY}, {"logprobs": {"content": TOKENS[1:]}}]})
    assert act("logprobs", two).refused("choices.0")
    assert column(report(act, "logprobs -i -:choices.1", two), "token") == ["b"]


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


def test_whole_distributions_have_no_perplexity(act):
    np.save("a.npy", np.log([[0.5, 0.25, 0.25], [0.1, 0.2, 0.7]]))
    assert act("logprobs -i a.npy").refused("--target")


@pytest.mark.parametrize(
    "listed",
    [[-1e-300], [-1e-17], [-3e-13], [-1e-7], [-0.01], [-40], [-30, -1e-12], [-23, -1e-9, -22], [-1, -2, -3]],
    ids=str,
)
def test_the_unlisted_probability_does_not_cancel_beside_a_certain_token(act, listed):
    top = [{"token": str(at), "logprob": each} for at, each in enumerate(listed)]
    (row,) = report(act, "logprobs", json.dumps([top[0] | {"top_logprobs": top}]))
    with mp.workdps(400):
        true = float(1 - mp.fsum(map(mp.exp, listed)))
    assert row["unlisted"] == pytest.approx(true, rel=1e-14, abs=0)


def test_alternatives_that_were_rounded_to_more_than_one_leave_nothing_unlisted(act):
    top = [{"token": "a", "logprob": 0.0}, {"token": "b", "logprob": -18.0}]
    assert column(report(act, "logprobs", json.dumps([top[0] | {"top_logprobs": top}])), "unlisted") == [0]


def with_top_probs(token, probs):
    top = [{"token": name, "prob": prob} for name, prob in probs.items()]
    return {"token": token, "prob": probs[token], "top_probs": top}


def with_probs(token, probs):
    return {"content": token, "probs": [{"tok_str": name, "prob": prob} for name, prob in probs.items()]}


def llama_cpp(*positions):
    return json.dumps({"content": "", "completion_probabilities": positions})


@pytest.mark.parametrize("form", [with_top_probs, with_probs])
def test_llama_cpp_gives_probabilities_in_place_of_logarithms(act, form):
    text = llama_cpp(form("b", {"a": 0.5, "b": 0.125, "c": 0.0}), form("d", {"d": 1, "e": 0}))
    ln2 = 0.6931471805599453
    rows = report(act, "logprobs", text)
    assert (column(rows, "token"), column(rows, "best")) == (["b", "d"], ["a", "d"])
    figures = {"logprob": [-3 * ln2, 0], "prob": [0.125, 1], "best_prob": [0.5, 1], "unlisted": [0.375, 0]}
    for name, expected in figures.items():
        assert column(rows, name) == pytest.approx(expected, rel=1e-15, abs=0), name
    rows = report(act, "logprobs --show 3", text)
    assert column(rows, "alternative") == list("abcde")
    assert list(map(float, column(rows, "logprob"))) == pytest.approx(
        [-ln2, -3 * ln2, -math.inf, 0, -math.inf], rel=1e-15, abs=0
    )
    assert column(rows, "prob") == pytest.approx([0.5, 0.125, 0, 1, 0], rel=1e-15, abs=0)
    (summary,) = report(act, "logprobs --summary", text)
    assert list(summary.values()) == pytest.approx([2, 1.5 * ln2, math.sqrt(8)], rel=1e-15)


@pytest.mark.parametrize("form", [with_top_probs, with_probs])
def test_a_chosen_token_of_probability_zero_has_an_infinite_loss(act, form):
    text = llama_cpp(form("a", {"a": 0.5}), form("b", {"a": 1.0, "b": 0.0}))
    assert report(act, "logprobs --summary", text) == [{"tokens": 2, "mean_loss": "inf", "perplexity": "inf"}]


@pytest.mark.parametrize("form", [with_top_probs, with_probs])
@pytest.mark.parametrize("prob", [1.5, -0.5])
def test_a_probability_outside_zero_to_one_is_refused(act, form, prob):
    assert act("logprobs", llama_cpp(form("a", {"a": prob}))).refused()


def test_a_chosen_token_that_old_llama_cpp_did_not_list_is_left_out(act):
    text = llama_cpp(with_probs("a", {"a": 0.25}), with_probs("z", {"a": 0.5}))
    done = act("logprobs --summary --format plain", text)
    assert done.rows == [pytest.approx([1, math.log(4), 4])]
    assert "position 1" in done.err
