"""Ensembles that tell a small tree what the outcomes would be without their noise.

A single tree sees ever fewer rows as it goes deeper, and soon fits their noise. An ensemble's
predictions are smoother, and can be had for any number of invented rows.
"""

import math
from collections.abc import Callable

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.kernel import kernel
from gaintree.learn.compact.binary_tree import BinaryTree
from gaintree.learn.compact.grower import Grower, RandomColumns
from gaintree.learn.compact.loss import SQUARED_ERROR
from gaintree.learn.compact.training_set import Criteria, TrainingSet, draw, scaled
from gaintree.threads import Threads

_FOREST_TREES, _FOREST_LEAVES = 48, 512
_TRIAL_TREES, _TRIAL_ROWS = 16, 4_000
_BOOSTED_TREES, _BOOSTED_LEAVES, _BOOSTED_DEPTH, _LEARNING_RATE = 60, 8, 5, 0.12
_BOOSTED_LEAF_ROWS = 15
_PRIOR_CURVATURE, _LONGEST_STEP = 2.0, 3.0
# The shares of an invented row's cells that come from other real rows.
_FROM_SAME_GROUP, _FROM_ANY_ROW = 0.15, 0.1

Derivatives = Callable[[Floats], tuple[Floats, Floats]]
"""From each row's score to the slope and curvature of its log-likelihood."""


@kernel
def _add_votes(votes: Floats, rows: Array, leaves: Array, by_leaf: Floats) -> None:
    for row in rows:
        for outcome in range(votes.shape[1]):
            votes[row, outcome] += by_leaf[leaves[row], outcome]


def trial_rows(
    real: TrainingSet, n_invented: int, rng: np.random.Generator
) -> tuple[Array, TrainingSet, int]:
    """Return the rows to grow a forest on, as positions and as a set, and its number of trees.

    With no invented rows to label, it only measures the noise, so a small one on a sample will do.
    """
    if n_invented:
        return np.arange(len(real.rows)), real, _FOREST_TREES
    drawn, scale = draw(real.rows["real"], _TRIAL_ROWS, rng)
    return drawn, real.taken(drawn, scale * len(drawn) / len(real.rows)), _TRIAL_TREES


def forest_means(
    real: TrainingSet,
    criteria: Criteria,
    invented: Array,
    n_trees: int,
    rng: np.random.Generator,
    threads: Threads,
) -> tuple[Floats, Floats]:
    """Return a random forest's mean of each outcome, for the real rows and the invented codes.

    A real row gets the votes of the trees that never saw it or, if there are none, of all.
    """
    weights, n_outcomes = real.rows["real"], real.n_outcomes
    codes, n_real = np.concatenate([real.codes, invented]), len(weights)
    criteria = criteria._replace(min_leaf=1.0, per_grouping_bit=1.0)
    n_columns = math.ceil(1.2 * math.sqrt(codes.shape[1]))

    def vote(own_rng: np.random.Generator) -> tuple[Array, Array, Floats]:
        drawn = own_rng.multinomial(max(round(weights.sum()), 1), weights / weights.sum())
        rows = scaled(real.rows, drawn / weights)
        root = BinaryTree.leaf(real, drawn.nonzero()[0])
        tree = Grower(real._replace(rows=rows), criteria).grown(
            root, min(len(root.order), _FOREST_LEAVES), drawn=RandomColumns.of(n_columns, own_rng)
        )
        leaves, size = tree.leaf_of(codes), tree.size
        cells = leaves[:n_real] * n_outcomes + rows["outcome"]
        totals = np.bincount(cells, rows["total"], size * n_outcomes).reshape(size, n_outcomes)
        return (
            drawn,
            leaves,
            totals
            / np.maximum(np.bincount(leaves[:n_real], rows["weight"], size), 1e-300)[:, None],
        )

    votes, unseen_votes = np.zeros((len(codes), n_outcomes)), np.zeros((n_real, n_outcomes))
    n_unseen = np.zeros((n_real, 1))
    for drawn, leaves, by_leaf in threads.map(vote, rng.spawn(n_trees)):
        _add_votes(votes, np.arange(len(codes)), leaves, by_leaf)
        _add_votes(unseen_votes, np.flatnonzero(drawn == 0), leaves, by_leaf)
        n_unseen[drawn == 0] += 1
    votes /= n_trees
    return np.where(n_unseen, unseen_votes / np.maximum(n_unseen, 1), votes[:n_real]), votes[
        n_real:
    ]


def boosted_scores(
    real: TrainingSet,
    start: float,
    derivatives: Derivatives,
    codes: Array,
    rng: np.random.Generator,
) -> Floats:
    """Return for `codes` the score, such as the log-odds, that boosting fits to the real rows."""
    rows, scores = real.rows.copy(), np.full(len(real.rows), start)
    wanted = np.full(len(codes), start)
    criteria = Criteria(
        SQUARED_ERROR,
        class_weights=np.empty(0),
        variance=1.0,
        min_leaf=float(np.clip(rows["real"].sum() / 40, 1, _BOOSTED_LEAF_ROWS)),
        max_depth=_BOOSTED_DEPTH,
        per_threshold_bit=0.3,
        per_grouping_bit=1.4,
    )
    grower, n_columns = Grower(real._replace(rows=rows), criteria), math.ceil(codes.shape[1] / 2)
    for _ in range(_BOOSTED_TREES):
        rows["total"], rows["weight"] = derivatives(scores)
        half = BinaryTree.leaf(real, np.flatnonzero(rng.random(len(rows)) < 0.5))
        tree = grower.grown(half, _BOOSTED_LEAVES - 1, drawn=RandomColumns.of(n_columns, rng))
        leaves = tree.leaf_of(real.codes)
        slopes, curvatures = (
            np.bincount(leaves, rows[name], tree.size) for name in ("total", "weight")
        )
        steps = _LEARNING_RATE * np.clip(
            slopes / (curvatures + _PRIOR_CURVATURE), -_LONGEST_STEP, _LONGEST_STEP
        )
        scores += steps[leaves]
        wanted += steps[tree.leaf_of(codes)]
    return wanted


def invented_rows(
    codes: Array, groups: Array, weights: Floats, n_rows: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return real rows with some cells taken from others, and the row that each started from."""
    running = weights.cumsum()
    # Evenly spaced draws give each real row its due, and a pool in which rows are equally likely.
    pool = running.searchsorted((np.arange(n_rows) + 0.5) * (running[-1] / max(n_rows, 1)))
    pool = pool[groups[pool].argsort(kind="stable")]
    sizes = np.bincount(groups[pool])
    first, size = (sizes.cumsum() - sizes).repeat(sizes), sizes.repeat(sizes)
    invented = np.empty((n_rows, codes.shape[1]), codes.dtype)
    for column in range(codes.shape[1]):
        lot, donor = rng.random(n_rows), np.arange(n_rows)
        donor = np.where(lot < _FROM_SAME_GROUP, first + lot * size / _FROM_SAME_GROUP, donor)
        donor = np.where(lot > 1 - _FROM_ANY_ROW, (1 - lot) * (n_rows - 1) / _FROM_ANY_ROW, donor)
        invented[:, column] = codes[pool[donor.astype(np.int64)], column]
    return invented, pool
