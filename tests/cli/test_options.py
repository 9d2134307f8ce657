"""Options mean what was typed, once."""

import errno
import io
import json
import sys
from pathlib import Path

import numpy as np
import pytest

from actcli.cli.menu import MENUS


@pytest.mark.parametrize(
    "line",
    ["softmax 1 -T 1 --temperature=3", "eval relu -i a -ib", "eval relu 1 --header --no-header", "lab chain --seed 1 --seed 1", "table relu -n 3 --points 4"],
)  # fmt: skip
def test_an_option_given_twice(act, line):
    assert act(line).refused("more than once")


def test_a_default_that_is_typed_counts(act):
    assert act("eval elu:1 --alpha 2 -1").refused("twice")
    assert act("eval elu:1 --alpha 1 1").rows == [[1]]
    assert act("table relu --dtype f16 --all --range -5:5").refused("--range")
    assert (
        act("plot relu6 --term --range -5:5").out
        == act("plot relu6 --term --range -5.0:5").out
        != act("plot relu6 --term").out
    )


def test_other_spellings(act):
    assert act("table relu --range -1,1 -n 2 --format plain").rows == [[-1, 0], [1, 1]]
    assert act("softmax 0 0 --top-k -1").rows == [[0.5, 0.5]]
    assert act("help lab chain").out == act("lab chain --help").out
    assert act("sofmax").refused("Did you mean softmax?")


@pytest.mark.parametrize("path", MENUS)
def test_help_lists_every_command_under_its_heading(act, path):
    shown = act(f"help {path}").out
    for heading, entries in MENUS[path].sections.items():
        assert all(entry.blurb in shown.partition(f"{heading}:")[2] for entry in entries)


def test_on_windows_the_file_to_be_replaced_is_not_mapped(act, monkeypatch):
    monkeypatch.setattr("actcli.cli.reading.IS_WINDOWS", True)
    monkeypatch.setattr("mmap.mmap", None)
    np.save("a.npy", [-1.0, 2.0])
    assert act("eval relu -i a.npy -o ./a.npy").status == 0
    assert np.load(Path("a.npy")).tolist() == [0, 2]


def test_on_windows_a_closed_pipe_is_an_invalid_argument(monkeypatch):
    from actcli.cli.app import run

    class Closed(io.BytesIO):
        def writelines(self, _):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Closed()))
    assert run(["eval", "relu", "1"], "act") == 2
    monkeypatch.setattr("actcli.cli.streams.CLOSED_PIPE_ERRORS", (errno.EPIPE, errno.EINVAL))
    assert run(["eval", "relu", "1"], "act") == 0


def test_a_long_report_is_whole_for_programs_and_shows_its_ends_to_people(act):
    np.save("a.npy", np.zeros((300_000, 3)))
    assert [row["row"] for row in json.loads(act("softmax -i a.npy --stats --format json").out)] == list(
        range(300_000)
    )
    shown = act("softmax -i a.npy --stats", terminal=True).out
    assert "299,980 rows are not shown" in shown
    assert [line.split()[0] for line in shown.splitlines()[2:23]] == [
        *map(str, range(10)),
        "⋮",
        *map(str, range(299_990, 300_000)),
    ]


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("plot relu --xlim -1 1", "--range A:B"),
        ("plot relu --save a.png", "-o FILE"),
        ("plot relu --format svg", "-o relu.svg"),
        ("plot relu -3 3", "--range A:B"),
        ("plot tanh=0.5", "has no x"),
        ("plot relu tanh --grid --legend a,b", "titles"),
        ("table 'LeakyReLU(0.2)'", "leaky_relu:0.2"),
        ("eval 'LeakyReLU(0.2)' -1", "leaky_relu:0.2"),
        ("eval swish 1 --beta 2", "silu:beta=2"),
        ("eval softmax 1 2 -T 2", "act softmax"),
        ("softmax 2 1 -T 0.5 1 2", "-T 0.5,1,2"),
        ("softmax 2 1 -T 0,5", "Write 0.5, or 0.0,5"),
        ("derivative sigmoid 0", "--deriv"),
        ("boundary", "act lab boundary"),
        ("info relu gelu", "act compare"),
        ("check relu x.npy y.npy", "--got"),
    ],
)
def test_a_first_guess_is_told_what_to_type(act, line, hint):
    assert act(line).refused(hint)


@pytest.mark.parametrize("equation", ["'x^2 = 4'", "'abs(x)=2'"])
def test_an_equation_is_solved(act, equation):
    assert act(f"solve {equation} --format csv").out.count("2.0,") >= 2
    assert "-2.0" in act(f"solve {equation} --format csv").out
