"""Judging a kernel's outputs against the true values, a block at a time."""

from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.number_formats import FLOAT32, FLOAT64, NumberFormat
from actcli.core.arithmetic.pairs import Pair
from actcli.core.arithmetic.wide import Array
from actcli.core.compiling.loops import Loop
from actcli.core.vector_function import VectorFunction
from actcli.errors import FunctionError
from actcli.kernels.measures import Errors, Tolerance, measure
from actcli.rows import Rows

_NARROW_DOUBT, _FLOAT64_DOUBT = 0.001, 0.04  # in ULPs: more than the true values may be off


class _Values(NamedTuple):
    position: Array
    x: Array
    got: Array
    times: Array | None

    def at(self, chosen: Array) -> "_Values":
        times = None if self.times is None else self.times[chosen]
        return _Values(self.position[chosen], self.x[chosen], self.got[chosen], times)


class Judge:
    """Measures errors, on any thread. Inputs and outputs are float64 that hold values of their formats."""

    def __init__(self, in_format: NumberFormat, out_format: NumberFormat, tolerance: Tolerance) -> None:
        self.in_format, self.out_format, self.tolerance = in_format, out_format, tolerance

    @np.errstate(all="ignore")
    def elementwise(
        self,
        function: Activation,
        order: int,
        position: Array,
        x: Array,
        got: Array,
        times: Array | None = None,
    ) -> Errors:
        values = _Values(position, x, got, times)
        errors = self._against(function, order, values)
        if self.tolerance.flushes:
            self._allow_flushed_inputs(function, order, values, errors)
        as_held = _with_float32_parameters(function) if self.out_format.is_narrow else None
        if as_held and (at := np.flatnonzero(~errors.is_rounded)).size:
            _keep_nearer(errors, at, self._against(as_held, order, values.at(at)))
        return errors

    def _allow_flushed_inputs(
        self, function: Activation, order: int, values: _Values, errors: Errors
    ) -> None:
        is_subnormal = abs(values.x) < self.in_format.smallest_normal
        if not (at := np.flatnonzero(is_subnormal & ~errors.is_rounded)).size:
            return
        some = values.at(at)
        flushed = self._against(function, order, some._replace(x=some.x * 0))
        _forgive(errors, at[np.sign(some.got - errors.true[at]) == -np.sign(some.got - flushed.true)])
        _keep_nearer(errors, at, flushed)

    def _against(self, function: Activation, order: int, values: _Values) -> Errors:
        errors = self._measured(function, order, values, self.out_format)
        if errors.is_over.any():
            # The truth has one zero, but in IEEE 754 a pole at 0 takes the sign of −0.
            at = np.flatnonzero((values.x == 0) & np.signbit(values.x) & np.isinf(errors.true))
            if (at := at[values.got[at] == -errors.true[at]]).size:
                errors.replace(at, self._errors(*values.at(at)[:3], (values.got[at], None)))
        doubt = _NARROW_DOUBT if self.out_format.is_narrow else _FLOAT64_DOUBT
        if (at := np.flatnonzero(abs(errors.ulps - 0.5) < doubt)).size:
            # Beside a tie, only the exact route can tell a correct rounding from a wrong one.
            near = values.at(at)
            is_rounded = near.got == function.evaluate(near.x, order, self.out_format, near.times)
            if (wrong := at[~is_rounded]).size:  # which is off by just 0.5 if the truth is the tie itself
                errors.replace(wrong, self._measured(function, order, values.at(wrong), FLOAT64))
            errors.is_rounded[at] = is_rounded
            at = at[is_rounded & (errors.ulps[at] > 0.5)]
            errors.ulps[at] = 0.5
            errors.is_over[at] &= self.tolerance.ulps < 0.5
        return errors

    def _measured(self, function: Activation, order: int, values: _Values, truth_for: NumberFormat) -> Errors:
        position, x, got, times = values
        return self._errors(position, x, got, function.true_values(x, order, truth_for, times))

    @np.errstate(all="ignore")
    def vectorwise(self, function: VectorFunction, position: Array, vectors: Rows, got: Array) -> Errors:
        working = np.float32 if self.out_format.is_narrow else np.float64

        def true_values(x: Array) -> Array:
            return function.estimate(x) if self.out_format.is_narrow else function.evaluate(x)

        truth, allowance = vectors.map_vectors(true_values), None
        if self.tolerance.allows_for_sums and function.kernel_error:
            allowance = np.empty(got.shape)
            for (at, x), (_, y) in zip(vectors.matrices(), truth.matrices(), strict=True):
                places = vectors.starts[at, None] + np.arange(x.shape[1])
                allowance[places] = function.kernel_error(x, y, working, *function.settings.values())
        return self._errors(
            position, vectors.values.reshape(-1), got, (truth.values.reshape(-1), None), allowance
        )

    def _errors(
        self, position: Array, x: Array, got: Array, truth: Pair, allowance: Array | None = None
    ) -> Errors:
        operands = [each[None] for each in (got, *truth, allowance) if each is not None]
        loop = Loop(measure, self.out_format, self.tolerance, truth[1] is not None, allowance is not None)
        *measured, allowed = (each if each is None else each[0] for each in loop.map(*operands))
        allowed = np.broadcast_to(self.tolerance.ulps, x.shape) if allowed is None else allowed
        return Errors._make([position, x, got, *measured, allowed])


def _keep_nearer(errors: Errors, at: Array, second: Errors) -> None:
    """Some values have been judged against a second truth too."""
    is_nearer = (second.ulps < errors.ulps[at]) | second.is_rounded
    errors.replace(at[is_nearer], second.at(is_nearer))


def _forgive(errors: Errors, at: Array) -> None:
    for column in (errors.ulps, errors.absolute, errors.relative, errors.signed_ulps, errors.ulps_to_zero):
        column[at] = 0
    errors.is_over[at] = False


def _with_float32_parameters(function: Activation) -> Activation | None:
    """The function with its parameters rounded to float32, as 0.3f is; None if that changes nothing."""
    held = {name: float(FLOAT32.round(np.array(value))) for name, value in function.settings.items()}
    try:
        return function.bind(**held) if held != function.settings else None
    except FunctionError:
        return None
