"""A kernel is checked with no command line and no process."""

import numpy as np

from actcli.core import relu, relu6
from actcli.core.arithmetic.number_formats import FLOAT16
from actcli.kernels.checking import check_kernel
from actcli.kernels.inputs import choose_inputs
from actcli.kernels.judge import Judge
from actcli.kernels.measures import Tolerance
from actcli.kernels.trials import Program, StatedFormats, recorded_trial, run_trial
from actcli.rows import array_numbers


def tally_of(function, trial):
    return check_kernel(function, 0, trial, Judge(trial.in_format, trial.out_format, Tolerance(ulps=0)))


def test_recorded_outputs():
    x, got = np.float32([-1, 1, 2]), np.float32([0, 1 + 3 * 2.0**-23, 2])
    tally = tally_of(relu, recorded_trial(relu, array_numbers(x), array_numbers(got), StatedFormats()))
    assert (tally.count, tally.over, tally.worst.ulps[0], tally.worst.x[0]) == (3, 1, 3, 1)


def test_a_kernel_that_is_a_python_function():
    def run(pieces):
        yield from (np.maximum(np.frombuffer(piece, np.float16), 0).tobytes() for piece in pieces)

    program = Program("relu", run, FLOAT16, FLOAT16)
    tally = tally_of(relu6, run_trial(program, choose_inputs(relu6, program, span=(4, 8))))
    assert (tally.count, tally.over) == (1025, 512)  # a binade holds 1,024 values, half of these above 6
