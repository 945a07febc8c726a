"""Driving the pruning kernels: finding them room, and sharing subtrees among threads."""

from queue import SimpleQueue

import numpy as np

from gaintree import progress
from gaintree.arrays import Array
from gaintree.learn.draft import Draft
from gaintree.learn.prune.error_based import (
    DECISION,
    DONE,
    PAUSED,
    Pruning,
    prune_for_a_while,
    prune_without_rows,
)
from gaintree.learn.prune.pessimism import Pessimism
from gaintree.learn.prune.recount import NO_ROOM, recount_subtree
from gaintree.learn.prune.route_rows import OutOfRoom, TrainingRows, Traversal, spans_below
from gaintree.threads import Threads

_JOBS_PER_THREAD = 3
_LARGEST_LATER_JOB = 2 / 3
"""The tests above the first jobs are jobs in turn, up to this share of the rows."""
_SMALLEST_JOB = 1 / 2000


def prune(
    grown: Draft, training_rows: TrainingRows, wanted: Pruning, threads: Threads, is_pruned: Array
) -> tuple[Draft, Array]:
    """Return a pruned copy of the tree and, if `wanted` has room for any, every decision in order.

    A node that `is_pruned` has its estimate already. Without rows, nothing is raised.
    """
    wanted = wanted._replace(raising=wanted.raising and len(training_rows.weights) > 0)
    if not wanted.raising:  # then no row is needed
        training_rows = training_rows._replace(weights=training_rows.weights[:0])
    room = 2 * max(grown.used[0].item()) + 256
    is_shared = threads.count > 1 and wanted.raising and not len(wanted.decisions)
    largest_jobs = (1 / (_JOBS_PER_THREAD * threads.count), _LARGEST_LATER_JOB) if is_shared else ()
    while True:
        draft, done = (
            grown.with_room(room * (1 + len(largest_jobs) * threads.count)),
            is_pruned.copy(),
        )
        decisions = np.empty(room if len(wanted.decisions) else 0, DECISION)
        pruning = wanted._replace(decisions=decisions, n_decisions=np.zeros(1, np.int64))
        if not len(decisions):
            prune_without_rows(draft, pruning, done)
            if done[0]:
                return draft, decisions
        traversal = Traversal.of(training_rows, room)
        fits = all(
            _prune_subtrees(
                traversal, draft, training_rows, pruning, room, done, threads, largest_job
            )
            for largest_job in largest_jobs
        )
        fits = fits and _prune_below(0, traversal, draft, pruning, done, threads)
        if fits and not 0 < len(decisions) < pruning.n_decisions[0]:
            return draft, decisions[: pruning.n_decisions[0]]
        room *= 4


def _prune_below(
    root: int, traversal: Traversal, draft: Draft, pruning: Pruning, done: Array, threads: Threads
) -> bool:
    """Return whether there was room to finish."""
    while (status := prune_for_a_while(traversal, draft, pruning, root, done)) == PAUSED:
        if threads.stopping:
            break
        position = traversal.visits["cursor"][traversal.tops["visits"][0] - 1]
        progress.report("Pruning", position / max(traversal.n_rows, 1))
    return status == DONE


def _prune_subtrees(
    traversal: Traversal,
    draft: Draft,
    training_rows: TrainingRows,
    pruning: Pruning,
    room: int,
    done: Array,
    threads: Threads,
    largest_job: float,
) -> bool:
    """Prune subtrees side by side, and mark them `done`. Return whether there was room."""
    # Each thread adds nodes in a stretch of the draft that is its own.
    stretches: SimpleQueue[Draft] = SimpleQueue()
    for _ in range(threads.count):
        n_nodes, n_codes = (size + room for size in draft.used[0].item())
        own = draft.nodes[:n_nodes], draft.counts[:n_nodes], draft.categories[:n_codes]
        stretches.put(Draft(*own, draft.used.copy()))
        draft.used[0] = n_nodes, n_codes

    def prune_one(job: tuple[int, Traversal]) -> bool:
        stretch = stretches.get()
        try:
            own = pruning._replace(n_decisions=np.zeros(1, np.int64))
            fits = done[job[0]] = _prune_below(*job, stretch, own, done, threads)
            return fits
        finally:
            stretches.put(stretch)

    shares = draft.counts[: len(done)].sum(axis=1) / draft.counts[0].sum()
    is_large = (shares > largest_job) & ~done
    is_job = (shares >= _SMALLEST_JOB) & ~is_large & ~done
    jobs, has_room = [], True
    try:
        for root, rows, weights in spans_below(traversal, draft, is_large, is_job):
            part = Traversal.of(training_rows._replace(weights=weights), room, rows)
            jobs.append(threads.submit(prune_one, (root, part)))
    except OutOfRoom:
        has_room = False
    return all([has_room, *(job.result() for job in jobs)])


def recount(tree: Draft, training_rows: TrainingRows, pessimism: Pessimism) -> Draft:
    """Return the tree with the counts and shares that other weights give it."""
    room = 2 * max(tree.used[0].item()) + 256
    while True:
        draft, traversal = tree.with_room(room), Traversal.of(training_rows, room)
        draft.counts[0] = np.bincount(
            training_rows.labels, training_rows.weights, draft.counts.shape[1]
        )
        if (
            recount_subtree(traversal, draft, pessimism, 0, (0, traversal.n_rows), False, np.inf)
            != NO_ROOM
        ):
            return draft
        room *= 4
