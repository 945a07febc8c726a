"""Scoring a count table that was made outside the grower."""

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.kernel import kernel
from gaintree.learn.criteria.candidates import Parent, new_per_class, reset
from gaintree.learn.criteria.table_cuts import score_categories, score_thresholds
from gaintree.learn.settings import GrowthSettings


@kernel
def _score(parent: Parent, table: Floats, is_category: bool, per_class: Floats, out: Array) -> None:
    reset(out[0])
    if is_category:
        score_categories(parent, table, per_class, out[0])
    else:
        score_thresholds(parent, table, per_class, out[0])


def score_table(
    settings: GrowthSettings, counts: Floats, table: Floats, is_category: bool, out: Array
) -> None:
    """Score into `out[0]` the test of a column, at a node that has those class counts.

    The table has a row for each value that the node's rows hold, in order.
    """
    classes = np.flatnonzero(counts).astype(np.uint16)
    parent = Parent(float(counts.sum()), classes, np.empty(0), settings)
    _score(parent, np.ascontiguousarray(table), is_category, new_per_class(len(counts)), out)
