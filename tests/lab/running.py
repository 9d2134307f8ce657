"""An experiment's numbers, and its words."""

import json


def rows(act, line):
    done = act(f"lab {line} --format json")
    assert done.status == 0, done.err
    return json.loads(done.out)


def words(act, line):
    done = act(f"lab {line}")
    assert done.status == 0, done.err
    return " ".join(done.out.split())
