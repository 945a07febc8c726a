"""What the tests at a node make of its rows, for `steps` to work out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.learn.round_thresholds import as_written, middle_thresholds
from gaintree.learn.trace import Sample
from gaintree.model.conditions import Condition, branch_condition
from gaintree.model.model import Model, Target
from gaintree.model.nodes import Nodes
from gaintree.model.predict import Predictor
from gaintree.wording import count_text, value_text


class Split(NamedTuple):
    """A test's branches with their statistics, and those of the rows that it cannot place."""

    conditions: Sequence[Condition]
    weights: Floats
    stats: Floats
    unknown: Floats

    @classmethod
    def at(cls, model: Model, node: int, unknown: Floats | None = None) -> "Split":
        """Return a tree's test. Any `unknown` rows that it shared out are taken back."""
        nodes = model.nodes
        children = [child for child in nodes.children(node) if not nodes.is_empty[child]]
        conditions = [branch_condition(model, child) for child in children]
        if unknown is None:
            return cls(
                conditions,
                nodes.weight[children],
                nodes.stats[children],
                np.zeros_like(nodes.stats[node]),
            )
        known = np.maximum(nodes.stats[children] - np.outer(nodes.share[children], unknown), 0)
        return cls(conditions, known.sum(axis=1), known, unknown)

    @classmethod
    def of_stump(cls, model: Model, stump: Nodes) -> "Split":
        """Return the one test of a small tree on the same features."""
        return cls.at(replace(model, nodes=stump), 0)

    def with_gaps_on_each_side(self, target: Target) -> list[Floats]:
        """Return two branches' statistics, with the unknown rows in the first or in the second."""
        if not self.unknown.any():
            return [self.stats]
        first, second = (target.total(np.array([side, self.unknown])) for side in self.stats)
        return [np.array([first, self.stats[1]]), np.array([self.stats[0], second])]

    def named(self) -> list[tuple[str, Floats]]:
        return list(zip(map(str, self.conditions), self.stats, strict=True))


class NodeRows:
    """The rows of a small table at each node, and the tests that could be made of them there."""

    def __init__(self, model: Model, sample: Sample) -> None:
        self._model, self._sample = model, sample
        self._rows, self._portions = Predictor(model).rows_by_node(sample.dataset.matrix())

    def names(self, node: int) -> list[str]:
        """Return what each row is called, and after a × its weight unless that is 1."""
        column = self._sample.names
        names = [value_text(column.categories[code]) for code in column.values[self._rows[node]]]
        pairs = zip(names, map(count_text, self._weights(node).tolist()), strict=True)
        return [name if weight == "1" else f"{name}×{weight}" for name, weight in pairs]

    def by_category(self, node: int, feature: int) -> Split:
        values, about = self._values(node, feature), self._model.features[feature]
        codes = np.unique(values[~np.isnan(values)])
        conditions = [Condition(about, codes=frozenset([int(code)])) for code in codes]
        return self._split(node, values, conditions, codes.searchsorted(values))

    def in_two(self, node: int, feature: int, value: float) -> Split:
        """Return the test of one category against the rest, or of a threshold."""
        values, about = self._values(node, feature), self._model.features[feature]
        if about.kind == "category":
            one = Condition(about, codes=frozenset([int(value)]))
            return self._split(node, values, [one, replace(one, negated=True)], values != value)
        sides = [Condition(about, at_most=value), Condition(about, above=value)]
        return self._split(node, values, sides, values > value)

    def every_way_in_two(self, node: int, feature: int) -> list[Split]:
        """Return a test for each midpoint, or for each category against the rest."""
        values, kind = self._values(node, feature), self._model.features[feature].kind
        distinct = np.unique(values[~np.isnan(values)])
        if len(distinct) < 2:
            return []
        if kind != "category":
            written = as_written(distinct, self._sample.dataset.columns[feature].dtype)
            distinct = middle_thresholds(kind, written.dtype, written[:-1], written[1:])
        return [self.in_two(node, feature, value) for value in distinct.tolist()]

    def _values(self, node: int, feature: int) -> Floats:
        return self._sample.dataset.numbers(feature)[self._rows[node]]

    def _weights(self, node: int) -> Floats:
        return np.asarray(self._sample.weights[self._rows[node]] * self._portions[node])

    def _split(
        self, node: int, values: Floats, conditions: list[Condition], branches: Array
    ) -> Split:
        dataset, rows = self._sample.dataset, self._rows[node]
        groups = np.where(np.isnan(values), len(conditions), branches)
        exposure = None if dataset.exposure is None else dataset.exposure[rows]
        stats = self._model.target.statistics(
            groups, len(conditions) + 1, dataset.labels[rows], self._weights(node), exposure
        )
        weights = np.bincount(groups, self._weights(node), len(stats)).astype(np.float64)
        return Split(conditions, weights[:-1], stats[:-1], stats[-1])
