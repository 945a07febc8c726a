"""Scoring a count table that was made outside the grower."""

import numpy as np

from gaintree.kernel import Array, Floats, Record, kernel
from gaintree.learn.scores import (
    CANDIDATE,
    Parent,
    Rules,
    reset,
    score_categories,
    score_thresholds,
)


@kernel
def _score(parent: Parent, table: Floats, is_category: bool, spare: Floats, out: Array) -> None:
    reset(out[0])
    if is_category:
        score_categories(parent, table, spare, out[0])
    else:
        score_thresholds(parent, table, spare, out[0])


def score_table(
    rules: Rules, table: Floats, is_category: bool, weight: float | None = None
) -> Record:
    """Return the best test on a table of known values, at a node of the given weight."""
    classes = np.flatnonzero(table.any(axis=0)).astype(np.uint16)
    parent = Parent(float(weight or table.sum()), rules.min_cases, classes, np.empty(0), rules)
    out = np.zeros(1, CANDIDATE)
    _score(parent, np.ascontiguousarray(table), is_category, np.empty((3, table.shape[1])), out)
    return out[0]
