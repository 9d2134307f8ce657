"""The steps of one softmax in a format's own arithmetic: by the textbook formula, and by the shifted one."""

import math
from typing import Literal, NamedTuple

import numpy as np

from actcli.core import exponential, log_softmax, softmax
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.errors import ActError
from actcli.models.loss_gradient import loss_gradient
from actcli.rows import Array

NaiveOutcome = Literal["undefined", "exp overflows", "sum overflows", "all underflow", "inaccurate", "works"]


class Steps(NamedTuple):
    temperature: float
    number_format: NumberFormat
    stages: dict[str, Array]  # the whole vector after each step, in order
    naive_sum: float
    target: int | None

    @property
    def shifted_sum(self) -> float:
        return float(self.stages["exp"].sum(dtype=np.float64))

    @property
    def log_probabilities(self) -> Array:
        return log_softmax.bind(temperature=self.temperature).evaluate(
            self.stages["logit"], 0, self.number_format
        )

    @property
    @np.errstate(all="ignore")
    def naive_outcome(self) -> NaiveOutcome:
        if np.isnan(self.stages["prob"]).any():
            return "undefined"
        if np.isinf(self.stages["naive_exp"]).any():
            return "exp overflows"
        if np.isinf(self.naive_sum):
            return "sum overflows"
        if self.naive_sum == 0:
            return "all underflow"
        half_the_digits = 2.0 ** (2 - self.number_format.precision // 2)
        is_close = np.allclose(self.stages["naive_prob"], self.stages["prob"], rtol=half_the_digits, atol=0)
        return "works" if is_close else "inaccurate"

    @property
    def exp_limit(self) -> float:
        """The logit above which exp overflows this format."""
        precision, max_exponent = self.number_format.precision, self.number_format.max_exponent
        return math.log(2 - 2.0**-precision) + max_exponent * math.log(2)


@np.errstate(all="ignore")
def trace_softmax(
    x: Array, temperature: float, number_format: NumberFormat, target: int | None = None
) -> Steps:
    if number_format.saturates:
        raise ActError(
            f"--explain shows an overflow, which {number_format.name} never has.", "Use another --dtype."
        )
    x, to_format = x.astype(np.float64), number_format.round
    naive = exponential.evaluate(to_format(x / temperature), 0, number_format)
    naive_sum = to_format(naive.sum(dtype=np.float64, keepdims=True))
    shifted = to_format(np.where(x == x.max(), 0.0, (x - x.max()) / temperature))
    weights = exponential.evaluate(shifted, 0, number_format)
    stages = {
        "logit": x,
        "naive_exp": naive,
        "naive_prob": to_format(naive / naive_sum),
        "shifted": shifted,
        "exp": weights,
        "prob": softmax.bind(temperature=temperature).evaluate(x, 0, number_format),
    }
    if target is not None:
        stages["gradient"] = loss_gradient(x[None], np.array([target]), temperature, number_format)[0]
    return Steps(temperature, number_format, stages, naive_sum[0], target)
