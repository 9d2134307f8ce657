import threading

import pytest

from actcli.applying.threads import map_in_threads


def test_threads_keep_the_order_and_pass_errors_on():
    assert list(map_in_threads(abs, range(-50, 0))) == list(range(50, 0, -1))
    with pytest.raises(ZeroDivisionError):
        list(map_in_threads(lambda n: 1 / n, range(-9, 9)))


@pytest.mark.parametrize(("cores", "count", "uses_threads"), [(2, 3, True), (2, 2, False), (1, 9, False)])
def test_threads_start_only_for_several_blocks_on_several_cores(monkeypatch, cores, count, uses_threads):
    monkeypatch.setattr("actcli.applying.threads.core_count", lambda: cores)
    workers = set(map_in_threads(lambda _: threading.current_thread(), range(count)))
    assert (threading.current_thread() not in workers) == uses_threads
