"""Finishing the trunk's tips, each in one worker's memory, with the ordinary engine."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from gaintree.cluster.blocks import Parcel
from gaintree.cluster.codebook import Block, Codebook
from gaintree.cluster.store import Store
from gaintree.cluster.trunk import Trunk
from gaintree.learn.draft import Draft, reachable
from gaintree.learn.grow import grafted, grow
from gaintree.learn.method import Method, tested
from gaintree.learn.passes import recount
from gaintree.learn.thresholds import look_up_values
from gaintree.learn.workspace import plant_root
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


def _grown(block: Block, depth: int, total: float, codebook: Codebook, method: Method) -> Draft:
    ranks, alone = codebook.ranks(block), Threads(1)
    return grow(plant_root(ranks, block.row_weights, method.rules, total, depth, alone)[0], alone)


def _grow_tips(
    depths: dict[int, int],
    total: float,
    parcels: list[list[Parcel]],
    codebook: Codebook,
    method: Method,
) -> dict[int, Subtree]:
    subtrees = {}
    for node, block in _by_node(parcels):
        draft = _grown(block, depths[node], total, codebook, method)
        matrix = codebook.matrix(block, tested(draft.trimmed().nodes["feature"]))
        look_up_values(draft, matrix)
        routing = method.routing(matrix, block.labels, block.row_weights)
        draft, errors = method.cut_back(draft, routing, Threads(1))
        subtrees[node] = Subtree(reachable(draft), errors, float(draft.nodes["estimate"][0]))
        del matrix, routing  # before the next tip needs the room
    return subtrees


def _recount_tips(
    parcels: list[list[Parcel]], subtrees: dict[int, Subtree], codebook: Codebook, method: Method
) -> dict[int, Subtree]:
    recounted = {}
    for node, block in _by_node(parcels):
        draft = subtrees[node].draft
        matrix = codebook.matrix(block, tested(draft.nodes["feature"]))
        routing = method.routing(matrix, block.labels, block.row_weights)
        draft = reachable(recount(draft, routing, method.pessimism))
        recounted[node] = subtrees[node]._replace(draft=draft)
        del matrix, routing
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
    crew, shared = store.crew, (store.shared_codebook, store.shared_method)
    job_of, is_steered = _jobs(trunk.tips, most_rows), bool(store.method.steering)
    depths: list[dict[int, int]] = [{} for _ in set(job_of.values())]
    for node, job in job_of.items():
        depths[job][node] = trunk.depths[node]

    dealt = store.deal(trunk.route(job_of, is_steered=True), len(depths)) if job_of else []
    jobs = [
        crew.submit(partial(_grow_tips, own, trunk.total), dealt.pop(0), *shared) for own in depths
    ]
    if not is_steered:
        store.blocks.clear()  # Dask frees each once it is dealt
    subtrees = {
        n: tree for own in crew.results(jobs, "Growing subtrees") for n, tree in own.items()
    }
    in_order = [subtrees[node] for node in trunk.tips]
    trunk.cut_back([each.errors for each in in_order], [each.estimate for each in in_order])

    if is_steered:
        job_of = {node: job_of[node] for node in trunk.recount() if node in job_of}
        dealt = store.deal(trunk.route(job_of, is_steered=False), len(jobs)) if job_of else []
        jobs = [
            crew.submit(_recount_tips, dealt.pop(0), job, *shared) for job in jobs[: len(dealt)]
        ]
        store.blocks.clear()
        subtrees = {n: tree for own in crew.results(jobs, "Recounting") for n, tree in own.items()}
    return grafted(trunk.draft, [_scion(trunk, node, own.draft) for node, own in subtrees.items()])


def _scion(trunk: Trunk, node: int, subtree: Draft) -> tuple[np.ndarray, Draft]:
    """Return a subtree whose root is on the same branch as the tip that it replaces."""
    draft, branch = subtree.with_room(0), ["first_code", "n_codes", "share"]
    draft.nodes[branch][0] = trunk.draft.nodes[branch][node]
    return np.array([node]), draft
