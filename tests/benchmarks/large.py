"""Jobs that are large enough to be compiled: beside the shortest SciPy script, and beside an easy formula."""

from pathlib import Path

import numpy as np

from tests.benchmarks.peers import save_logits
from tests.benchmarks.timing import peak_megabytes, print_header, print_row, side_by_side, spelled

COUNT = 40_000_000
SCIPY = "import numpy as np\nfrom scipy.special import *\n"
SAVE = SCIPY + "x = np.load('{}.npy')\nnp.save('out.npy', {})"
LOGS = SCIPY + "a = log_softmax(np.load('logits.npy'), axis=-1)\n"
KL = LOGS + "print((np.exp(a) * (a - log_softmax(np.load('{}.npy'), axis=-1))).sum(-1).mean())"
MISH_SLOPE = "(t := np.tanh(softplus(x))) + x * (1 - t * t) * expit(x)"

RACES = [
    ("eval gelu -i x.npy -o out.npy", SAVE.format("x", "x * ndtr(x)")),
    ("eval mish --deriv -i x.npy -o out.npy", SAVE.format("x", MISH_SLOPE)),
    ("eval sigmoid -i x.npy -o out.npy", SAVE.format("x", "expit(x)")),
    ("eval 'x*erf(softplus(x))' -i x.npy -o out.npy", SAVE.format("x", "x * erf(softplus(x))")),
    ("softmax -i x.npy -o out.npy", SAVE.format("x", "softmax(x)")),
    ("softmax -i rows.npy -o out.npy", SAVE.format("rows", "softmax(x, axis=-1)")),
    ("softmax -i logits.npy --target ids.npy", LOGS + "print(-a[np.arange(len(a)), np.load('ids.npy')])"),
    ("softmax -i logits.npy --stats", LOGS + "print(a.argmax(-1), -(np.exp(a) * a).sum(-1))"),
    ("diff logits.npy quantised.npy", KL.format("quantised")),
    ("diff logits.npy ported.npy", KL.format("ported")),
]  # fmt: skip

API = {"sigmoid": "expit(x)", "gelu": "x * ndtr(x)", "softmax": "softmax(x, axis=-1)"}

# Published activations as their papers write them, and the formulas that cancel.
FORMULAS = {
    "TeLU": "x*tanh(exp(x))", "Serf": "x*erf(softplus(x))", "Mish": "x*tanh(log(1+exp(x)))",
    "Logish": "x*log(1+sigmoid(x))", "Smish": "x*tanh(log(1+sigmoid(x)))", "LiSHT": "x*tanh(x)",
    "Phish": "x*tanh(gelu(x))", "GCU": "x*cos(x)", "Snake": "x+sin(x)^2", "ISRU": "x/sqrt(1+x^2)",
    "bent identity": "(sqrt(x^2+1)-1)/2+x", "ELiSH": "x*sigmoid(x) if x > 0 else (exp(x)-1)*sigmoid(x)",
    "ErfAct": "x*erf(0.75*exp(0.75*x))", "GoLU": "x*exp(-exp(-x))", "APTx": "(1+tanh(x))*x/2",
    "SMU": "(1.25*x+0.75*x*erf(0.75*x))/2", "cloglog": "1-exp(-exp(x))", "sinc": "sin(x)/x",
    "SELU": "selu", "GELU (tanh)": "gelu_tanh",
    "a difference": "gelu(x)-gelu_tanh(x)", "a removable pole": "x/(1-exp(-x))", "erf near 0": "erf(x/1000)",
}  # fmt: skip
EASY = "x*sigmoid(x)"
ORDERS = ("", "--deriv", "--deriv2")


def make_inputs():
    rng = np.random.default_rng(11)
    np.save("x.npy", x := rng.normal(0, 2, COUNT))
    np.save("rows.npy", x.reshape(-1, 1000))
    for dtype in ("float64", "float32"):
        np.save(f"{dtype}.npy", x[: COUNT // 4].reshape(-1, 1000).astype(dtype))
    save_logits(rng, 128_256, "logits.npy", "ids.npy")


def _race(name, ours, script):
    Path("peer.py").write_text(script)
    our_time, their_time = side_by_side([ours, "python peer.py"], 5)
    print_row(name, spelled(our_time), spelled(their_time), f"{their_time / our_time:.2f}×")


def main(only):
    def is_chosen(name):
        return any(part in name for part in only.split("|"))

    make_inputs()
    print_header("work", "act", "SciPy", "act is faster by")
    for ours, script in RACES:
        if is_chosen(f"act {ours}"):
            _race(f"`{ours}`", f"act {ours}", script)
    for name, theirs in API.items() if is_chosen("API") else ():
        for dtype in ("float64", "float32"):
            load = f"x = np.load('{dtype}.npy')\n"
            Path("ours.py").write_text(f"import numpy as np\nfrom actcli.core import {name}\n{load}{name}(x)")
            _race(f"API: {name} of 10 million {dtype}", "python ours.py", SCIPY + load + theirs)
    if is_chosen("memory"):
        command = "act eval gelu -i {}.npy -o out.npy"
        peaks = [peak_megabytes(command.format(name)) for name in ("float64", "x")]
        print(
            "\nPeak memory, with the mapped input: {:.0f} MB for 80 MB, {:.0f} MB for 320 MB.\n".format(
                *peaks
            )
        )
    print_header("of 10 million float64", "formula", "f", "f'", "f''")
    for name, formula in FORMULAS.items():
        if is_chosen(f"formula {name}"):
            lines = [f"'{EASY}'", *(f"'{formula}' {order}" for order in ORDERS)]
            easy, *times = side_by_side([f"act eval {line} -i float64.npy -o out.npy" for line in lines], 1)
            print_row(name, f"`{formula}`", *(f"{each / easy:.1f}×" for each in times))
