"""Running what `info --as` prints, each form by a reader that is not its printer."""

import ctypes
import math
import subprocess

import numpy as np

from actcli.core import get
from actcli.curves.reports.formula_text import NOTATIONS, expression_of


def printed(function, form, order=0, wrt=None):
    return expression_of(function, NOTATIONS[form], order, wrt)


def by_act(text, x):
    return get(text)(x)


@np.errstate(all="ignore")
def by_numpy(text, x):
    y = eval(text, {"np": np, "math": math, "x": x})
    assert y.shape == x.shape
    return y


def by_c(texts, x, folder):
    """One compilation serves them all. It is strict ISO C, in which even M_PI is missing."""
    functions = [f"double f{at}(double x) {{ return {text}; }}" for at, text in enumerate(texts)]
    (source := folder / "printed.c").write_text("\n".join(["#include <math.h>", *functions]))
    flags = "-std=c99 -pedantic -Werror=implicit-function-declaration -ffp-contract=off -shared -fPIC"
    subprocess.run(["cc", *flags.split(), source, "-o", folder / "printed.so", "-lm"], check=True)
    library, results = ctypes.CDLL(str(folder / "printed.so")), []
    for at in range(len(texts)):
        function = getattr(library, f"f{at}")
        function.argtypes, function.restype = [ctypes.c_double], ctypes.c_double
        results.append(np.array([function(each) for each in x]))
    return results
