"""Starting a cluster on this machine, or joining a running one, for one command."""

import logging
import signal
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from multiprocessing import resource_tracker
from typing import Any

from gaintree.errors import ClusterError
from gaintree.signals import on_stop

_SECONDS_TO_CONNECT = 5
_LEAST_WORKER_BYTES = 2e9


@contextmanager
def connect(where: str) -> Iterator[Any]:
    """Yield a client of the scheduler at an address or, for "local", of new workers."""
    if not find_spec("distributed"):
        raise ClusterError("A cluster needs Dask. Install it with: pip install 'gaintree[cluster]'")
    from distributed import Client

    with ExitStack() as stack:
        # Whatever stops the work arrives as an exception, and Dask's log would only repeat it.
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable(logging.CRITICAL)
        target = _start_locally(stack) if where.lower() == "local" else where
        try:
            client = Client(target, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise ClusterError(
                f"Cannot reach a Dask scheduler at {where} ({str(error).rstrip('.')}). Check that "
                "it runs and that the address is like tcp://host:8786, or use --cluster local."
            ) from None
        yield stack.enter_context(client)


def _start_locally(stack: ExitStack) -> Any:
    import dask
    from dask.system import CPU_COUNT
    from distributed import LocalCluster
    from distributed.system import MEMORY_LIMIT

    n_workers = max(1, min(CPU_COUNT, int(MEMORY_LIMIT / _LEAST_WORKER_BYTES) - 1))
    parent = dask.config.get("temporary-directory", None)
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="gaintree-", dir=parent))
    settings = {
        "temporary-directory": folder,
        "distributed.nanny.pre-spawn-environ.POLARS_MAX_THREADS": 1,
    }
    stack.enter_context(dask.config.set(settings))
    stops = []  # Dask cannot close a cluster that is half started, so these have to wait
    with on_stop(lambda number, _: stops.append(number)), _interrupts_blocked():
        cluster = LocalCluster(
            n_workers=n_workers,
            threads_per_worker=1,
            memory_limit=MEMORY_LIMIT // (n_workers + 1),
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        )
        stack.enter_context(cluster)
    if stops:
        raise KeyboardInterrupt
    return cluster


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """Start processes that are deaf to Ctrl-C, so that this one alone decides how they end."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # starting it later would undo the mask
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)
