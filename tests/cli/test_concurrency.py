import contextlib
import os
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pytest

from actcli.cli.reading import read_ahead
from actcli.errors import ActError, InputError
from actcli.rows import Rows

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="reads in one process"
)


@pytest.fixture(autouse=True)
def alone(monkeypatch):
    """pytest-xdist keeps a thread of its own, which holds no lock that these children take."""
    monkeypatch.setattr("threading.active_count", lambda: 1)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        yield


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


def test_it_never_forks_beside_another_thread(monkeypatch):
    monkeypatch.setattr("threading.active_count", lambda: 2)
    assert {rows.values[0, 0] for rows in read_ahead(blocks_of_pids(8))} == {os.getpid()}


def test_it_ends_with_its_parent_even_while_it_waits_for_input():
    command = [sys.executable, "-m", "actcli", "eval", "relu"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        while not children.read_text():
            process.stdin.write(b"1\n" * 100_000)
            process.stdin.flush()
        status = Path(f"/proc/{children.read_text().strip()}/stat")
        process.kill()
        process.wait()
        for _ in range(3000):
            with contextlib.suppress(OSError):
                if status.read_text().split()[2] != "Z":
                    time.sleep(0.01)
                    continue
            return
        pytest.fail("the reader outlived its parent")
