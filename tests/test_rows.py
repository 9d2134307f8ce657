import pytest

from actcli.rows import look_ahead


@pytest.mark.parametrize(
    ("most", "opening", "ran_out"),
    [(0, [3], False), (3, [3, 0, 4], False), (8, [3, 0, 4, 2], False), (9, [3, 0, 4, 2], True)],
)
def test_looking_ahead_reads_no_more_than_it_must_and_loses_nothing(most, opening, ran_out):
    read = []
    *seen, items = look_ahead((read.append(each) or each for each in [3, 0, 4, 2]), most, size=float)
    assert (read, seen) == (opening, [opening, ran_out])
    assert list(items) == [3, 0, 4, 2]
