import pytest

from actcli.applying.threads import map_in_threads


def test_threads_keep_the_order_and_pass_errors_on():
    assert list(map_in_threads(abs, range(-50, 0))) == list(range(50, 0, -1))
    with pytest.raises(ZeroDivisionError):
        list(map_in_threads(lambda n: 1 / n, range(-9, 9)))
