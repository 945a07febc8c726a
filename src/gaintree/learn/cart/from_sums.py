"""A node's best test, from tables of sums that were made outside the grower."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.kernel import kernel
from gaintree.learn.cart.grower import Grower, Scale
from gaintree.learn.criteria.binary_cuts import best_table_cut
from gaintree.learn.criteria.bounds import Bounds
from gaintree.learn.criteria.grouping import best_grouping, give_branches
from gaintree.learn.criteria.impurity import (
    EMPHASIS,
    HELD,
    NO_SCORE,
    SIZE,
    TOTAL,
    Node,
    describe,
    gain_of,
    node_of,
)
from gaintree.learn.grow.children import RANK
from gaintree.model.nodes import LEAF, Nodes


@kernel
def _best_cut(node: Node, table: Floats, spare: Floats) -> tuple[float, int, bool]:
    return best_table_cut(node, table, spare, NO_SCORE)


@kernel
def _best_groups(node: Node, table: Floats, spare: Floats, order: Array, ranks: Array) -> float:
    scored, n_members = best_grouping(node, table, spare, order, NO_SCORE)
    give_branches(node, table, order[:n_members], ranks)
    return scored


def stump_from(
    grower: Grower,
    tables: Sequence[Floats],
    values: Sequence[Floats],
    dtypes: Sequence[np.dtype[Any]],
    scale: Scale,
) -> Nodes | None:
    """Return the best test with its two leaves, if there is any.

    Each feature's table has the sums of each of its `values`, and then those of its gaps.
    """
    settings, total = grower.settings, tables[0].sum(axis=0)
    figures, places = np.empty((EMPHASIS + 1, len(total))), np.empty(len(total), np.uint32)
    figures[TOTAL], spare = total, np.empty((2, len(total)))
    places = places[: describe(settings.criterion, figures, places)]
    node, best, stump = (
        node_of(settings.criterion, settings.limits, figures, places, Bounds()),
        NO_SCORE,
        None,
    )
    for feature, table in enumerate(tables):
        present, listed, threshold = table[:-1, SIZE].nonzero()[0], np.empty(0), np.nan
        if grower.recipe.features[feature].kind == "category":
            order, ranks = np.empty(len(table), np.int64), np.zeros(len(table), RANK)
            scored, gaps_first = _best_groups(node, table, spare, order, ranks), False
            listed = values[feature][ranks["branch"][:-1] == 0]
        else:
            scored, cut, gaps_first = _best_cut(node, table[present], spare)
            if not table[-1, SIZE]:
                gaps_first = 2 * table[present[:cut], HELD].sum() > total[HELD]
            threshold = np.inf
            if 0 < cut < len(present):
                low, high = values[feature][present[cut - 1 : cut + 1], None]
                threshold = grower.thresholds(feature, dtypes[feature], low, high)[0]
        if scored > best:
            best, gain = scored, gain_of(settings.criterion, scored, scale.size, scale.span)
            stump = _stump(feature, threshold, listed, gaps_first, gain)
    return stump


def _stump(feature: int, threshold: float, listed: Array, gaps_first: bool, gain: float) -> Nodes:
    return Nodes.new(
        feature=np.array([feature, LEAF, LEAF], np.int32),
        threshold=np.array([threshold, np.nan, np.nan]),
        n_children=np.array([2, 0, 0], np.int32),
        share=np.array([1.0, gaps_first, not gaps_first]),
        n_codes=np.array([0, len(listed), 0], np.int32),
        codes=listed.astype(np.int32),
        weight=np.zeros(3),
        stats=np.array([[gain], [0.0], [0.0]]),
    )
