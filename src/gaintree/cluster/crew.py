"""One job's use of a Dask client. Every task is pure, so Dask can run it again elsewhere."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import reduce
from importlib.metadata import version
from typing import Any, TypeVar
from weakref import WeakSet

from gaintree import progress
from gaintree.errors import ClusterError, OptionError, holding_notices

T = TypeVar("T")
Future = Any

_SECONDS_TO_FIND_A_WORKER = 60
_COMBINED_TOGETHER = 4
_ASSUMED_WORKER_BYTES = 4e9


class Crew:
    """Submits tasks, and remembers them so that none outlives the job."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self.futures: WeakSet[Future] = WeakSet()

    def submit(self, work: Callable[..., Any], *arguments: Any) -> Future:
        """Start `work`. Futures among the arguments, also in lists, arrive as their results."""
        return self.owned([self.client.submit(work, *arguments, pure=False)])[0]

    def owned(self, futures: list[Future]) -> list[Future]:
        self.futures.update(futures)
        return futures

    def shared(self, value: object) -> Future:
        """Send a value once for many tasks. Unlike a scattered one, it outlives any worker."""
        return self.submit(pickle.loads, pickle.dumps(value, pickle.HIGHEST_PROTOCOL))

    def wait(self, futures: Sequence[Future], stage: str) -> None:
        """Return when all are done, or raise the error of the first that fails."""
        from distributed import as_completed

        progress.report(stage, 0)
        for count, future in enumerate(as_completed(futures, loop=self.client.loop), 1):
            if future.status in ("error", "cancelled"):
                future.result()
            progress.report(stage, count / len(futures))

    def results(self, futures: Sequence[Future], stage: str) -> list[Any]:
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

    def neighbours(self, futures: Sequence[Future], most: int) -> list[list[Future]]:
        """Return finished futures in groups whose results lie on one worker."""
        holders, held = self.client.who_has(futures), defaultdict(list)
        for future in futures:
            held[min(holders.get(future.key, ()), default="")].append(future)
        return [own[at : at + most] for own in held.values() for at in range(0, len(own), most)]

    def capacity(self) -> tuple[int, float]:
        """Return the number of threads, and the memory that the poorest of them has."""
        workers = self.client.scheduler_info(n_workers=-1)["workers"].values()
        shares = [(each["memory_limit"] or 0) / each["nthreads"] for each in workers]
        n_threads = sum(each["nthreads"] for each in workers)
        return max(n_threads, 1), min(filter(None, shares), default=_ASSUMED_WORKER_BYTES)


@contextmanager
def hire(client: Any) -> Iterator[Crew]:
    """Yield a crew whose tasks end with the block, and word what can go wrong with a cluster."""
    if not hasattr(client, "scheduler_info"):
        raise OptionError(f"client must be a dask.distributed.Client, not {client!r}.")
    from distributed import KilledWorker

    if client.status != "running":
        raise ClusterError(f"The Dask client is {client.status}. Connect a new one.")
    crew = Crew(client)
    try:
        _check_a_worker(crew)
        yield crew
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
        if client.status == "running":
            with suppress(OSError):
                client.cancel(list(crew.futures))


def _check_a_worker(crew: Crew) -> None:
    ours = version("gaintree")
    try:
        theirs = crew.submit(version, "gaintree").result(_SECONDS_TO_FIND_A_WORKER)
    except TimeoutError:
        raise ClusterError(
            f"No worker took a task within {_SECONDS_TO_FIND_A_WORKER} seconds. Start some with "
            f"dask worker {crew.client.scheduler.address}, or wait until those there are free."
        ) from None
    except ImportError:
        theirs = "no version"
    if theirs != ours:
        raise ClusterError(f"A worker has {theirs} of gaintree. Install {ours} on every worker.")


def noted(work: Callable[..., T], *arguments: Any) -> tuple[T, list[str]]:
    """Return the result of work on a worker, and the notices that its user would not see there."""
    with holding_notices() as notices:
        return work(*arguments), notices
