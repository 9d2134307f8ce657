"""Every command and every form of input and output: small, large, and ten times that."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from tests.benchmarks.timing import print_header, print_row, run, seconds, spelled

SIZES = (100, 500_000, 5_000_000)


def rows(words, width):
    return (words[start : start + width] for start in range(0, len(words), width))


def lines(words, width=1, between=" ", end="\n"):
    return "".join(between.join(row) + end for row in rows(words, width))


def ragged(words):
    ends = np.cumsum(np.random.default_rng(1).integers(2, 40, len(words))).tolist()
    return "".join(
        " ".join(words[a:b]) + "\n" for a, b in zip([0, *ends], ends, strict=False) if a < len(words)
    )


def labelled(words, quote=""):
    body = (f"{quote}item {i}{quote},{','.join(row)}\n" for i, row in enumerate(rows(words, 4)))
    return "name,a,b,c,d\n" + "".join(body)


def every_tenth(words, word):
    return [word if i % 10 == 0 else each for i, each in enumerate(words)]


TEXTS = {
    "one column (the clean form)": lines,
    "CRLF": lambda words: lines(words, end="\r\n"),
    "rows of 100, spaces": lambda words: lines(words, 100),
    "rows of 50,000, commas": lambda words: lines(words, 50_000, ","),
    "aligned columns": lambda words: lines([word.rjust(24) for word in words], 10),
    "ragged rows": ragged,
    "rows of 2": lambda words: lines(words, 2),
    "one huge line": lambda words: " ".join(words),
    "CSV, header and labels": labelled,
    "CSV, quoted labels": lambda words: labelled(words, '"'),
    "semicolons, decimal commas": lambda words: lines(words, 10, ";").replace(".", ","),
    "trailing commas, blank lines": lambda words: lines(words, 10, ", ", ",\n\n"),
    "comments": lambda words: lines(words, 10, end=" # note\n"),
    "U+2212 minus": lambda words: lines(words).replace("-", "−"),
    "a tenth is -inf": lambda words: lines(every_tenth(words, "-inf"), 100),
    "nine tenths are -inf": lambda words: lines([w if i % 10 == 0 else "-inf" for i, w in enumerate(words)], 100),
    "plus signs": lambda words: lines([word if word[0] == "-" else "+" + word for word in words]),
    "JSON, nested": lambda words: json.dumps(list(rows(list(map(float, words)), 100))),
    "JSON Lines, pairs": lambda words: "".join(f"[{', '.join(row)}]\n" for row in rows(words, 2)),
    "JSON Lines, objects": lambda words: "".join(f'{{"logits": [{", ".join(row)}]}}\n' for row in rows(words, 10)),
    "JSON records": lambda words: "".join('{{"a":{},"b":{},"c":{},"d":{}}}\n'.format(*row) for row in rows(words, 4)),
    "printed tensor": lambda words: "tensor([[" + "],\n [".join(map(", ".join, rows(words, 10))) + "]])",
}  # fmt: skip

FILES = [
    *(f"act eval sigmoid -i in.npy -o out.{kind}" for kind in ("npy", "txt", "csv", "json")),
    "act eval sigmoid -i in.npy --digits 6",
    "act eval sigmoid -i in.npy --dtype bf16 --hex",
    "cat clean.txt | act eval sigmoid",
    *(f"act eval sigmoid -i {name} -o out.npy" for name in ("in.npz", "in.safetensors", "fortran.npy")),
    *(f"act eval {name} -i in.npy -o out.npy" for name in ("relu", "elu", "gelu", "mish", "hard_swish", "sparsemax")),
    "act eval gelu_tanh --deriv2 -i in.npy -o out.npy",
    "act softmax -i in.npy -o out.npy",
    "act softmax -i in.npy --axis 0 -o out.npy",
    "act softmax -i in.npy --top-k 20 --top-p 0.9 -o out.npy",
    "act softmax -i in.npy --stats --format csv",
    "act softmax -i in.npy --show 5 --format json",
    "act check identity -i in.npy --got in.npz",
    "act table sigmoid -n {size} --format csv",
    "act table sigmoid -n {size} --format json",
]  # fmt: skip

FIXED = [
    "act --help",
    "act list",
    "act info gelu",
    "act compare relu gelu silu mish",
    "act plot sigmoid --term",
    "act plot --all --grid -o out.png",
    "act table gelu --dtype bf16 --all -o out.npz",
    "act table sigmoid --dtype q15 -o out.h",
    "act lab chain",
    "act lab gradients",
    "act lab gradients --epochs 500",
    "act lab train",
    "act lab zigzag",
    "act lab boundary",
]

API = """
import timeit, numpy as np, scipy.special as s
from actcli.core import gelu, relu, sigmoid, softmax
x = np.random.default_rng(0).normal(size=(100_000, 100))
peers = {relu: lambda x: np.maximum(x, 0), sigmoid: s.expit, gelu: lambda x: x * s.ndtr(x), softmax: lambda x: s.softmax(x, axis=-1)}
best = lambda f, x: min(timeit.repeat(lambda: f(x), number=1, repeat=5))
for f, peer in peers.items():
    cells = [f"{(ours := best(f, each)) * 1e3:.0f} ms, {ours / best(peer, each):.1f}×" for each in (x, x.astype("f4"))]
    print(f"| {f.name} | {best(f, x[0, :1]) * 1e6:.0f} µs | {' | '.join(cells)} |")
"""


def best(command):
    return min(seconds(f"{command} > out.log") for _ in range(3))


def time_texts(only, words):
    print_header(
        "input text", "eval, 100 values", "500,000", "5 million", "against clean", "softmax, 5 million"
    )
    for position, (name, write) in enumerate(TEXTS.items()):
        if position == 0 or only in name:
            times = []
            for size in SIZES:
                Path("in.txt").write_text(write(words[:size]), encoding="utf-8", newline="")
                times.append(best("act eval sigmoid -i in.txt"))
            if position == 0:
                clean = times[-1]
            print_row(
                name,
                *map(spelled, times),
                f"{times[-1] / clean:.1f}×",
                spelled(best("act softmax -i in.txt")),
            )


def time_files(only, values, words):
    times = {command: [] for command in FILES if only in command}
    for size in SIZES:
        matrix = values[:size].reshape(-1, 100)
        np.save("in.npy", matrix)
        np.save("fortran.npy", np.asfortranarray(matrix))
        np.savez("in.npz", matrix)
        save_file({"x": matrix}, "in.safetensors")
        Path("clean.txt").write_text(lines(words[:size]))
        for command, found in times.items():
            found.append(best(command.format(size=size)))
    print_header("command", "100 values", "500,000", "5 million")
    for command, found in times.items():
        print_row(f"`{command.format(size='N')}`", *map(spelled, found))


def main(only):
    values = np.random.default_rng(0).normal(0, 3, SIZES[-1])
    words = list(map(repr, values.tolist()))
    time_texts(only, words)
    print()
    time_files(only, values, words)
    print()
    print_header("command", "time")
    for command in FIXED:
        if only in command:
            print_row(f"`{command}`", spelled(best(command)))
    if only in "Python":
        print()
        print_header("Python API", "one value", "10 million, float64", "10 million, float32")
        Path("api.py").write_text(API, encoding="utf-8")
        print(run("python api.py").stdout, end="")
