"""Feeding a kernel's inputs and outputs to the judge, in step, and adding up its findings."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np

from actcli.applying.threads import map_job
from actcli.core.activation import Activation
from actcli.core.functions.catalogue import AnyFunction
from actcli.errors import InputError
from actcli.kernels.judge import Errors, Judge
from actcli.kernels.tally import Tally
from actcli.kernels.trials import Trial
from actcli.read.pairing import Follower, flat_pieces
from actcli.rows import Array, Numbers, Rows

_BLOCK = 1 << 17


def check_kernel(
    function: AnyFunction, order: int, trial: Trial, judge: Judge, factors: Numbers | None = None
) -> Tally:
    """Judge each output against the derivative of that order at its input, times any factors."""
    followers = [Follower(trial.outputs, "--got")]
    if factors is not None:
        followers.append(Follower(flat_pieces(factors), "--times"))
    stored = factors and factors.stored_format
    held_as = stored if stored and stored.is_narrow else trial.in_format  # t may be wider than x

    def blocks() -> Iterator[tuple[int, Rows, list[Array]]]:
        start, inputs = 0, _in_blocks(trial.inputs) if isinstance(function, Activation) else trial.inputs
        for rows in filter(lambda rows: rows.values.size, inputs):
            yield start, rows, [each.take(rows.values.size, inputs) for each in followers]
            start += rows.values.size
        for each in followers:
            each.finish()

    @np.errstate(all="ignore")
    def judge_block(block: tuple[int, Rows, list[Array]]) -> tuple[Errors, Array | None]:
        start, rows, (outputs, *times) = block
        rows, got = (
            rows._replace(values=rows.values.astype(np.float64)),
            trial.out_format.round(outputs).astype(np.float64),
        )
        if isinstance(function, Activation):
            scale = [held_as.round(each).astype(np.float64) for each in times]
            return judge.elementwise(function, order, start, rows.values[0], got, *scale), None
        sums = np.add.reduceat(got, rows.starts) if function.sums_to_one else None
        return judge.vectorwise(function, start, rows, got), sums

    tally = Tally()
    outputs: Any = trial.outputs
    with closing(outputs):  # which ends a kernel that is still running
        for errors, sums in map_job(trial.size, judge_block, blocks()):
            tally.add(errors)
            if sums is not None:
                tally.add_row_sums(sums)
    if not tally.count:
        raise InputError("there are no values to check, and that is no pass.")
    return tally


def _in_blocks(inputs: Iterator[Rows]) -> Iterator[Rows]:
    for rows in inputs:
        flat = rows.values.reshape(-1)
        yield from (Rows(flat[None, start : start + _BLOCK]) for start in range(0, len(flat), _BLOCK))
