"""Cards and solves, from ordinary to awkward, as multiples of the time of a bare `eval`."""

from tests.benchmarks.timing import peak_megabytes, print_header, print_row, side_by_side, spelled

BARE = "act eval relu -3 2"
COMMANDS = [
    "solve sigmoid 0.9",
    "solve 'sigmoid(x)+exp(-((x-3.3)/0.01)^2)' 1.5",
    "solve 'sqrt(abs(x^2-2))' 0",
    "solve 'tan(200*x)' 1 --range 0:1",
    "solve 'gelu(x) = gelu_tanh(x)'",
    "solve 'sin(x)' 1 --range 0:6000",
    "info relu",
    "info gelu",
    "info 'x*tanh(exp(x))'",
    "info 'x+sin(x)^2'",
    "info 'cos(30*x)'",
    "info 'x/(1-exp(-x))'",
    "info 'sin(1/x)'",
    "info 'abs(sin(x)^2+cos(x)^2-1)'",
    "info 'abs(gelu(x)-gelu_tanh(x))'",
    "compare gelu gelu_tanh",
]


def main(only):
    print_header("command", "time", "beside a bare `eval`", "peak memory")
    for command in (f"act {each}" for each in COMMANDS if only in each):
        bare, duration = side_by_side([BARE, command], 5)
        print_row(
            f"`{command}`", spelled(duration), f"{duration / bare:.1f}×", f"{peak_megabytes(command):.0f} MB"
        )
