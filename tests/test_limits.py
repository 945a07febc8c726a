"""A container's limits on memory and cores."""

from types import SimpleNamespace

import proclimits
import psutil
import pytest

from gaintree import memory, threads


@pytest.mark.parametrize("quota", [0.25, 1.0])
def test_threads_stay_within_a_quota_unless_asked_for(quota, monkeypatch):
    monkeypatch.setattr(proclimits, "get_cpu_limit", lambda: quota)
    monkeypatch.setattr(threads, "_usable_cores", threads._usable_cores.__wrapped__)
    assert [threads.thread_count(n_jobs, 10**9) for n_jobs in (None, -1, 3)] == [1, 1, 3]


def test_memory_stays_within_a_limit(monkeypatch):
    limit = psutil.Process().memory_info().rss + 400e6
    monkeypatch.setattr(proclimits, "get_memory_budget", lambda: SimpleNamespace(limit=limit))
    monkeypatch.setattr(psutil, "swap_memory", lambda: SimpleNamespace(total=0))
    assert memory.fits_in_memory(300e6)
    assert not memory.fits_in_memory(500e6)
