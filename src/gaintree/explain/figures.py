"""Counts and shares as they are shown to a reader."""

from collections.abc import Sequence

import numpy as np

from gaintree.arrays import Floats
from gaintree.data.schema import Value
from gaintree.model.conditions import value_text
from gaintree.model.model import Model

_MOST_CLASSES = 3


def count_text(weight: float) -> str:
    """Return a weight, with decimals only if it holds fractions of rows.

    >>> count_text(1200.0), count_text(2.3333), count_text(0.001)
    ('1,200', '2.33', '0.001')
    """
    if 0 < weight < 0.01:
        return f"{weight:.1g}"
    return f"{weight:,.{2 if weight < 100 else 1}f}".rstrip("0").rstrip(".")


def rows_text(weight: float) -> str:
    count = count_text(weight)
    return f"{count} row{'s' * (count != '1')}"


def percent(share: float) -> str:
    """Return a share as a percentage that is never rounded to none or all.

    >>> percent(0.6), percent(2 / 3), percent(0.99999)
    ('60%', '66.7%', '>99.9%')
    """
    if 1e-12 < share < 0.0005:
        return "<0.1%"
    if 1e-12 < 1 - share <= 0.0005:
        return ">99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def shares_text(model: Model, node: int) -> str:
    return class_shares_text(model.classes, model.rates[node])


def class_shares_text(classes: Sequence[Value], rates: Floats) -> str:
    """Return the commonest classes with their shares."""
    present = np.argsort(-rates, kind="stable")[: np.count_nonzero(rates)].tolist()
    shown = present if len(present) <= _MOST_CLASSES + 1 else present[:_MOST_CLASSES]
    parts = [f"{value_text(classes[c], in_list=True)}: {percent(rates[c])}" for c in shown]
    if rest := present[len(shown) :]:
        parts.append(f"{len(rest):,} others: {percent(rates[rest].sum())}")
    return ", ".join(parts)


def label_text(model: Model, node: int) -> str:
    return value_text(model.classes[model.decisions[node]])


def missing_note(model: Model) -> str:
    """Return a sentence on what the conditions do not show: where a row without a value goes."""
    if not model.has_counts or not model.features:
        return ""
    if model.shares_missing:
        return "A row with a missing or unseen value is shared among the branches, by their rows."
    return 'A missing or unseen value takes the branch marked "or missing", or else the larger one.'


def cost_note(model: Model) -> str:
    """Return a sentence that says so if costs make the decisions."""
    if model.costs is None:
        return ""
    true, predicted = np.unravel_index(model.costs.argmax(), model.costs.shape)
    mistake = f"{value_text(model.classes[predicted])} for {value_text(model.classes[true])}"
    return f"The cheapest class is chosen; predicting {mistake} costs {model.costs.max():g}."
