"""Measuring a tree of a quantity on rows that it was not grown on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from gaintree.arrays import Floats
from gaintree.data.column import Column
from gaintree.data.labelled_rows import LabelledRows
from gaintree.data.matrix import Unseen, encode
from gaintree.data.table import Table
from gaintree.evaluation.folds import Fold
from gaintree.model.moments import root_mean_square
from gaintree.model.predict import Predictor
from gaintree.model.quantity import QuantityValues
from gaintree.model.scores import LEAST_SHARE_OF_RATE, poisson_deviances


@dataclass
class Errors:
    """How far some predictions were out, on average."""

    rmse: float
    mae: float
    deviance: float | None
    """Per row, for the Poisson loss."""


@dataclass
class QuantityTrial:
    """One tree's results on its test rows."""

    values: QuantityValues
    n_leaves: int
    weight: float
    exposure: float
    errors: Errors
    baseline: Errors
    """Of giving every row the training mean."""


def quantity_trial_on_fold(fold: Fold[Predictor]) -> QuantityTrial:
    test, model = fold.test, fold.predictor.model
    predictions = fold.predictor.predictions(encode(fold.table, model.features, Unseen()))
    exposure = test.exposure.values if test.exposure else None
    return _trial(fold.predictor, test.labels.values, test.weights, exposure, predictions)


def quantity_trial_on_tables(
    predictor: Predictor,
    tables: Iterable[Table],
    target: str,
    weight: str | None,
    frequency: str | None,
) -> QuantityTrial:
    model, unseen, batches, predicted = predictor.model, Unseen(), [], []
    quantity = model.quantity_values.target
    for table in tables:
        table.require([target, *filter(None, [weight, frequency, quantity.exposure])])
        numbers = encode(table, [model.label_feature(target)], unseen).at(
            0, np.arange(table.n_rows)
        )
        labels = Column(target, "number", numbers)
        batches.append(
            LabelledRows.of(table, labels, weight, frequency, quantity.loss, quantity.exposure)
        )
        predicted.append(predictor.predictions(encode(table, model.features, unseen)))
    unseen.notify()
    rows = LabelledRows.joined(batches)
    rows.counts.check(target)
    usable = rows.only_usable()
    predictions = np.concatenate(predicted)[rows.usable]
    return _trial(predictor, usable.labels.values, usable.weights(), usable.exposure, predictions)


def _trial(
    predictor: Predictor,
    labels: Floats,
    weights: Floats | None,
    exposure: Floats | None,
    predictions: Floats,
) -> QuantityTrial:
    values, ones = predictor.model.quantity_values, np.ones(len(labels))
    row_weights, exposures = (ones if each is None else each for each in (weights, exposure))
    sizes, mean = row_weights * exposures, float(values.means[0])

    def errors_of(rates: Floats) -> Errors:
        misses = np.abs(labels / exposures - rates)
        errors = Errors(
            root_mean_square(misses, sizes), float(misses @ (sizes / sizes.sum())), None
        )
        if values.target.loss != "poisson":
            return errors
        expected = np.maximum(rates, LEAST_SHARE_OF_RATE * (mean or 1)) * exposures
        deviance = np.average(poisson_deviances(labels, expected), weights=row_weights)
        return replace(errors, deviance=float(deviance))

    return QuantityTrial(
        values,
        predictor.model.n_leaves,
        float(row_weights.sum()),
        float(sizes.sum()),
        errors_of(predictions),
        errors_of(mean * ones),
    )
