"""From examples in memory to a model: the stages that each algorithm goes through."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from gaintree import progress
from gaintree.data.dataset import build_dataset
from gaintree.data.examples import Examples
from gaintree.data.matrix import Matrix
from gaintree.data.weights import exact_sum
from gaintree.errors import DataError, counted
from gaintree.learn.cart.rules import Rules
from gaintree.learn.draft import Draft
from gaintree.learn.grow.cells import Cells
from gaintree.learn.grow.columns import Coded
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
    from gaintree.learn.cart.grower import Grower
    from gaintree.learn.cart.in_memory import TableInMemory
    from gaintree.learn.compact.learner import CompactLearner, CompactTree

# A compact search does this many times the work of one pass over the table.
SEARCH_EFFORT = 20
_LEAST_BYTES_PER_ROW, _LEAST_BYTES_PER_CELL = 50, 4
# From here on, the counts of the nodes take far more memory than the rows do.
_MANY_CLASSES = 100


class Learner(Recipe):
    """Grows and prunes one tree."""

    def __init__(self, examples: Examples, options: Options, rules: Rules | None = None) -> None:
        n_rows, n_columns = examples.n_rows, len(examples.columns)
        require_memory(
            n_rows * (_LEAST_BYTES_PER_ROW + _LEAST_BYTES_PER_CELL * n_columns),
            f"A tree of {counted(n_rows, 'row')} and {counted(n_columns, 'column')}",
        )
        self.examples, self._rules = examples, rules or Rules()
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
            lambda: np.bincount(dataset.labels, None if given is None else weights).astype(float),
        )
        self.true_weights, self.weights = weights, self.cost_weighted(weights, dataset.labels)
        self._coded: Coded
        """The columns as the last workspace held them."""

    def learn(self) -> Model:
        with self.any_size() as within:
            return within([self.options.max_leaves])[0]

    @contextmanager
    def any_size(self) -> Iterator[Callable[[Sequence[int | None]], list[Model]]]:
        """Do the work that no leaf budget changes, and yield the rest: from budgets to models."""
        try:
            with ExitStack() as resources:
                last_stage = self._last_stage(resources)
                yield lambda budgets: last_stage([self.with_budget(budget) for budget in budgets])
            return
        except MemoryError:
            if len(self.classes) < _MANY_CLASSES:
                raise
        raise DataError(
            f"The target {self.target.name!r} has {len(self.classes):,} classes, and a count of "
            "each at every node does not fit in memory. Check that it is the column to predict, "
            "merge its rare classes, or set max_depth."
        )

    def _last_stage(self, resources: ExitStack) -> Callable[[list[Recipe]], list[Model]]:
        if self.algorithm.pruner == "search":
            searcher = self._searcher(resources.enter_context(self._threads(SEARCH_EFFORT)))
            return partial(_searched_models, searcher)
        if self.algorithm.pruner == "cost-complexity":
            from gaintree.learn.cart.learner import cart_model, cart_stages

            table, grower = resources.enter_context(self.cart())
            stages = cart_stages(table, grower)
            return lambda recipes: [cart_model(stages, table, grower, each) for each in recipes]
        threads = resources.enter_context(self._threads())
        progress.report("Sorting")
        draft = grow(self.workspace(self.settings, threads), threads)
        cells = self._coded.cells(self.dataset, tested(draft.trimmed().nodes["feature"]), threads)
        look_up_values(draft, cells)
        training_rows = self.training_rows(cells, self.dataset.labels, self.weights)
        draft = self.recounted(self.cut_back(draft, training_rows, threads)[0], cells)
        snap = self.snap(cells.matrix, threads)
        return lambda recipes: [each.finished(draft, snap) for each in recipes]

    def workspace(self, settings: GrowthSettings, threads: Threads) -> Workspace:
        """Return a workspace with the columns coded or sorted, and the root on its stack."""
        total = float(self.weights.sum())
        work, self._coded = root_workspace(
            self.dataset, self.weights, settings, self.pessimism, total, 0, threads
        )
        return work

    def search(self) -> "CompactTree":
        with self._threads(SEARCH_EFFORT) as threads:
            return self._searcher(threads).learn(self.options.max_leaves)

    def _searcher(self, threads: Threads) -> "CompactLearner":
        from gaintree.learn.compact.learner import CompactLearner

        return CompactLearner(self.dataset, self.true_weights, self, threads)

    @contextmanager
    def cart(self) -> Iterator[tuple["TableInMemory", "Grower"]]:
        """Yield the rows as CART holds them, and its grower."""
        from gaintree.learn.cart.grower import Extent, Grower
        from gaintree.learn.cart.in_memory import TableInMemory

        dataset, weights = self.dataset, self.true_weights
        extent = Extent.of(dataset.labels, dataset.exposure)
        grower = Grower(self, self._rules, float(weights.sum()), extent)
        with self._threads() as threads:
            progress.report("Sorting")
            yield (
                TableInMemory(dataset, weights, self.examples.frequencies, grower, threads),
                grower,
            )

    def recounted(self, draft: Draft, cells: Cells) -> Draft:
        """Return the tree with its true counts, where costs have weighted it."""
        if not self.cost_weights:
            return draft
        training_rows = self.training_rows(cells, self.dataset.labels, self.true_weights)
        return recount(draft, training_rows, self.pessimism)

    def snap(self, matrix: Matrix, threads: Threads) -> Snap:
        dtypes = [column.dtype for column in self.dataset.columns]
        return partial(
            snapped,
            matrix=matrix,
            threads=threads,
            dtypes=dtypes,
            values=self._coded.values,
            midway=self.midway(),
        )

    def _threads(self, effort: int = 1) -> Threads:
        n_cells = self.dataset.n_rows * len(self.dataset.features) * effort
        return Threads(thread_count(self.options.n_jobs, n_cells))


def _searched_models(searcher: "CompactLearner", recipes: list[Recipe]) -> list[Model]:
    trees = searcher.learn_each([recipe.options.max_leaves for recipe in recipes])
    return [recipe.model(tree.nodes) for recipe, tree in zip(recipes, trees, strict=True)]
