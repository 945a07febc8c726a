"""The search for a small tree that fits some training well: grow, cut back, refine, and again."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from gaintree import progress
from gaintree.arrays import Array, Floats
from gaintree.learn.compact.forest import BatchGrower, Job
from gaintree.learn.compact.objective import Objective
from gaintree.learn.compact.refine import Cells, refined
from gaintree.learn.compact.shapes import with_rows
from gaintree.learn.prune.budget import at_price
from gaintree.learn.settings import GrowthSettings
from gaintree.learn.weights import on_grain
from gaintree.model.classes import ClassTarget
from gaintree.model.edit import cut, graft, subtree
from gaintree.model.nodes import Nodes
from gaintree.model.predict import RoutingTable, descend

_SWEEPS = 3
# Trying other roots pays when leaves are scarce. Otherwise it mostly finds noise.
_OTHER_ROOTS, _FINALISTS = 4, 4
_SEEDS = [0x9E3779B97F4A7C15 * k % 2**63 for k in range(1, 10)]
# Looking two tests ahead costs the square of the number of columns, so it takes a sample.
_PROBED_LEAVES, _PROBED_ROWS, _PROBED_CELLS = 2, 2_000, 20_000_000


class Search:
    """Every tree that it returns is counted on the training."""

    def __init__(
        self,
        target: ClassTarget,
        grower: BatchGrower,
        weights: Floats,
        settings: GrowthSettings,
        objective: Objective,
    ) -> None:
        self._grower, self._weights, self._settings, self._objective = (
            grower,
            weights,
            settings,
            objective,
        )
        self._target = target
        self._labels, self._rows = grower.dataset.labels, np.arange(len(weights))
        self._cells = Cells.of(grower.dataset)

    def guard_against_noise(self, n_real: int, strength: float, rng: np.random.Generator) -> None:
        """Set a least price per leaf, by a greedy tree and a quarter of the rows it never saw."""
        is_held_out = rng.permutation(n_real) % 4 == 0
        rows, held_out = np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)
        weights = self._weights[:n_real] * (self._objective.n_cases / self._weights[:n_real].sum())
        ((forest, root),) = self._grower.grow(
            [Job(rows, on_grain(weights[rows], self._settings.grain))], self._settings
        )
        nodes = subtree(forest, root)
        leaves, labels = self.leaves(nodes)[held_out], self._labels[held_out]
        counts = with_rows(nodes, self._target, leaves, labels, weights[held_out]).stats
        price = self._objective.validated_price(nodes, counts)
        self._objective = replace(self._objective, least_price=strength * price)

    def best(self) -> Nodes:
        jobs = [Job(self._rows, self._weights)]
        if budget := self._objective.max_leaves:
            jobs += [replace(jobs[0], n_passed_over=rank) for rank in range(1, _OTHER_ROOTS + 1)]
            jobs += [replace(jobs[0], seed=seed) for seed in _SEEDS]
            # Growing stops where a node's errors are far too few to earn one of the leaves.
            self._settings = self._settings._replace(
                least_errors=max(
                    self._settings.least_errors, self._objective.per_doubling / budget / 4
                )
            )
        starts: list[Nodes] = []
        for nodes, root in self._grower.grow(jobs, self._settings):
            progress.report("Searching", (len(starts) + 1) / (len(jobs) + 2))
            starts.append(self._refined(self._cut_back(subtree(nodes, root), True)))
        trees = map(self._improved, sorted(starts, key=self._value)[:_FINALISTS])
        tree = min(trees, key=self._value)
        if grafts := self._probes(tree):
            probed = self._regrown(self._refined(self._grafted(tree, grafts)))
            probed = self._improved(self._refined(self._cut_back(probed, generous=True)))
            tree = min(tree, probed, key=self._value)
        return tree

    def leaves(self, nodes: Nodes) -> Array:
        return descend(RoutingTable.of(nodes), self._grower.matrix, self._rows)

    def _value(self, nodes: Nodes) -> float:
        return self._objective.best_subtree(nodes)[1]

    def _improved(self, nodes: Nodes) -> Nodes:
        nodes = self._refined(self._cut_back(self._regrown(nodes), generous=True))
        nodes = self._refined(self._cut_back(nodes))
        if self._objective.max_leaves:  # trade the weakest leaves for better ones elsewhere
            nodes = self._refined(self._cut_back(self._regrown(nodes)))
        return self._cut_back(nodes)

    def _cut_back(self, nodes: Nodes, generous: bool = False) -> Nodes:
        return cut(nodes, self._objective.best_subtree(nodes, generous)[0])

    def _grafted(self, nodes: Nodes, subtrees: Mapping[int, Nodes]) -> Nodes:
        nodes = graft(nodes, subtrees)
        return self._counted(nodes, self.leaves(nodes))

    def _counted(self, nodes: Nodes, leaves: Array) -> Nodes:
        return with_rows(nodes, self._target, leaves, self._labels, self._weights)

    def _refined(self, nodes: Nodes) -> Nodes:
        leaves, matrix, objective = self.leaves(nodes), self._grower.matrix, self._objective
        for _ in range(_SWEEPS):
            losses, price = objective.row_losses(nodes), objective.price(nodes)
            better = refined(
                nodes,
                leaves,
                self._cells,
                matrix,
                losses,
                self._labels,
                self._weights,
                price,
                self._grower.threads,
            )
            if better is None:
                break
            nodes = self._counted(better, leaves)
        return nodes

    def _lossy_leaves(self, nodes: Nodes) -> dict[int, Array]:
        """Return the rows of each leaf that could save the price of another, the worst first."""
        leaves, losses = self.leaves(nodes), self._objective.losses(nodes)
        sizes = np.bincount(leaves, minlength=len(nodes))
        rows_of = np.split(leaves.argsort(kind="stable"), sizes.cumsum()[:-1])
        is_lossy = (losses > self._objective.price(nodes)) & (sizes > 1)
        return {
            leaf: rows_of[leaf]
            for leaf in (-losses).argsort(kind="stable").tolist()
            if is_lossy[leaf]
        }

    def _regrown(self, nodes: Nodes) -> Nodes:
        """Return the tree grown again from each leaf."""
        rows_of = self._lossy_leaves(nodes)
        jobs = [
            Job(rows, self._weights[rows], int(nodes.depth[leaf])) for leaf, rows in rows_of.items()
        ]
        grown = self._grower.grow(jobs, self._settings)
        subtrees = (subtree(forest, root) for forest, root in grown)
        return self._grafted(nodes, dict(zip(rows_of, subtrees, strict=True)))

    def _probes(self, nodes: Nodes) -> dict[int, Nodes]:
        """Return pairs of tests that tell much together and nothing alone, as in XOR.

        Each column in turn is made to split a leaf near its middle, however little that gains.
        """
        grafts, n_columns = {}, len(self._grower.dataset.features)
        for leaf, every_row in list(self._lossy_leaves(nodes).items())[:_PROBED_LEAVES]:
            step, depth = len(every_row) // _PROBED_ROWS + 1, int(nodes.depth[leaf])
            rows = np.random.default_rng(0).permutation(every_row)[::step]
            ranks = range(min(n_columns, max(_PROBED_CELLS // (len(rows) * n_columns), 4)))
            jobs = [Job(rows, self._weights[rows], depth, rank, least_share=0.3) for rank in ranks]
            settings = self._settings._replace(max_depth=min(depth + 2, self._settings.max_depth))
            grown = self._grower.grow(jobs, settings)
            losses = {forest: self._objective.losses(forest) for forest in dict(grown)}
            least = {forest: at_price(forest, losses[forest], 0)[0] for forest in losses}
            forest, root = min(grown, key=lambda each: least[each[0]][each[1]])
            children = list(forest.children(root))
            alone = losses[forest][root] - losses[forest][children].sum() if children else math.inf
            together = losses[forest][root] - least[forest][root]
            if together > max(4 * alone, 0.1 * losses[forest][root]):
                grafts[leaf] = subtree(forest, root)
        return grafts
