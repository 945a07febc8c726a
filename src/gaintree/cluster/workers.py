"""One job's use of a Dask client. Every task is pure, so Dask can run it again elsewhere."""

import pickle
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cache, reduce
from importlib.metadata import version
from typing import Any, TypeVar
from weakref import WeakSet

from gaintree import progress
from gaintree.errors import ClusterError, OptionError

T = TypeVar("T")
Future = Any

SECONDS_TO_FIND_A_WORKER = 60
_SECONDS_BETWEEN_LOOKS = 0.5
_COMBINED_TOGETHER, _HELD_TOGETHER = 4, 8
_ASSUMED_WORKER_BYTES = 4e9


@cache
def _own_version() -> str:
    return version("gaintree")


def _require_same(worker: str, found: str, wanted: str) -> None:
    if found != wanted:
        raise ClusterError(f"{worker} has {found} of gaintree. Install {wanted} on every worker.")


class Checked:
    """Work that a worker with another version refuses, even one that joins during the job.

    Kernels do not check bounds, so arrays laid out by another version could corrupt memory.
    """

    def __init__(self, work: Callable[..., Any]) -> None:
        from dask.utils import funcname

        self.work, self.version = work, _own_version()
        self.__name__ = funcname(work)  # Dask groups and times tasks by name

    def __call__(self, *arguments: Any) -> Any:
        _require_same("A worker", _own_version(), self.version)
        return self.work(*arguments)


class Workers:
    """Submits tasks, and remembers them so that none outlives the job."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self.futures: WeakSet[Future] = WeakSet()

    def submit(self, work: Callable[..., Any], *arguments: Any) -> Future:
        """Start `work`. Futures among the arguments, also in lists, arrive as their results."""
        return self.owned([self.client.submit(Checked(work), *arguments, pure=False)])[0]

    def owned(self, futures: list[Future]) -> list[Future]:
        self.futures.update(futures)
        return futures

    def shared(self, value: object) -> Future:
        """Send a value once for many tasks. Unlike a scattered one, it outlives any worker."""
        import dask

        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            return self.submit(pickle.loads, pickle.dumps(value, pickle.HIGHEST_PROTOCOL))

    def wait(self, futures: Sequence[Future], stage: str | None) -> None:
        """Return when all are done, or raise the error of the first that fails."""
        pending, staffed_at = list(futures), time.monotonic()
        while pending:
            if stage:
                progress.report(stage, 1 - len(pending) / len(futures))
            try:
                pending[0].exception(_SECONDS_BETWEEN_LOOKS)
                staffed_at = time.monotonic()
            except TimeoutError:
                if self.client.nthreads():
                    staffed_at = time.monotonic()
            if time.monotonic() - staffed_at > SECONDS_TO_FIND_A_WORKER:
                raise ClusterError(
                    f"The cluster has had no worker for {SECONDS_TO_FIND_A_WORKER} seconds. Start "
                    f"some with: dask worker {self.client.scheduler.address}"
                )
            for future in pending:
                if future.status in ("error", "cancelled"):
                    future.result()
            pending = [future for future in pending if future.status != "finished"]

    def results(self, futures: Sequence[Future], stage: str | None = None) -> list[Any]:
        self.wait(futures, stage)
        return list(self.client.gather(futures))

    def combined(self, futures: list[Future], combine: Callable[[T, T], T], stage: str) -> T:
        """Return the results combined in order, which the workers do a few at a time."""
        steps: list[Future] = []
        while len(futures) > 1:
            starts = range(0, len(futures), _COMBINED_TOGETHER)
            futures = [
                self.submit(reduce, combine, futures[at : at + _COMBINED_TOGETHER]) for at in starts
            ]
            steps = steps or futures
        self.wait(steps, stage)
        return self.results(futures, stage)[0]  # type: ignore[no-any-return]

    def near(
        self, futures: Sequence[Future], work: Callable[..., Any], *arguments: Any
    ) -> list[Future]:
        """Start `work(results, *arguments)` on each group of results that lie on one worker."""
        holders, held = self.client.who_has(futures), defaultdict(list)
        for future in futures:
            held[min(holders.get(future.key, ()), default="")].append(future)
        most = max(1, min(_HELD_TOGETHER, len(futures) // (2 * self.capacity()[0])))
        groups = [own[at : at + most] for own in held.values() for at in range(0, len(own), most)]
        return [self.submit(work, group, *arguments) for group in groups]

    def capacity(self) -> tuple[int, float]:
        """Return the number of threads, and the memory that the poorest of them has."""
        workers = self.client.scheduler_info(n_workers=-1)["workers"].values()
        shares = [(each["memory_limit"] or 0) / each["nthreads"] for each in workers]
        n_threads = sum(each["nthreads"] for each in workers)
        return max(n_threads, 1), min(filter(None, shares), default=_ASSUMED_WORKER_BYTES)


@contextmanager
def workers_of(client: Any) -> Iterator[Workers]:
    """Yield workers whose tasks end with the block, and word what can go wrong with a cluster."""
    if not hasattr(client, "scheduler_info"):
        raise OptionError(f"client must be a dask.distributed.Client, not {client!r}.")
    from distributed import KilledWorker

    if client.status != "running":
        raise ClusterError(f"The Dask client is {client.status}. Connect a new one.")
    workers = Workers(client)
    try:
        _check_workers(workers)
        yield workers
    except KilledWorker:
        raise ClusterError(
            "Several workers died on the same task, most likely for want of memory. Give each "
            "thread 2 GB or more, and split any very large partition or gzipped file."
        ) from None
    except (CancelledError, OSError) as error:
        if client.status == "running" and isinstance(error, OSError):
            raise
        raise ClusterError(
            "The Dask scheduler was lost, or cancelled the work. Check its log, and try again."
        ) from None
    finally:
        for future in list(workers.futures):  # a traceback would keep them alive
            future.release()


def _check_workers(workers: Workers) -> None:
    # These tasks need nothing of gaintree's, which a worker may lack.
    first = workers.owned([workers.client.submit(int, pure=False)])
    workers.wait(first, "Waiting for a worker")
    for address, theirs in workers.client.run(version, "gaintree", on_error="return").items():
        if isinstance(theirs, str | ImportError):  # any other has just left the cluster
            found = theirs if isinstance(theirs, str) else "no version"
            _require_same(f"The worker at {address}", found, _own_version())
