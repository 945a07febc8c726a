"""The top of the tree, whose nodes have too many rows for one worker. It grows level by level."""

from collections.abc import Iterator, Sequence

import numpy as np

from gaintree.arrays import Array, Floats, read_only
from gaintree.cluster.blocks import Destinations
from gaintree.cluster.store import Store
from gaintree.data.matrix import Matrix
from gaintree.learn.criteria.choice import NO_TEST, choose
from gaintree.learn.criteria.count_tables import score_table
from gaintree.learn.criteria.stopping import stop_reason
from gaintree.learn.draft import Draft, set_shares
from gaintree.learn.grow.cells import Cells
from gaintree.learn.grow.children import RANK, add_children
from gaintree.learn.grow.columns import new_candidates
from gaintree.learn.grow.thresholds import look_up_values
from gaintree.threads import Threads

CELLS_PER_ROUND = 1 << 23
"""Nodes whose count tables together would be larger are counted in several rounds."""


class TopLevels:
    """The nodes that all workers count together. Single workers grow the subtrees below."""

    def __init__(self, store: Store) -> None:
        self._store, self._recipe, self._codebook = store, store.recipe, store.codebook
        self.draft = Draft.of_one_leaf(self._recipe.settings.n_classes)
        self.parents, self.depths = [0], [0]
        values = self._codebook.values
        starts = np.cumsum([0, *map(len, values[:-1])])
        matrix = Matrix(read_only(np.concatenate(values)), starts, 1, max(map(len, values)))
        self._values = Cells.of(matrix)
        """Row r of a feature is its value of rank r."""
        self.subtree_sizes: dict[int, int] = {}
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
                    self.subtree_sizes[node] = size
                elif table is None:
                    expected[node] = size
                else:
                    expected |= {child: size * part for child, part in self._split(node, table)}

    def cut_back(self, errors: Sequence[float], estimates: Sequence[float]) -> None:
        """Collapse and prune, given those figures for each subtree. Nothing is raised."""
        roots, nodes = list(self.subtree_sizes), self.draft.nodes
        nodes["errors"][roots], nodes["estimate"][roots] = errors, estimates
        no_rows = self._recipe.training_rows(self._values, np.empty(0, np.uint16), np.empty(0))
        self.draft, _ = self._recipe.cut_back(self.draft, no_rows, Threads(1), finished=roots)

    def recount(self) -> list[int]:
        """Replace the counts and shares that costs have weighted by the true ones.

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

    def destinations(self, place_of: dict[int, int], is_cost_weighted: bool) -> Destinations:
        is_passed = np.zeros(len(self.parents), bool)
        for node in place_of:
            while node and not is_passed[node := self.parents[node]]:
                is_passed[node] = True
        draft = self.draft.with_room(0)
        return Destinations(draft, is_passed, max(self.depths), place_of, is_cost_weighted)

    def _children(self, node: int) -> range:
        first, count = self.draft.nodes[["first_child", "n_children"]][node].item()
        return range(first, first + count)

    def _counted(
        self, nodes: list[int], with_tables: list[int], is_cost_weighted: bool
    ) -> Iterator[tuple[int, int, Floats | None]]:
        """Set the nodes' class counts, and yield each with its rows and, if asked, its table."""
        n_cells = int(self._codebook.offsets[-1]) * self._recipe.settings.n_classes
        step, others = max(CELLS_PER_ROUND // n_cells, 1), sorted({*nodes} - {*with_tables})
        stage = (
            f"{'Growing' if is_cost_weighted else 'Recounting'} level {self.depths[nodes[-1]] + 1}"
        )
        for start in range(0, len(with_tables) or 1, step):
            first = with_tables[start : start + step]
            own = first + (others if start == 0 else [])
            destinations = self.destinations(
                {node: at for at, node in enumerate(own)}, is_cost_weighted
            )
            tally = self._store.tally(destinations, len(first), stage)
            self.draft.counts[own] = tally.counts
            for at, node in enumerate(own):
                yield node, int(tally.n_rows[at]), tally.tables[at] if at < len(first) else None

    def _column(self, table: Floats, feature: int) -> Floats:
        """Return a feature's part of a node's table, without the rows of unknown value."""
        return table[self._codebook.offsets[feature] : self._codebook.offsets[feature + 1] - 1]

    def _split(self, node: int, table: Floats) -> Iterator[tuple[int, float]]:
        """Give a node its best test. Yield each child, and the part of the rows that it may get."""
        settings, features = self._recipe.settings, self._recipe.features
        counts = self.draft.counts[node]
        candidates = new_candidates(features, self.total)
        present = [
            np.flatnonzero(self._column(table, at).any(axis=1)) for at in range(len(features))
        ]
        for at, feature in enumerate(features):
            own = self._column(table, at)[present[at]]
            score_table(settings, counts, own, feature.kind == "category", candidates[at:])
        if (chosen := choose(settings, candidates)) == NO_TEST:
            return
        self._add_test(node, chosen, present[chosen], int(candidates["cut"][chosen]))
        known = self._share_out(node, table)
        unknown = counts - known.sum(axis=0)
        for child, own in zip(self._children(node), known, strict=True):
            likely = own + unknown * self.draft.nodes["share"][child]
            is_leaf = stop_reason(settings, likely, self.depths[child])
            yield child, 0.0 if is_leaf else (own + unknown).sum() / counts.sum()

    def _add_test(self, node: int, feature: int, present: Array, cut: int) -> None:
        """Add a test of the values that are `present`, which stand in for rows that hold them."""
        is_category = self._recipe.features[feature].kind == "category"
        rows = (present if is_category else present[cut - 1 : cut + 1]).astype(np.uint32)
        ranks = np.zeros(len(rows), RANK)
        ranks["row"] = np.arange(len(rows))
        self.draft = draft = self.draft.with_room(len(rows))
        draft.nodes["feature"][node] = feature
        if not is_category:
            draft.nodes["below"][node], draft.nodes["above"][node] = rows
        add_children(draft, node, ranks, rows, is_category, self._recipe.settings.categories, cut)
        look_up_values(draft, self._values)
        n_children = len(self._children(node))
        self.parents += [node] * n_children
        self.depths += [self.depths[node] + 1] * n_children

    def _share_out(self, node: int, table: Floats) -> Floats:
        """Set a test's shares, and return by branch the class counts of the rows of known value."""
        nodes, children = self.draft.nodes, self._children(node)
        feature, threshold = nodes[["feature", "threshold"]][node].item()
        values = self._codebook.values[feature]
        branch_of = np.where(values <= threshold, 0, len(children) - 1)
        listing = nodes[children.start : children.stop]
        is_listing = listing["n_codes"] > 0
        branch_of[self.draft.categories["code"][listing["first_code"][is_listing]]] = (
            is_listing.nonzero()[0]
        )
        known = np.zeros((len(children), self._recipe.settings.n_classes))
        np.add.at(known, branch_of, self._column(table, feature))
        self.draft.counts[children] = known  # until the children are counted themselves
        set_shares(self.draft, node)
        return known
