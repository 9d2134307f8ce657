"""`act logprobs`, on each API's form of response."""

import json
import math
from pathlib import Path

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
