"""Every example runs, and everything generated is current."""

import doctest
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from actcli.cli.app import build
from docs import generate as docs
from man import generate as man


def commands(command, path="act"):
    yield pytest.param(path, command, id=path)
    for name, child in getattr(command, "commands", {}).items():
        yield from commands(child, f"{path} {name}")


@pytest.mark.parametrize(("path", "command"), list(commands(build())))
def test_help_opens_with_examples_that_run(shell, act, path, command):
    examples = [line.strip() for line in command.help.split("\b")[1].split("\n\n")[0].strip().split("\n")]
    shown = act(f"{path} -h".removeprefix("act")).out
    assert all(shown.index(example) < shown.index("Options") for example in examples)
    done = shell("\n".join(["set -e", *examples]))
    assert done.status == 0, done.err


@pytest.mark.parametrize("page", docs.PAGES, ids=lambda page: page.name)
def test_pages_show_what_their_examples_give(page, tmp_path):
    text = page.read_text(encoding="utf-8")
    if "cc " in text and not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    assert docs.refreshed(text, tmp_path) == text, "run python docs/generate.py"
    assert all((tmp_path / name).exists() for name in docs.pictures(text))
    for link in re.findall(r"\]\(([^)#:]+)[)#]", text):
        assert (page.parent / link).exists(), link
    python = doctest.DocTestParser().get_doctest(text.replace("```", ""), {}, page.name, None, 0)
    assert doctest.DocTestRunner().run(python).failed == 0


def test_the_function_reference_is_current():
    assert docs.REFERENCE.read_text(encoding="utf-8") == docs.function_reference()


def test_the_man_page_is_current_and_complete():
    text = man.PAGE.read_text(encoding="ascii")
    assert text == man.page(), "run python man/generate.py"
    assert all(word in text for word in (r"\-\-top\-p P", r"\-\-no\-header", "act lab zigzag", "hard_swish"))


@pytest.mark.skipif(not shutil.which("mandoc"), reason="needs mandoc")
def test_the_man_page_is_clean():
    done = subprocess.run(["mandoc", "-Tlint", man.PAGE], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_man_page_is_installed():
    import sysconfig

    assert Path(sysconfig.get_path("data"), "share/man/man1/act.1").exists()
