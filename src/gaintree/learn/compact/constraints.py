"""The user's constraints in the search's terms."""

from dataclasses import replace
from functools import partial

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.schema import Feature
from gaintree.learn.compact.binary_tree import BinaryTree
from gaintree.learn.compact.binning import BinnedColumn
from gaintree.learn.compact.finish import finished
from gaintree.learn.compact.goal import Goal
from gaintree.learn.compact.grower import Grower
from gaintree.learn.compact.sizing import Sizing
from gaintree.learn.compact.training_set import Criteria
from gaintree.learn.constraints import Constraints, refuse_first_split
from gaintree.model.monotone import breaches
from gaintree.model.nodes import Nodes

_STRENGTHS = (1, 1 / 4, 1 / 16, 1 / 256)


class SearchConstraints:
    """Each test of a monotone column steps the right way, and every tree compared obeys."""

    def __init__(
        self,
        constraints: Constraints,
        sign: int,
        columns: list[BinnedColumn],
        features: list[Feature],
    ) -> None:
        self._first, self._columns, self._features = constraints.first_feature, columns, features
        self._directions = {at: way * sign for at, way in constraints.directions.items()}

    def criteria(self, criteria: Criteria) -> Criteria:
        indices = [column.index for column in self._columns]
        return criteria._replace(
            first_column=indices.index(self._first) if self._first in indices else -1,
            directions=np.array([self._directions.get(index, 0) for index in indices], np.int64),
        )

    def sizing(self, sizing: Sizing, judge: Grower) -> Sizing:
        """Return a sizing whose trees are monotone in the means of the `judge`'s rows."""
        conflicts = partial(self._conflicts, judge) if self._directions else None
        return replace(sizing, keeps_root=self._first is not None, conflicts=conflicts)

    def check_root(self, nodes: Nodes) -> None:
        if self._first is not None and nodes.feature[0] != self._first:
            raise refuse_first_split(self._features[self._first], self._first in self._directions)

    def smoothed(self, goal: Goal, nodes: Nodes, opinions: Floats) -> Nodes:
        """Return the nodes smoothed as far as that keeps their leaves in order."""
        for strength in _STRENGTHS:
            smoothed = goal.smoothed(nodes, opinions, strength)
            if not self._directions or self._is_in_order(goal, smoothed):
                return smoothed
        return nodes

    def _is_in_order(self, goal: Goal, nodes: Nodes) -> bool:
        estimates = goal.target.values(nodes).outputs[:, -1]
        return not any(breaches(nodes, self._features, self._directions, estimates, nodes.leaves))

    def _conflicts(self, judge: Grower, tree: BinaryTree) -> Array:
        """Return the pairs of nodes whose means are in the wrong order."""
        tree = judge.counted(tree)
        nodes, sources = finished(tree, self._columns, judge.table)
        means, every = tree.nodes["mean"][sources], np.arange(len(nodes))
        found = breaches(nodes, self._features, self._directions, means, every)
        pairs = [np.column_stack(pair) for _, *pair in found]
        return np.asarray(sources[np.concatenate(pairs)]) if pairs else np.empty((0, 2), np.int64)
