"""act beside the scripts that it replaces."""

import json
from pathlib import Path

import ml_dtypes
import numpy as np
from safetensors.numpy import save_file

from tests.benchmarks.timing import peak_megabytes, print_header, print_row, run, side_by_side, spelled

SCRIPTS = {
    "polars": """
import polars as pl
x = pl.col("x")
rows = pl.scan_csv("lines.txt", has_header=False, schema={"x": pl.Float64})
rows.select(1 / (1 + (-x).exp())).sink_csv("out.txt", include_header=False)
""",
    "loadtxt": """
import numpy as np
from scipy.special import expit
np.savetxt("out.txt", expit(np.loadtxt("lines.txt")))
""",
    "batch": """
import numpy as np
from scipy.special import softmax
np.save("out.npy", softmax(np.load("batch.npy"), axis=-1))
""",
    "target": """
import numpy as np
from scipy.special import log_softmax
x, y = np.load("batch.npy"), np.load("targets.npy")
print(-log_softmax(x, axis=-1)[np.arange(len(y)), y])
""",
    "stats": """
import numpy as np
from scipy.special import log_softmax
logs = log_softmax(np.load("batch.npy"), axis=-1)
print(logs.argmax(-1), -(np.exp(logs) * logs).sum(-1))
""",
    "show": """
import numpy as np
from scipy.special import softmax
p = softmax(np.load("batch.npy"), axis=-1)
print(np.take_along_axis(p, np.argpartition(p, -5, axis=-1)[:, -5:], -1))
""",
    "temperature": """
import numpy as np
from scipy.special import softmax
np.save("out.npy", softmax(np.load("batch.npy") / 0.7, axis=-1))
""",
    "topk": """
import numpy as np
from scipy.special import softmax
x = np.load("batch.npy")
np.save("out.npy", softmax(np.where(x < np.partition(x, -50, axis=-1)[:, -50, None], -np.inf, x), axis=-1))
""",
    "topp": """
import numpy as np
from scipy.special import softmax
p = softmax(np.load("batch.npy"), axis=-1)
rising = np.sort(p, axis=-1)
p[p < np.take_along_axis(rising, (rising.cumsum(-1) <= 0.1).sum(-1, keepdims=True), -1)] = 0
np.save("out.npy", p / p.sum(-1, keepdims=True))
""",
    "minp": """
import numpy as np
from scipy.special import softmax
p = softmax(np.load("batch.npy"), axis=-1)
p[p < 0.05 * p.max(-1, keepdims=True)] = 0
np.save("out.npy", p / p.sum(-1, keepdims=True))
""",
    "diff": """
import sys
import numpy as np
from scipy.special import log_softmax
a, b = (log_softmax(np.load(name), axis=-1) for name in sys.argv[1:])
print((np.exp(a) * (a - b)).sum(-1).mean())
""",
    "pyplot": """
import matplotlib.pyplot as plt
import numpy as np
x = np.linspace(-5, 5, 1001)
y = 1 / (1 + np.exp(-x))
plt.figure(figsize=(8, 5), dpi=150)
plt.plot(x, y, label="sigmoid")
plt.plot(x, y * (1 - y), "--", label="sigmoid'")
plt.title("sigmoid")
plt.grid()
plt.legend()
plt.savefig("out.png")
""",
    "sampling": """
import json
import torch
from safetensors.torch import load_file
tokens = {index: token for token, index in json.load(open("vocab.json")).items()}
p, ids = (load_file("model.safetensors")["logits"][0, -1].double() / 0.7).softmax(-1).sort(descending=True)
p = p * (p.cumsum(0) - p < 0.9)
for share, index in zip((p / p.sum())[:10].tolist(), ids[:10].tolist()):
    print(tokens[index], share)
""",
}

EVAL, SOFTMAX = "act eval relu -3 2", "echo 1000 1001 | act softmax"
LINES = "act eval sigmoid -i lines.txt > out.txt"
SAMPLING = (
    "act softmax -i model.safetensors:logits --row -1 --labels vocab.json -T 0.7 --top-p 0.9 --format table"
)

# The work, our command, the peer's name and command, and how many rounds to time.
RACES = [
    (f"`{EVAL}`", EVAL, "SciPy one-liner", "python -c 'from scipy.special import expit; print(expit([-3, 2]))'", 30),
    (f"`{SOFTMAX}`", SOFTMAX, "SciPy one-liner", "python -c 'from scipy.special import softmax; print(softmax([1000, 1001]))'", 30),
    (f"`{EVAL}`", EVAL, "`import numpy`", "python -c 'import numpy'", 30),
    (f"`{SOFTMAX}`", SOFTMAX, "`import numpy`", "python -c 'import numpy'", 30),
    ("sigmoid of 5 million lines", LINES, "mawk", """mawk '{printf "%.17g\\n", 1/(1+exp(-$1))}' lines.txt > out.txt""", 5),
    ("sigmoid of 5 million lines", LINES, "polars", "python run_polars.py", 7),
    ("sigmoid of 5 million lines", LINES, "`loadtxt`, SciPy, `savetxt`", "python run_loadtxt.py", 2),
    ("one derivative of a formula", "act eval 'x*tanh(exp(x))' --deriv -1", "SymPy one-liner", "python -c 'from sympy import *; x = Symbol(\"x\"); print(diff(x*tanh(exp(x))).evalf(17, subs={x: -1}))'", 15),
    ("that derivative as C", "act info 'x*tanh(exp(x))' --deriv --as c", "SymPy one-liner", "python -c 'from sympy import *; x = Symbol(\"x\"); print(ccode(diff(x*tanh(exp(x)))))'", 15),
    ("`x*tanh(exp(x))` of 5 million lines", "act eval 'x*tanh(exp(x))' -i lines.txt > out.txt", "mawk", """mawk '{t = exp(-2*exp($1)); printf "%.17g\\n", $1*(1-t)/(1+t)}' lines.txt > out.txt""", 5),
    ("softmax of 1000 × 50257 float32 .npy", "act softmax -i batch.npy -o out.npy", "SciPy script", "python run_batch.py", 9),
    ("its `--target`", "act softmax -i batch.npy --target targets.npy", "SciPy script", "python run_target.py", 7),
    ("its `--stats`", "act softmax -i batch.npy --stats", "SciPy script", "python run_stats.py", 7),
    ("its `--show 5`", "act softmax -i batch.npy --show 5", "SciPy script", "python run_show.py", 7),
    ("its `-T 0.7`", "act softmax -i batch.npy -T 0.7 -o out.npy", "SciPy script", "python run_temperature.py", 7),
    ("its `--top-k 50`", "act softmax -i batch.npy --top-k 50 -o out.npy", "SciPy script", "python run_topk.py", 5),
    ("its `--top-p 0.9`", "act softmax -i batch.npy --top-p 0.9 -o out.npy", "SciPy script", "python run_topp.py", 5),
    ("its `--min-p 0.05`", "act softmax -i batch.npy --min-p 0.05 -o out.npy", "SciPy script", "python run_minp.py", 5),
    ("its `diff` from a quantised copy", "act diff batch.npy quantised.npy", "SciPy script", "python run_diff.py batch.npy quantised.npy", 7),
    ("its `diff` from a close port", "act diff batch.npy ported.npy", "SciPy script", "python run_diff.py batch.npy ported.npy", 7),
    ("`act plot sigmoid --deriv` to PNG", "act plot sigmoid --deriv -o out.png", "pyplot script", "python run_pyplot.py", 11),
    ("top-p of one row of logits, with labels", SAMPLING, "PyTorch script", "python run_sampling.py", 5),
]  # fmt: skip


def save_logits(rng, width, name, name_of_targets):
    """A thousand rows, their targets, and two copies with noise."""
    logits = rng.standard_normal((1000, width), np.float32) * 3
    logits[::4, 13] = 22  # a language model is nearly certain of many tokens
    np.save(name, logits)
    np.save(name_of_targets, rng.integers(width, size=1000))
    for copy, noise in {"quantised": 0.15, "ported": 1e-4}.items():
        np.save(f"{copy}.npy", logits + noise * rng.standard_normal(logits.shape, np.float32))


def make_inputs():
    rng = np.random.default_rng(0)
    for name, script in SCRIPTS.items():
        Path(f"run_{name}.py").write_text(script)
    Path("lines.txt").write_text("".join(f"{x!r}\n" for x in rng.normal(0, 3, 5_000_000).tolist()))
    save_logits(rng, 50257, "batch.npy", "targets.npy")
    save_file({"logits": rng.normal(-50, 4, (1, 16, 50257)).astype(ml_dtypes.bfloat16)}, "model.safetensors")
    Path("vocab.json").write_text(json.dumps({f"Ġword{index}": index for index in range(50257)}))


def main(only):
    make_inputs()
    print_header("work", "peer", "act", "peer's time", "act is faster by")
    for work, ours, peer, theirs, rounds in RACES:
        if only in work + peer:
            our_time, their_time = side_by_side([ours, theirs], rounds)
            print_row(work, peer, spelled(our_time), spelled(their_time), f"{their_time / our_time:.2f}×")
    if only in "memory":
        run("for copy in $(seq 10); do cat lines.txt; done > more.txt")
        peaks = [peak_megabytes(f"act eval sigmoid -i {name}.txt > /dev/null") for name in ("lines", "more")]
        print("\nPeak memory: {:.0f} MB for 5 million lines, {:.0f} MB for 50 million.".format(*peaks))
