"""The measures of a course on decision trees, as functions to check one's arithmetic with."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from gaintree.data.column import MISSING
from gaintree.data.containers import to_column
from gaintree.data.weights import checked_weights
from gaintree.errors import DataError, OptionError
from gaintree.model.classes import entropies
from gaintree.options.checks import number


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
    number(lambda value: 1 < value < math.inf, "a number above 1")("base", base)
    if counts is None:
        codes = to_column("labels", _one_per_row("labels", labels), categorical=True).values
        weights = np.bincount(codes[codes != MISSING]).astype(np.float64)
    else:
        values = counts.values() if isinstance(counts, Mapping) else counts
        weights = checked_weights(to_column("counts", list(_one_per_row("counts", values))))
    return float(entropies(weights)) / math.log2(base)


def _one_per_row(name: str, given: Any) -> Any:
    if isinstance(given, Mapping) or len(getattr(given, "shape", ())) > 1:
        raise DataError(f"{name} must be one column, not a table. Pick one, as in table['play'].")
    if not isinstance(given, Iterable):
        raise DataError(f"{name} must be a list or a column, not {given!r}.")
    return given
