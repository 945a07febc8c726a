"""The search for the small tree of greatest worth: grow, cut back, refine, and try other tests."""

from functools import partial
from operator import attrgetter

import numpy as np

from gaintree import progress
from gaintree.learn.compact.binary_tree import BinaryTree
from gaintree.learn.compact.grower import Grower
from gaintree.learn.compact.sizing import Sized, Sizing
from gaintree.learn.compact.training_set import Criteria, TrainingSet
from gaintree.threads import Threads

_FIRST_SPLITS, _ROUNDS = 24, 2
# What listing one more category costs, as a share of a leaf's price.
_PER_CATEGORY = 0.03
# Other tests are tried at this many nodes from the top, unless the tree is large.
_RESTARTED_NODES, _RESTARTS, _MOST_LEAVES_RESTARTED = 4, 3, 100
_NEARLY_AS_GOOD = 0.01
_SMALL_LEAF = 0.3  # of the mean leaf's weight
# Looking ahead costs the square of the number of columns, so it takes a sample of the rows.
_LOOKAHEAD_ROWS, _LOOKAHEAD_CELLS, _LOOKAHEAD_SPLITS = (300, 1_500), 3_000_000, 3
_MOST_COLUMNS_LOOKED_AT = 128
# A test that is tried for what follows it is made near the middle, if its column allows.
_LEAST_SHARES = (0.2, 1e-4)

_worth = attrgetter("worth")


class Search:
    def __init__(
        self, table: TrainingSet, criteria: Criteria, sizing: Sizing, threads: Threads
    ) -> None:
        self._grower, self._sizing, self._threads = Grower(table, criteria), sizing, threads

    def greedy(self) -> Sized:
        """Return the best subtree of a greedy tree that is well past that size."""
        most = 2 * self._sizing.most_leaves
        n_splits, root = min(most, _FIRST_SPLITS), BinaryTree.leaf(self._grower.table)
        best = self._sizing.best_subtree(self._grower.grown(root, n_splits))
        while best.n_leaves > 0.6 * n_splits and n_splits < most:
            self._threads.raise_if_stopping()
            n_splits *= 3
            best = self._sizing.best_subtree(
                self._grower.grown(best.tree, n_splits - best.n_leaves)
            )
        return best

    def adopted(self, found: Sized) -> Sized:
        """Return a tree that was found on other rows, refined on these."""
        grower = self._priced(found)
        return self._sizing.best_subtree(grower.refined(grower.counted(found.tree)))

    def recounted(self, found: Sized) -> Sized:
        """Like `adopted`, but refine the tree only if these rows would cost it a leaf."""
        counted = self._priced(found).counted(found.tree)
        if len(counted.leaves()) < found.n_leaves:
            return self.adopted(found)
        return self._sizing.best_subtree(counted)

    def improved(self, best: Sized) -> Sized:
        """Trade the weakest leaves for better ones elsewhere, and refine, while that helps."""
        for _ in range(_ROUNDS):
            trial = self._regrown(self._priced(best), best.tree.packed(), 0, best.n_leaves + 4)
            if trial.worth < best.worth + 1e-5:
                return max(best, trial, key=_worth)
            best = trial
        return best

    def restarted(self, best: Sized, rng: np.random.Generator) -> Sized:
        """Try other tests at the top nodes, each with a subtree of its own."""
        # A lone test has no subtree to look ahead to, so the greedy one is already the best.
        may_help = self._sizing.most_leaves > 2 and best.n_leaves <= _MOST_LEAVES_RESTARTED
        waiting = [0] if may_help else []
        for turn in range(_RESTARTED_NODES):
            if not waiting:
                break
            progress.report("Searching", (turn + 1) / (_RESTARTED_NODES + 2))
            nodes = best.tree.nodes
            node = max(waiting, key=lambda each: nodes["weight"][each])
            waiting.remove(node)
            is_imposed = node == 0 and self._grower.criteria.first_column >= 0
            tests = [] if is_imposed else self._promising_tests(best, node, rng)
            best = max(
                [best, *self._threads.map(partial(self._restart, best, node), tests)], key=_worth
            )
            if first_child := int(best.tree.nodes["first_child"][node]):
                waiting += [first_child, first_child + 1]
        return best

    def hoisted(self, best: Sized) -> Sized:
        """Try at the root the columns that set small leaves apart, so that one leaf serves all."""
        tree, grower = best.tree, self._priced(best)
        nodes = tree.nodes[tree.below()]
        if grower.criteria.first_column >= 0:
            return best
        tests = nodes[nodes["first_child"] > 0]
        lighter = np.minimum(
            *(tree.nodes["weight"][tests["first_child"] + side] for side in (0, 1))
        )
        is_small = lighter < _SMALL_LEAF * nodes["weight"][0] / best.n_leaves
        by_gain = tests[is_small][np.argsort(-tests["gain"][is_small], kind="stable")]
        for column in list(dict.fromkeys(by_gain["column"].tolist()))[:_RESTARTS]:
            if best.tree.nodes["depth"][best.tree.leaves()].max() >= grower.criteria.max_depth:
                break
            trial = self._sizing.best_subtree(grower.inserted(best.tree, column))
            best = max(best, trial, key=_worth)
        return best

    def overgrown(self, best: Sized) -> BinaryTree:
        """Return the tree with spare tests below its leaves, to replace any that are refused."""
        return self._priced(best).grown(best.tree.packed(), best.n_leaves // 2 + 2)

    def _priced(self, best: Sized) -> Grower:
        self._threads.raise_if_stopping()  # every stage starts here
        return self._grower.charging(per_leaf=best.price, per_category=_PER_CATEGORY * best.price)

    def _regrown(self, grower: Grower, tree: BinaryTree, root: int, n_splits: int) -> Sized:
        cut_back = self._sizing.best_subtree(grower.grown(tree, n_splits, root))
        self._threads.raise_if_stopping()
        return self._sizing.best_subtree(grower.refined(cut_back.tree, root))

    def _restart(self, best: Sized, node: int, test: tuple[int, float]) -> Sized:
        grower, size = self._priced(best), len(best.tree.leaves(node))
        trial = self._regrown(
            grower, grower.split_on(best.tree, node, *test), node, size + size // 2 + 3
        )
        if trial.worth > best.worth - _NEARLY_AS_GOOD:
            return self._regrown(grower, trial.tree, node, size // 2 + 2)
        return trial

    def _promising_tests(
        self, best: Sized, node: int, rng: np.random.Generator
    ) -> list[tuple[int, float]]:
        """Return the other columns, with least shares, whose tests do best a few leaves later.

        A test need not gain anything by itself, so this finds pairs that only work together.
        """
        tree, table, criteria = best.tree, self._grower.table, self._priced(best).criteria
        n_columns, rows = table.codes.shape[1], tree.rows_at(node)
        n_rows = min(int(np.clip(_LOOKAHEAD_CELLS // n_columns**2, *_LOOKAHEAD_ROWS)), len(rows))
        share = n_rows / len(rows)
        grower = self._grower.charging(
            min_leaf=1e-9,
            per_test=0.0,
            per_class=0.0,
            chance_deviations=0.0,
            per_threshold_bit=criteria.per_threshold_bit * share,
            per_grouping_bit=criteria.per_grouping_bit * share,
            per_category=criteria.per_category * share,
        )
        drawn = np.sort(rng.choice(rows, n_rows, replace=False))
        leaf = BinaryTree.leaf(table, drawn, tree.nodes["depth"][node])
        present = tree.nodes["column"][node] if tree.nodes["first_child"][node] else None
        starts = []
        for column in range(n_columns):
            for least_share in _LEAST_SHARES if column != present else ():
                if (start := grower.split_on(leaf, 0, column, least_share)).nodes["first_child"][0]:
                    starts.append((start, (column, least_share)))
                    break
        starts.sort(key=lambda each: each[0].loss)
        ahead = [
            (grower.grown(start, _LOOKAHEAD_SPLITS).loss, test)
            for start, test in starts[:_MOST_COLUMNS_LOOKED_AT]
        ]
        return [test for _, test in sorted(ahead)[:_RESTARTS]]
