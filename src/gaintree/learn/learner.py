"""From examples to a model: the stages that each algorithm goes through."""

from dataclasses import replace

import numpy as np

from gaintree import progress
from gaintree.data.dataset import Dataset, build_dataset
from gaintree.data.examples import Examples, exact_sum
from gaintree.data.matrix import Matrix
from gaintree.errors import DataError
from gaintree.kernel import EPSILON, Array, Floats
from gaintree.learn.draft import Draft, finish
from gaintree.learn.estimate import Pessimism
from gaintree.learn.grow import grow
from gaintree.learn.prune import DECISION, Pruning, collapse, prune
from gaintree.learn.scores import C45, ID3, Rules
from gaintree.learn.thresholds import look_up_values, snapped
from gaintree.learn.weights import grain_for, on_grain
from gaintree.learn.workspace import prepare
from gaintree.model.model import Model
from gaintree.model.nodes import LEAF, Nodes
from gaintree.options import OPTIONS, Options
from gaintree.threads import Threads, thread_count

MAX_TOTAL_WEIGHT = 2.0**50
_NO_LIMIT = 1 << 62
_RECORDED = [name for name in OPTIONS if name not in ("algorithm", "laplace", "n_jobs")]


class Learner:
    """Grows and prunes one tree."""

    def __init__(self, examples: Examples, options: Options) -> None:
        self.examples, self.options = examples, options
        is_id3 = options.algorithm == "id3"
        self.dataset = dataset = build_dataset(examples, few_integers_are_categories=is_id3)
        self.weights, grain = _exact_weights(dataset)
        self.rules = Rules(
            algorithm=ID3 if is_id3 else C45,
            min_cases=2 * EPSILON if is_id3 else float(options.min_cases),
            binary_splits=options.binary_splits,
            max_depth=_NO_LIMIT if options.max_depth is None else min(options.max_depth, _NO_LIMIT),
            n_classes=len(dataset.classes),
            grain=grain,
            thorough=False,
        )
        self.n_categories = np.array([len(feature.categories) for feature in dataset.features])

    def learn(self) -> Model:
        n_cells = self.dataset.n_rows * len(self.dataset.features)
        with Threads(thread_count(self.options.n_jobs, n_cells)) as threads:
            progress.report("Sorting")
            draft = grow(prepare(self.dataset, self.weights, self.rules, threads), threads)
            matrix = self.dataset.matrix(_tested(draft.trimmed().nodes["feature"]))
            look_up_values(draft, matrix)
            if self.rules.algorithm == C45:
                collapse(draft)
                if self.options.prune:
                    draft, _ = self.prune(draft, matrix)
            return self.finished(draft, matrix, threads)

    def finished(self, draft: Draft, matrix: Matrix, threads: Threads) -> Model:
        return self.model(finish(draft, self.n_categories)[0], matrix, threads)

    def prune(self, draft: Draft, matrix: Matrix, logged: bool = False) -> tuple[Draft, Array]:
        raising = self.options.subtree_raising
        has_missing = np.array([feature.had_missing for feature in self.dataset.features])
        pessimism, decisions = (
            Pessimism.at(self.options.confidence),
            np.empty(int(logged), DECISION),
        )
        settings = Pruning(pessimism, raising, has_missing, decisions, np.zeros(1, np.int64))
        weights, n_codes = self.weights[: None if raising else 0], int(self.n_categories.max())
        return prune(
            draft, matrix, self.dataset.labels, weights, self.rules.grain, n_codes, settings
        )

    def model(self, nodes: Nodes, matrix: Matrix, threads: Threads) -> Model:
        """Return the model of finished nodes, which knows only the features they test."""
        tested, features = _tested(nodes.feature), self.dataset.features
        new_index = np.full(len(features) + 1, LEAF, np.int32)
        new_index[tested] = np.arange(len(tested))
        threshold = snapped(nodes.feature, nodes.threshold, matrix, threads)
        # Growing gives no rows to a branch with a share below EPSILON, but prediction does.
        siblings = np.bincount(nodes.parent[1:], nodes.weight[1:], len(nodes))[nodes.parent]
        share = np.concatenate(([1.0], nodes.weight[1:] / np.maximum(siblings[1:], EPSILON)))
        options = self.options
        return Model(
            nodes=replace(
                nodes, feature=new_index[nodes.feature], threshold=threshold, share=share
            ),
            features=tuple(features[index] for index in tested),
            classes=self.dataset.classes,
            target=self.examples.labels.name,
            columns=tuple(feature.name for feature in features),
            header=tuple(self.examples.header),
            algorithm=options.algorithm,
            laplace=options.laplace,
            options={name: getattr(options, name) for name in _RECORDED if options.takes(name)},
        )


def _tested(features: Array) -> Array:
    return np.bincount(features + 1)[1:].nonzero()[0]


def _exact_weights(dataset: Dataset) -> tuple[Floats, float]:
    if dataset.weights is None:
        return np.ones(dataset.n_rows), grain_for(dataset.n_rows)
    total = exact_sum(dataset.weights)
    if not EPSILON < total <= MAX_TOTAL_WEIGHT:
        raise DataError(
            f"The frequencies add up to {total:.3g}, which cannot be a number of rows. "
            "If they are relative, give them as weight, which rescales them."
        )
    return on_grain(dataset.weights, grain_for(total)), grain_for(total)
