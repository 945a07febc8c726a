"""scikit-learn's `class_weight`: weights on the rows for ID3 and CART, and otherwise costs."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight

from gaintree.arrays import Floats
from gaintree.data.examples import Examples
from gaintree.data.weights import exact_sum, scaled_to_total
from gaintree.errors import OptionError
from gaintree.options import Options


def _factors(examples: Examples, class_weight: Any) -> Floats:
    """Return the weight of each row's class."""
    labels = np.array(examples.labels.categories)[examples.labels.values]
    factors: Floats = compute_sample_weight(class_weight, labels)
    if not (np.isfinite(factors).all() and factors.min() >= 0 and factors.any()):
        raise OptionError("class_weight must be finite and 0 or more, and above 0 for some class.")
    return factors


def class_weighted(examples: Examples, class_weight: Any) -> Examples:
    """Return the examples with each class's rows multiplied, and the same total weight."""
    factors = _factors(examples, class_weight)
    given = np.ones(examples.n_rows) if examples.weights is None else examples.weights
    weights = scaled_to_total(given * factors, factors > 0, exact_sum(given[factors > 0]))
    weighted = replace(examples, weights=weights)
    return weighted if factors.all() else weighted.take(np.flatnonzero(factors))


def costs_for(examples: Examples, options: Options, class_weight: Any) -> dict[Any, float] | None:
    """Return costs by which missing a class costs its weight."""
    if options.costs:
        raise OptionError("class_weight and costs both say what a mistake costs. Give only one.")
    codes, rows = np.unique(examples.labels.values, return_index=True)
    factors = _factors(examples, class_weight)[rows]
    if factors.min() == factors.max():
        return None
    classes = [examples.labels.categories[code] for code in codes]
    return dict(zip(classes, factors.tolist(), strict=True))
