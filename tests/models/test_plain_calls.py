"""The computing behind each command, called on arrays with no command line."""

import math

import numpy as np
import pytest
from scipy import special, stats

from actcli.models.calibration import calibrate
from actcli.models.diff import Gate, compare_models
from actcli.models.interpretation import FOR_DIFF, Interpretation, Source
from actcli.models.opening import open_batches
from actcli.models.sampling import Sampler
from actcli.models.scoring import summarise_scores
from actcli.models.softmax_task import SoftmaxTask
from actcli.models.token_probabilities import tokens_in
from actcli.read.read_options import ReadOptions
from actcli.read.source import read_arguments
from actcli.rows import array_numbers

A, B = np.random.default_rng(0).normal(0, 2, (2, 6, 4))


def batches(*arrays, **meant):
    sources = [Source(array_numbers(np.array(x, float))) for x in arrays]
    return open_batches(sources, Interpretation(**meant), FOR_DIFF, read=None)


def test_two_models_are_compared():
    kl = stats.entropy(special.softmax(A, axis=1), special.softmax(B, axis=1), axis=1)
    diff = compare_models(*batches(A, B), (Gate("mean_kl", kl.mean() * 0.99),))
    assert diff.rows["kl"] == pytest.approx(kl, rel=1e-12)
    assert (diff.worst(2).tolist(), diff.passes) == (np.argsort(-kl)[:2].tolist(), False)


def test_chosen_rows_are_scored_against_labels():
    task = SoftmaxTask(*batches(A, rows=slice(1, 3), labels="a,b,c,d", target="d,a"), Sampler(temperature=2))
    (mean_loss,) = summarise_scores(task)[1]["mean_loss"]
    assert mean_loss == pytest.approx(-special.log_softmax(A / 2, axis=1)[[1, 2], [3, 0]].mean())


@pytest.mark.usefixtures("route")
def test_calibration_passes_over_masked_entries():
    _, best = calibrate(*batches([[0, 2, -np.inf]] * 4, target="1,1,1,0"), 10)
    assert best == pytest.approx(2 / math.log(3))  # at which the odds are 3 to 1, like the targets


@pytest.mark.parametrize("text", ["-1 -2", '[{"token": "a", "logprob": -1}, {"token": "b", "logprob": -2}]'])
def test_a_response_is_read_like_bare_log_probabilities(text):
    tokens = tokens_in(read_arguments([text], ReadOptions(as_logprobs=True)))
    assert tokens.summarise()[1]["mean_loss"].tolist() == [1.5]
