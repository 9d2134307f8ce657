"""An experiment's numbers, and its words."""

from tests.outputs import report


def rows(act, line):
    return report(act, f"lab {line}")


def words(act, line):
    done = act(f"lab {line}")
    assert done.status == 0, done.err
    return " ".join(done.out.split())
