"""Dealing rows into folds by what they hold, so that their order does not matter.

Rows that agree in every column lie end to end on a line, in the order of their labels, and each is
as long as its frequency. Their values say where they start, and each unit of the line belongs to
the next fold. A row with a frequency of 20 is therefore dealt just as 20 rows are.
"""

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.dataset import Dataset
from gaintree.learn.weights import on_grain

N_FOLDS = 10


def _hashes(dataset: Dataset) -> Array:
    hashes = np.zeros(dataset.n_rows, np.uint64)
    for feature in range(len(dataset.features)):
        values = dataset.numbers(feature)
        hashes += np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)  # one NaN, one 0
        for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            hashes ^= hashes >> np.uint64(31)
            hashes *= np.uint64(multiplier)
    return hashes


def deal(dataset: Dataset, weights: Floats, frequencies: Floats | None, grain: float) -> Floats:
    """Return where on the line each row starts and stops."""
    lengths = np.ones(dataset.n_rows) if frequencies is None else on_grain(frequencies, grain)
    hashes = _hashes(dataset)
    exposure = () if dataset.exposure is None else (dataset.exposure,)
    order = np.lexsort((*exposure, lengths, weights, dataset.labels, hashes))
    hashes, lengths = hashes[order], lengths[order]
    before = lengths.cumsum() - lengths
    starts = before - before[hashes.searchsorted(hashes)] + (hashes >> np.uint64(32)) % N_FOLDS
    spans = np.empty((dataset.n_rows, 2))
    spans[order] = np.column_stack([starts, starts + lengths])
    return spans


def part_of(
    spans: Floats, weights: Floats, fold: int, is_held_out: bool, grain: float
) -> tuple[Array, Floats]:
    """Return the rows that a fold holds out, or else those it trains on, and their weights."""
    rounds, place = np.divmod(spans, N_FOLDS)
    within = np.diff(rounds + np.clip(place - fold, 0, 1))[:, 0] / np.diff(spans)[:, 0]
    shares = within if is_held_out else 1 - within
    rows = np.flatnonzero(shares > 0)
    return rows, on_grain(weights[rows] * shares[rows], grain)
