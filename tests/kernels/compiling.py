"""Build a C program in the working folder."""

import shutil
import subprocess

import pytest

needs_cc = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")


def compiled(source):
    subprocess.run(["cc", "-O1", "-xc", "-", "-o", "kernel", "-lm"], input=source.encode(), check=True)
    return "--dtype f32 --run ./kernel"
