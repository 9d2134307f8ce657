"""`check --run`: the kernel's process, and the inputs that it is given."""

import json
import shlex
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from tests.outputs import report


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


def inputs_sent(act, options, dtype):
    act(f"check identity {options} --run 'tee sent'")
    return np.fromfile("sent", dtype).astype(float)


@pytest.mark.parametrize(("low", "high"), [(-1, 1), (-3, 0.1), (-0.3, -0.1), (0.1, 0.3), (-1e9, 0), (0, 1e9)])
def test_a_range_of_a_16_bit_format_gets_each_of_its_values_and_no_other(act, low, high):
    every = np.arange(2**16, dtype="u2").view("f2")
    every = every[np.isfinite(every)].astype(float)
    sent = inputs_sent(act, f"--dtype f16 --range {low}:{high}", "f2")
    np.testing.assert_array_equal(np.sort(sent), np.sort(every[(every >= low) & (every <= high)]))


def test_generated_inputs_reach_the_ends_of_a_range_and_stay_within_it(act):
    sent = inputs_sent(act, "--dtype f32 --range -0.1:0.1", "f4")  # the float32 nearest 0.1 is above it
    assert -sent.min() == sent.max() == np.nextafter(np.float32(0.1), np.float32(0))
    assert act("check identity --dtype f32 --range 1.00000001:1.00000002 --run cat").refused("no values")


def test_a_kernel_may_read_one_format_and_write_another(act):
    widen = "import numpy; sys.stdout.buffer.write(numpy.frombuffer(data, 'f2').astype('f4').tobytes())"
    line = f"check identity --in-dtype f16 --dtype f32 --max-ulp 0 {run_python(widen)}"
    assert report(act, line)[0]["count"] == 2**16
    Path("x").write_text("0.1 3")
    assert report(act, f"{line} -i x")[0]["count"] == 2


def test_a_range_keeps_every_usual_input_in_it_and_makes_up_the_million(act):
    usual, sent = (inputs_sent(act, f"--dtype f32 {more}", "f4") for more in ("", "--range -1e6:0.5"))
    assert np.isin(usual[(usual >= -1e6) & (usual <= 0.5)], sent).all()
    assert (len(sent), sent.min(), sent.max()) == (2**20, -1e6, 0.5)
    assert np.histogram(sent, 10)[0].min() > 10_000


@pytest.mark.parametrize(("dtype", "floats", "high"), [("f32", "f4", 1 + 2**-10), ("f64", "f8", 1 + 2**-39)])
def test_a_narrow_range_gets_each_of_its_values_once(act, dtype, floats, high):
    sent = inputs_sent(act, f"--dtype {dtype} --range 1:{high!r}", floats)
    np.testing.assert_array_equal(sent, np.linspace(1, high, 2**13 + 1))


@pytest.mark.parametrize("command", ["sleep 600", "sh -c 'head -c 4000; sleep 600'"])
def test_a_kernel_that_makes_no_progress_is_ended(act, command):
    done = act(f"check identity --dtype f32 --timeout 0.3 --run {shlex.quote(command)}")
    assert done.refused("no progress", "0.3 s")


def test_a_kernel_that_reads_slowly_is_making_progress(act):
    Path("k.py").write_text(
        "import sys, time\n"
        "parts = [part for part in iter(lambda: sys.stdin.buffer.read(1 << 17), b'') if not time.sleep(0.1)]\n"
        "sys.stdout.buffer.writelines(parts)"
    )
    assert act(f"check identity --dtype f32 --timeout 2.5 --run '{sys.executable} k.py'").status == 0
    assert act("check identity --dtype f32 --timeout 0 --run cat").refused("--timeout")
