"""What a command gives back, as data."""

import json


def report(act, line, stdin=""):
    done = act(f"{line} --format json", stdin)
    assert done.status == 0, done.err
    return json.loads(done.out)


def column(rows, name):
    return [row[name] for row in rows]
