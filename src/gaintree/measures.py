"""The measures of a course on decision trees, as functions to check one's arithmetic with."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.column import MISSING
from gaintree.data.containers import to_column
from gaintree.data.weights import checked_weights
from gaintree.errors import DataError, OptionError, counted
from gaintree.model.classes import entropies
from gaintree.model.impurity import bits_per_unit, ginis, information_gain


def entropy(labels: Any = None, *, counts: Any = None, base: float = 2) -> float:
    """Return how mixed some labels are, or classes with the given counts; in bits by default.

    Missing labels are not counted.

    Examples
    --------
    >>> round(entropy(counts=[9, 5]), 4), entropy(["yes", "no"])
    (0.9403, 1.0)
    """
    unit = bits_per_unit(base)
    return float(entropies(_class_counts("entropy", labels, counts))) / unit


def gini(labels: Any = None, *, counts: Any = None) -> float:
    """Return the chance that two rows drawn at random differ in class: 1 − Σ p².

    Missing labels are not counted.

    Examples
    --------
    >>> round(gini(counts=[9, 6]), 4), gini(["yes", "no"])
    (0.48, 0.5)
    """
    return float(ginis(_class_counts("gini", labels, counts)))


def gain(values: Any, labels: Any, base: float = 2) -> float:
    """Return the information gain of a branch for each distinct value; in bits by default.

    As in C4.5, it is that of the rows with a value, times their share. Rows without a label are
    not counted. To cut a number, give a comparison, such as `density <= 0.3815`.

    Examples
    --------
    >>> round(gain([1, 1, 1, 0, 0], ["yes", "yes", "no", "no", "no"]), 4)
    0.42
    """
    unit = bits_per_unit(base)
    return information_gain(*_branch_counts(values, labels)) / unit


def gain_ratio(values: Any, labels: Any) -> float:
    """Return `gain` over the split information, or 0 if there is only one branch.

    The split information is the entropy of the values, of which "missing" is one, as in C4.5.

    Examples
    --------
    >>> round(gain_ratio([1, 1, 1, 0, 0], ["yes", "yes", "no", "no", "no"]), 4)
    0.4325
    """
    branches, unknown = _branch_counts(values, labels)
    split_information = float(entropies(np.append(branches.sum(axis=1), unknown.sum())))
    return information_gain(branches, unknown) / split_information if split_information else 0.0


def _class_counts(measure: str, labels: Any, counts: Any) -> Floats:
    if (labels is None) == (counts is None):
        raise OptionError(f"Give either labels or counts, as in {measure}(counts=[9, 5]).")
    if counts is None:
        codes = _codes("labels", labels)
        return np.bincount(codes[codes != MISSING]).astype(np.float64)
    values = counts.values() if isinstance(counts, Mapping) else counts
    return checked_weights(to_column("counts", list(_one_per_row("counts", values))))


def _branch_counts(values: Any, labels: Any) -> tuple[Floats, Floats]:
    """Return the class counts of each value, and those of the rows that lack one."""
    branches, classes = _codes("values", values), _codes("labels", labels)
    if len(branches) != len(classes):
        raise DataError(
            f"{counted(len(classes), 'label')} cannot be paired with "
            f"{counted(len(branches), 'value')}. Give one label per value."
        )
    counts = np.zeros((branches.max(initial=0) + 2, classes.max(initial=0) + 2))
    np.add.at(counts, (branches - MISSING, classes - MISSING), 1)
    return counts[1:, 1:], counts[0, 1:]


def _codes(name: str, given: Any) -> Array:
    return to_column(name, _one_per_row(name, given), categorical=True).values


def _one_per_row(name: str, given: Any) -> Any:
    if isinstance(given, Mapping) or len(getattr(given, "shape", ())) > 1:
        raise DataError(f"{name} must be one column, not a table. Pick one, as in table['play'].")
    if not isinstance(given, Iterable):
        raise DataError(f"{name} must be a list or a column, not {given!r}.")
    return given
