"""Finding the rules that rows match."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.matrix import Matrix
from gaintree.data.schema import Feature
from gaintree.model.conditions import Condition, Paths
from gaintree.model.model import Model
from gaintree.model.predict import Predictor
from gaintree.model.rule_model import Premise, RuleModel

# Few enough rows that their columns stay in the processor's cache from rule to rule.
_BATCH = 1 << 14


class _Test:
    """A condition on a column of numbers, or of codes in which the last stands for a gap."""

    def __init__(self, condition: Condition, column: int) -> None:
        self.column, self._condition, self._is_allowed = column, condition, None
        if condition.codes is not None:
            self._is_allowed = np.zeros(len(condition.feature.categories) + 1, bool)
            self._is_allowed[list(condition.codes)] = True
            self._is_allowed[-1] = condition.or_missing

    def passed(self, values: Array) -> Array:
        if self._is_allowed is not None:
            return self._is_allowed.take(values)
        above, at_most = self._condition.above, self._condition.at_most
        passes = values <= (math.inf if at_most is None else at_most)
        if above is not None:
            passes &= values > above
        if self._condition.or_missing:
            passes |= np.isnan(values)
        return passes


class Matcher:
    """Tests premises on matrices of some features."""

    def __init__(self, premises: Sequence[Premise], features: Sequence[Feature]) -> None:
        columns = {feature.name: column for column, feature in enumerate(features)}
        self._features = features
        self._rules = [
            [_Test(each, columns[each.feature.name]) for each in premise] for premise in premises
        ]
        self.columns = sorted({test.column for rule in self._rules for test in rule})
        """The only ones that are read."""

    def matches(self, matrix: Matrix) -> Array:
        """Return by rule and row whether the row meets the rule."""
        return np.hstack(list(self._batches(matrix)))

    def first_matches(self, matrix: Matrix) -> Array:
        return np.concatenate([first_match(batch) for batch in self._batches(matrix)])

    def failed(self, matrix: Matrix, rule: int) -> list[int]:
        """Return the positions of a rule's conditions that the first row does not meet."""
        values = self._values(matrix, 0, 1)
        tests = enumerate(self._rules[rule])
        return [at for at, test in tests if not test.passed(values[test.column])[0]]

    def _batches(self, matrix: Matrix) -> Iterator[Array]:
        for start in range(0, max(matrix.n_rows, 1), _BATCH):
            size = min(_BATCH, matrix.n_rows - start)
            values = self._values(matrix, start, size)
            matches = np.ones((len(self._rules), size), bool)
            for rule, own in zip(self._rules, matches, strict=True):
                for test in rule:
                    own &= test.passed(values[test.column])
            yield matches

    def _values(self, matrix: Matrix, start: int, size: int) -> dict[int, Array]:
        values: dict[int, Array] = {}
        for column in self.columns:
            first, feature = (
                matrix.offsets[column] + start * matrix.row_step,
                self._features[column],
            )
            cells = matrix.cells[first :: matrix.row_step][:size]
            if feature.kind == "category":
                values[column] = np.fmin(cells, len(feature.categories)).astype(np.intp)
            else:
                values[column] = np.ascontiguousarray(cells)
        return values


def first_match(matches: Array) -> Array:
    """Return each row's first rule, counting from 1. The default follows the last."""
    leaves, is_open = np.ones(matches.shape[1], np.int32), np.ones(matches.shape[1], bool)
    for own in matches:
        is_open &= ~own
        leaves += is_open
    return leaves


def counts_by_rule(
    matches: Array, labels: Array, weights: Floats, n_classes: int
) -> tuple[Floats, Floats]:
    """Return by class the rows that meet each rule, and those that each, or none, is first for."""
    matched = np.zeros((len(matches), n_classes))
    for counts, own in zip(matched, matches, strict=True):
        counts[:] = np.bincount(labels[own], weights[own], n_classes)
    cells = (first_match(matches).astype(np.int64) - 1) * n_classes + labels
    firsts = np.bincount(cells, weights, (len(matches) + 1) * n_classes)
    return matched, firsts.astype(np.float64).reshape(-1, n_classes)


class RulePredictor:
    """Applies one rule set to any number of coded tables, as `Predictor` does a tree."""

    def __init__(self, model: RuleModel) -> None:
        self.model, self.matcher = model, Matcher(model.premises, model.features)

    def stops(self, matrix: Matrix) -> Array:
        return self.matcher.first_matches(matrix)

    def predictions(self, matrix: Matrix, stops: Array | None = None) -> Array:
        return self.model.target.labels.take(self.decisions(matrix, stops))

    def decisions(self, matrix: Matrix, stops: Array | None = None) -> Array:
        return self.model.values.decisions.take(self.stops(matrix) if stops is None else stops)

    def outputs(self, matrix: Matrix, stops: Array | None = None) -> Floats:
        stops = self.stops(matrix) if stops is None else stops
        return self.model.values.outputs.take(stops, axis=0)

    def reach(self, matrix: Matrix, row: int = 0) -> dict[int, float]:
        return {int(self.stops(matrix)[row]): 1.0}


AnyModel = Model | RuleModel
AnyPredictor = Predictor | RulePredictor


def paths_of(model: AnyModel) -> Paths | list[Premise]:
    """Return by node the conditions that explain it."""
    return model.paths if isinstance(model, RuleModel) else Paths(model)


def predictor_for(model: AnyModel) -> AnyPredictor:
    return RulePredictor(model) if isinstance(model, RuleModel) else Predictor(model)
