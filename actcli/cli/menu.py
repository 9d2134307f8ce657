"""The commands, grouped by what users come for. Listing them loads none."""

from typing import NamedTuple


class Entry(NamedTuple):
    name: str
    blurb: str
    module: str = ""  # in cli/commands; none for a menu of further commands


class Menu(NamedTuple):
    introduction: str
    sections: dict[str, tuple[Entry, ...]]

    @property
    def entries(self) -> dict[str, Entry]:
        return {entry.name: entry for section in self.sections.values() for entry in section}


MAIN = Menu(
    """Calculate and plot neural-network activation functions.

    \b
      act eval relu -3 2
      echo 1000 1001 | act softmax
      act plot sigmoid --deriv
      act info gelu
    """,
    {
        "Calculate": (
            Entry("eval", "Apply a function, or its derivative, to numbers.", "evaluate"),
            Entry("softmax", "Turn logits into probabilities.", "softmax"),
            Entry("solve", "Find every x at which a function takes a value.", "solve"),
            Entry("table", "Tabulate functions over a grid.", "table"),
        ),
        "See and learn": (
            Entry("plot", "Draw functions.", "plot"),
            Entry("list", "List the functions.", "list_functions"),
            Entry("info", "Show one function's formula, properties and uses.", "info"),
            Entry("compare", "Put functions side by side.", "compare"),
            Entry("lab", "Run the experiments that textbooks describe."),
        ),
        "Judge models and kernels": (
            Entry("diff", "Measure how two models' logits differ.", "diff"),
            Entry("calibrate", "Find a classifier's best temperature.", "calibrate"),
            Entry("logprobs", "Read the log-probabilities in an API's response.", "logprobs"),
            Entry("fit", "Find a function's best approximation.", "fit"),
            Entry("check", "Measure a kernel's outputs against the true values.", "check"),
        ),
    },
)

LAB = Menu(
    """Run the experiments that textbooks describe.

    \b
      act lab boundary identity relu
      act lab chain sigmoid
      act lab gradients sigmoid relu
      act lab train relu
      act lab zigzag
    """,
    {
        "Experiments": (
            Entry("boundary", "Why a network needs a bend.", "lab_boundary"),
            Entry("chain", "Why gradients vanish or explode.", "lab_chain"),
            Entry("gradients", "How fast each layer learns.", "lab_gradients"),
            Entry("train", "How units die, and networks converge.", "lab_train"),
            Entry("zigzag", "Why outputs should be zero-centred.", "lab_zigzag"),
        )
    },
)

MENUS = {"": MAIN, "lab": LAB}
