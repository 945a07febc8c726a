"""Finishing the trunk's tips, each in one worker's memory, with the ordinary engine."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from gaintree.cluster.blocks import Parcel
from gaintree.cluster.codebook import Block, Codebook
from gaintree.cluster.store import Store
from gaintree.cluster.top_levels import Trunk
from gaintree.learn.draft import Draft, reachable
from gaintree.learn.grow.driver import grafted, grow
from gaintree.learn.grow.thresholds import look_up_values
from gaintree.learn.grow.workspace import plant_root
from gaintree.learn.prune.driver import recount
from gaintree.learn.recipe import Recipe, tested
from gaintree.threads import Threads


class Subtree(NamedTuple):
    draft: Draft
    errors: float
    """In training, as grown."""
    estimate: float
    """Of its errors on new rows, as pruned."""


def _by_node(parcels: list[list[Parcel]]) -> Iterator[tuple[int, Block]]:
    pieces = defaultdict(list)
    for parcel in (parcel for own in parcels for parcel in own):
        for node, block in parcel.by_node():
            pieces[node].append(block)
    return ((node, Block.joined(blocks)) for node, blocks in pieces.items())


def _grown(block: Block, depth: int, total: float, codebook: Codebook, recipe: Recipe) -> Draft:
    ranks, alone = codebook.ranks(block), Threads(1)
    return grow(
        plant_root(ranks, block.row_weights, recipe.settings, total, depth, alone)[0], alone
    )


def _grow_tips(
    depths: dict[int, int],
    total: float,
    parcels: list[list[Parcel]],
    codebook: Codebook,
    recipe: Recipe,
) -> dict[int, Subtree]:
    subtrees = {}
    for node, block in _by_node(parcels):
        draft = _grown(block, depths[node], total, codebook, recipe)
        matrix = codebook.matrix(block, tested(draft.trimmed().nodes["feature"]))
        look_up_values(draft, matrix)
        training_rows = recipe.training_rows(matrix, block.labels, block.row_weights)
        draft, errors = recipe.cut_back(draft, training_rows, Threads(1))
        subtrees[node] = Subtree(reachable(draft), errors, float(draft.nodes["estimate"][0]))
        del matrix, training_rows  # before the next tip needs the room
    return subtrees


def _recount_tips(
    parcels: list[list[Parcel]], subtrees: dict[int, Subtree], codebook: Codebook, recipe: Recipe
) -> dict[int, Subtree]:
    recounted = {}
    for node, block in _by_node(parcels):
        draft = subtrees[node].draft
        matrix = codebook.matrix(block, tested(draft.nodes["feature"]))
        training_rows = recipe.training_rows(matrix, block.labels, block.row_weights)
        draft = reachable(recount(draft, training_rows, recipe.pessimism))
        recounted[node] = subtrees[node]._replace(draft=draft)
        del matrix, training_rows
    return recounted


def _jobs(tips: dict[int, int], most_rows: int) -> dict[int, int]:
    """Return each tip's job. The largest come first, so that none is left running alone."""
    job_of, job, n_rows = {}, 0, 0
    for node in sorted(tips, key=lambda node: -tips[node]):
        if n_rows + tips[node] > most_rows:
            job, n_rows = job + 1, 0
        job_of[node], n_rows = job, n_rows + tips[node]
    return job_of


def finished_tree(trunk: Trunk, store: Store, most_rows: int) -> Draft:
    """Return the whole tree, pruned and with its true counts. The store's blocks are used up."""
    workers, shared = store.workers, (store.shared_codebook, store.shared_recipe)
    job_of, is_cost_weighted = _jobs(trunk.tips, most_rows), bool(store.recipe.cost_weights)
    depths: list[dict[int, int]] = [{} for _ in set(job_of.values())]
    for node, job in job_of.items():
        depths[job][node] = trunk.depths[node]

    dealt = store.deal(trunk.route(job_of, is_cost_weighted=True), len(depths)) if job_of else []
    jobs = [
        workers.submit(partial(_grow_tips, own, trunk.total), dealt.pop(0), *shared)
        for own in depths
    ]
    if not is_cost_weighted:
        store.blocks.clear()  # Dask frees each once it is dealt
    subtrees = {
        n: tree for own in workers.results(jobs, "Growing subtrees") for n, tree in own.items()
    }
    in_order = [subtrees[node] for node in trunk.tips]
    trunk.cut_back([each.errors for each in in_order], [each.estimate for each in in_order])

    if is_cost_weighted:
        job_of = {node: job_of[node] for node in trunk.recount() if node in job_of}
        dealt = store.deal(trunk.route(job_of, is_cost_weighted=False), len(jobs)) if job_of else []
        jobs = [
            workers.submit(_recount_tips, dealt.pop(0), job, *shared) for job in jobs[: len(dealt)]
        ]
        store.blocks.clear()
        subtrees = {
            n: tree for own in workers.results(jobs, "Recounting") for n, tree in own.items()
        }
    return grafted(trunk.draft, [_scion(trunk, node, own.draft) for node, own in subtrees.items()])


def _scion(trunk: Trunk, node: int, subtree: Draft) -> tuple[np.ndarray, Draft]:
    """Return a subtree whose root is on the same branch as the tip that it replaces."""
    draft, branch = subtree.with_room(0), ["first_code", "n_codes", "share"]
    draft.nodes[branch][0] = trunk.draft.nodes[branch][node]
    return np.array([node]), draft
