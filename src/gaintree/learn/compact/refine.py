"""Improving each test of a finished tree while the rest stays as it is.

Greedy growth chose each test before it knew what would follow. With the subtrees in place, every
row has a known loss on either side, so the best test is found by one count per column. This is tree
alternating optimisation (Carreira-Perpiñán and Tavallali 2018).
"""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.dataset import Dataset
from gaintree.data.matrix import Matrix
from gaintree.kernel import kernel
from gaintree.learn.compact.binning import MOST_BINS
from gaintree.learn.compact.shapes import Test, nodes_of, tests_of
from gaintree.model.nodes import Nodes
from gaintree.model.predict import RoutingTable, descend
from gaintree.threads import Threads

_N_CODES = MOST_BINS + 2
# A new test, and each category it lists, must save this share of a leaf's price.
_INERTIA = 0.05
_ROWS_WORTH_A_THREAD = 4_000


class Cells(NamedTuple):
    """The columns of few values, as a byte per cell. A number's code is its bin plus 1."""

    codes: Array
    is_category: Array
    features: Array

    @classmethod
    def of(cls, dataset: Dataset) -> "Cells":
        features = [
            at for at, each in enumerate(dataset.features) if len(each.categories) <= _N_CODES
        ]
        is_category = np.array([dataset.features[at].kind == "category" for at in features], bool)
        codes = np.empty((dataset.n_rows, len(features)), np.uint8)
        for column, feature in enumerate(features):
            codes[:, column] = dataset.columns[feature] + (not is_category[column])
        return cls(codes, is_category, np.array(features, np.int64))


@kernel
def _best_test(
    cells: Cells,
    rows: Array,
    savings: Floats,
    bar: float,
    charge: float,
    table: Floats,
    goes_left: Array,
) -> int:
    """Return the column whose test saves most by sending rows left, or -1 if none beats `bar`.

    `goes_left` gets the test, by code. Each category listed is charged for.
    """
    for column in range(len(table)):
        for code in range(_N_CODES):
            table[column, code] = 0.0
    for at in range(len(rows)):
        codes, saving = cells.codes[rows[at]], savings[at]
        for column in range(len(codes)):
            table[column, codes[column]] += saving
    chosen = -1
    for column in range(len(table)):
        total = gained = lost = 0.0
        most, first, last = -np.inf, 0, 0
        for code in range(_N_CODES):
            saving = table[column, code]
            total += saving
            gained, lost = gained + max(saving - charge, 0.0), lost + max(-saving - charge, 0.0)
            if total > most:
                most, first = total, code
            last = code if total == most else last
        if cells.is_category[column]:
            # Categories that hardly matter stay together, on whichever side is cheaper.
            most = max(gained, total + lost)
        if most > bar:
            bar, chosen = most, column
            for code in range(_N_CODES):
                limit = charge if gained >= total + lost else -charge
                is_below = code <= (first + last) // 2
                goes_left[code] = (
                    table[column, code] > limit if cells.is_category[column] else is_below
                )
    return chosen


def refined(
    nodes: Nodes,
    leaves: Array,
    cells: Cells,
    matrix: Matrix,
    row_losses: Floats,
    labels: Array,
    weights: Floats,
    price: float,
    threads: Threads,
) -> Nodes | None:
    """Return the tree after one sweep from the root down, or None if no test improves.

    `leaves` has each row's leaf, and is kept up to date. `row_losses` is by leaf and class.
    """
    routes, tests = RoutingTable.of(nodes), tests_of(nodes)
    place, rows_at = _places(nodes), {0: np.arange(len(leaves))}

    def improve(node: int) -> bool:
        rows, (left, right) = rows_at.pop(node), nodes.children(node)
        own = leaves[rows]
        is_left = place[own] < place[right]
        other, of_class = descend(routes, matrix, rows, left + is_left), labels[rows]
        savings = (row_losses[other, of_class] - row_losses[own, of_class]) * weights[rows]
        savings[~is_left] *= -1
        bar = float(savings[is_left].sum()) + _INERTIA * price
        table, goes_left = np.empty((len(cells.features), _N_CODES)), np.empty(_N_CODES, bool)
        column = _best_test(cells, rows, savings, bar, _INERTIA * price, table, goes_left)
        if column >= 0:
            was_left, is_left = is_left, goes_left[cells.codes[rows, column]]
            leaves[rows] = np.where(is_left == was_left, own, other)
            tests[node] = _test_of(cells, column, goes_left)
        rows_at[left], rows_at[right] = rows[is_left], rows[~is_left]
        return column >= 0

    changes = []
    for level in nodes.levels:  # whose nodes share no rows, so threads can take the large ones
        level_tests = (level.start + nodes.n_children[level].nonzero()[0]).tolist()
        large = [node for node in level_tests if len(rows_at[node]) >= _ROWS_WORTH_A_THREAD]
        changes += threads.map(improve, large)
        changes += [improve(node) for node in level_tests if node in rows_at]
    return nodes_of(tests) if any(changes) else None


def _test_of(cells: Cells, column: int, goes_left: Array) -> Test:
    feature, codes = int(cells.features[column]), np.flatnonzero(goes_left).tolist()
    if cells.is_category[column]:
        return Test(feature, np.nan, codes or [_N_CODES])
    return Test(feature, codes[-1] - 0.5, ())


def _places(nodes: Nodes) -> Array:
    """Return each node's place in reading order, in which a subtree's nodes are consecutive."""
    place = np.empty(len(nodes), np.int64)
    place[list(nodes.depth_first())] = np.arange(len(nodes))
    return place
