"""Running kernels side by side on Python threads."""

import math
import os
from collections.abc import Callable, Collection
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import cache
from typing import Self, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Below this, handing work to a thread costs about as much as doing it.
_CELLS_PER_THREAD = 100_000


@cache
def _usable_cores() -> int:
    """Return the cores that this process may run on, within any quota of its container."""
    import proclimits

    # From Python 3.13, this is os.process_cpu_count().
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(cores or 1, proclimits.get_cpu_limit() or math.inf))


def thread_count(n_jobs: int | None, n_cells: int) -> int:
    """Return how many threads to use. A negative `n_jobs` counts back from the core count."""
    useful = n_cells // _CELLS_PER_THREAD
    if useful < 2:
        return 1
    if n_jobs is None or n_jobs < 0:
        n_jobs = _usable_cores() + 1 + (n_jobs or -1)
    return max(1, min(n_jobs, useful))


class Threads:
    """A pool that, with one thread, does the work in the caller's."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.stopping = False
        """Long tasks watch this, so that Ctrl-C does not wait for them."""
        self._pool = ThreadPoolExecutor(count, "gaintree") if count > 1 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping = True
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def raise_if_stopping(self) -> None:
        if self.stopping:
            raise CancelledError

    def map(self, work: Callable[[T], R], items: Collection[T]) -> list[R]:
        pool = self._pool if len(items) > 1 else None
        return list(pool.map(work, items) if pool else map(work, items))

    def submit(self, work: Callable[[T], R], item: T) -> Future[R]:
        if self._pool:
            return self._pool.submit(work, item)
        done: Future[R] = Future()
        done.set_result(work(item))
        return done
