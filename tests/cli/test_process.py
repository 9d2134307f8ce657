"""What only a real process shows: start-up, pipes, signals and terminals."""

import os
import pty
import signal
import subprocess
import sys
import time
import tracemalloc

import numpy as np
import pytest

from actcli import __version__
from actcli.core import sigmoid

ACT = [sys.executable, "-m", "actcli"]


@pytest.mark.parametrize("program", ["act", "actcli", "python -m actcli"])
def test_the_three_names(shell, program):
    assert shell(f"{program} eval relu -3 2; {program} --version").out == f"0.0 2.0\nact {__version__}\n"


@pytest.mark.parametrize("command", ["eval relu -3 2", "softmax 1 2"])
def test_a_piped_filter_loads_no_drawing_library(shell, command):
    imports = shell(f"python -X importtime -m actcli {command}").err
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "numpy" in loaded
    assert not {"rich", "matplotlib", "uniplot", "flint", "llvmlite"} & loaded
    assert ("actcli.core.formula" in loaded) == command.startswith("eval")


def test_the_main_help_loads_no_function(shell):
    imports = shell("python -X importtime -m actcli --help").err
    assert "actcli.cli.menu" in imports
    assert "actcli.core" not in imports


def test_a_closed_pipe_is_quiet(shell):
    done = shell("seq 1000000 | act eval relu | head -1; echo ${PIPESTATUS[1]}")
    assert (done.out, done.err) == ("1.0\n0\n", "")


@pytest.mark.parametrize("line", [b"0 0\n", b"[0, 0]\n", b'{"a": 0, "b": 0}\n', b"name,a,b\nx,0,0\n"])
def test_a_line_is_answered_before_the_next_arrives(line):
    with subprocess.Popen([*ACT, "softmax"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(line)
        process.stdin.flush()
        signal.alarm(60)  # rather than hang
        assert process.stdout.readline() == b"0.5 0.5\n"
        signal.alarm(0)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("name", ["out.txt", "out.npy"])
def test_an_interrupt_leaves_the_old_file_and_no_other(tmp_path, stop, name):
    (tmp_path / name).write_text("kept")
    command = [*ACT, "eval", "relu", "-o", tmp_path / name]
    default_sigint = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=default_sigint
    ) as process:
        process.stdin.write(b"1\n" * 2000)
        process.stdin.flush()
        while len(list(tmp_path.iterdir())) < 2 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(stop)
        process.stdin.close()  # so that a lost signal fails the test, rather than hang it
        assert (process.wait(), process.stderr.read()) == (130, b"")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "kept")]


def test_a_failed_write_leaves_the_old_file_and_no_other(shell):
    done = shell(
        "echo kept > out.txt; (ulimit -f 1; seq 9999 | act eval relu -o out.txt); echo $?; cat out.txt; ls -A"
    )
    assert done.out == "2\nkept\nout.txt\n"
    assert "cannot write 'out.txt'" in done.err


def test_devices_and_named_pipes(shell):
    script = """
        echo first > log; act eval relu 1 -o /dev/stdout --format plain >> log; cat log
        mkfifo pipe; act eval relu 2 -o pipe --format json & cat pipe; wait; test -p pipe && echo kept
        mkfifo a.npy; seq 99999 | act eval relu -o a.npy & cat a.npy > b.npy; act eval relu -i b.npy | wc -w
    """
    assert shell(script).out.split() == ["first", "1.0", "[2.0]", "kept", "99999"]


def on_a_terminal(arguments, typed=b"", stdin=None, until=None):
    ours, theirs = pty.openpty()
    streams = {"stdin": stdin or theirs, "stdout": theirs, "stderr": theirs}
    screen = b""
    with subprocess.Popen([*ACT, *arguments], env=os.environ | {"TERM": "xterm"}, **streams) as process:
        os.close(theirs)
        os.write(ours, typed)
        try:
            while piece := os.read(ours, 4096):
                screen += piece
                if until and until in screen:
                    process.stdin.close()
        except OSError:  # how Linux says that the other end has closed
            pass
    os.close(ours)
    return screen.decode()


def test_a_terminal_is_asked_to_paste():
    screen = on_a_terminal(["softmax"], b"[1,\n2]\n\x04")
    assert "paste numbers, then Ctrl-D" in screen
    assert "0.731059" in screen


def test_slow_work_shows_progress():
    assert "working" in on_a_terminal(["eval", "relu"], stdin=subprocess.PIPE, until=b"working")


@pytest.mark.parametrize(
    ("words", "offered"),
    [("act eval sig", "sigmoid"), ("act lab train lea", "leaky_relu"), ("act sof", "softmax")],
)
def test_completion(shell, words, offered):
    script = f"_ACT_COMPLETE=complete_bash COMP_WORDS='{words}' COMP_CWORD={words.count(' ')} act"
    assert shell(script).out.split() == [offered]


def test_pictures_ignore_the_users_matplotlib_settings(shell):
    script = """
        for kind in png svg pdf; do
            act plot relu -o a.$kind; echo 'lines.linewidth: 9' > matplotlibrc
            MPLBACKEND=module://matplotlib_inline.backend_inline act plot relu -o b.$kind
            rm matplotlibrc; cmp a.$kind b.$kind || exit 1
        done
    """
    assert shell(script).status == 0


@pytest.mark.parametrize(
    ("script", "out"),
    [
        ("act eval relu 1 2>&-; act softmax nan 1 2>&-; echo $?", "1.0 nan nan 0"),
        ("act eval relu 1 -o a.txt <&- >&- 2>&-; cat a.txt", "1.0"),
        ("for a in --help 'lab --help' 'eval -h' --version list; do { sleep 0.3; act $a; echo $? >&3; } | true; done 3>&1", "0 0 0 0 0"),
        ("seq 200000 > a; trap '' CHLD; act eval relu -i a -o b.txt && wc -l < b.txt", "200000"),
        ("ulimit -f 9000; seq 99999 > a; act eval relu -i a >> a; act eval relu < a >> a; wc -l < a", "399996"),
        ("mkdir t; touch f; MPLCONFIGDIR=$PWD/f/x TMPDIR=$PWD/t act plot relu 2>&-; ls t", "relu.png"),
    ],
)  # fmt: skip
def test_awkward_surroundings(shell, script, out):
    assert shell(script).out.split() == out.split()


def test_statistics_stream(shell):
    assert shell("yes '1 2' | act softmax --stats --format csv | head -2 | cut -d, -f2").out == "argmax\n1\n"


def test_the_python_api_allocates_no_more_than_its_work_needs():
    tracemalloc.start()
    sigmoid(np.zeros(50_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 << 20


def test_endless_nesting_is_refused_at_once(shell):
    assert "levels of nesting" in shell("ulimit -d 300000; yes [ | act eval relu").err
