"""What to try when a tree is too large or decides nothing, if the table shows that it will help."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gaintree.algorithms import ALGORITHMS
from gaintree.arrays import Array, Floats
from gaintree.data.dataset import Dataset
from gaintree.data.stumbles import TEXTBOOK_ROWS
from gaintree.i18n import tr
from gaintree.model.model import Model
from gaintree.wording import printable, shell_word, value_text

Spell = Callable[[str, Any], str]
"""From an option's name and value to what the user would type."""

_READABLE_LEAVES = 50
_ROUND_COSTS = (2, 5, 10, 20, 50, 100, 200, 500, 1_000, 10_000)
_MOST_ROWS, _N_BINS = 100_000, 8
_LEAST_EXPECTED = 2
_FALSE_ALARMS = 0.05


def as_flag(name: str, value: Any) -> str:
    if value is False:
        return f"--no-{name.replace('_', '-')}"
    if isinstance(value, dict):
        value = ",".join(f"{key}={each}" for key, each in value.items())
    return f"--{name.replace('_', '-')} {shell_word(printable(value))}"


def as_keyword(name: str, value: Any) -> str:
    return f"{name}={value!r}"


def advice(model: Model, dataset: Dataset | None, spell: Spell) -> list[str]:
    """Return a few sentences, or none. Without the training rows, only the leaves are judged."""
    if model.n_leaves > _READABLE_LEAVES and not model.options.get("max_leaves"):
        size, compact = spell("max_leaves", 12), spell("algorithm", "compact")
        if _was_searched_for(model):
            return [tr("That is a large tree to read: {size} sets a size.", size=size)]
        return [
            tr(
                "That is a large tree to read: {compact} searches for a small one, "
                "and {size} sets a size.",
                compact=compact,
                size=size,
            )
        ]
    is_leaf_asked_for = model.options.get("max_depth") == 0 or model.options.get("max_leaves") == 1
    if not model.target.classes:
        if len(model.nodes) > 1 or is_leaf_asked_for or not model.quantity_values.spreads[0]:
            return []
        return [
            _single_leaf(model),
            tr("No test that the options allow clearly changes the mean."),
        ]
    decisions = model.class_values.decisions[model.nodes.leaves]
    if len(model.target.classes) == 1 or is_leaf_asked_for or len(np.unique(decisions)) > 1:
        return []
    return _on_one_decision(model, dataset, spell)


def _was_searched_for(model: Model) -> bool:
    return model.algorithm is not None and ALGORITHMS[model.algorithm].pruner == "search"


def _on_one_decision(model: Model, dataset: Dataset | None, spell: Spell) -> list[str]:
    nodes, values = model.nodes, model.class_values
    decision = int(values.decisions[nodes.leaves[0]])
    missed = model.target.event_position
    if missed is None or missed == decision:
        others = np.delete(np.arange(len(model.target.classes)), decision)
        missed = int(others[values.rates[0, others].argmin()])
    if len(nodes) > 1:
        tips = _cost_tips(model, nodes.stats[nodes.leaves], missed, decision, spell)
        always = value_text(model.target.classes[decision])
        return [tr("The tree always predicts {label}, so read its rates.", label=always), *tips]
    opening = _single_leaf(model)
    if tips := textbook_tips(model, spell):
        return [opening, *tips]
    if dataset is None:
        return [opening]
    if (found := _most_telling_column(dataset, missed)) is None:
        return [opening, tr("No column by itself clearly changes the odds.")]
    name, groups = found
    finding = {"label": value_text(model.target.classes[missed]), "column": printable(name)}
    if _was_searched_for(model):
        return [
            opening,
            tr(
                "The rate of {label} does vary with {column}, "
                "but too little for a test that the options allow.",
                **finding,
            ),
        ]
    compact = tr(
        "The rate of {label} does vary with {column}: "
        "{compact} keeps tests that change only the odds.",
        compact=spell("algorithm", "compact"),
        **finding,
    )
    if len(model.target.classes) > 2:  # one class's cost may not be enough to earn a test
        return [opening, compact]
    return [opening, compact, *_cost_tips(model, groups, missed, decision, spell)]


def _single_leaf(model: Model) -> str:
    prediction = model.values.prediction_text(0)
    return tr("The tree is a single leaf, which always predicts {label}.", label=prediction)


def textbook_tips(model: Model, spell: Spell) -> list[str]:
    """Say how to get a textbook's tree, if a table of that size was pruned to one leaf."""
    is_small = model.nodes.weight[0] <= TEXTBOOK_ROWS
    is_pruned = model.options.get("prune") and "validation_rows" not in model.options
    if len(model.nodes) > 1 or not (is_small and is_pruned):
        return []
    if model.algorithm == "cart":
        return [
            tr(
                "So few rows seldom justify a test. {no_prune} keeps the whole tree.",
                no_prune=spell("prune", False),
            )
        ]
    return [
        tr(
            "So few rows seldom justify a test. For the tree that a textbook grows, give {id3}; "
            "{no_prune} turns pruning off.",
            id3=spell("algorithm", "id3"),
            no_prune=spell("prune", False),
        )
    ]


def _cost_tips(model: Model, groups: Floats, missed: int, decision: int, spell: Spell) -> list[str]:
    """Offer the round cost, nearest to the overall odds, that changes only some groups' class."""
    if model.target.costs is not None:
        return []
    groups = groups[groups.any(axis=1)]
    n_missed, n_decided = groups[:, missed], groups[:, decision]
    useful = [
        cost
        for cost in _ROUND_COSTS
        if 0 < np.count_nonzero(cost * n_missed > n_decided) < len(groups)
    ]
    if not useful:
        return []
    cost = min(useful, key=lambda cost: abs(math.log(cost * n_missed.sum() / n_decided.sum())))
    label = model.target.classes[missed]
    return [
        tr(
            "With {costs} the riskier rows should get {label}.",
            costs=spell("costs", {label: cost}),
            label=value_text(label),
        )
    ]


def _most_telling_column(dataset: Dataset, label: int) -> tuple[str, Floats] | None:
    """Return the column with which a class's rate varies most beyond chance, and its counts."""
    rows = slice(None, None, math.ceil(dataset.n_rows / _MOST_ROWS))
    labels, n_classes = dataset.labels[rows], len(dataset.classes)
    weights = None if dataset.weights is None else dataset.weights[rows]
    rate = float(np.average(labels == label, weights=weights))
    if not 0 < rate < 1:
        return None
    surprise = math.log(max(len(dataset.features), 1) / _FALSE_ALARMS)
    best, most_excess = None, 0.0
    for feature, column in zip(dataset.features, dataset.columns, strict=True):
        bins = column[rows] + 1 if feature.kind == "category" else _bins(column[rows])
        cells = bins.astype(np.int64) * n_classes + labels
        counts = np.bincount(cells, weights, (int(bins.max()) + 1) * n_classes)
        groups = counts.reshape(-1, n_classes).astype(np.float64)
        groups = groups[groups.sum(axis=1) * min(rate, 1 - rate) >= _LEAST_EXPECTED]
        if (freedom := len(groups) - 1) < 1:
            continue
        expected = groups.sum(axis=1) * rate
        chi_square = ((groups[:, label] - expected) ** 2 / (expected * (1 - rate))).sum()
        # The tail bound of Laurent and Massart (2000).
        excess = chi_square - (freedom + 2 * math.sqrt(freedom * surprise) + 2 * surprise)
        if excess > most_excess:
            best, most_excess = (feature.name, groups), excess
    return best


def _bins(numbers: Array) -> Array:
    """Return each number's quantile bin. Missing values have the last to themselves."""
    known = np.sort(numbers[~np.isnan(numbers)])
    edges = np.unique(known[:: max(len(known) // _N_BINS, 1)])
    return np.where(np.isnan(numbers), len(edges) + 1, np.searchsorted(edges, numbers))
