"""Growing a tree: large nodes one at a time, and small ones as whole subtrees, side by side."""

import threading
from collections import deque
from concurrent.futures import Future, wait

import numpy as np

from gaintree import progress
from gaintree.arrays import Array
from gaintree.errors import DataError
from gaintree.kernel import inline, kernel
from gaintree.learn.draft import Draft, joined
from gaintree.learn.grow.apply_split import split_top
from gaintree.learn.grow.best_split import begin_split, score_columns, top_frame
from gaintree.learn.grow.binary_split import begin_binary, score_binary, split_binary
from gaintree.learn.grow.partition import partition_lists
from gaintree.learn.grow.workspace import Scratch, Workspace, detach, renumbered
from gaintree.threads import Threads

SUBTREE_CELLS = 1 << 20
"""Nodes with fewer cells are grown to the end by one thread, within its own cache."""

# A kernel returns after about this much work, so that Ctrl-C is heard.
_CELLS_PER_CALL = 1 << 24
# Only the sharing of missing values can give a tree more than two nodes a row.
_NODES_ALWAYS_ALLOWED, _NODES_PER_ROW = 2_000_000, 8


@inline
def _cells_on_top(work: Workspace) -> int:
    return int(top_frame(work).size + 32) * len(work.columns.about)


@kernel
def _grow_for_a_while(work: Workspace, scratch: Scratch, part: int, n_parts: int) -> bool:
    """Split nodes until a budget is spent. Return False if the workspace must grow first."""
    budget = _CELLS_PER_CALL
    while work.current.state[0].n_frames and budget > 0:
        if not begin_split(work):
            return False
        budget -= _cells_on_top(work)
        score_columns(work, scratch, part, n_parts)
        if split_top(work, scratch):
            partition_lists(work, scratch, part, n_parts)
    return True


@kernel
def _grow_binary_for_a_while(work: Workspace, scratch: Scratch, part: int, n_parts: int) -> bool:
    """The same loop over the binary stages, apart so that a fit compiles only those it uses."""
    budget = _CELLS_PER_CALL
    while work.current.state[0].n_frames and budget > 0:
        if not begin_binary(work):
            return False
        budget -= _cells_on_top(work)
        score_binary(work, scratch, part, n_parts)
        if split_binary(work, scratch):
            partition_lists(work, scratch, part, n_parts)
    return True


class _Meter:
    """How far growing has got, over all threads."""

    def __init__(self, work: Workspace) -> None:
        self._lock, self._n_nodes, self._settled = threading.Lock(), 0, 0.0
        self._total = _pending_weight(work) or 1.0
        self._most_nodes = _NODES_ALWAYS_ALLOWED + _NODES_PER_ROW * int(work.pending["size"].sum())

    def add(self, n_nodes: int, settled: float) -> None:
        with self._lock:
            self._n_nodes += n_nodes
            self._settled += settled
        if self._n_nodes > self._most_nodes:
            raise DataError(
                f"The tree passed {self._most_nodes:,} nodes, because rows with missing values are "
                "shared among very many branches. Set max_depth, use C4.5, or leave out the "
                "columns that have both many categories and many missing values."
            )
        progress.report("Growing", min(self._settled / self._total, 1.0))

    def wait_for(self, job: Future[None]) -> None:
        while not wait([job], timeout=0.2).done:
            self.add(0, 0)
        job.result()


def _pending_weight(work: Workspace) -> float:
    return float(work.draft.counts[work.pending["node"]].sum())


def _grow_alone(work: Workspace, threads: Threads, meter: _Meter) -> Draft:
    scratch, n_nodes, pending = work.scratch(), 0, _pending_weight(work)
    grow_for_a_while = _grow_binary_for_a_while if work.settings.is_binary else _grow_for_a_while
    while pending and not threads.stopping:
        if not grow_for_a_while(work, scratch, 0, 1):
            work = work.with_room()
        before = n_nodes, pending
        n_nodes, pending = work.draft.used[0].item()[0], _pending_weight(work)
        meter.add(n_nodes - before[0], before[1] - pending)
    return work.draft


def split_together(work: Workspace, scratches: list[Scratch], threads: Threads) -> Workspace:
    """Split the top node, with a share of the columns per scratch."""
    begin, score, split = (
        (begin_binary, score_binary, split_binary)
        if work.settings.is_binary
        else (begin_split, score_columns, split_top)
    )
    while not begin(work):
        work = work.with_room()
    parts = range(len(scratches))
    threads.map(lambda part: score(work, scratches[part], part, len(parts)), parts)
    if split(work, scratches[0]):
        threads.map(lambda part: partition_lists(work, scratches[part], part, len(parts)), parts)
    return work


class _Subtrees:
    """Small nodes, which other threads grow to the end while the caller splits the large ones."""

    def __init__(self, n_rows: int, threads: Threads, meter: _Meter) -> None:
        self._n_rows, self._threads, self._meter = n_rows, threads, meter
        self._own = threading.local()
        self._waiting: deque[tuple[int, Workspace]] = deque()
        self._roots: list[Array] = []
        self._drafts: dict[int, Draft] = {}
        self._helpers: list[Future[None]] = []

    @property
    def n_busy_threads(self) -> int:
        """Those that will not be free for anything else soon."""
        return min(len(self._waiting), self._threads.count - 1)

    def add(self, roots: Array, part: Workspace) -> None:
        self._waiting.append((len(self._roots), part))
        self._roots.append(roots)
        n_others = self._threads.count - 1
        for helper in [each for each in self._helpers if each.done()]:
            self._helpers.remove(helper)
            helper.result()  # raises what the helper did
        if len(self._helpers) < n_others:
            self._helpers.append(self._threads.submit(self._grow_until, 0))
        self._grow_until(2 * n_others)  # bounds the copies that wait

    def finish(self) -> list[tuple[Array, Draft]]:
        self._grow_until(0)
        for helper in self._helpers:
            self._meter.wait_for(helper)
        return [(roots, self._drafts[index]) for index, roots in enumerate(self._roots)]

    def _grow_until(self, n_left: int) -> None:
        if not hasattr(self._own, "new_row"):
            self._own.new_row = np.empty(self._n_rows, np.uint32)
        while len(self._waiting) > n_left:
            try:
                index, part = self._waiting.popleft()
            except IndexError:  # another thread took the last
                return
            part = renumbered(part, self._own.new_row)
            self._drafts[index] = _grow_alone(part, self._threads, self._meter).with_room(0)


def _small_frames_on_top(pending: Array, most_rows: int) -> int:
    """Return how many frames from the top of the stack together span at most `most_rows`."""
    stop = pending["start"][-1] + pending["size"][-1]
    return len(pending) - int(np.searchsorted(pending["start"], stop - most_rows))


def grow(work: Workspace, threads: Threads) -> Draft:
    """Return the tree grown from the nodes on the workspace's stack."""
    n_rows, n_columns = len(work.rows.labels), len(work.columns.about)
    most_rows = max(SUBTREE_CELLS // n_columns, 2)
    # The larger the table, the sooner it pays to leave its far-flung rows for a subtree's own.
    most_rows = max(most_rows, min(n_rows // 16, 4 * most_rows))
    if threads.count > 1:
        most_rows = min(most_rows, n_rows // (4 * threads.count))
    meter = _Meter(work)
    if n_rows <= most_rows:
        return _grow_alone(work, threads, meter)

    subtrees = _Subtrees(n_rows, threads, meter)
    scratches = [work.scratch() for _ in range(threads.count)]
    while len(work.pending):
        if n_frames := _small_frames_on_top(work.pending, most_rows):
            subtrees.add(work.pending["node"][-n_frames:].copy(), detach(work, n_frames))
        else:
            n_free = threads.count - subtrees.n_busy_threads
            work = split_together(work, scratches[:n_free], threads)
        meter.add(0, 0)
    top = work.draft
    del work, scratches  # joining needs their room
    return joined(top, subtrees.finish())
