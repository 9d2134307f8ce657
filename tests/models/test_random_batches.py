"""Random shapes, axes, masks and padding, against a plain calculation in SciPy on the rows that count."""

from typing import NamedTuple

import numpy as np
import pytest
from scipy import special, stats

from tests.outputs import column, report


class Case(NamedTuple):
    a: np.ndarray  # the rows that count
    b: np.ndarray
    targets: np.ndarray
    rows: np.ndarray  # their numbers
    sequences: np.ndarray  # of each of them
    sequence_count: int
    axis: str  # the options, as typed
    scoring: str
    real: np.ndarray  # the rows of a that the mask alone keeps


def random_case(seed):
    """Padding holds NaN and targets that are out of range, so any use of it shows."""
    rng = np.random.default_rng(seed)
    count, length, classes = rng.integers(1, 5), rng.integers(3, 7), rng.integers(2, 6)
    form = ["rows", "last", "middle", "first", "image"][seed % 5]
    length *= 2 if form == "image" else 1
    a = rng.normal(0, 3, (count, length, classes)).astype(rng.choice(["f4", "f8"]))
    b = a + rng.normal(0, 1, a.shape).astype(a.dtype)
    real_lengths = np.append(length, rng.integers(0, length + 1, count - 1))
    mask = np.arange(length) < rng.permutation(real_lengths)[:, None]
    mask = mask[:, ::-1] if rng.random() < 0.5 else mask
    y = np.where(rng.random(mask.shape) < 0.15, -100, rng.integers(0, classes, mask.shape))
    y[:, 1] = rng.integers(0, classes, count)
    a[~mask], b[~mask], y[~mask] = np.nan, np.nan, 999

    shift, counted, own = rng.random() < 0.5, np.zeros_like(mask), np.zeros_like(y)
    for i, t in np.ndindex(count, length - shift):
        own[i, t] = y[i, t + shift]
        counted[i, t] = mask[i, t] and mask[i, t + shift] and own[i, t] != -100

    rows_shape = (count, 2, length // 2) if form == "image" else (count, length)
    axis = {"middle": 1, "image": 1, "first": 0}.get(form, -1)
    shape = (-1, classes) if form == "rows" else (*rows_shape, classes)
    saved = {name: np.moveaxis(x.reshape(shape), -1, axis) for name, x in {"a": a, "b": b}.items()}
    np.savez("m.npz", **saved, y=y.reshape(rows_shape), mask=mask.reshape(rows_shape))
    if form == "rows" or rng.random() < 0.5:
        typed = "" if axis == -1 else f"--axis {axis}"
    else:
        typed = f"--axis {axis % saved['a'].ndim - saved['a'].ndim}"
    scoring = "--target m.npz:y" + " --shift" * shift
    a, b = a.astype(float), b.astype(float)
    places = np.flatnonzero(counted)
    return Case(a[counted], b[counted], own[counted], places, places // length, count, f"{typed} --mask m.npz:mask", scoring, a[mask])  # fmt: skip


def losses(x, targets):
    return -special.log_softmax(x, axis=1)[np.arange(len(x)), targets]


def loss_summary(a, _, targets):
    loss = losses(a, targets).mean()
    return [len(a), loss, np.exp(loss), np.mean(a.argmax(axis=1) == targets)]


def diff_summary(a, b, targets):
    kl = stats.entropy(special.softmax(a, axis=1), special.softmax(b, axis=1), axis=1)
    spread = [stats.sem(kl) if len(kl) > 1 else None, np.median(kl), np.percentile(kl, 99), kl.max()]
    same = np.mean(a.argmax(axis=1) == b.argmax(axis=1))
    return [len(a), kl.mean(), *spread, same, *(np.exp(losses(x, targets).mean()) for x in (a, b))]


def close(expected):
    return [None if each is None else pytest.approx(each, rel=1e-9, abs=1e-13) for each in expected]


def check_summaries(act, line, case, summarise):
    assert column(report(act, line), "row") == case.rows.tolist()
    (summary,) = report(act, f"{line} --summary")
    assert list(summary.values()) == close(summarise(case.a, case.b, case.targets))
    lines = report(act, f"{line} --per-sequence")
    assert column(lines, "sequence") == list(range(case.sequence_count))
    for number, each in enumerate(lines):
        own, nothing = case.sequences == number, [0] + [None] * (len(summary) - 1)
        assert list(each) == ["sequence", *summary]
        expected = summarise(case.a[own], case.b[own], case.targets[own]) if own.any() else nothing
        assert list(each.values())[1:] == close(expected)


def check_calibration(act, case):
    rows = report(act, f"calibrate -i m.npz:a {case.axis} {case.scoring} -T 2.5 --bins 4")
    for row, temperature in zip(rows, [1, 2.5], strict=True):
        p = special.softmax(case.a / temperature, axis=1)
        right, top = p.argmax(axis=1) == case.targets, p.max(axis=1)
        gaps = stats.binned_statistic(top, right - top, "sum", bins=4, range=(0, 1)).statistic
        brier = ((p - np.eye(p.shape[1])[case.targets]) ** 2).sum(axis=1).mean()
        loss = losses(case.a / temperature, case.targets).mean()
        assert list(row.values()) == close([temperature, right.mean(), loss, abs(gaps).sum() / len(p), brier])


@pytest.mark.parametrize("seeds", [range(start, start + 10) for start in (0, 10, 20)], ids=str)
def test_four_commands_take_the_same_rows(act, seeds, thorough):
    for seed in [each + 30 * more for more in range(30 if thorough else 1) for each in seeds]:
        case = random_case(seed)
        options = f"{case.axis} {case.scoring}"
        check_summaries(act, f"softmax -i m.npz:a {options}", case, loss_summary)
        check_summaries(act, f"diff m.npz:a m.npz:b {options}", case, diff_summary)
        check_calibration(act, case)
        (row,) = report(act, f"compare relu -i m.npz:a {case.axis}")
        y = np.maximum(case.real, 0)
        assert [row["mean"], row["std"], row["dead"]] == close([y.mean(), y.std(), np.mean(~y.any(axis=0))])


@pytest.mark.parametrize(
    ("shape", "axis"), [((7,), -1), ((6, 1), -1), ((5, 3), -1), ((2, 4, 3), -1), ((2, 3, 4), 1), ((2, 3, 4, 5), 1)]
)  # fmt: skip
@pytest.mark.parametrize("masked", ["vectors", "decisions"])
def test_each_logit_is_a_decision_under_sigmoid(act, shape, axis, masked):
    rng = np.random.default_rng(len(shape))
    (a, b), y = rng.normal(0, 3, (2, *shape)), rng.integers(0, 2, shape)
    mask = rng.random(shape) < 0.7
    kept = mask
    if masked == "vectors" and len(shape) > 1:
        mask = mask.take(0, axis)
        kept = np.broadcast_to(np.expand_dims(mask, axis), shape)
    np.savez(
        "m.npz", a=np.where(kept, a, np.nan), b=b, y=y, mask=mask, p=special.expit(a), q=special.expit(b)
    )
    options = "--sigmoid --target m.npz:y --mask m.npz:mask" + " --axis 1" * (axis == 1)
    pairs = [np.column_stack([np.zeros(kept.sum()), x[kept]]) for x in (a, b)]
    for models in ("m.npz:a m.npz:b", "m.npz:p m.npz:q --from probs"):
        (summary,) = report(act, f"diff {models} {options} --summary")
        assert list(summary.values()) == close(diff_summary(*pairs, y[kept]))
    assert report(act, f"calibrate -i m.npz:a {options}")[0]["loss"] == pytest.approx(
        losses(pairs[0], y[kept]).mean()
    )
    if len(shape) > 1 and shape[-1] > 1:
        counts = column(report(act, f"diff m.npz:a m.npz:b {options} --per-sequence"), "rows")
        assert counts == kept.reshape(shape[0], -1).sum(axis=1).tolist()
