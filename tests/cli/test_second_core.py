import os
import signal
import sys

import numpy as np
import pytest

from actcli.cli.second_core import read_ahead
from actcli.errors import ActError, InputError
from actcli.rows import Rows

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="reads in one process"
)


def blocks_of_pids(count, then=lambda: None):
    for number in range(count):
        yield Rows(np.full((1, 30_000), os.getpid()), None, ([str(number)],))
    then()


def test_a_child_reads_the_rest_in_order():
    blocks = list(read_ahead(blocks_of_pids(20)))
    assert [rows.labels[0][0] for rows in blocks] == list(map(str, range(20)))
    assert blocks[0].values[0, 0] == os.getpid() != blocks[-1].values[0, 0]


def test_its_error_arrives_after_its_blocks():
    def fail():
        raise InputError("line 9")

    received = []
    with pytest.raises(InputError, match="line 9"):
        received.extend(read_ahead(blocks_of_pids(8, fail)))
    assert len(received) == 8


def test_its_death_is_never_taken_for_the_end():
    with pytest.raises(ActError, match="stopped"):
        list(read_ahead(blocks_of_pids(8, lambda: os.kill(os.getpid(), signal.SIGKILL))))


def test_it_ends_when_its_blocks_are_dropped():
    blocks = read_ahead(blocks_of_pids(10**9))
    child = [next(blocks) for _ in range(5)][-1].values[0, 0]
    blocks.close()
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)
