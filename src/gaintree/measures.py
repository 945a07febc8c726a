"""The measures of a course on decision trees, as functions to check one's arithmetic with."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from gaintree.data.column import MISSING
from gaintree.data.containers import to_column
from gaintree.data.weights import checked_weights
from gaintree.errors import OptionError
from gaintree.model.classes import entropies


def entropy(labels: Any = None, *, counts: Any = None, base: float = 2) -> float:
    """Return how mixed some labels are, or classes with the given counts; in bits by default.

    Missing labels are not counted.

    Examples
    --------
    >>> round(entropy(counts=[9, 5]), 4), entropy(["yes", "no"])
    (0.9403, 1.0)
    """
    if (labels is None) == (counts is None):
        raise OptionError("Give either labels or counts, as in entropy(counts=[9, 5]).")
    if not 1 < base < math.inf:
        raise OptionError(f"base must be a number above 1, not {base!r}.")
    if counts is None:
        codes = to_column("labels", labels, categorical=True).values
        weights = np.bincount(codes[codes != MISSING]).astype(np.float64)
    else:
        values = counts.values() if isinstance(counts, Mapping) else counts
        weights = checked_weights(to_column("counts", list(values)))
    return float(entropies(weights)) / math.log2(base)
