"""Every command and report beside the shortest script for its job, at a typed size and at a real one."""

import json
from pathlib import Path

import numpy as np

from tests.benchmarks.timing import print_header, print_row, side_by_side, spelled

SPECIAL = "import numpy as np; from scipy.special import *\n"
NUMPY = "import numpy as np\n"
TYPED = SPECIAL + "x = np.array([2, 1, 0.1])\n"
MODEL = SPECIAL + "x, y = np.load('logits.npy'), np.load('ids.npy')\n"
GELU = "gelu = lambda x: x * ndtr(x)\n"
FIT = """from scipy.optimize import linprog
x = 4 * np.cos(np.linspace(0, np.pi, 1000)); a, one = np.vander(x, 9), np.ones((1000, 1))
print(linprog([0] * 9 + [1], np.block([[a, -one], [-a, -one]]), np.r_[gelu(x), -gelu(x)], bounds=(None, None)).x)
"""
CALIBRATE = """from scipy.optimize import minimize_scalar
x, y = np.load('{0}.npy'), np.load('{0}_y.npy')
t = minimize_scalar(lambda t: -log_softmax(x / t, axis=1)[np.arange(len(y)), y].mean(), bounds=(0.05, 20)).x
for p in softmax(x, axis=1), softmax(x / t, axis=1):
    print(t, abs(np.bincount((p.max(1) * 15).astype(int), p.max(1) - (p.argmax(1) == y))).sum() / len(y))
"""
PADDED_DIFF = """is_real = np.load('mask.npy') == 1
a, b = (log_softmax(np.load(name)[is_real], axis=-1) for name in ('padded.npy', 'padded_b.npy'))
kl = (np.exp(a) * (a - b)).sum(-1)
print([each.mean() for each in np.split(kl, is_real.sum(1).cumsum()[:-1])])
"""
BINARY_DIFF = """a, b = np.load('binary.npy'), np.load('binary_b.npy')
kl = rel_entr(expit(a), expit(b)) + rel_entr(expit(-a), expit(-b))
print(kl.mean(), np.percentile(kl, [50, 99, 100]), ((a > 0) == (b > 0)).mean())
"""
BINARY_CALIBRATE = """from scipy.optimize import minimize_scalar
z = np.load('binary.npy') * np.where(np.load('binary_y.npy'), 1, -1)
t = minimize_scalar(lambda t: -log_expit(z / t).mean(), bounds=(0.05, 20)).x
for p in expit(abs(z)), expit(abs(z) / t):
    print(t, abs(np.bincount((p * 15).astype(int), p - (z > 0))).sum() / len(z))
"""
CHECK = """x, y = np.load('{0}.npy').astype(float), np.load('{0}_y.npy')
true = expit(x)
print((abs(y - true) / np.spacing(true.astype('f4'))).max())
"""
LOGPROBS = """import json, math
tokens = json.load(open('{}.json'))['choices'][0]['logprobs']['content']
for each in tokens:
    top = each['top_logprobs']
    best = max(top, key=lambda other: other['logprob'])
    print(each['token'], each['logprob'], math.exp(each['logprob']), best['token'], sum(math.exp(other['logprob']) for other in top))
"""
NETWORK = """from sklearn.datasets import load_digits
x, y = load_digits(return_X_y=True)
"""

# Our command, the peer, its script, and how many rounds to time.
RACES = [
    ("eval sigmoid --deriv 0 5", "SciPy", TYPED + "print(expit(x) * expit(-x))", 11),
    ("eval relu --deriv 0 5", "NumPy", NUMPY + "print(np.array([0, 5]) > 0)", 11),
    ("softmax 2 1 0.1 --format table", "SciPy", TYPED + "print(x, softmax(x), entr(softmax(x)).sum())", 11),
    ("softmax 2 1 0.1 --stats", "SciPy", TYPED + "print(x.argmax(), entr(softmax(x)).sum(), logsumexp(x))", 11),
    ("softmax 2 1 0.1 --show 2", "SciPy", TYPED + "print(np.argsort(-x)[:2], np.sort(softmax(x))[::-1][:2])", 11),
    ("softmax 2 1 0.1 --target 0", "SciPy", TYPED + "print(-log_softmax(x)[0])", 11),
    ("softmax 2 1 0.1 --target 0 --deriv", "SciPy", TYPED + "print(softmax(x) - [1, 0, 0])", 11),
    ("softmax 2 1 0.1 --deriv", "SciPy", TYPED + "p = softmax(x); print(np.diag(p) - np.outer(p, p))", 11),
    ("softmax 2 1 0.1 --explain", "SciPy", TYPED + "print(np.exp(x), x - x.max(), softmax(x))", 11),
    ("softmax 2 1 0.1 -T 0.5,2", "SciPy", TYPED + "print(softmax(x / 0.5), softmax(x / 2))", 11),
    ("solve gelu -0.1", "SciPy", SPECIAL + GELU + "from scipy.optimize import brentq\nprint([brentq(lambda x: gelu(x) + 0.1, *ends) for ends in ((-9, -0.75), (-0.75, 0))])", 9),
    ("table sigmoid --deriv", "SciPy", SPECIAL + "x = np.linspace(-5, 5, 11); print(np.c_[x, expit(x), expit(x) * expit(-x)])", 11),
    ("table sigmoid --dtype q15 -o out.h", "SciPy", SPECIAL + "open('out.h', 'w').write(str((expit(np.linspace(-8, 8, 257)) * 32768).round().tolist()))", 9),
    ("info gelu", "SciPy", SPECIAL + GELU + "from scipy.optimize import minimize_scalar\nx = np.linspace(-9, 9, 9001); w = np.exp(-x * x / 2)\nprint(minimize_scalar(gelu), np.gradient(gelu(x), x).max(), np.average(gelu(x), weights=w))", 9),
    ("compare gelu silu", "SciPy", SPECIAL + GELU + "x = np.linspace(-5, 5, 100001); print(abs(gelu(x) - x * expit(x)).max())", 9),
    ("plot sigmoid --term", "SciPy, uniplot", SPECIAL + "from uniplot import plot; x = np.linspace(-5, 5, 200); plot(expit(x), x, lines=True)", 9),
    ("diff few.npy few_b.npy", "SciPy", SPECIAL + "print(rel_entr(*(softmax(np.load(f), axis=1) for f in ('few.npy', 'few_b.npy'))).sum(1))", 9),
    ("calibrate -i few.npy --target few_y.npy", "SciPy", SPECIAL + CALIBRATE.format("few"), 9),
    ("logprobs -i short.json", "plain Python", LOGPROBS.format("short"), 9),
    ("check sigmoid -i small.npy --got small_y.npy", "SciPy", SPECIAL + CHECK.format("small"), 9),
    ("fit gelu --range -4:4 --degree 8", "SciPy", SPECIAL + GELU + FIT, 9),
    ("lab chain", "SciPy", SPECIAL + "z = [0.5]\nfor _ in range(3): z.append(expit(z[-1]))\nprint(np.cumprod((expit(z) * expit(np.negative(z)))[::-1]))", 9),
    ("lab gradients", "PyTorch", NETWORK + "import torch; from torch.nn import *\nnet = Sequential(*(m for n in (64, 30, 30, 30) for m in (Linear(n, 30), Sigmoid())), Linear(30, 10))\nCrossEntropyLoss()(net(torch.tensor(x / 16).float()), torch.tensor(y)).backward()\nprint([m.bias.grad.norm() for m in net[:-1:2]])", 3),
    ("lab train", "scikit-learn", NETWORK + "from sklearn.neural_network import MLPClassifier as M\nprint([M((30, 30), solver='sgd', momentum=0, batch_size=32, learning_rate_init=r, max_iter=10).fit(x[:1000] / 16, y[:1000]).score(x[1000:] / 16, y[1000:]) for r in [0.1, 1] * 5])", 3),
    ("lab boundary", "scikit-learn", NUMPY + "from sklearn.neural_network import MLPClassifier as M\nx = np.random.uniform(-1, 1, (200, 2)); y = x.prod(1) > 0\nprint([M(8, f, learning_rate_init=0.1, max_iter=500).fit(x, y).score(x, y) for f in ['identity', 'relu'] * 5])", 3),
    ("lab zigzag", "SciPy", SPECIAL + "for centred in [0, 1] * 15:\n    x = expit(np.random.randn(1000, 2)); x -= centred * x.mean(0); x /= (x * x).mean() ** 0.5; w, n = np.array([-2.0, 2]), 0\n    while np.hypot(*w) > 0.05: v = x[np.random.randint(1000)]; w -= 0.2 * (v @ w) * v; n += 1\n    print(n)", 9),
    ("eval sigmoid -i f64.npy -o out.npy", "SciPy", SPECIAL + "np.save('out.npy', expit(np.load('f64.npy')))", 5),
    ("eval gelu -i f64.npy -o out.npy", "SciPy", SPECIAL + GELU + "np.save('out.npy', gelu(np.load('f64.npy')))", 5),
    ("eval gelu -i large.npy -o out.npy", "SciPy", SPECIAL + GELU + "np.save('out.npy', gelu(np.load('large.npy')))", 5),
    ("eval relu -i large.npy -o out.npy", "NumPy", NUMPY + "np.save('out.npy', np.maximum(np.load('large.npy'), 0))", 5),
    ("eval silu -i large.npy --times large_y.npy -o out.npy", "SciPy", SPECIAL + "x = np.load('large.npy'); np.save('out.npy', x * expit(x) * np.load('large_y.npy'))", 5),
    ("table sigmoid -n 1000000 -o out.csv", "SciPy", SPECIAL + "x = np.linspace(-5, 5, 10**6); np.savetxt('out.csv', np.c_[x, expit(x)], delimiter=',')", 3),
    ("check sigmoid -i large.npy --got large_y.npy", "SciPy", SPECIAL + CHECK.format("large"), 5),
    ("compare relu gelu -i layer.npy", "SciPy", SPECIAL + GELU + "x = np.load('layer.npy')\nfor y, d in (np.maximum(x, 0), x > 0), (gelu(x), ndtr(x) + x * np.exp(-x * x / 2) / 2.5066):\n    print(y.mean(), y.std(), (y == 0).mean(), (abs(d) < 0.01).mean(), (abs(d) < 1e-8).all(0).mean(), abs(y - np.maximum(x, 0)).max())", 5),
    ("calibrate -i many.npy --target many_y.npy", "SciPy", SPECIAL + CALIBRATE.format("many"), 2),
    ("diff padded.npy padded_b.npy --mask mask.npy --per-sequence", "SciPy", SPECIAL + PADDED_DIFF, 5),
    ("diff binary.npy binary_b.npy --sigmoid --summary", "SciPy", SPECIAL + BINARY_DIFF, 5),
    ("calibrate -i binary.npy --target binary_y.npy", "SciPy", SPECIAL + BINARY_CALIBRATE, 5),
    ("logprobs -i long.json --format csv", "plain Python", LOGPROBS.format("long"), 5),
    ("softmax -i logits.npy --target ids.npy --summary", "SciPy", MODEL + "print(-log_softmax(x, axis=-1)[np.arange(len(y)), y].mean())", 2),
    ("softmax -i logits.npy --target ids.npy --deriv -o out.npy", "SciPy", MODEL + "p = softmax(x, axis=-1); p[np.arange(len(y)), y] -= 1; np.save('out.npy', p)", 2),
]  # fmt: skip


def _response(count, rng):
    def token(**more):
        return {"token": f" w{rng.integers(9999)}", "logprob": -rng.exponential(2) - 1.7, **more}

    content = [token(top_logprobs=[token() for _ in range(5)]) for _ in range(count)]
    return json.dumps({"choices": [{"index": 0, "logprobs": {"content": content}}]})


def make_inputs():
    rng = np.random.default_rng(7)
    for name, shape in {"few": (200, 10), "many": (50_000, 1000)}.items():
        x = rng.standard_normal(shape, np.float32) * 4
        np.save(f"{name}.npy", x)
        np.save(f"{name}_y.npy", (x / 2 + rng.gumbel(size=shape)).argmax(axis=1))
    np.save("few_b.npy", np.load("few.npy") + rng.standard_normal((200, 10), np.float32) / 10)
    for name, size in {"small": 100, "large": 10_000_000}.items():
        x = rng.standard_normal(size, np.float32) * 2
        np.save(f"{name}.npy", x)
        np.save(f"{name}_y.npy", 1 / (1 + np.exp(-x)))
    for name, shape in {"padded": (8, 128, 50_257), "binary": 4_000_000}.items():
        x = rng.standard_normal(shape, np.float32) * 3
        np.save(f"{name}.npy", x)
        np.save(f"{name}_b.npy", x + rng.standard_normal(shape, np.float32) / 10)
    np.save("mask.npy", np.arange(128) < rng.integers(64, 129, (8, 1)))
    np.save("binary_y.npy", np.load("binary.npy") / 2 + rng.logistic(size=4_000_000) > 0)
    np.save("f64.npy", rng.normal(0, 2, 10_000_000))
    np.save("layer.npy", rng.standard_normal((3256, 3072), np.float32) - 1)
    np.save("logits.npy", rng.standard_normal((2048, 128_256), np.float32) * 2.5)
    np.save("ids.npy", rng.integers(128_256, size=2048))
    for name, count in {"short": 20, "long": 30_000}.items():
        Path(f"{name}.json").write_text(_response(count, rng))


def main(only):
    make_inputs()
    print_header("`act …`", "peer", "act", "peer's time", "act is faster by")
    for ours, peer, script, rounds in RACES:
        if any(part in ours for part in only.split("|")):
            Path("peer.py").write_text(script)
            our_time, their_time = side_by_side([f"act {ours}", "python peer.py"], rounds)
            print_row(
                f"`{ours}`", peer, spelled(our_time), spelled(their_time), f"{their_time / our_time:.2f}×"
            )
