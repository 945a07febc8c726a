"""Columns that tell the target so well that they may have been recorded after the outcome."""

import math

import numpy as np

from gaintree.data.column import MISSING
from gaintree.data.dataset import Dataset
from gaintree.explain.importance import importances
from gaintree.i18n import marked, tr
from gaintree.model.model import Model
from gaintree.wording import printable, value_text

# In a smaller table, such as a textbook's, one column often settles the class honestly.
_LEAST_ROWS = 200
_NEARLY_ALL_INFORMATION = 0.95
_NEARLY_ALL_ROWS = 0.99
_LEAST_SHARE_OF_CLASS = 0.3
_MOST_CHANCE = 1e-6
_MOST_NAMED = 3
_GAP_SIGNS = {
    ("empty", True): marked("{column} is empty only for {label}"),
    ("empty", False): marked("{column} is empty almost only for {label}"),
    ("filled in", True): marked("{column} is filled in only for {label}"),
    ("filled in", False): marked("{column} is filled in almost only for {label}"),
}
"""By the state of a column's cells, and whether it holds for one class without exception."""


def leak_warnings(model: Model, dataset: Dataset | None) -> list[str]:
    """Return a line for each suspect column. Gaps are judged only if the rows are at hand."""
    signs = _giving_the_target_away(model)
    if dataset and dataset.classes:
        signs |= _filled_for_one_class(dataset)
    return _worded(signs)


def gap_warnings(dataset: Dataset | None) -> list[str]:
    """Return a line for each column whose gaps are suspect, whatever was fitted."""
    return _worded(_filled_for_one_class(dataset) if dataset else {})


def _worded(signs: dict[str, str]) -> list[str]:
    return [
        tr("Possible leak: {sign}. Check that it is known before the outcome.", sign=sign)
        for sign in list(signs.values())[:_MOST_NAMED]
    ]


def _giving_the_target_away(model: Model) -> dict[str, str]:
    nodes, impurity = model.nodes, model.values.impurity
    if nodes.weight[0] < _LEAST_ROWS or not model.features or impurity[0] <= 0:
        return {}
    name, share = next(iter(importances(model).items()))
    gained = share * (impurity[0] - impurity[nodes.leaves].sum())
    if gained < _NEARLY_ALL_INFORMATION * impurity[0]:
        return {}
    if model.target.classes:
        return {name: tr("{column} by itself all but gives the class away", column=printable(name))}
    return {name: tr("{column} by itself all but gives the value away", column=printable(name))}


def _filled_for_one_class(dataset: Dataset) -> dict[str, str]:
    n_classes, signs = len(dataset.classes), {}
    totals = np.bincount(dataset.labels, dataset.weights, n_classes)
    for feature, column in zip(dataset.features, dataset.columns, strict=True):
        if not feature.had_missing:
            continue
        is_gap = column == MISSING if feature.kind == "category" else np.isnan(column)
        weights = None if dataset.weights is None else dataset.weights[is_gap]
        empty = np.bincount(dataset.labels[is_gap], weights, n_classes)
        # Among many classes, a small one often lacks some measurement for innocent reasons.
        states = {"empty": empty} if n_classes == 2 else {}
        for state, counts in (states | {"filled in": totals - empty}).items():
            label = int(counts.argmax())
            log_chance = counts[label] * math.log(totals[label] / totals.sum())
            if (
                counts[label] >= _NEARLY_ALL_ROWS * counts.sum()
                and counts[label] >= _LEAST_SHARE_OF_CLASS * totals[label]
                and totals[label] < _NEARLY_ALL_ROWS * totals.sum()
                and log_chance < math.log(_MOST_CHANCE)
            ):
                signs[feature.name] = tr(
                    _GAP_SIGNS[state, int(np.count_nonzero(counts)) == 1],
                    column=printable(feature.name),
                    label=value_text(dataset.classes[label]),
                )
    return signs
