"""How costs steer learning: a weight per class, and what the weights leave unsaid."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gaintree.arrays import Floats
from gaintree.data.schema import Value
from gaintree.model.classes import class_named

# A class that costs nothing to miss still needs some weight, or its rows would vanish.
_LEAST_WEIGHT = 1e-6

_MOST_TIGHTENING = 5.0


def cost_matrix(
    costs: Mapping[Any, float], classes: Sequence[Value], known: Sequence[Value] = ()
) -> Floats:
    """Return the cost of each prediction (column) for each true class (row).

    Costs may also name `known` classes, such as one that a fold lacks; those are passed over.
    """
    position = {label: at for at, label in enumerate(classes)}
    every = (*known, *classes)
    texts = set(map(str, every))

    def find(name: Any) -> int | None:
        return position.get(class_named(name, every, "costs"))

    def parts(key: Any) -> tuple[Any, ...]:
        if isinstance(key, str) and key not in texts and ":" in key:
            return tuple(key.split(":", 1))
        return key if isinstance(key, tuple) else (key,)

    matrix = 1 - np.eye(len(classes))
    # A pair is more particular than a class, so it comes later and wins.
    for key in sorted(costs, key=lambda key: len(parts(key))):
        true, *predicted = (find(name) for name in parts(key))
        if true is not None and not predicted:
            matrix[true, np.arange(len(classes)) != true] = costs[key]
        elif true is not None and predicted[0] is not None:
            matrix[true, predicted[0]] = costs[key]
    return matrix


def mistakes_in_errors(costs: Floats) -> Floats:
    """Return what each prediction costs beyond the best one, the cheapest mistake counting as 1."""
    regrets: Floats = costs - costs.min(axis=1, keepdims=True)
    return regrets / regrets[regrets > 0].min() if regrets.any() else 1 - np.eye(len(costs))


def tightened(confidence: float, mistakes: Floats) -> float:
    """Return the confidence at which to prune: the more uneven the costs, the stricter.

    Costs move the point of decision to where a rare class's rows are, so that far more tests
    change a decision by chance. The limit lets a perfect split of a few rows survive any costs.
    """
    return confidence / min(float(mistakes.max(initial=1.0)), _MOST_TIGHTENING)


class CostWeights(NamedTuple):
    class_weights: Floats
    """What each class's rows are multiplied by. The total weight stays the same."""
    mistakes: Floats
    """The cost of each prediction for a weighted row. Without a full matrix, 0 or 1."""

    @property
    def lightest(self) -> float:
        """What a row of the cheapest class now weighs. Limits counted in rows shrink by this."""
        return min(float(self.class_weights.min()), 1.0)

    @classmethod
    def of(cls, costs: Floats | None, class_counts: Floats) -> "CostWeights":
        n_classes = len(class_counts)
        regrets = None if costs is None else costs - costs.min(axis=1, keepdims=True)
        if regrets is None or not regrets.any():
            return cls(np.ones(n_classes), 1 - np.eye(n_classes))
        weights = np.maximum(regrets.sum(axis=1) / (n_classes - 1), _LEAST_WEIGHT * regrets.max())
        return cls(
            weights * class_counts.sum() / (weights @ class_counts), regrets / weights[:, None]
        )
