"""What the options mean for a table's columns and classes, wherever its rows are kept."""

from collections.abc import Callable, Collection, Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.dataset import Dataset, label_feature
from gaintree.data.examples import Examples
from gaintree.data.reading import Reading
from gaintree.data.schema import Value
from gaintree.learn.constraints import Constraints
from gaintree.learn.draft import Draft
from gaintree.learn.finish import finish
from gaintree.learn.grow.cells import Cells
from gaintree.learn.grow.early_pruning import can_prune_early
from gaintree.learn.prune.budget import within_budget
from gaintree.learn.prune.driver import prune
from gaintree.learn.prune.error_based import DECISION, Pruning, collapse
from gaintree.learn.prune.pessimism import Pessimism, leaf_losses
from gaintree.learn.prune.route_rows import TrainingRows
from gaintree.learn.settings import GrowthSettings
from gaintree.learn.weights import on_grain
from gaintree.model.classes import ClassTarget, class_named, default_event
from gaintree.model.costs import CostWeights, cost_matrix, mistakes_in_errors, tightened
from gaintree.model.edit import cut, renumbered, with_shares_by_weight
from gaintree.model.model import Model, Target
from gaintree.model.nodes import LEAF, Nodes
from gaintree.model.quantity import QuantityTarget
from gaintree.options import OPTIONS, Options
from gaintree.threads import Threads

Snap = Callable[[Array, Floats], Floats]
"""From features and midpoints to thresholds."""

_RECORDED = [
    name
    for name in OPTIONS
    if name
    not in (
        "algorithm",
        "costs",
        "event",
        "laplace",
        "loss",
        "n_jobs",
        "task",
        "first_split",
        "monotone",
    )
]


class Recipe:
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
        self.header, self.weighted_by = tuple(examples.header), examples.weighted_by
        names = {feature.name for feature in self.features}
        self.columns = tuple(name for name in self.header if name in names)
        """The features in the table's order, which unnamed columns have at prediction too."""
        self.labels = label_feature(examples, self.classes)
        self.known_classes = tuple(dict.fromkeys((*self.classes, *examples.labels.categories)))
        """Those that costs and the event may name."""
        self.n_categories = dataset.n_categories
        self.algorithm = options.preset
        self.constraints = Constraints.of(options, self.features, len(self.classes))
        self.settings = GrowthSettings.of(options, len(self.classes), grain)
        self.cost_weights: CostWeights | None = None
        costs, mistakes, counts = None, np.empty((0, 0)), np.empty(0)
        if options.costs:
            costs = cost_matrix(options.costs, self.classes, self.known_classes)
            mistakes, counts = mistakes_in_errors(costs), class_counts()
            # C4.5's limits and charges take weight for evidence, so its rows keep their own.
            if self.algorithm.pruner != "error-based":
                self.cost_weights = CostWeights.of(costs, counts)
                mistakes = self.cost_weights.mistakes
                least_errors = self.settings.least_errors * self.cost_weights.lightest
                self.settings = self.settings._replace(least_errors=least_errors)
        self.target: Target
        if options.task == "regression":
            self.target = _quantity_target(examples, options)
        else:
            if is_named := options.event is not None:
                event: Value | None = class_named(options.event, self.known_classes, "event")
            else:
                event = default_event(self.classes, class_counts())
            self.target = ClassTarget(
                examples.labels.name,
                self.classes,
                costs,
                options.laplace,
                event=event,
                is_event_named=is_named,
            )
        self.pessimism = Pessimism.at(tightened(options.confidence, mistakes), mistakes, counts)
        if self.algorithm.pruner == "error-based" and options.prune:
            prunes_early = can_prune_early(self.settings, self.pessimism)
            self.settings = self.settings._replace(prunes_early=prunes_early)

    def with_budget(self, max_leaves: int | None) -> "Recipe":
        if max_leaves == self.options.max_leaves:
            return self
        recipe = copy(self)
        recipe.options = replace(self.options, max_leaves=max_leaves)
        recipe.constraints = Constraints.of(recipe.options, self.features, len(self.classes))
        return recipe

    @property
    def event_sign(self) -> int:
        """-1 if the event's rate falls as the last class's rises, and otherwise 1."""
        return -1 if self.target.event_position == 0 else 1

    def midway(self, binned: Collection[str] = ()) -> set[int]:
        """Return the features whose thresholds stay at midpoints. A bin's must be on its edge."""
        if not self.algorithm.keeps_midpoints:
            return set()
        return {
            index
            for index, feature in enumerate(self.features)
            if feature.kind == "number" and feature.name not in binned
        }

    def cost_weighted(self, weights: Floats, labels: Array) -> Floats:
        """Return the weights that growing and pruning see."""
        if not self.cost_weights:
            return weights
        return on_grain(weights * self.cost_weights.class_weights[labels], self.settings.grain)

    def training_rows(self, cells: Cells, labels: Array, weights: Floats) -> TrainingRows:
        return TrainingRows(cells, labels, weights, self.settings.grain, self.n_categories)

    def pruning(self, logged: bool = False) -> Pruning:
        has_missing = np.array([feature.had_missing for feature in self.features])
        return Pruning.of(self.pessimism, self.options.subtree_raising, has_missing, logged)

    def cut_back(
        self,
        draft: Draft,
        training_rows: TrainingRows,
        threads: Threads,
        finished: Sequence[int] = (),
        logged: bool = False,
    ) -> tuple[Draft, Array]:
        """Collapse a grown tree in place. Return it pruned and, if `logged`, the decisions.

        The `finished` nodes stand for subtrees that were cut back elsewhere.
        """
        if self.algorithm.pruner == "error-based":
            done = np.zeros(len(draft.trimmed().nodes), bool)
            done[list(finished)] = True
            collapse(draft, self.pessimism, done)
            if self.options.prune:
                return prune(draft, training_rows, self.pruning(logged), threads, done)
        return draft, np.empty(0, DECISION)

    def finished(self, draft: Draft, snap: Snap) -> Model:
        """Return the model of a pruned tree that has its true counts, within any budget."""
        nodes = finish(draft, self.n_categories)[0]
        # Rows that costs made heavy enough to split may truly weigh next to nothing.
        if nodes.n_children[nodes.is_empty].any():
            nodes = cut(nodes, (nodes.n_children > 0) & ~nodes.is_empty)
        if self.options.max_leaves:
            counts = nodes.stats * (self.cost_weights.class_weights if self.cost_weights else 1)
            losses = leaf_losses(counts, self.pessimism, self.algorithm.pruner == "error-based")
            nodes = within_budget(nodes, losses, self.options.max_leaves)
        return self.model(settled(nodes, snap))

    def model(self, nodes: Nodes, every_feature: bool = False) -> Model:
        """Return the model of finished nodes. By default it knows only the features they test."""
        features, options = self.features, self.options
        kept = np.arange(len(features)) if every_feature else tested(nodes.feature)
        new_index = np.full(len(features) + 1, LEAF, np.int32)
        new_index[kept] = np.arange(len(kept))
        recorded = {name: getattr(options, name) for name in _RECORDED if options.takes(name)}
        if options.min_leaf is not None:  # it takes the place of min_cases
            recorded.pop("min_cases", None)
        return Model(
            nodes=replace(renumbered(nodes), feature=new_index[nodes.feature]),
            features=tuple(features[index] for index in kept),
            target=self.target,
            missing=self.algorithm.missing,
            columns=self.columns,
            header=self.header,
            label_variants=self.labels.variants,
            label_markers=self.labels.markers,
            algorithm=options.algorithm_name,
            options=recorded | self.constraints.as_options(features) | self.weighted_by,
        )


def require_event(options: Options, classes: Sequence[Value]) -> None:
    """Refuse an event that no row of the whole table has, though a fold may lack it."""
    if options.event is not None:
        class_named(options.event, classes, "event")


def _quantity_target(examples: Examples, options: Options) -> QuantityTarget:
    name, exposure = examples.labels.name, examples.exposure.name if examples.exposure else None
    reading = examples.readings.get(name, Reading())
    return QuantityTarget(name, options.loss, exposure, reading.unit, reading.spelling)


def settled(nodes: Nodes, snap: Snap) -> Nodes:
    """Return the nodes with training values for thresholds, and shares by their final weights."""
    # Growing gives no rows to a branch with a share below EPSILON, but prediction does.
    return with_shares_by_weight(replace(nodes, threshold=snap(nodes.feature, nodes.threshold)))


def tested(features: Array) -> Array:
    """Return the features that some node tests."""
    return np.bincount(features + 1)[1:].nonzero()[0]
