"""Scoring a count table that was made outside the grower."""

import numpy as np

from gaintree.kernel import Array, Floats, Record, kernel
from gaintree.learn.scores import (
    CANDIDATE,
    Parent,
    Rules,
    reset,
    score_categories,
)


@kernel
def _score(parent: Parent, table: Floats, spare: Floats, out: Array) -> None:
    reset(out[0])
    score_categories(parent, table, spare, out[0])


def score_table(rules: Rules, table: Floats) -> Record:
    """Return the scores of a test whose categories are the rows of a count table."""
    classes = np.flatnonzero(table.any(axis=0)).astype(np.uint16)
    parent = Parent(float(table.sum()), rules.min_cases, classes, np.empty(0), rules)
    out = np.zeros(1, CANDIDATE)
    _score(parent, np.ascontiguousarray(table), np.empty((3, table.shape[1])), out)
    return out[0]
