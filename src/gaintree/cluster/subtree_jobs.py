"""Growing the subtrees below the top levels, each in one worker's memory, as on one machine."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gaintree.cluster.blocks import JobRows
from gaintree.cluster.codebook import Block, Codebook
from gaintree.cluster.store import Store
from gaintree.cluster.top_levels import TopLevels
from gaintree.cluster.workers import Future
from gaintree.learn.draft import Draft, joined, reachable
from gaintree.learn.grow.cells import Cells
from gaintree.learn.grow.driver import grow
from gaintree.learn.grow.thresholds import look_up_values
from gaintree.learn.grow.workspace import root_workspace
from gaintree.learn.prune.driver import recount
from gaintree.learn.recipe import Recipe, tested
from gaintree.threads import Threads


class Subtree(NamedTuple):
    draft: Draft
    errors: float
    """In training, as grown."""
    estimate: float
    """Of its errors on new rows, as pruned."""


def blocks_by_node(job_rows: list[list[JobRows]]) -> Iterator[tuple[int, Block]]:
    pieces = defaultdict(list)
    for part in (part for own in job_rows for part in own):
        for node, block in part.by_node():
            pieces[node].append(block)
    return ((node, Block.joined(blocks)) for node, blocks in pieces.items())


def _grown(block: Block, depth: int, total: float, codebook: Codebook, recipe: Recipe) -> Draft:
    ranks, alone = codebook.ranks(block), Threads(1)
    work, _ = root_workspace(
        ranks, block.row_weights, recipe.settings, recipe.pessimism, total, depth, alone
    )
    return grow(work, alone)


def _grow_subtrees(
    depths: dict[int, int],
    total: float,
    job_rows: list[list[JobRows]],
    codebook: Codebook,
    recipe: Recipe,
) -> dict[int, Subtree]:
    subtrees = {}
    for node, block in blocks_by_node(job_rows):
        draft = _grown(block, depths[node], total, codebook, recipe)
        cells = Cells.of(codebook.matrix(block, tested(draft.trimmed().nodes["feature"])))
        look_up_values(draft, cells)
        training_rows = recipe.training_rows(cells, block.labels, block.row_weights)
        draft, _ = recipe.cut_back(draft, training_rows, Threads(1))
        errors, estimate = draft.nodes[["errors", "estimate"]][0].item()
        subtrees[node] = Subtree(reachable(draft), errors, estimate)
        del cells, training_rows  # before the next subtree needs the room
    return subtrees


def _recount_subtrees(
    job_rows: list[list[JobRows]], subtrees: dict[int, Subtree], codebook: Codebook, recipe: Recipe
) -> dict[int, Subtree]:
    recounted = {}
    for node, block in blocks_by_node(job_rows):
        draft = subtrees[node].draft
        cells = Cells.of(codebook.matrix(block, tested(draft.nodes["feature"])))
        training_rows = recipe.training_rows(cells, block.labels, block.row_weights)
        draft = reachable(recount(draft, training_rows, recipe.pessimism))
        recounted[node] = subtrees[node]._replace(draft=draft)
        del cells, training_rows
    return recounted


def jobs_of(subtree_sizes: dict[int, int], most_rows: int) -> dict[int, int]:
    """Return each subtree's job. The largest come first, so that none is left running alone."""
    job_of, job, n_rows = {}, 0, 0
    for node in sorted(subtree_sizes, key=lambda node: -subtree_sizes[node]):
        if n_rows + subtree_sizes[node] > most_rows:
            job, n_rows = job + 1, 0
        job_of[node], n_rows = job, n_rows + subtree_sizes[node]
    return job_of


def results_by_node(store: Store, jobs: list[Future], stage: str) -> dict[int, Any]:
    results = store.workers.results(jobs, stage)
    return {node: subtree for own in results for node, subtree in own.items()}


def finished_tree(top: TopLevels, store: Store, most_rows: int) -> Draft:
    """Return the whole tree, pruned and with its true counts. The store's blocks are used up."""
    workers, shared = store.workers, (store.shared_codebook, store.shared_recipe)
    job_of, has_costs = jobs_of(top.subtree_sizes, most_rows), bool(store.recipe.cost_weights)
    depths: list[dict[int, int]] = [{} for _ in set(job_of.values())]
    for node, job in job_of.items():
        depths[job][node] = top.depths[node]

    shuffled = store.shuffle(top.destinations(job_of, is_cost_weighted=True), len(depths))
    jobs = [
        workers.submit(partial(_grow_subtrees, own, top.total), shuffled.pop(0), *shared)
        for own in depths
    ]
    if not has_costs:
        store.blocks.clear()  # Dask frees each once it is shuffled
    subtrees = results_by_node(store, jobs, "Growing subtrees")
    in_order = [subtrees[node] for node in top.subtree_sizes]
    top.cut_back([each.errors for each in in_order], [each.estimate for each in in_order])

    if has_costs:
        job_of = {node: job_of[node] for node in top.recount() if node in job_of}
        shuffled = store.shuffle(top.destinations(job_of, is_cost_weighted=False), len(jobs))
        jobs = [
            workers.submit(_recount_subtrees, shuffled.pop(0), job, *shared)
            for job in jobs[: len(shuffled)]
        ]
        store.blocks.clear()
        subtrees = results_by_node(store, jobs, "Recounting")
    return joined(top.draft, [(np.array([node]), own.draft) for node, own in subtrees.items()])
