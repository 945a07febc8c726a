"""CART's training rows on one machine."""

from dataclasses import replace
from functools import cached_property

from gaintree.arrays import Array, Floats
from gaintree.data.dataset import Dataset
from gaintree.learn.cart.folds import deal, part_of
from gaintree.learn.cart.grower import Grower, Rows, leaves_of, one_leaf
from gaintree.learn.recipe import tested
from gaintree.model.nodes import Nodes
from gaintree.threads import Threads

_CELLS_TOGETHER = 1 << 17
"""Rows are sent down a tree in batches, so that the table is never copied whole."""


class TableInMemory:
    def __init__(
        self,
        dataset: Dataset,
        weights: Floats,
        frequencies: Floats | None,
        grower: Grower,
        threads: Threads,
    ) -> None:
        self._dataset, self._frequencies = dataset, frequencies
        self._rows = Rows(dataset.labels, weights, dataset.exposure)
        self._grower, self._threads, self._grain = grower, threads, grower.settings.grain

    def grown(self, fold: int | None) -> Nodes:
        dataset, weights = self._dataset, self._rows.weights
        if fold is not None:
            rows, weights = part_of(self._spans, weights, fold, False, self._grain)
            if not len(rows):
                return one_leaf()
            dataset = _some_rows(dataset, rows)
        return self._grower.grow(dataset, weights, 0, self._threads)

    def fold_sums(self, nodes: Nodes, fold: int) -> Floats:
        leaves = self._leaves(nodes)
        return self._grower.fold_sums(len(nodes), leaves, self._rows, self._spans, fold)

    def counted(self, nodes: Nodes) -> Nodes:
        return self._grower.recipe.target.counted(nodes, self._leaves(nodes), *self._rows)

    @cached_property
    def _spans(self) -> Floats:
        return deal(self._dataset, self._rows.weights, self._frequencies, self._grain)

    def _leaves(self, nodes: Nodes) -> Array:
        dataset, features = self._dataset, tested(nodes.feature)
        if dataset.in_place:
            return leaves_of(nodes, [dataset.in_place])
        step = max(_CELLS_TOGETHER // len(dataset.features), 1024)
        batches = (slice(start, start + step) for start in range(0, dataset.n_rows, step))
        return leaves_of(nodes, (_some_rows(dataset, rows).matrix(features) for rows in batches))


def _some_rows(dataset: Dataset, rows: Array | slice) -> Dataset:
    return replace(
        dataset,
        columns=[column[rows] for column in dataset.columns],
        labels=dataset.labels[rows],
        weights=None,
        exposure=None if dataset.exposure is None else dataset.exposure[rows],
        in_place=None,
    )
