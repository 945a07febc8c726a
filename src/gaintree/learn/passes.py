"""Driving the pruning kernels: finding them room, and sharing subtrees among threads."""

from queue import SimpleQueue

import numpy as np

from gaintree import progress
from gaintree.kernel import Array, kernel
from gaintree.learn.draft import Draft
from gaintree.learn.estimate import Pessimism
from gaintree.learn.prune import (
    DECISION,
    DONE,
    OUT_OF_ROOM,
    PAUSED,
    Pruning,
    prune_for_a_while,
    prune_without_rows,
)
from gaintree.learn.refill import NO_ROOM, refill
from gaintree.learn.walk import Routing, Walk, begin_visit, can_visit, next_branch
from gaintree.threads import Threads

_JOBS_PER_THREAD = 3
_SMALLEST_JOB = 1 / 2000


def prune(
    grown: Draft, routing: Routing, settings: Pruning, threads: Threads
) -> tuple[Draft, Array]:
    """Return the pruned tree and, if `settings` has room for any, every decision in order.

    Without raising no row is needed, and the weights may be empty.
    """
    room = 2 * max(grown.used[0].item()) + 256
    n_helpers = (
        threads.count
        if threads.count > 1 and settings.raising and not len(settings.decisions)
        else 0
    )
    while True:
        draft, done = (
            grown.with_room(room * (1 + n_helpers)),
            np.zeros(grown.used[0].item()[0], bool),
        )
        decisions = np.empty(room if len(settings.decisions) else 0, DECISION)
        pruning = settings._replace(decisions=decisions, n_decisions=np.zeros(1, np.int64))
        if not len(decisions):
            prune_without_rows(draft, pruning, done)
            if done[0]:
                return draft, decisions
        fits = not n_helpers or _prune_subtrees(draft, routing, pruning, room, done, threads)
        fits = fits and _prune_below(0, Walk.of(routing, room), draft, pruning, done, threads)
        if fits and not 0 < len(decisions) < pruning.n_decisions[0]:
            return draft, decisions[: pruning.n_decisions[0]]
        room *= 4


def _prune_below(
    root: int, walk: Walk, draft: Draft, pruning: Pruning, done: Array, threads: Threads
) -> bool:
    """Return whether there was room to finish."""
    while (status := prune_for_a_while(walk, draft, pruning, root, done)) == PAUSED:
        if threads.stopping:
            break
        position = walk.visits["cursor"][walk.tops["visits"][0] - 1]
        progress.report("Pruning", position / max(walk.n_rows, 1))
    return status == DONE


@kernel
def _next_small_subtree(walk: Walk, draft: Draft, is_large: Array, found: Array) -> int:
    """Walk on through the large nodes to the next child that is not, and give its span."""
    tops = walk.tops[0]
    index, start, stop = -1 if tops.visits else 0, 0, walk.n_rows
    while True:
        if index >= 0 and draft.nodes[index].n_children:
            if not is_large[index]:
                found[0], found[1], found[2] = index, start, stop
                return PAUSED
            if not can_visit(walk, draft.nodes[index].n_children, stop - start):
                return OUT_OF_ROOM
            begin_visit(walk, draft, index, start, stop)
        if not tops.visits:
            return DONE
        index, start, stop = next_branch(walk, draft, walk.visits[tops.visits - 1], True)


def _prune_subtrees(
    draft: Draft, routing: Routing, pruning: Pruning, room: int, done: Array, threads: Threads
) -> bool:
    """Prune subtrees side by side, and mark them `done`. Return whether there was room."""
    # Each thread adds nodes in a stretch of the draft that is its own.
    stretches: SimpleQueue[Draft] = SimpleQueue()
    for _ in range(threads.count):
        n_nodes, n_codes = (size + room for size in draft.used[0].item())
        own = draft.nodes[:n_nodes], draft.counts[:n_nodes], draft.codes[:n_codes]
        stretches.put(Draft(*own, draft.used.copy()))
        draft.used[0] = n_nodes, n_codes

    def prune_one(job: tuple[int, Walk]) -> bool:
        stretch = stretches.get()
        try:
            own = pruning._replace(n_decisions=np.zeros(1, np.int64))
            fits = done[job[0]] = _prune_below(*job, stretch, own, done, threads)
            return fits
        finally:
            stretches.put(stretch)

    shares = draft.counts[: len(done)].sum(axis=1) / draft.counts[0].sum()
    is_large = (shares > 1 / (_JOBS_PER_THREAD * threads.count)) & ~done
    walk, found, jobs = Walk.of(routing, room), np.empty(3, np.int64), []
    while (status := _next_small_subtree(walk, draft, is_large, found)) == PAUSED:
        root, start, stop = found.tolist()
        if shares[root] >= _SMALLEST_JOB and not done[root]:
            part = routing._replace(weights=walk.weights[start:stop])
            jobs.append(
                threads.submit(prune_one, (root, Walk.of(part, room, walk.rows[start:stop])))
            )
    finished = [job.result() for job in jobs]
    return status == DONE and all(finished)


def recount(tree: Draft, routing: Routing, pessimism: Pessimism) -> Draft:
    """Return the tree with the counts and shares that other weights give it."""
    room = 2 * max(tree.used[0].item()) + 256
    while True:
        draft, walk = tree.with_room(room), Walk.of(routing, room)
        draft.counts[0] = np.bincount(routing.labels, routing.weights, draft.counts.shape[1])
        if refill(walk, draft, pessimism, 0, (0, walk.n_rows), False, np.inf) != NO_ROOM:
            return draft
        room *= 4
