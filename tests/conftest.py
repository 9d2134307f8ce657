import functools
import io
import math
import os
import shlex
import sys
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as in the command; there is a test worker for each core

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=10_000)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="100 times the samples, and every 16-bit input")


def pytest_configure(config):
    if config.getoption("--thorough"):
        settings.load_profile("thorough")


@pytest.fixture
def thorough(request):
    return request.config.getoption("--thorough")


@pytest.fixture
def take_route(monkeypatch):
    """Make loops run on NumPy, or be compiled for this processor or for one without FMA."""
    from actcli.core.compiling import payoff

    def take(name, from_count=0):
        monkeypatch.setattr(payoff, "break_even", lambda _: math.inf if name == "numpy" else from_count)
        monkeypatch.setattr(payoff, "_record_of", functools.cache(payoff._Record))
        if name != "numpy":
            pytest.importorskip("llvmlite")
            from actcli.core.compiling import machine

            host = processors.setdefault("host", machine.host())
            monkeypatch.setattr(
                machine, "host", lambda: host if name == "compiled" else machine.Processor("", "")
            )

    processors = {}
    return take


@pytest.fixture(params=["numpy", "compiled"])
def route(request, take_route):
    take_route(request.param)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return [[float(cell) for cell in line.split()] for line in self.out.splitlines()]

    def refused(self, *words):
        """Whether this is a short error message with exit status 2 that holds each word."""
        brief = 0 < len(self.err.splitlines()) <= 2 and "unexpected" not in self.err
        return self.status == 2 and brief and all(word in self.err for word in words)


class Terminal(io.BytesIO):
    def isatty(self):
        return True


@pytest.fixture
def act(tmp_path, monkeypatch):
    """Run a command line in this process, in an empty folder."""
    from actcli.cli.app import run

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def call(line, stdin=b"", terminal=False, encoding="utf-8"):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        out, err = Terminal() if terminal else io.BytesIO(), io.BytesIO()
        streams = io.BufferedReader(io.BytesIO(data)), out, err
        with monkeypatch.context() as patch:
            for name, stream in zip(("stdin", "stdout", "stderr"), streams, strict=True):
                patch.setattr(sys, name, io.TextIOWrapper(stream, encoding, write_through=True))
            status = run(shlex.split(line) if isinstance(line, str) else line, "act")
            return Outcome(status, out.getvalue().decode(), err.getvalue().decode())

    return call


@pytest.fixture
def shell(tmp_path):
    """Run a bash script against the installed commands, in an empty folder."""
    import subprocess
    from pathlib import Path

    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    hidden = ("PYTHONUNBUFFERED", "FORCE_COLOR", "NO_COLOR")
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    env |= {"PATH": path, "COLUMNS": "80"}

    def call(script):
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "encoding": "utf-8", "timeout": 120}
        done = subprocess.run(["bash", "-c", script], cwd=tmp_path, env=env, **options)
        return Outcome(done.returncode, done.stdout, done.stderr)

    return call
