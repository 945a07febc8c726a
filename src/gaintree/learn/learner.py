"""From examples to a model: the stages that each algorithm goes through."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from gaintree import progress
from gaintree.data.dataset import Dataset, build_dataset
from gaintree.data.examples import Examples, exact_sum
from gaintree.data.matrix import Matrix
from gaintree.errors import DataError
from gaintree.kernel import EPSILON, Array, Floats
from gaintree.learn.columns import code_columns, most_tabled_values
from gaintree.learn.costs import Steering, cost_matrix
from gaintree.learn.draft import Draft, finish
from gaintree.learn.estimate import Pessimism, leaf_losses
from gaintree.learn.grow import grow
from gaintree.learn.passes import prune, recount
from gaintree.learn.prune import Pruning, collapse
from gaintree.learn.scores import C45, COMPACT, ID3, Rules
from gaintree.learn.subtrees import within_budget
from gaintree.learn.thresholds import look_up_values, snapped
from gaintree.learn.walk import Routing
from gaintree.learn.weights import grain_for, on_grain
from gaintree.learn.workspace import Workspace, new_frames, plant
from gaintree.model.model import Model
from gaintree.model.nodes import LEAF, Nodes
from gaintree.options import OPTIONS, Options
from gaintree.threads import Threads, thread_count

if TYPE_CHECKING:
    from gaintree.learn.compact.learner import CompactTree

MAX_TOTAL_WEIGHT = 2.0**50
_NO_LIMIT = 1 << 62
_RECORDED = [name for name in OPTIONS if name not in ("algorithm", "costs", "laplace", "n_jobs")]
# A compact search does this many times the work of one pass over the table.
_SEARCH_EFFORT = 20
# With fewer rows, bins fitted to more than the top few tests only add noise.
_LEAST_HINT_ROWS, _FEW_HINTS, _MOST_HINT_CELLS = 2_000, 3, 4_000_000


def rules_for(options: Options, n_classes: int, grain: float) -> Rules:
    is_id3, is_compact = options.algorithm == "id3", options.algorithm == "compact"
    return Rules(
        algorithm=ID3 if is_id3 else COMPACT if is_compact else C45,
        min_cases=2 * EPSILON if is_id3 else float(options.min_cases),
        binary_splits=options.binary_splits or is_compact,
        max_depth=_NO_LIMIT if options.max_depth is None else min(options.max_depth, _NO_LIMIT),
        n_classes=n_classes,
        grain=grain,
        thorough=False,
        threshold_charge=0.0 if is_id3 else 1.0,
        # Fractions of rows would otherwise be split ever finer.
        least_errors=1.0 if is_id3 else 0.0,
    )


class Learner:
    """Grows and prunes one tree."""

    def __init__(self, examples: Examples, options: Options) -> None:
        self.examples, self.options = examples, options
        self.dataset = dataset = build_dataset(examples, options.algorithm == "id3", options.n_jobs)
        self.true_weights, grain = _exact_weights(dataset)
        self.rules = rules_for(options, len(dataset.classes), grain)
        self.costs, self.steering, self.weights = None, None, self.true_weights
        """`weights` are those that growing and pruning see."""
        if options.costs:
            self.costs = cost_matrix(options.costs, dataset.classes, examples.labels.categories)
            self.steering = Steering.of(
                self.costs, np.bincount(dataset.labels, self.true_weights).astype(float)
            )
            self.weights = on_grain(
                self.weights * self.steering.class_weights[dataset.labels], grain
            )
            least_errors = self.rules.least_errors * self.steering.lightest
            self.rules = self.rules._replace(least_errors=least_errors)
        mistakes = self.steering.mistakes if self.steering else np.empty((0, 0))
        self.pessimism = Pessimism.at(options.confidence, mistakes)
        self._values: dict[int, Floats] = {}

    def learn(self) -> Model:
        if self.rules.algorithm == COMPACT:
            tree = self.search()
            return self.model(tree.nodes, tree.probabilities)
        with self._threads() as threads:
            progress.report("Sorting")
            draft = grow(self.planted(self.rules, threads), threads)
            matrix = self.dataset.matrix(_tested(draft.trimmed().nodes["feature"]), threads)
            look_up_values(draft, matrix)
            if self.rules.algorithm == C45:
                collapse(draft, self.pessimism)
                if self.options.prune:
                    draft, _ = self.prune(draft, matrix, threads)
            return self.finished(draft, matrix, threads)

    def planted(self, rules: Rules, threads: Threads) -> Workspace:
        """Return a workspace with the columns tabled or sorted, and the root on its stack."""
        n_rows, total = self.dataset.n_rows, float(self.weights.sum())
        table = code_columns(self.dataset, total, threads, most_tabled_values(n_rows))
        self._values = table.values
        return plant(table, rules, new_frames([n_rows]), self.weights, None, threads)

    def search(self) -> "CompactTree":
        from gaintree.learn.compact.learner import learn_compact

        dataset, options, weights = self.dataset, self.options, self.true_weights
        steering = self.steering or Steering.of(None, np.empty(len(dataset.classes)))
        with self._threads(_SEARCH_EFFORT) as threads:
            hints, seed = self._hints(), options.random_state or 0
            return learn_compact(
                dataset, weights, self.rules, steering, hints, options.max_leaves, seed, threads
            )

    def prune(
        self, draft: Draft, matrix: Matrix, threads: Threads, logged: bool = False
    ) -> tuple[Draft, Array]:
        raising = self.options.subtree_raising
        has_missing = np.array([feature.had_missing for feature in self.dataset.features])
        routing = self._routing(matrix, self.weights[: None if raising else 0])
        return prune(
            draft, routing, Pruning.of(self.pessimism, raising, has_missing, logged), threads
        )

    def finished(self, draft: Draft, matrix: Matrix, threads: Threads) -> Model:
        """Return the model of a pruned tree, with true counts and within any budget."""
        if self.steering:
            draft = recount(draft, self._routing(matrix, self.true_weights), self.pessimism)
        nodes = finish(draft, self.dataset.n_categories)[0]
        if self.options.max_leaves:
            counts = nodes.counts * (self.steering.class_weights if self.steering else 1)
            losses = leaf_losses(counts, self.pessimism, self.rules.algorithm == C45)
            nodes = within_budget(nodes, losses, self.options.max_leaves)
        return self.model(settled(nodes, matrix, threads, self._values))

    def model(
        self, nodes: Nodes, probabilities: Floats | None = None, every_feature: bool = False
    ) -> Model:
        """Return the model of finished nodes. By default it knows only the features they test."""
        features, options = self.dataset.features, self.options
        tested = np.arange(len(features)) if every_feature else _tested(nodes.feature)
        new_index = np.full(len(features) + 1, LEAF, np.int32)
        new_index[tested] = np.arange(len(tested))
        return Model(
            nodes=replace(nodes, feature=new_index[nodes.feature]),
            features=tuple(features[index] for index in tested),
            classes=self.dataset.classes,
            target=self.examples.labels.name,
            columns=tuple(feature.name for feature in features),
            header=tuple(self.examples.header),
            algorithm=options.algorithm,
            laplace=options.laplace,
            options={name: getattr(options, name) for name in _RECORDED if options.takes(name)},
            costs=self.costs,
            shrunk=probabilities,
        )

    def _threads(self, effort: int = 1) -> Threads:
        n_cells = self.dataset.n_rows * len(self.dataset.features) * effort
        return Threads(thread_count(self.options.n_jobs, n_cells))

    def _routing(self, matrix: Matrix, weights: Floats) -> Routing:
        return Routing(
            matrix, self.dataset.labels, weights, self.rules.grain, self.dataset.n_categories
        )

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
        tested, thresholds = model.nodes.feature[order], model.nodes.threshold[order]
        position = {(feature.name, feature.kind): at for at, feature in enumerate(features)}
        return {
            position[feature.name, feature.kind]: np.array(
                [*dict.fromkeys(thresholds[tested == at].tolist())]
            )
            for at, feature in enumerate(model.features)
            if at in tested
            and feature.kind != "category"
            and (feature.name, feature.kind) in position
        }


def settled(
    nodes: Nodes, matrix: Matrix, threads: Threads, values: Mapping[int, Floats] = {}
) -> Nodes:
    """Return the nodes with training values for thresholds, and shares by their final weights."""
    # Growing gives no rows to a branch with a share below EPSILON, but prediction does.
    siblings = np.bincount(nodes.parent[1:], nodes.weight[1:], len(nodes))[nodes.parent]
    share = np.concatenate(([1.0], nodes.weight[1:] / np.maximum(siblings[1:], EPSILON)))
    return replace(
        nodes,
        threshold=snapped(nodes.feature, nodes.threshold, matrix, threads, values),
        share=share,
    )


def _tested(features: Array) -> Array:
    return np.bincount(features + 1)[1:].nonzero()[0]


def _exact_weights(dataset: Dataset) -> tuple[Floats, float]:
    if dataset.weights is None:
        return np.broadcast_to(1.0, dataset.n_rows), grain_for(dataset.n_rows)
    total = exact_sum(dataset.weights)
    if not EPSILON < total <= MAX_TOTAL_WEIGHT:
        raise DataError(
            f"The frequencies add up to {total:.3g}, which cannot be a number of rows. "
            "If they are relative, give them as weight, which rescales them."
        )
    return on_grain(dataset.weights, grain_for(total)), grain_for(total)
