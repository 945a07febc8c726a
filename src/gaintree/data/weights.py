"""Checking a column of weights, and rescaling it alike in any order of the rows."""

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.column import Column
from gaintree.errors import DataError


def checked_weights(column: Column) -> Floats:
    """Return a column's values as weights, refusing any that cannot be one."""
    if column.kind != "number":
        raise DataError(f"Weights must be numbers, but {column.name!r} holds other values.")
    weights = column.values.astype(np.float64)
    wrong = np.flatnonzero(~np.isfinite(weights) | (weights < 0))
    if len(wrong):
        value = "nothing" if np.isnan(weights[wrong[0]]) else weights[wrong[0]]
        raise DataError(
            f"Row {wrong[0] + 1:,} of {column.name!r} holds {value}. "
            "Give every row a finite weight of zero or more."
        )
    return weights


def scaled_to_total(weights: Floats, among: Array, total: float) -> Floats:
    """Return the weights scaled so that those `among` add up to `total`."""
    # Equal weights become exactly 1 this way, whatever their size.
    relative: Floats = weights / weights[among].max()
    return relative * (total / exact_sum(relative[among]))


def exact_sum(weights: Floats) -> float:
    """Return a sum that does not depend on the order of the rows."""
    return float(np.sort(weights).sum())
