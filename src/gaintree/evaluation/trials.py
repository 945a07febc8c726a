"""Measuring trees of classes on rows that they were not grown on."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.column import Column
from gaintree.data.dataset import sort_key
from gaintree.data.examples import Examples
from gaintree.data.labelled_rows import LabelledRows
from gaintree.data.matrix import Unseen, encode, respelt
from gaintree.data.schema import Value
from gaintree.data.table import Table
from gaintree.errors import DataError, listed, notify
from gaintree.evaluation.folds import Fold
from gaintree.learn.recipe import require_event
from gaintree.model.costs import cost_matrix
from gaintree.model.match import AnyPredictor
from gaintree.model.model import BaseModel
from gaintree.model.predict import Predictor
from gaintree.model.scores import pairs_ranked_right, total_log_loss
from gaintree.options import Options


@dataclass
class Trial:
    """One tree's results on its test rows, as sums of weight. Arrays are by `classes`."""

    classes: list[Value]
    confusion: Floats
    """By true and predicted class."""
    loss: float | None
    ranked_right: Floats
    """The pairs of a row of a class and a row of another in which the first scores higher."""
    pairs: Floats
    baseline_right: float
    n_leaves: int
    depth: int
    cost: float | None
    baseline_cost: float | None
    """Of always predicting the class that was cheapest in training."""
    baseline_loss: float | None
    """Of giving every row the training rates."""
    event: Value | None
    is_event_named: bool
    many_valued: list[str] = field(default_factory=list)
    """The columns that its fold left out for their many categories."""


def trial_on_fold(examples: Examples, options: Options) -> Callable[[Fold[AnyPredictor]], Trial]:
    """Return the function that tries any fold of these examples."""
    classes = classes_in(examples.labels)
    require_event(options, classes)
    costs = (
        cost_matrix(options.costs, classes, examples.labels.categories) if options.costs else None
    )

    def trial_of(fold: Fold[AnyPredictor]) -> Trial:
        predictor, test = fold.predictor, fold.test
        # Categories that one fold lacks are a fact of cross-validation, not worth a notice.
        scored = _score(predictor, fold.table, Unseen())
        truth = _codes(test.labels, classes)
        trial = _trial(predictor.model, classes, truth, test.weights, *scored, costs)
        trial.many_valued = fold.many_valued
        return trial

    return trial_of


def try_on(
    predictor: Predictor,
    tables: Iterable[Table],
    target: str,
    weight: str | None,
    frequency: str | None,
) -> Trial:
    """Return a tree's results on labelled tables."""
    model = predictor.model
    rows = scored_rows(model, tables, target, weight, frequency, partial(_score, predictor))
    return trial_on(model, rows, *rows.scores)


class ScoredRows(NamedTuple):
    """The usable rows of labelled tables."""

    classes: list[Value]
    truth: Array
    weights: Floats
    scores: list[Array]


def scored_rows(
    model: BaseModel,
    tables: Iterable[Table],
    target: str,
    weight: str | None,
    frequency: str | None,
    score: Callable[[Table, Unseen], Sequence[Array]],
) -> ScoredRows:
    """Read labels and weights, beside the arrays that `score` gives for each table's rows."""
    unseen, batches, scored = Unseen(), [], []
    for table in tables:
        table.require([target, *filter(None, [weight, frequency])])
        labels = respelt(table.column(target, categorical=True), model.label_feature(target))
        batches.append(LabelledRows.of(table, labels, weight or None, frequency or None))
        scored.append(score(table, unseen))
    unseen.notify()
    rows = LabelledRows.joined(batches)
    classes = _classes_to_report(model, rows.labels)
    rows.counts.check(target)
    truth, weights = _codes(rows.labels, classes)[rows.usable], rows.weights()
    weights = np.ones(len(truth)) if weights is None else weights[rows.usable]
    scores = [np.concatenate(parts)[rows.usable] for parts in zip(*scored, strict=True)]
    return ScoredRows(classes, truth, weights, scores)


def trial_on(model: BaseModel, rows: ScoredRows, decisions: Array, probabilities: Floats) -> Trial:
    costs = _costs_among(model, rows.classes)
    return _trial(model, rows.classes, rows.truth, rows.weights, decisions, probabilities, costs)


def _classes_to_report(model: BaseModel, labels: Column) -> list[Value]:
    """Return the tree's classes together with any that only the test rows have."""
    found = classes_in(labels)
    new_classes = [label for label in found if label not in model.target.classes]
    if len(new_classes) == len(found):
        raise DataError(
            f"Column {labels.name!r} holds {listed(found) or 'nothing'}, but the model predicts "
            f"{listed(model.target.classes)}. Give a table labelled with those."
        )
    if new_classes:
        notify(f"The model never predicts {listed(new_classes)}, so those rows count as errors.")
    return sorted([*model.target.classes, *new_classes], key=sort_key)


def _costs_among(model: BaseModel, classes: list[Value]) -> Floats | None:
    """Return the tree's costs, with 1 for each mistake on a class that it does not have."""
    if model.target.costs is None:
        return None
    own = [classes.index(label) for label in model.target.classes]
    costs = 1 - np.eye(len(classes))
    costs[np.ix_(own, own)] = model.target.costs
    return costs


def classes_in(labels: Column) -> list[Value]:
    present = np.flatnonzero(np.bincount(labels.values + 1)[1:]).tolist()
    return sorted((labels.categories[code] for code in present), key=sort_key)


def _codes(labels: Column, classes: Sequence[Value]) -> Array:
    position = {label: index for index, label in enumerate(classes)}
    return np.array([*(position.get(label, -1) for label in labels.categories), -1]).take(
        labels.values
    )


def _score(predictor: AnyPredictor, table: Table, unseen: Unseen) -> tuple[Array, Floats]:
    matrix = encode(table, predictor.model.features, unseen)
    stops = predictor.stops(matrix)
    if not predictor.model.target.is_counted:
        return predictor.decisions(matrix, stops), np.empty((table.n_rows, 0))
    return predictor.decisions(matrix, stops), predictor.outputs(matrix, stops)


def _trial(
    model: BaseModel,
    classes: list[Value],
    truth: Array,
    weights: Floats | None,
    decisions: Array,
    probabilities: Floats,
    costs: Floats | None,
) -> Trial:
    weights = np.ones(len(truth)) if weights is None else weights
    size, own = len(classes), np.array([classes.index(label) for label in model.target.classes])
    confusion: Array = np.bincount(truth * size + own[decisions], weights, size * size).reshape(
        size, size
    )
    totals = confusion.sum(axis=1)
    loss, baseline_loss, ranked_right, pairs = None, None, np.zeros(size), np.zeros(size)
    if model.target.is_counted:
        pairs = totals * (totals.sum() - totals)
        ranked_right, of_truth = pairs / 2, np.zeros(len(truth))
        for column, label in enumerate(own.tolist()):
            is_label = truth == label
            of_truth[is_label] = probabilities[is_label, column]
            ranked_right[label] = pairs_ranked_right(
                probabilities[:, column], weights * is_label, weights * ~is_label
            )
        loss = total_log_loss(of_truth, weights)
        baseline_loss = total_log_loss(np.bincount(own, model.class_values.rates[0], size), totals)
    # A tree from a dict has no commonest class of its own, so the test rows supply one.
    baseline = (
        totals[own[model.class_values.rates[0].argmax()]]
        if model.target.is_counted
        else totals.max()
    )
    cost = baseline_cost = None
    if costs is not None:
        cost = float((confusion * costs).sum())
        baseline_cost = float(totals @ costs[:, own[model.class_values.decisions[0]]])
    depth = len(model.nodes.levels) - 1
    return Trial(
        classes,
        confusion,
        loss,
        ranked_right,
        pairs,
        float(baseline),
        model.n_leaves,
        depth,
        cost,
        baseline_cost,
        baseline_loss,
        model.target.event,
        model.class_values.target.is_event_named,
    )
