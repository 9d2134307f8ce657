"""Refresh the function reference, and the examples' output and pictures: python docs/generate.py

A `console` block shows commands with their output; an `sh` block shows commands alone. A page's
blocks run in order in one folder, and any picture they draw that the page shows is kept.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from actcli.core import CATALOGUE
from actcli.curves.reports.catalogue import settings_text
from actcli.curves.reports.formula_text import derivative_of, formula_of

DOCS = Path(__file__).parent
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]
REFERENCE = DOCS / "functions.md"

_INTRODUCTION = """\
# Functions

<!-- Written by docs/generate.py from the catalogue. -->

Name a function as `elu`, `elu:0.5` or `elu:alpha=0.5`; case, `_`, `-` and spaces do not matter, and
frameworks' keywords such as `negative_slope` work. `act info NAME` adds
its range, corners, saturation, uses and paper. σ is the sigmoid, Φ the standard normal distribution function
and φ its density. Constants in a formula are exact decimals, and a parameter is its float64 value.

Where pieces meet, the slope is the one that PyTorch chooses, and f'' comes from the same piece. softsign's
f'' is 0 at 0. The last six functions take a whole vector: their `--deriv` is the Jacobian, and they have
no `--deriv2`.
Random functions (Gumbel softmax) and normalisations are not included; SwiGLU is `silu` with `--times`.
Anything else of one number can be a [formula](formulas.md).

| name | f(x) | f'(x) | parameters |
| --- | --- | --- | --- |
"""


def function_reference() -> str:
    rows = []
    for function in CATALOGUE:
        names = function.name + (f" ({', '.join(function.aliases)})" if function.aliases else "")
        bounds = [
            f"{each.name} is {each.allowed}"
            for each in function.parameters
            if "," in each.allowed or "above" in each.allowed
        ]
        cells = (
            names,
            formula_of(function),
            derivative_of(function),
            "; ".join(filter(None, [settings_text(function), *bounds])),
        )
        rows.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n")
    return _INTRODUCTION + "".join(rows)


def _run(script: str, folder: Path, check: bool) -> str:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-e", "-c", script],
        cwd=folder,
        env={name: value for name, value in os.environ.items() if name != "FORCE_COLOR"}
        | {"PATH": path, "COLUMNS": "80", "LINES": "21", "PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    if check and done.returncode:
        raise RuntimeError(f"{script}\n{done.stdout}")
    return done.stdout


def refreshed(text: str, folder: Path) -> str:
    """A page after running its examples."""

    def run_block(block: re.Match[str]) -> str:
        if block[1] == "sh":
            _run(block[2], folder, check=True)
            return block[0]
        commands = re.findall(r"(?m)^\$ (.*)$", block[2])
        return (
            "```console\n"
            + "".join(f"$ {line}\n{_run(line, folder, check=False)}" for line in commands)
            + "```"
        )

    return re.sub(r"(?ms)^```(sh|console)\n(.*?)^```", run_block, text)


def pictures(text: str) -> list[str]:
    return re.findall(r"images/([\w-]+\.png)", text)


if __name__ == "__main__":
    REFERENCE.write_text(function_reference(), encoding="utf-8")
    for page in PAGES:
        with tempfile.TemporaryDirectory() as scratch:
            text = refreshed(page.read_text(encoding="utf-8"), Path(scratch))
            page.write_text(text, encoding="utf-8")
            for name in pictures(text):
                shutil.copy(Path(scratch, name), DOCS / "images")
