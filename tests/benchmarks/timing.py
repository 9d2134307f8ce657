"""Whole processes, timed as a user would meet them."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

_DISTORTING = ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in _DISTORTING}
ENVIRONMENT["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def run(command, check=True):
    return subprocess.run(
        ["bash", "-c", command], env=ENVIRONMENT, check=check, capture_output=True, text=True
    )


def seconds(command):
    for old in Path().glob("out.*"):  # freeing the last run's file is no part of this one's work
        old.unlink()
    start = time.perf_counter()
    run(command)
    return time.perf_counter() - start


def side_by_side(commands, rounds):
    """Median times. The commands alternate, so that a change in the machine's load touches them all."""
    timings = [[seconds(command) for command in commands] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*timings[1:], strict=True)]


def peak_megabytes(command):
    """By GNU time, whose own size, unlike this process's, does not count toward its child's."""
    return int(run(f"env time -f %M {command}").stderr.split()[-1]) / 1024


def print_row(*cells):
    print("|", " | ".join(cell.replace("|", r"\|") for cell in cells), "|", flush=True)


def print_header(*names):
    print_row(*names)
    print_row(*["---"] * len(names))


def spelled(duration):
    return f"{duration * 1000:.0f} ms" if duration < 1 else f"{duration:.2f} s"
