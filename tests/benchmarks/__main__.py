"""Benchmarks of an installed copy, printed as Markdown: python -m tests.benchmarks [SUITE]

Run it with the Python of an environment made by `pip install ".[bench]"`.
"""

import argparse
import importlib
import os
import tempfile

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "suite",
    nargs="?",
    default="peers",
    choices=["peers", "commands", "forms", "large", "shapes", "limits", "accuracy"],
)
parser.add_argument("--only", default="", help="run the rows whose names hold this text")
arguments = parser.parse_args()
suite = importlib.import_module(f"tests.benchmarks.{arguments.suite}")
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    suite.main(arguments.only)
