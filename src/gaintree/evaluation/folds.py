"""Stratified folds for cross-validation."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.examples import Examples


def held_out_shares(
    strata: Array, frequencies: Floats | None, n_folds: int, seed: int
) -> Iterator[Floats]:
    """Yield for each fold the share of each row that it holds out.

    Rows are shuffled, grouped by stratum and dealt to the folds in turn, so a class rarer than the
    fold count just misses some. A row with a frequency is dealt as that many rows.
    """
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    order = shuffled[np.argsort(strata[shuffled], kind="stable")]
    copies = (
        np.ones(len(strata), np.int64)
        if frequencies is None
        else np.ceil(frequencies).astype(np.int64)
    )
    ends = np.empty_like(copies)
    ends[order] = np.cumsum(copies[order])
    for fold in range(n_folds):
        yield ((ends - 1 - fold) // n_folds - (ends - copies - 1 - fold) // n_folds) / copies


def part_of(examples: Examples, shares: Floats) -> Examples:
    """Return the examples with each row at a share of its weight, without those at none."""
    rows = np.flatnonzero(shares)
    part = examples.take(rows)
    if part.frequencies is None or part.weights is None:
        return part
    return replace(
        part, weights=part.weights * shares[rows], frequencies=part.frequencies * shares[rows]
    )


def split_examples(
    examples: Examples, n_folds: int, seed: int
) -> Iterator[tuple[Examples, Examples]]:
    """Yield each fold's training and test examples."""
    # Ranked as text, so that the folds do not depend on the type of the labels.
    rank = np.argsort(np.argsort([str(label) for label in examples.labels.categories]))
    strata = rank.astype(np.int32)[examples.labels.values]
    for shares in held_out_shares(strata, examples.frequencies, n_folds, seed):
        yield part_of(examples, 1 - shares), part_of(examples, shares)
