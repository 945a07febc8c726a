"""Invented rows, labelled by a random forest, which tell a small tree what lies between the real.

A single tree sees ever fewer rows as it goes deeper, and soon fits their noise. A forest's votes
are smoother, and can be had for any number of rows.
"""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.kernel import kernel
from gaintree.learn.compact.binning import BinnedTable
from gaintree.learn.compact.forest import BatchGrower, Job
from gaintree.learn.settings import GrowthSettings
from gaintree.learn.weights import grain_for
from gaintree.model.predict import RoutingTable, descend
from gaintree.threads import Threads

# A second class gets a row of its own with at least this weight, by lot if its share is smaller.
_LEAST_SHARE = 0.2
_N_TREES = 48
_ROWS_PER_REAL_ROW, _MOST_ROWS, _MOST_CELLS = 60, 16_000, 8_000_000
MOST_SHARE = 1.5
"""Invented rows weigh at most this many times the real ones together."""
_MOST_WEIGHT = 0.15
# The shares of an invented row's cells that come from other real rows.
_FROM_SAME_CLASS, _FROM_ANY_ROW = 0.3, 0.1


class TrainingSet(NamedTuple):
    """Rows to learn from, as a view's codes."""

    codes: Array
    labels: Array
    weights: Floats


def invent(
    view: BinnedTable,
    real: TrainingSet,
    settings: GrowthSettings,
    rng: np.random.Generator,
    threads: Threads,
) -> TrainingSet | None:
    """Return invented rows, or None if there are real ones enough."""
    total = float(real.weights.sum())
    n_rows = int(
        min(
            _MOST_ROWS,
            _ROWS_PER_REAL_ROW * total,
            _MOST_CELLS / (len(real.codes) + settings.n_classes),
        )
    )
    if total > 0.75 * n_rows:
        return None
    codes = _neighbours(real, n_rows, rng)
    votes = _votes(view, real, codes, settings, rng, threads)
    # The likeliest class takes the row. Another, drawn by its votes, stands for all the rest.
    rows, likeliest = np.arange(n_rows), votes.argmax(axis=1)
    doubt = 1 - votes[rows, likeliest]
    votes[rows, likeliest] = 0
    doubted = np.flatnonzero(rng.random(n_rows) * _LEAST_SHARE < doubt)
    running = votes[doubted].cumsum(axis=1)
    other = (running < rng.random((len(doubted), 1)) * running[:, -1:]).sum(axis=1)
    shares, other_shares = np.ones(n_rows), np.maximum(doubt[doubted], _LEAST_SHARE)
    shares[doubted] -= other_shares
    return TrainingSet(
        np.concatenate([codes, codes[:, doubted]], axis=1),
        np.concatenate([likeliest, other]).astype(np.uint16),
        np.concatenate([shares, other_shares]) * min(MOST_SHARE * total / n_rows, _MOST_WEIGHT),
    )


def _neighbours(real: TrainingSet, n_rows: int, rng: np.random.Generator) -> Array:
    """Return real rows with some cells taken from others, mostly of the same class."""
    running = real.weights.cumsum()
    # Evenly spaced draws give each real row its due, and a pool in which rows are equally likely.
    pool = running.searchsorted((np.arange(n_rows) + 0.5) * (running[-1] / n_rows))
    pool = pool[real.labels[pool].argsort(kind="stable")]
    sizes = np.bincount(real.labels[pool])
    first, size = (sizes.cumsum() - sizes).repeat(sizes), sizes.repeat(sizes)
    codes = np.empty((len(real.codes), n_rows), np.int32)
    for own, out in zip(real.codes, codes, strict=True):
        lot = rng.random(n_rows)
        donor = np.where(
            lot < _FROM_SAME_CLASS, first + lot * size / _FROM_SAME_CLASS, np.arange(n_rows)
        )
        donor = np.where(lot > 1 - _FROM_ANY_ROW, (1 - lot) * (n_rows - 1) / _FROM_ANY_ROW, donor)
        out[:] = own[pool[donor.astype(np.int64)]]
    return codes


@kernel
def _add_votes(votes: Floats, leaves: Array, counts: Floats, weights: Floats) -> None:
    for row in range(len(leaves)):
        own, scale = counts[leaves[row]], 1 / max(weights[leaves[row]], 1.0)
        for label in range(len(own)):
            votes[row, label] += own[label] * scale


def _votes(
    view: BinnedTable,
    real: TrainingSet,
    codes: Array,
    settings: GrowthSettings,
    rng: np.random.Generator,
    threads: Threads,
) -> Floats:
    """Return the mean class shares that a random forest of the real rows gives to `codes`."""
    total = real.weights.sum()
    n_draws, jobs = max(round(total), 1), []
    settings = settings._replace(
        min_cases=1.0,
        threshold_charge=0.0,
        grouping_charge=1.0,
        least_errors=0.0,
        max_depth=1 << 62,
        grain=grain_for(n_draws),
    )
    for seed in rng.integers(1, 2**62, _N_TREES).tolist():
        drawn = rng.multinomial(n_draws, real.weights / total)
        jobs.append(Job(drawn.nonzero()[0], drawn[drawn > 0].astype(float), seed=seed))
    forest = BatchGrower(view.dataset(real.codes, real.labels), threads).grow(jobs, settings)
    rows = np.arange(codes.shape[1])
    matrix, votes = view.dataset(codes, rows).matrix(), np.zeros((len(rows), settings.n_classes))
    routes = {nodes: RoutingTable.of(nodes) for nodes in dict(forest)}
    for nodes, root in forest:
        _add_votes(votes, descend(routes[nodes], matrix, rows, root), nodes.stats, nodes.weight)
    return votes / len(forest)
