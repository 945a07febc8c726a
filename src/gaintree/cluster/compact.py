"""A compact tree, searched for on a sample by one worker and then counted on every row."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np

from gaintree.arrays import EPSILON
from gaintree.cluster.codebook import Block, Codebook
from gaintree.cluster.store import Store
from gaintree.data.matrix import Matrix
from gaintree.errors import notify
from gaintree.learn.compact.learner import CompactLearner
from gaintree.learn.grow.thresholds import snapped
from gaintree.learn.recipe import Recipe
from gaintree.model.edit import cut
from gaintree.model.model import Model
from gaintree.model.nodes import Nodes
from gaintree.threads import Threads

_MOST_SAMPLED = 4_000_000


def compact_model(store: Store, n_rows: int, most_rows: int, binned: Collection[str]) -> Model:
    # The search needs about twice the memory of growing.
    workers, share = store.workers, min(most_rows / 2, _MOST_SAMPLED, n_rows) / n_rows
    samples = store.blocks
    if share < 1:
        notify(
            f"The compact tree's tests are chosen on {share * n_rows:,.0f} of the {n_rows:,} rows, "
            "and its counts are of all. Workers with more memory take more, up to "
            f"{_MOST_SAMPLED:,}."
        )
        samples = [workers.submit(partial(_sample, share, at), b) for at, b in enumerate(samples)]
    search = workers.submit(_search, samples, store.shared_codebook, store.shared_recipe, share)
    nodes: Nodes = workers.results([search], "Searching")[0]
    nodes = _on_edges(nodes, store.codebook, binned)
    if share == 1:
        return store.recipe.model(nodes)
    nodes = store.counted(nodes)
    least = store.recipe.options.least_leaf_weight(nodes.weight[0])
    # A leaf that held enough of the sample can fall short on all the rows.
    while len(thin := np.flatnonzero(nodes.weight[1:] < least - EPSILON)):
        nodes = cut(
            nodes, (nodes.n_children > 0) & (nodes.ids != nodes.ids[nodes.parent[thin[-1] + 1]])
        )
    return store.recipe.model(nodes)


def _on_edges(nodes: Nodes, codebook: Codebook, binned: Collection[str]) -> Nodes:
    """Lower a binned column's thresholds to its edges, as the values between were rounded up."""
    edges = {
        at: codebook.values[at] for at, each in enumerate(codebook.features) if each.name in binned
    }
    own, thresholds = np.isin(nodes.feature, list(edges)), nodes.threshold.copy()
    no_rows = Matrix.of(np.empty((0, 0)))
    thresholds[own] = snapped(
        nodes.feature[own], thresholds[own], no_rows, Threads(1), codebook.dtypes, edges
    )
    return replace(nodes, threshold=thresholds)


def _sample(share: float, seed: int, block: Block) -> Block:
    """Return that share of each class's rows. Rounding up keeps rare classes, at less weight."""
    rng, rows, weights = np.random.default_rng(seed), [np.empty(0, int)], [np.empty(0)]
    classes = np.zeros(len(block.labels)) if block.labels.dtype.kind == "f" else block.labels
    for label in np.unique(classes):  # a quantity is sampled as one class
        own = np.flatnonzero(classes == label)
        rows.append(np.sort(rng.choice(own, int(np.ceil(share * len(own))), replace=False)))
        weights.append(block.row_weights[rows[-1]] * min(share * len(own), 1.0))
    return block.take(np.concatenate(rows), np.concatenate(weights))


def _search(blocks: list[Block], codebook: Codebook, recipe: Recipe, share: float) -> Nodes:
    block = Block.joined(blocks)
    return (
        CompactLearner(codebook.dataset(block), block.row_weights, recipe, Threads(1), share)
        .learn(recipe.options.max_leaves)
        .nodes
    )
