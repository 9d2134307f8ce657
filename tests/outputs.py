"""What a command gives back, as data."""

import json
from unittest import mock


def report(act, line, stdin=""):
    done = act(f"{line} --format json", stdin)
    assert done.status == 0, done.err
    return json.loads(done.out)


def column(rows, name):
    return [row[name] for row in rows]


def drawn(act, line, stdin="", status=0):
    """The matplotlib figure that a command saves as its picture."""
    from matplotlib.figure import Figure

    with mock.patch.object(Figure, "savefig", autospec=True, side_effect=Figure.savefig) as save:
        done = act(f"{line} -o drawn.svg", stdin)
    assert done.status == status, done.err
    save.assert_called_once()
    return save.call_args.args[0]


def by_legend(figure):
    """For each entry of the legend, the one mark in its colour: a reader has nothing else to go by."""
    from matplotlib.colors import to_hex
    from matplotlib.lines import Line2D

    def colour(mark):
        mark = mark[0] if isinstance(mark, tuple) else mark  # a group of bars
        return to_hex(mark.get_color() if isinstance(mark, Line2D) else mark.get_facecolor())

    (legend,), (axes,) = figure.legends, figure.axes
    marks, found = axes.get_legend_handles_labels()[0], {}
    for text, key in zip(legend.get_texts(), legend.legend_handles, strict=True):
        (found[text.get_text()],) = (mark for mark in marks if colour(mark) == colour(key))
    return found
