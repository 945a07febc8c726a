"""Synthetic tables of each kind, with 5% of the labels drawn at random."""

import numpy as np
import pandas as pd

KINDS = ("numeric", "many-class", "categorical", "mixed", "weighted", "wide", "many-category")


def _words(numbers, count):
    """Return a text column that cuts normal values into `count` shuffled categories."""
    edges = np.quantile(numbers[:100_000], np.linspace(0, 1, count + 1)[1:-1])
    names = pd.array([f"v{n}" for n in np.random.default_rng(count).permutation(count)], "str")
    return names.take(np.searchsorted(edges, numbers))


def make_table(kind, n_rows, n_columns=20, seed=0, telling=None):
    """Return the features, the labels and the weights (or None).

    `telling` names the six columns that the labels depend on; by default the seed does. Besides
    the KINDS there is "quantity": a numeric table whose labels are noisy numbers.
    """
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((n_columns, n_rows))
    a, b, c, d, e, f = x[telling or rng.permutation(n_columns)[:6]]
    score = a + 0.8 * b * c + np.sin(2 * d) + 0.5 * np.abs(e) - 0.4 * f
    n_classes = {"many-class": 7, "categorical": 3}.get(kind, 2)
    edges = np.quantile(score[:100_000], np.linspace(0, 1, n_classes + 1)[1:-1])
    labels = np.searchsorted(edges, score)
    noisy = rng.random(n_rows) < 0.05
    labels[noisy] = rng.integers(0, n_classes, noisy.sum())

    if kind == "quantity":
        labels = score + rng.normal(0, 0.5, n_rows)

    frame = pd.DataFrame(x.T, columns=[f"x{index}" for index in range(n_columns)], copy=False)
    for index, name in enumerate(frame.columns):
        if kind == "categorical" or (kind == "mixed" and index % 2):
            frame[name] = _words(x[index], 2 + index % 7)
        elif kind == "many-category" and index % 4 == 0:
            frame[name] = _words(x[index], (50, 200, 1000)[index % 3])
        if kind == "mixed":
            frame[name] = frame[name].mask(rng.random(n_rows) < 0.05)
    weights = rng.lognormal(0, 0.5, n_rows) if kind == "weighted" else None
    return frame, labels, weights
