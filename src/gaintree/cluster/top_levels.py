"""The top of the tree, whose nodes have too many rows for one worker. It grows level by level."""

from collections.abc import Iterator, Sequence

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.cluster.blocks import Route
from gaintree.cluster.store import Store
from gaintree.data.matrix import Matrix
from gaintree.kernel import kernel
from gaintree.learn.criteria.count_tables import score_table
from gaintree.learn.criteria.scores import GREEDY, NO_TEST, choose, stop_reason
from gaintree.learn.draft import Draft, add_code, add_leaf
from gaintree.learn.grow.columns import new_candidates
from gaintree.learn.grow.thresholds import midpoints
from gaintree.learn.prune.error_based import collapse, prune_without_rows
from gaintree.learn.settings import ONE_AGAINST_REST
from gaintree.learn.weights import branch_share

CELLS_PER_ROUND = 1 << 23
"""Nodes whose count tables together would be larger are counted in several rounds."""


@kernel
def _add_leaves(draft: Draft, codes: Array) -> None:
    """Add a leaf for each code, which it lists unless that is negative."""
    for code in codes:
        add_leaf(draft)
        if code >= 0:
            add_code(draft, code)


class Trunk:
    def __init__(self, store: Store) -> None:
        self._store, self._recipe, self._codebook = store, store.recipe, store.codebook
        self.draft = Draft.empty(1, self._recipe.settings.n_classes)
        _add_leaves(self.draft, np.array([-1]))
        self.parents, self.depths = [0], [0]
        self.tips: dict[int, int] = {}
        """The nodes left for single workers to grow, and how many rows each has."""

    @property
    def total(self) -> float:
        return float(self.draft.counts[0].sum())

    def grow(self, n_rows: int, most_rows: int) -> None:
        """Split the nodes that have over `most_rows` rows."""
        expected = {0: float(n_rows)}  # a child's rows are known only once they are counted
        while expected:
            level, expected = expected, {}
            large = [node for node in level if level[node] > most_rows]
            for node, size, table in self._counted(list(level), large, is_cost_weighted=True):
                if stop_reason(self._recipe.settings, self.draft.counts[node], self.depths[node]):
                    continue
                if size <= most_rows:
                    self.tips[node] = size
                elif table is None:
                    expected[node] = size
                else:
                    expected |= {child: size * part for child, part in self._split(node, table)}

    def cut_back(self, errors: Sequence[float], estimates: Sequence[float]) -> None:
        """Collapse and prune, given those figures for each tip's subtree. Nothing is raised."""
        recipe, tips = self._recipe, list(self.tips)
        if recipe.algorithm.pruner != "error-based":
            return
        done = np.zeros(len(self.parents), bool)
        done[tips], self.draft.nodes["estimate"][tips] = True, errors
        collapse(self.draft, recipe.pessimism, done)
        if recipe.options.prune:
            self.draft.nodes["estimate"][tips] = estimates
            prune_without_rows(self.draft, recipe.pruning()._replace(raising=False), done)

    def recount(self) -> list[int]:
        """Replace the counts and shares that costs cost_weighted by the true ones.

        Return the nodes that pruning has left.
        """
        level, remaining = [0], []
        while level:
            tests = [node for node in level if self._children(node)]
            for node, _, table in self._counted(level, tests, is_cost_weighted=False):
                if table is not None:
                    self._share_out(node, table)
            remaining += level
            level = [child for node in tests for child in self._children(node)]
        return remaining

    def route(self, stops: dict[int, int], is_cost_weighted: bool) -> Route:
        is_passed = np.zeros(len(self.parents), bool)
        for node in stops:
            while node and not is_passed[node := self.parents[node]]:
                is_passed[node] = True
        draft = self.draft.with_room(0)
        # A walk gives no rows to a leaf, and stops at any test that it does not pass.
        draft.nodes["n_children"][~is_passed] = 0
        draft.nodes["n_children"][list(stops)] = 1
        return Route(draft, is_passed, max(self.depths), stops, is_cost_weighted)

    def _children(self, node: int) -> range:
        first, count = self.draft.nodes[["first_child", "n_children"]][node].item()
        return range(first, first + count)

    def _counted(
        self, nodes: list[int], tabled: list[int], is_cost_weighted: bool
    ) -> Iterator[tuple[int, int, Floats | None]]:
        """Set the nodes' class counts, and yield each with its rows and, if asked, its table."""
        n_cells = int(self._codebook.places[-1]) * self._recipe.settings.n_classes
        step, others = max(CELLS_PER_ROUND // n_cells, 1), sorted({*nodes} - {*tabled})
        stage = (
            f"{'Growing' if is_cost_weighted else 'Recounting'} level {self.depths[nodes[-1]] + 1}"
        )
        for start in range(0, len(tabled) or 1, step):
            first = tabled[start : start + step]
            own = first + (others if start == 0 else [])
            route = self.route({node: at for at, node in enumerate(own)}, is_cost_weighted)
            tally = self._store.tally(route, len(first), stage)
            self.draft.counts[own] = tally.counts
            for at, node in enumerate(own):
                yield node, int(tally.n_rows[at]), tally.tables[at] if at < len(first) else None

    def _column(self, table: Floats, feature: int) -> Floats:
        """Return a feature's part of a node's table, without the rows of unknown value."""
        return table[self._codebook.places[feature] : self._codebook.places[feature + 1] - 1]

    def _split(self, node: int, table: Floats) -> Iterator[tuple[int, float]]:
        """Give a node its best test. Yield each child, and the part of the rows to be tabled."""
        settings, features, counts = (
            self._recipe.settings,
            self._recipe.features,
            self.draft.counts[node],
        )
        candidates = new_candidates(features, self.total)
        present = [
            np.flatnonzero(self._column(table, at).any(axis=1)) for at in range(len(features))
        ]
        for at, feature in enumerate(features):
            own = self._column(table, at)[present[at]]
            score_table(settings, counts, own, feature.kind == "category", candidates[at:])
        if (chosen := choose(settings, candidates, GREEDY)) == NO_TEST:
            return
        self._add_test(node, chosen, present[chosen], int(candidates["cut"][chosen]))
        known = self._share_out(node, table)
        unknown = counts - known.sum(axis=0)
        for child, own in zip(self._children(node), known, strict=True):
            likely = own + unknown * self.draft.nodes["share"][child]
            is_leaf = stop_reason(settings, likely, self.depths[child])
            yield child, 0.0 if is_leaf else (own + unknown).sum() / counts.sum()

    def _add_test(self, node: int, feature: int, present: Array, cut: int) -> None:
        threshold, codes = np.full(1, np.nan), present
        if self._recipe.features[feature].kind != "category":
            values, codes = Matrix.of(self._codebook.values[feature][None]), np.array([-1, -1])
            midpoints(values, np.zeros(1, int), present[cut - 1 :], present[cut:], threshold)
        elif self._recipe.settings.categories == ONE_AGAINST_REST:
            codes = np.array([present[cut], -1])
        self.draft = self.draft.with_room(len(codes))
        _add_leaves(self.draft, codes)
        test = feature, threshold[0], len(self.parents), len(codes)
        self.draft.nodes[["feature", "threshold", "first_child", "n_children"]][node] = test
        self.parents += [node] * len(codes)
        self.depths += [self.depths[node] + 1] * len(codes)

    def _share_out(self, node: int, table: Floats) -> Floats:
        """Set a test's shares, and return by branch the class counts of the rows of known value."""
        nodes, children = self.draft.nodes, self._children(node)
        feature, threshold = nodes[["feature", "threshold"]][node].item()
        values = self._codebook.values[feature]
        branch_of = np.where(values <= threshold, 0, len(children) - 1)
        listing = nodes[children.start : children.stop]
        is_listing = listing["n_codes"] > 0
        branch_of[self.draft.codes[listing["first_code"][is_listing]]] = is_listing.nonzero()[0]
        known = np.zeros((len(children), self._recipe.settings.n_classes))
        np.add.at(known, branch_of, self._column(table, feature))
        total = known.sum()
        listing["share"] = [branch_share(weight, total) for weight in known.sum(axis=1)]
        return known
