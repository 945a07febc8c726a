"""From examples in memory to a model: the stages that each algorithm goes through."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from gaintree import progress
from gaintree.arrays import Floats
from gaintree.data.dataset import build_dataset
from gaintree.data.examples import Examples
from gaintree.data.matrix import Matrix
from gaintree.data.weights import exact_sum
from gaintree.errors import counted
from gaintree.learn.costs import CostWeights
from gaintree.learn.draft import Draft
from gaintree.learn.grow.driver import grow
from gaintree.learn.grow.thresholds import look_up_values, snapped
from gaintree.learn.grow.workspace import Workspace, root_workspace
from gaintree.learn.prune.driver import recount
from gaintree.learn.recipe import Recipe, Snap, tested
from gaintree.learn.settings import GrowthSettings
from gaintree.learn.weights import checked_grain, on_grain
from gaintree.memory import require_memory
from gaintree.model.model import Model
from gaintree.options import Options
from gaintree.threads import Threads, thread_count

if TYPE_CHECKING:
    from gaintree.learn.compact.learner import CompactTree

# A compact search does this many times the work of one pass over the table.
_SEARCH_EFFORT = 20
# With fewer rows, bins fitted to more than the top few tests only add noise.
_LEAST_HINT_ROWS, _FEW_HINTS, _MOST_HINT_CELLS = 2_000, 3, 4_000_000
_LEAST_BYTES_PER_ROW, _LEAST_BYTES_PER_CELL = 50, 4


class Learner(Recipe):
    """Grows and prunes one tree."""

    def __init__(self, examples: Examples, options: Options) -> None:
        n_rows, n_columns = examples.n_rows, len(examples.columns)
        require_memory(
            n_rows * (_LEAST_BYTES_PER_ROW + _LEAST_BYTES_PER_CELL * n_columns),
            f"A tree of {counted(n_rows, 'row')} and {counted(n_columns, 'column')}",
        )
        self.examples = examples
        self.dataset = dataset = build_dataset(
            examples, options.preset.few_integers_are_categories, options.n_jobs
        )
        given = dataset.weights
        grain = checked_grain(n_rows if given is None else exact_sum(given))
        weights = np.broadcast_to(1.0, n_rows) if given is None else on_grain(given, grain)
        super().__init__(
            examples,
            dataset,
            options,
            grain,
            lambda: np.bincount(dataset.labels, weights).astype(float),
        )
        self.true_weights, self.weights = weights, self.cost_weighted(weights, dataset.labels)
        self._values: dict[int, Floats] = {}

    def learn(self, sampled: float = 1.0) -> Model:
        if self.algorithm.pruner == "search":
            tree = self.search(sampled)
            return self.model(tree.nodes)
        with self._threads() as threads:
            progress.report("Sorting")
            draft = grow(self.workspace(self.settings, threads), threads)
            matrix = self.dataset.matrix(tested(draft.trimmed().nodes["feature"]), threads)
            look_up_values(draft, matrix)
            training_rows = self.training_rows(matrix, self.dataset.labels, self.weights)
            draft, _ = self.cut_back(draft, training_rows, threads)
            return self.finished(self.recounted(draft, matrix), self.snap(matrix, threads))

    def workspace(self, settings: GrowthSettings, threads: Threads) -> Workspace:
        """Return a workspace with the columns coded or sorted, and the root on its stack."""
        total = float(self.weights.sum())
        work, self._values = root_workspace(self.dataset, self.weights, settings, total, 0, threads)
        return work

    def search(self, sampled: float = 1.0) -> "CompactTree":
        """Return a compact tree, sized for a table of which these rows are a `sampled` share."""
        from gaintree.learn.compact.learner import learn_compact

        dataset, options, weights = self.dataset, self.options, self.true_weights
        cost_weights = self.cost_weights or CostWeights.of(None, np.empty(len(dataset.classes)))
        with self._threads(_SEARCH_EFFORT) as threads:
            hints, seed = self._hints(), options.random_state or 0
            return learn_compact(
                dataset,
                self.target,
                weights,
                self.settings,
                cost_weights,
                hints,
                options.max_leaves,
                seed,
                threads,
                sampled,
            )

    def recounted(self, draft: Draft, matrix: Matrix) -> Draft:
        """Return the tree with its true counts, where costs have weighted it."""
        if not self.cost_weights:
            return draft
        training_rows = self.training_rows(matrix, self.dataset.labels, self.true_weights)
        return recount(draft, training_rows, self.pessimism)

    def snap(self, matrix: Matrix, threads: Threads) -> Snap:
        return partial(snapped, matrix=matrix, threads=threads, values=self._values)

    def _threads(self, effort: int = 1) -> Threads:
        n_cells = self.dataset.n_rows * len(self.dataset.features) * effort
        return Threads(thread_count(self.options.n_jobs, n_cells))

    def _hints(self) -> dict[int, Floats]:
        """Return by feature the thresholds of an exact tree, so that binning keeps them."""
        examples, features = self.examples, self.dataset.features
        if all(f.kind == "category" for f in features):
            return {}
        columns = [
            column
            for column in examples.columns
            if len(column.categories) < 64 or column.kind != "category"
        ]
        sample = replace(examples, columns=columns)
        if (n_rows := max(_MOST_HINT_CELLS // len(columns), _LEAST_HINT_ROWS)) < examples.n_rows:
            sample = sample.take(
                np.sort(np.random.default_rng(0).permutation(examples.n_rows)[:n_rows])
            )
        options = Options(
            max_depth=16,
            prune=False,
            binary_splits=True,
            costs=self.options.costs,
            n_jobs=self.options.n_jobs,
        )
        with progress.watching(None):
            model = Learner(sample, options).learn()
        order = np.argsort(-model.nodes.weight * (model.nodes.n_children > 0), kind="stable")
        order = order[: None if self.true_weights.sum() >= _LEAST_HINT_ROWS else _FEW_HINTS]
        columns_tested, thresholds = model.nodes.feature[order], model.nodes.threshold[order]
        position = {(feature.name, feature.kind): at for at, feature in enumerate(features)}
        return {
            position[feature.name, feature.kind]: np.array(
                [*dict.fromkeys(thresholds[columns_tested == at].tolist())]
            )
            for at, feature in enumerate(model.features)
            if at in columns_tested
            and feature.kind != "category"
            and (feature.name, feature.kind) in position
        }
