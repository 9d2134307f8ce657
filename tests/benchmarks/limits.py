"""Each stated limit, just inside and past it, under a cap on heap and time."""

import time

import numpy as np

from tests.benchmarks.timing import print_header, print_row, run, spelled

# What is tried, the heap allowed in MB, and the command.
TRIALS = [
    ("a line of 100 million values", 5000, "yes 1 | head -100000000 | tr '\\n' ' ' | act softmax"),
    ("an endless line", 1000, "yes 1 | tr '\\n' ' ' | act softmax"),
    ("an endless column as one vector", 1500, "yes 1 | act softmax"),
    ("an endless word", 500, "yes 1 | tr -d '\\n' | act eval relu"),
    ("an endless JSON array", 1000, "(echo [; yes 1,) | act eval relu"),
    ("a vector of 100 million in .npy", 3000, "act softmax -i full.npy -o out.npy"),
    ("a vector of 100,000,001 in .npy", 300, "act softmax -i over.npy -o out.npy"),
    ("check of 100 million float32", 300, "act check relu -i full.npy --got full.npy"),
    ("check of all 4,295 million float32", 300, "act check identity --dtype f32 --all --run cat"),
    ("one row of an 8 GB file", 300, "act softmax -i huge.npy --row -1 --stats"),
    ("10 million grid points", 600, "act table gelu -n 10000000 --format csv"),
    ("10,000,001 grid points", 300, "act table gelu -n 10000001"),
    ("32 levels of nesting", 300, f"echo '{'[' * 32}1{']' * 32}' | act eval relu"),
    ("endless nesting", 300, "yes [ | act eval relu"),
    ("a Jacobian of 4,096", 600, "seq 4096 | act softmax --deriv -o out.npy"),
    ("a Jacobian of 4,097", 300, "seq 4097 | act softmax --deriv"),
    ("100 megapixels", 2000, "act plot relu --size 10000x10000 -o out.png"),
    ("over 100 megapixels", 300, "act plot relu --size 10001x10000"),
    ("1,000 layers", 1000, "act lab gradients --depth 1000"),
    ("1,001 layers", 300, "act lab gradients --depth 1001"),
    ("49.5 million weights", 2500, "act lab gradients --depth 2 --width 7000"),
    ("50.9 million weights", 300, "act lab gradients --depth 2 --width 7100"),
]


def main(only):
    for name, shape in {"full": (10**8,), "over": (10**8 + 1,), "huge": (40_000, 50_257)}.items():
        np.lib.format.open_memmap(f"{name}.npy", "w+", np.float32, shape).flush()  # sparse files of zeros
    print_header("trial", "heap allowed", "outcome", "time")
    for name, megabytes, command in TRIALS:
        if only in name:
            start = time.perf_counter()
            done = run(f"ulimit -d {megabytes * 1000} -t 600; {command} > /dev/null", check=False)
            refused = done.returncode == 2 and ("limit" in done.stderr or "too long" in done.stderr)
            outcome = (
                "refused"
                if refused
                else "done"
                if done.returncode == 0
                else f"FAILED: {done.stderr[-100:]!r}"
            )
            print_row(name, f"{megabytes:,} MB", outcome, spelled(time.perf_counter() - start))
