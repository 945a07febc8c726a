"""CART on a cluster: the top levels from sums over all workers, and each subtree on one."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.cluster.blocks import JobRows
from gaintree.cluster.codebook import Block, Codebook
from gaintree.cluster.store import Store
from gaintree.cluster.subtree_jobs import blocks_by_node, jobs_of, results_by_node
from gaintree.cluster.top_levels import CELLS_PER_ROUND
from gaintree.learn.cart.folds import deal, part_of
from gaintree.learn.cart.from_sums import stump_from
from gaintree.learn.cart.grower import Extent, Grower, Rows, Scale, leaves_of, one_leaf
from gaintree.learn.cart.learner import learn_cart
from gaintree.learn.cart.rules import Rules
from gaintree.learn.criteria.impurity import OUTCOMES, SIZE
from gaintree.learn.recipe import Recipe, tested
from gaintree.model.edit import graft
from gaintree.model.model import Model
from gaintree.model.nodes import Nodes
from gaintree.threads import Threads


def cart_model(store: Store, most_rows: int, binned: Collection[str]) -> Model:
    """Return the model. The values of the `binned` columns were rounded up to edges."""
    workers = store.workers
    weight, extent = workers.combined(workers.near(store.blocks, _whole), _joined, "Counting")
    grower = Grower(store.recipe, Rules(), weight, extent, binned)
    return learn_cart(_TableOnCluster(store, grower, most_rows), grower)


def _whole(blocks: list[Block]) -> tuple[float, Extent]:
    each = ((float(b.row_weights.sum()), Extent.of(b.labels, b.exposure)) for b in blocks)
    return reduce(_joined, each)


def _joined(one: tuple[float, Extent], other: tuple[float, Extent]) -> tuple[float, Extent]:
    return one[0] + other[0], one[1].joined(other[1])


def _rows(block: Block) -> Rows:
    return Rows(block.labels, block.row_weights, block.exposure)


def _leaves(nodes: Nodes, block: Block, codebook: Codebook) -> Array:
    return leaves_of(nodes, [codebook.matrix(block, tested(nodes.feature))])


@dataclass
class _Leaves:
    """Some leaves of the top levels, as destinations for the rows outside any fold."""

    top: Nodes
    place_of: dict[int, int]
    fold: int | None

    def arrivals(
        self, block: Block, codebook: Codebook, recipe: Recipe
    ) -> Iterator[tuple[int, Array, Floats]]:
        rows, weights = np.arange(len(block.labels)), block.row_weights
        if self.fold is not None and block.spans is not None:
            rows, weights = part_of(block.spans, weights, self.fold, False, codebook.grain)
        leaves = _leaves(self.top, block, codebook)[rows]
        order, ends = (
            leaves.argsort(),
            np.bincount(leaves + 1, minlength=len(self.top) + 1).cumsum(),
        )
        for node in self.place_of:
            if len(own := order[ends[node] : ends[node + 1]]):
                yield node, rows[own], weights[own]


class _TableOnCluster:
    def __init__(self, store: Store, grower: Grower, most_rows: int) -> None:
        self._store, self._workers, self._grower = store, store.workers, grower
        self._shared = store.shared_codebook, store.workers.shared(grower)
        self._most_rows, self._is_dealt = most_rows, False

    def grown(self, fold: int | None) -> Nodes:
        store, workers = self._store, self._workers
        if fold is not None and not self._is_dealt:
            store.blocks = [workers.submit(_dealt, b, store.shared_codebook) for b in store.blocks]
            workers.wait(store.blocks, "Dealing folds")
            self._is_dealt = True
        top, sizes = self._top(fold)
        job_of = jobs_of(sizes, self._most_rows)
        shuffled = store.shuffle(_Leaves(top, job_of, fold), len(set(job_of.values())))
        grow = partial(_grow_subtrees, {node: int(top.depth[node]) for node in sizes})
        jobs = [workers.submit(grow, job_rows, *self._shared) for job_rows in shuffled]
        del shuffled  # so that Dask frees each job's rows when it ends
        return graft(top, results_by_node(store, jobs, "Growing subtrees"))

    def fold_sums(self, nodes: Nodes, fold: int) -> Floats:
        shared, work = self._workers.shared(nodes), partial(_fold_sums, fold)
        tasks = self._workers.near(self._store.blocks, work, shared, *self._shared)
        return np.asarray(self._workers.combined(tasks, np.add, "Cross-validating"))

    def counted(self, nodes: Nodes) -> Nodes:
        return self._store.counted(nodes)

    def _top(self, fold: int | None) -> tuple[Nodes, dict[int, int]]:
        """Return the top levels, and the number of rows in each leaf that is yet to be grown."""
        top, sizes, settings = one_leaf(), {}, self._grower.settings
        for depth in range(settings.max_depth):
            level, stage = range(len(top))[top.levels[-1]], f"Growing level {depth + 1}"
            leaves = self._workers.shared(_Leaves(top, dict.fromkeys(level, 0), fold))
            tasks = self._workers.near(self._store.blocks, _ranges, leaves, *self._shared)
            ranges, scales = self._workers.combined(tasks, _widest, stage), {}
            for node in level:
                n_rows, size, lowest, highest = ranges[:, node]
                if lowest < highest and n_rows > self._most_rows:
                    scales[node] = self._grower.scale(lowest, highest, size)
                elif lowest < highest:
                    sizes[node] = int(n_rows)
            if not (stumps := dict(self._stumps(top, scales, fold, stage))):
                break
            top = graft(top, stumps)
        return top, sizes

    def _stumps(
        self, top: Nodes, scales: dict[int, Scale], fold: int | None, stage: str
    ) -> Iterator[tuple[int, Nodes]]:
        """Yield the best test of each node that has one."""
        codebook, nodes = self._store.codebook, list(scales)
        n_cells = int(codebook.offsets[-1]) * (OUTCOMES + self._grower.settings.n_classes)
        step = max(CELLS_PER_ROUND // n_cells, 1)
        for start in range(0, len(nodes), step):
            place_of = {node: at for at, node in enumerate(nodes[start : start + step])}
            leaves, work = (
                self._workers.shared(_Leaves(top, place_of, fold)),
                partial(_tables, scales),
            )
            tasks = self._workers.near(self._store.blocks, work, leaves, *self._shared)
            tables = self._workers.combined(tasks, np.add, stage)
            for node, table in zip(place_of, tables, strict=True):
                columns = np.split(table, codebook.offsets[1:-1])
                stump = stump_from(
                    self._grower, columns, codebook.values, codebook.dtypes, scales[node]
                )
                if stump:
                    yield node, stump


def _dealt(block: Block, codebook: Codebook) -> Block:
    spans = deal(codebook.dataset(block), block.row_weights, block.frequencies, codebook.grain)
    return block._replace(spans=spans)


def _ranges(blocks: list[Block], leaves: _Leaves, codebook: Codebook, grower: Grower) -> Floats:
    """Return by node the number of rows, their size, and their lowest and highest labels."""
    ranges = np.repeat([[0.0], [0.0], [np.inf], [-np.inf]], len(leaves.top), axis=1)
    for block in blocks:
        for node, rows, weights in leaves.arrivals(block, codebook, grower.recipe):
            values, measures = grower.targets(_rows(block).take(rows, weights))
            values = values if len(values) else block.labels[rows]
            size = measures[:, SIZE].sum() if len(measures) else len(rows)
            own = np.array([len(rows), size, values.min(), values.max()], np.float64)
            ranges[:, node] = _widest(ranges[:, node], own)
    return ranges


def _widest(one: Floats, other: Floats) -> Floats:
    sums = one[:2] + other[:2]
    return np.array([*sums, np.minimum(one[2], other[2]), np.maximum(one[3], other[3])])


def _tables(
    scales: dict[int, Scale],
    blocks: list[Block],
    leaves: _Leaves,
    codebook: Codebook,
    grower: Grower,
) -> Floats:
    """Return the sums by node and place in the codebook."""
    offsets = codebook.offsets
    tables = np.zeros((len(leaves.place_of), offsets[-1], OUTCOMES + grower.settings.n_classes))
    for block in blocks:
        for node, rows, weights in leaves.arrivals(block, codebook, grower.recipe):
            own, table = _rows(block).take(rows, weights), tables[leaves.place_of[node]]
            terms = grower.terms(own, scales[node])
            for codes, column in zip(block.codes, np.split(table, offsets[1:-1]), strict=True):
                column += grower.sums(codes[rows], len(column), own.labels, terms)
    return tables


def _grow_subtrees(
    depths: dict[int, int], job_rows: list[list[JobRows]], codebook: Codebook, grower: Grower
) -> dict[int, Nodes]:
    return {
        node: grower.grow(codebook.dataset(block), block.row_weights, depths[node], Threads(1))
        for node, block in blocks_by_node(job_rows)
    }


def _fold_sums(
    fold: int, blocks: list[Block], nodes: Nodes, codebook: Codebook, grower: Grower
) -> Floats:
    sums = np.zeros((2, len(nodes), OUTCOMES + grower.settings.n_classes))
    for block in blocks:
        assert block.spans is not None
        leaves = _leaves(nodes, block, codebook)
        sums += grower.fold_sums(len(nodes), leaves, _rows(block), block.spans, fold)
    return sums
