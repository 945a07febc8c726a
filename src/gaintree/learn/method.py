"""What the options mean for a table's columns and classes, wherever its rows are kept."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gaintree.data.dataset import Dataset
from gaintree.data.examples import Examples
from gaintree.data.matrix import Matrix
from gaintree.kernel import EPSILON, Array, Floats
from gaintree.learn.costs import Steering, cost_matrix
from gaintree.learn.draft import Draft, finish
from gaintree.learn.estimate import Pessimism, leaf_losses
from gaintree.learn.passes import prune
from gaintree.learn.prune import Pruning, collapse
from gaintree.learn.scores import C45, COMPACT, ID3, Rules
from gaintree.learn.subtrees import within_budget
from gaintree.learn.walk import Routing
from gaintree.learn.weights import on_grain
from gaintree.model.model import Model
from gaintree.model.nodes import LEAF, Nodes
from gaintree.options import OPTIONS, Options
from gaintree.threads import Threads

Snap = Callable[[Array, Floats], Floats]
"""From features and midpoints to thresholds."""

_NO_LIMIT = 1 << 62
_RECORDED = [name for name in OPTIONS if name not in ("algorithm", "costs", "laplace", "n_jobs")]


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


class Method:
    """The stages after growing, and the settings of all. It keeps no rows."""

    def __init__(
        self,
        examples: Examples,
        dataset: Dataset,
        options: Options,
        grain: float,
        class_counts: Callable[[], Floats],
    ) -> None:
        self.options, self.features, self.classes = options, dataset.features, dataset.classes
        self.target, self.header = examples.labels.name, tuple(examples.header)
        self.known_classes = tuple(dict.fromkeys((*self.classes, *examples.labels.categories)))
        """Those that costs may name."""
        self.n_categories = dataset.n_categories
        self.rules = rules_for(options, len(self.classes), grain)
        self.costs, self.steering = None, None
        if options.costs:
            self.costs = cost_matrix(options.costs, self.classes, self.known_classes)
            self.steering = Steering.of(self.costs, class_counts())
            least_errors = self.rules.least_errors * self.steering.lightest
            self.rules = self.rules._replace(least_errors=least_errors)
        mistakes = self.steering.mistakes if self.steering else np.empty((0, 0))
        self.pessimism = Pessimism.at(options.confidence, mistakes)

    def steered(self, weights: Floats, labels: Array) -> Floats:
        """Return the weights that growing and pruning see."""
        if not self.steering:
            return weights
        return on_grain(weights * self.steering.class_weights[labels], self.rules.grain)

    def routing(self, matrix: Matrix, labels: Array, weights: Floats) -> Routing:
        return Routing(matrix, labels, weights, self.rules.grain, self.n_categories)

    def pruning(self, logged: bool = False) -> Pruning:
        has_missing = np.array([feature.had_missing for feature in self.features])
        return Pruning.of(self.pessimism, self.options.subtree_raising, has_missing, logged)

    def cut_back(self, draft: Draft, routing: Routing, threads: Threads) -> tuple[Draft, float]:
        """Return a grown tree collapsed and pruned, and the training errors that it had."""
        if self.rules.algorithm != C45:
            return draft, 0.0
        collapse(draft, self.pessimism, np.zeros(0, bool))
        errors = float(draft.nodes["estimate"][0])
        if self.options.prune:
            draft, _ = prune(draft, routing, self.pruning(), threads)
        return draft, errors

    def finished(self, draft: Draft, snap: Snap) -> Model:
        """Return the model of a pruned tree that has its true counts, within any budget."""
        nodes = finish(draft, self.n_categories)[0]
        if self.options.max_leaves:
            counts = nodes.counts * (self.steering.class_weights if self.steering else 1)
            losses = leaf_losses(counts, self.pessimism, self.rules.algorithm == C45)
            nodes = within_budget(nodes, losses, self.options.max_leaves)
        return self.model(settled(nodes, snap))

    def model(
        self, nodes: Nodes, probabilities: Floats | None = None, every_feature: bool = False
    ) -> Model:
        """Return the model of finished nodes. By default it knows only the features they test."""
        features, options = self.features, self.options
        kept = np.arange(len(features)) if every_feature else tested(nodes.feature)
        new_index = np.full(len(features) + 1, LEAF, np.int32)
        new_index[kept] = np.arange(len(kept))
        return Model(
            nodes=replace(nodes, feature=new_index[nodes.feature]),
            features=tuple(features[index] for index in kept),
            classes=self.classes,
            target=self.target,
            columns=tuple(feature.name for feature in features),
            header=self.header,
            algorithm=options.algorithm,
            laplace=options.laplace,
            options={name: getattr(options, name) for name in _RECORDED if options.takes(name)},
            costs=self.costs,
            shrunk=probabilities,
        )


def settled(nodes: Nodes, snap: Snap) -> Nodes:
    """Return the nodes with training values for thresholds, and shares by their final weights."""
    # Growing gives no rows to a branch with a share below EPSILON, but prediction does.
    siblings = np.bincount(nodes.parent[1:], nodes.weight[1:], len(nodes))[nodes.parent]
    share = np.concatenate(([1.0], nodes.weight[1:] / np.maximum(siblings[1:], EPSILON)))
    return replace(nodes, threshold=snap(nodes.feature, nodes.threshold), share=share)


def tested(features: Array) -> Array:
    """Return the features that some node tests."""
    return np.bincount(features + 1)[1:].nonzero()[0]
