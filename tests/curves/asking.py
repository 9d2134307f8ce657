"""Asking `solve` and `info` on the command line."""

import json


def solutions(act, line):
    done = act(f"solve {line} --format json")
    assert done.status == 0, done.err
    return [
        float(row["x"]) if row["to"] is None else (float(row["x"]), float(row["to"]))
        for row in json.loads(done.out)
    ]


def figures(act, line):
    return json.loads(act(f"{line} --format json").out)


def card_lines(act, text):
    """The function and its options are apart by spaces."""
    return {" ".join(line.split()) for line in act(["info", *text.split()]).out.splitlines()}
