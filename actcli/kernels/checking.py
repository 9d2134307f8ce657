"""Feeding a kernel's inputs and outputs to the judge, in step, and adding up its findings."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from actcli.applying.threads import map_job
from actcli.core.activation import Activation
from actcli.core.functions.catalogue import AnyFunction
from actcli.errors import InputError, locate_errors
from actcli.kernels.judge import Judge
from actcli.kernels.measures import Errors
from actcli.kernels.tally import Tally
from actcli.kernels.trials import Trial
from actcli.read.pairing import Follower, flat_pieces
from actcli.rows import Array, Numbers, Rows, Span

_BLOCK = 1 << 17


class _Block(NamedTuple):
    start: int
    inputs: Rows
    outputs: Array
    factors: Array | None = None


def check_kernel(
    function: AnyFunction,
    order: int,
    trial: Trial,
    judge: Judge,
    factors: Numbers | None = None,
    span: Span | None = None,
) -> Tally:
    """Judge each output against the derivative of that order at its input, times any factors.

    Inputs outside a span are passed over, but keep their place in the count of positions.
    """
    followers = [Follower(trial.outputs, "--got")]
    if factors is not None:
        followers.append(Follower(flat_pieces(factors), "--times"))
    stored = factors and factors.stored_format
    held_as = stored if stored and stored.is_narrow else trial.in_format  # t may be wider than x

    def blocks() -> Iterator[_Block]:
        start, inputs = 0, _in_blocks(trial.inputs) if isinstance(function, Activation) else trial.inputs
        for rows in filter(lambda rows: rows.values.size, inputs):
            yield _Block(start, rows, *(each.take(rows.values.size, inputs) for each in followers))
            start += rows.values.size
        for each in followers:
            each.finish()

    @np.errstate(all="ignore")
    def judge_block(block: _Block) -> tuple[Errors, Array | None]:
        rows = block.inputs._replace(values=block.inputs.values.astype(np.float64))
        with locate_errors("--got"):
            got = trial.out_format.as_given(block.outputs).astype(np.float64)
        position = np.arange(block.start, block.start + len(got))
        if not isinstance(function, Activation):
            sums = np.add.reduceat(got, rows.starts) if function.sums_to_one else None
            return judge.vectorwise(function, position, rows, got), sums
        x = rows.values[0]
        at = slice(None) if span is None else (x >= span[0]) & (x <= span[1])
        times = None if block.factors is None else held_as.round(block.factors[at]).astype(np.float64)
        return judge.elementwise(function, order, position[at], x[at], got[at], times), None

    tally = Tally(judge)
    outputs: Any = trial.outputs
    with closing(outputs):  # which ends a kernel that is still running
        for errors, sums in map_job(trial.size, judge_block, blocks()):
            if errors.x.size:
                tally.add(errors)
            if sums is not None:
                tally.add_row_sums(sums)
    if not tally.count:
        raise InputError(
            f"there are no values to check{' in this --range' if span else ''}, and that is no pass."
        )
    return tally


def _in_blocks(inputs: Iterator[Rows]) -> Iterator[Rows]:
    for rows in inputs:
        flat = rows.values.reshape(-1)
        yield from (Rows(flat[None, start : start + _BLOCK]) for start in range(0, len(flat), _BLOCK))
