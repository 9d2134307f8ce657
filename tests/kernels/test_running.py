"""`check --run`: the kernel's process, and the inputs that it is given."""

import json
import shlex
import sys
import time
from pathlib import Path

import pytest


def run_python(code):
    return "--run " + shlex.quote(
        shlex.join([sys.executable, "-c", f"import os, sys; data = sys.stdin.buffer.read(); {code}"])
    )


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("--run true", "0 values"),
        ("--run yes", "more than"),
        ("--run absent-kernel", "cannot run"),
        ("--run 'head -c 4001'", "whole number"),
        (run_python("sys.stdout.buffer.write(data); sys.exit(3)"), "status 3"),
        (run_python("os.kill(os.getpid(), 11)"), "Segmentation"),
    ],
    ids=lambda value: value[:14],
)
def test_a_kernel_that_misbehaves_is_an_error(act, program, words):
    assert act(f"check identity --dtype f32 {program}").refused(words)


def test_a_kernel_may_buffer_everything_and_leaves_no_process(act):
    assert act(f"check identity --dtype f32 {run_python('sys.stdout.buffer.write(data)')}").status == 0
    assert act("""check identity --dtype f16 --run 'sh -c "sleep 600 & echo $! > pid; cat"'""").status == 0
    status = Path(f"/proc/{Path('pid').read_text().strip()}/stat")
    time.sleep(0.1)
    assert not status.exists() or status.read_text().split()[2] == "Z"


def test_all_tries_each_value_in_the_range_once(act):
    done = act("check identity --dtype f32 --all --range 1:2 --run cat --format json")
    assert json.loads(done.out)[0]["count"] == 2**23 + 1
    assert json.loads(act("check identity --dtype e4m3 --run cat --format json").out)[0]["count"] == 256
