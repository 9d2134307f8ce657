"""`act logprobs` accounts for every response, and counts each token once."""

import json
import math
from pathlib import Path

import pytest

from tests.outputs import column, report


def tokens(*losses):
    return [{"token": f"t{loss}", "logprob": -loss} for loss in losses]


def chat(*losses):
    logprobs = {"content": tokens(*losses)} if losses else None
    return {"id": "same", "choices": [{"index": 0, "message": {}, "logprobs": logprobs}]}


def chunk(*losses, end=None, **fields):
    logprobs = {"content": tokens(*losses)} if losses else None
    return fields | {"choices": [{"index": 0, "delta": {}, "logprobs": logprobs, "finish_reason": end}]}


def legacy(*losses, end=None, **fields):
    logprobs = {"tokens": ["t"] * len(losses), "token_logprobs": [loss and -loss for loss in losses]}
    return {"id": "c", "choices": [{"text": "", "logprobs": logprobs, "finish_reason": end} | fields]}


def llama_cpp(*losses, stop):
    return {"content": "", "stop": stop, "completion_probabilities": tokens(*losses)}


def ollama(*losses, done):
    return {"model": "m", "done": done, "logprobs": tokens(*losses)}


def responses_api(*losses, has_deltas=True):
    part = {"type": "output_text", "logprobs": tokens(*losses)}
    item = {"type": "message", "content": [part]}
    return [
        {"type": "response.created", "response": {"object": "response", "output": [], "error": None}},
        *({"type": "response.output_text.delta", "logprobs": tokens(each) * has_deltas} for each in losses),
        {"type": "response.output_text.done", "logprobs": tokens(*losses) * has_deltas},
        {"type": "response.content_part.done", "part": part},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"object": "response", "output": [item], "error": None}},
    ]


def batched(name, body, error=None):
    return {
        "id": "b",
        "custom_id": name,
        "response": body and {"status_code": 200, "body": body},
        "error": error,
    }


def lines(*documents):
    return "".join(json.dumps(each) + "\n" for each in documents)


def events(*documents, before="data: ", after="\n\n"):
    return "".join(before + (each if each == "[DONE]" else json.dumps(each)) + after for each in documents)


FILLER, ERROR = {"id": "", "choices": [], "usage": {}}, {"error": {"message": "rate limit"}}
CHUNKS = [FILLER, chunk(), chunk(1), chunk(2), chunk(end="stop"), FILLER, "[DONE]", chunk(6), "[DONE]"]
SPREAD = "".join(f"data: {line}\n" for line in json.dumps(chunk(1, 2), indent=1).splitlines())
TWO_RESPONSES = {
    "lines": lines(chat(1, 2), chat(6)),
    "a list": json.dumps([chat(1, 2), chat(6)], indent=1),
    "one after another": json.dumps(chat(1, 2), indent=1) + json.dumps(chat(6), indent=1),
    "events": events(*CHUNKS),
    "events with every field": ": ping\n\nretry: 5\n" + events(*CHUNKS, before="id: 1\nevent: message\ndata:"),
    "events with no blank lines": events(*CHUNKS, after="\r\n"),
    "data over several lines": SPREAD + "\n" + events("[DONE]", chunk(6)),
    "chunks as lines": lines(FILLER, chunk(1), chunk(2, end="stop"), chunk(6)),
    "interleaved": lines(chunk(1, id="a"), chunk(6, id="b"), chunk(2, id="a", end="stop"), chunk(id="a")),
    "legacy": lines(legacy(None, 1), legacy(2, end="length"), legacy(None, 6, end="length")),
    "Responses API": events(*responses_api(1, 2), *responses_api(6), before="event: any\ndata: "),
    "Responses API, only at the end": lines(*responses_api(1, 2, has_deltas=False), *responses_api(6)),
    "Responses API, cut off": events(*responses_api(1, 2)[:3], *responses_api(6)),
    "old llama.cpp": events(llama_cpp(1, stop=False), llama_cpp(1, 2, stop=True), llama_cpp(6, stop=True)),
    "llama.cpp": events(llama_cpp(1, stop=False), llama_cpp(2, stop=True), llama_cpp(6, stop=False), {"stop": True}),
    "Ollama": lines(ollama(1, done=False), ollama(2, done=True), ollama(6, done=True)),
    "a batch": lines(batched("x", chat(1, 2)), batched("y", chat(6))),
    "lists of tokens": lines(tokens(1, 2), tokens(6)),
    "a list of lists of tokens": json.dumps([tokens(1, 2), tokens(6)]),
    "a list of logprobs objects": json.dumps([{"content": tokens(1, 2)}, {"content": tokens(6)}]),
    "a list of bare lists": json.dumps([[None, -1, -2], [None, -6]]),
    "bare lists": lines([None, -1, -2], [None, -6]),
    "bare lines": "-1 -2\n-6\n",
}  # fmt: skip


@pytest.mark.parametrize("form", TWO_RESPONSES)
def test_each_response_is_a_sequence(act, form):
    text = TWO_RESPONSES[form]
    rows = report(act, "logprobs --per-sequence", text)
    assert [list(row.values())[:4] for row in rows] == [
        pytest.approx([0, 2, 1.5, math.exp(1.5)]),
        pytest.approx([1, 1, 6, math.exp(6)]),
    ]
    done = act("logprobs --summary --format plain", text)
    assert (done.rows, done.err) == ([pytest.approx([3, 3, math.exp(3)])], "")
    rows = report(act, "logprobs", text)
    assert (list(rows[0])[-1], column(rows, "sequence")) == ("sequence", [0, 0, 1])
    assert rows[0]["position"] == rows[2]["position"]


@pytest.mark.parametrize("key", ["", ":choices.0"])
@pytest.mark.parametrize("at", [0, 1, 2])
@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (None, ""),
        (chat(), ""),
        (ERROR, "rate limit"),
        ({"object": "error", "message": "too long"}, "too long"),
        (batched("z", None, {"code": "expired", "message": "late"}), "late"),
        (batched("z", ERROR), "rate limit"),
    ],
)
def test_a_response_with_no_tokens_is_named(act, failure, cause, at, key):
    documents = [chat(1), chat(3)]
    documents.insert(at, failure)
    done = act(f"logprobs -i -{key} --per-sequence --format json", lines(*documents))
    assert column(json.loads(done.out), "tokens") == [int(each != at) for each in range(3)]
    assert f"1 of 3 responses (sequence {at} on line {at + 1}" in done.err
    assert cause in done.err


@pytest.mark.parametrize("save", [lambda documents: lines(*documents), json.dumps])
@pytest.mark.parametrize(
    ("key", "documents"),
    [
        ("lp", [{"lp": tokens(1, 2)}, {"lp": tokens(6)}]),
        ("lp", [{"lp": [None, -1, -2]}, {"lp": [None, -6]}]),
        ("lp", [{"error": 0.25, "lp": [-1, -2]}, {"error": 0, "lp": [-6]}]),
        ("lp", [{"error": "wrong answer", "lp": tokens(1, 2)}, {"error": "too long", "lp": tokens(6)}]),
        ("reply", [{"reply": chat(1, 2)}, {"reply": chat(6)}]),
        ("logprobs", [ollama(1, done=False), ollama(2, done=True), ollama(6, done=True)]),
        ("choices.logprobs.content", [chat(1, 2), chat(6)]),
    ],
)
def test_a_key_leads_to_a_sequence_in_each_record(act, key, documents, save):
    rows = report(act, f"logprobs -i -:{key} --per-sequence", save(documents))
    assert (column(rows, "tokens"), column(rows, "mean_loss")) == ([2, 1], [1.5, 6])


def test_errors_are_told(act):
    assert act("logprobs", lines(ERROR)).refused("rate limit")
    done = act("logprobs --summary", events(chunk(1, id="a"), ERROR, chunk(3, id="b")))
    assert "Cut short by an error: 1 of 2 responses (sequence 0" in done.out
    assert "over 1 of 2 responses" in act("logprobs --summary", lines(chat(1), ERROR)).out
    assert act("logprobs", lines(chat(1), {"choices": [{"logprobs": [{"token": "a"}]}]})).refused("line 2")


def test_a_batch_keeps_its_requests_names_since_it_may_reorder_them(act):
    text = lines(batched("second", chat(1)), batched("first", None, ERROR["error"]))
    assert column(report(act, "logprobs --per-sequence", text), "custom_id") == ["second", "first"]


def ranked(*ranks):
    """One position of vLLM's prompt_logprobs, in which a token's id and loss are its rank."""
    return {str(rank): {"logprob": -rank, "rank": rank, "decoded_token": f"t{rank}"} for rank in ranks}


PROMPT = [None, ranked(2, 1), ranked(9, 1, 2), ranked(1, 2), ranked(3, 1, 2)]


@pytest.mark.parametrize(
    ("response", "losses"),
    [
        ({"choices": [{"logprobs": None, "prompt_logprobs": PROMPT}]}, [2, 9, 1, 3]),
        (PROMPT, [2, 9, 1, 3]),
        (chat(5) | {"prompt_logprobs": PROMPT}, [2, 9, 1, 3, 5]),
        (legacy(None, 2, 9, 1, 3, 5, prompt_logprobs=PROMPT), [2, 9, 1, 3, 5]),  # echo has the prompt too
        # The keys have been sorted.
        ([None, ranked(1), ranked(1, 2), ranked(1, 7)], [1, 2, 7]),
        (chat() | {"prompt_logprobs": [None, ranked(1, 2), ranked(1, 2, 9)], "prompt_token_ids": [0, 2, 9]}, [2, 9]),
    ],
)  # fmt: skip
def test_the_prompts_own_tokens_are_found(act, response, losses):
    assert column(report(act, "logprobs", json.dumps(response)), "logprob") == [-loss for loss in losses]


def test_the_generated_tokens_can_be_had_alone(act):
    text = json.dumps(chat(5) | {"prompt_logprobs": PROMPT})
    assert "prompt's tokens count too" in act("logprobs -i -:choices.0 --summary", text).out
    assert column(report(act, "logprobs -i -:choices.0.logprobs", text), "logprob") == [-5]
    assert column(report(act, "logprobs -i -:prompt_logprobs", text), "logprob") == [-2, -9, -1, -3]


def test_a_prompt_whose_tokens_cannot_be_told_is_refused(act):
    assert act("logprobs", json.dumps(PROMPT, sort_keys=True)).refused("reordered")


def test_the_least_float32_is_minus_infinity(act):
    (token,) = tokens(3.4028234663852886e38)
    (row,) = report(act, "logprobs --show 1", json.dumps([tokens(1)[0] | {"top_logprobs": [token]}]))
    assert row["logprob"] == "-inf"
    assert report(act, "logprobs --summary", json.dumps([token]))[0]["mean_loss"] == "inf"


def test_an_alternative_with_a_positive_logprob_is_refused(act):
    token = {"token": "a", "logprob": -1, "top_logprobs": [{"token": "b", "logprob": 0.5}]}
    assert act("logprobs", json.dumps([token])).refused("an alternative at position 0", "0.5")


@pytest.mark.parametrize("end", ["", "\n"])
def test_a_long_stream_with_no_blank_lines_between_its_data_keeps_every_token(act, end):
    """It is read in several chunks, which are held until a blank line or the end of the file."""

    def event(loss):
        logprobs = {"content": [{"token": "t", "logprob": -loss}]}
        choice = {"index": 0, "delta": {"content": "t" * 4000}, "logprobs": logprobs}
        return f"data: {json.dumps({'choices': [choice]})}\n"

    Path("s").write_text("".join(event(at / 100) for at in range(1001)) + end)
    (row,) = report(act, "logprobs -i s --summary")
    assert list(row.values()) == pytest.approx([1001, 5, math.exp(5)])
