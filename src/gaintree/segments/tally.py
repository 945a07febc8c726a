"""Counting later rows by the leaves that they reach."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.column import Column
from gaintree.data.matrix import Matrix, Unseen, encode, respelt
from gaintree.data.quantities import checked_exposure, checked_quantity
from gaintree.data.schema import Value
from gaintree.data.table import Table
from gaintree.data.weights import checked_weights
from gaintree.errors import DataError, counted, listed, notify
from gaintree.model.predict import Predictor
from gaintree.model.quantity import QuantityTarget

_NO_LABEL, _OTHER_CLASS, _EVENT = range(3)


@dataclass(frozen=True)
class Tally:
    """Sums of weight, with an entry per node or per segment."""

    rows: Floats
    labelled: Floats
    """The rows whose outcome is known."""
    exposure: Floats
    """What a rate is per: the labelled rows, or the sum of their exposure."""
    amount: Floats
    """Their events, or the sum of their quantity."""

    def take(self, nodes: Array) -> "Tally":
        return Tally(
            self.rows[nodes], self.labelled[nodes], self.exposure[nodes], self.amount[nodes]
        )

    @property
    def is_labelled(self) -> bool:
        return bool(self.labelled.any())

    @property
    def shares(self) -> Floats:
        return np.asarray(self.rows / self.rows.sum())

    @property
    def rates(self) -> Floats:
        """NaN where no outcome is known."""
        return np.asarray(self.amount / np.where(self.exposure > 0, self.exposure, np.nan))

    @property
    def overall_rate(self) -> float:
        return float(self.amount.sum() / self.exposure.sum())


def tally_tables(
    predictor: Predictor,
    tables: Iterable[Table],
    target: str,
    weight: str | None,
    frequency: str | None,
    optional: Collection[str],
) -> Tally:
    """Return the sums at each leaf. The labels or weights may be absent if they are `optional`."""
    counter = _Counter(predictor, target, weight, frequency)
    for table in tables:
        table.require(name for name in (target, weight, frequency) if name and name not in optional)
        counter.add(table)
    return counter.finish()


class _Counter:
    """Adds up batch after batch, so that a file need not fit in memory."""

    def __init__(
        self, predictor: Predictor, target: str, weight: str | None, frequency: str | None
    ) -> None:
        self._predictor, self._model = predictor, predictor.model
        self._target, self._weight, self._frequency = target, weight, frequency
        self._unseen = Unseen()
        self._sums = np.zeros((4, len(self._model.nodes)))
        self._total_frequency, self._n_unlabelled = 0.0, 0
        self._labels: dict[Value, None] = {}
        self._absent_weights: dict[str, None] = {}

    def add(self, table: Table) -> None:
        matrix = encode(table, self._model.features, self._unseen)
        weights = self._weights(table)
        if self._target not in table.positions:
            groups = np.zeros(table.n_rows, np.int64)
            self._sums[0] += self._predictor.totals(matrix, groups, 1, weights)[:, 0]
        elif isinstance(self._model.target, QuantityTarget):
            self._add_quantities(table, matrix, weights, self._model.target)
        else:
            self._add_classes(table, matrix, weights)

    def finish(self) -> Tally:
        self._unseen.notify()
        if not (total := self._sums[0].sum()):
            raise DataError("The table has no rows, or none with a weight above zero.")
        self._check_labels()
        for name in self._absent_weights:
            notify(f"The training rows were weighted by {name!r}, which the new rows do not have.")
        scale = self._total_frequency / total if self._total_frequency else 1
        tally = Tally(*(self._sums * scale))
        if self._n_unlabelled and tally.is_labelled:
            notify(
                f"There is no {self._target!r} in {counted(self._n_unlabelled, 'row')}. "
                "Such rows count towards shares and PSI, but not towards rates."
            )
        return tally

    def _weights(self, table: Table) -> Floats | None:
        """Return the rows' weights, before the relative ones are rescaled to a mean of 1."""
        frequencies = self._column_of_weights(table, self._frequency)
        if (relative := self._column_of_weights(table, self._weight)) is None:
            return frequencies
        frequencies = np.ones(table.n_rows) if frequencies is None else frequencies
        self._total_frequency += frequencies[relative > 0].sum()
        return relative * frequencies

    def _column_of_weights(self, table: Table, name: str | None) -> Floats | None:
        if not name:
            return None
        if name not in table.positions:
            self._absent_weights[name] = None
            return None
        return checked_weights(table.column(name))

    def _add_classes(self, table: Table, matrix: Matrix, weights: Floats | None) -> None:
        feature, event = self._model.label_feature(self._target), self._model.target.event
        labels = respelt(table.column(self._target, categorical=True), feature)
        by_code = [*(_kind(label, event) for label in labels.categories), _NO_LABEL]
        kinds = np.array(by_code, np.int8).take(labels.values)
        self._n_unlabelled += int(np.count_nonzero(kinds == _NO_LABEL))
        if not set(labels.categories) <= set(feature.categories):
            present = np.unique(labels.values[kinds != _NO_LABEL]).tolist()
            self._labels |= dict.fromkeys(labels.categories[code] for code in present)
        totals = self._predictor.totals(matrix, kinds, 3, weights)
        labelled = totals[:, _OTHER_CLASS] + totals[:, _EVENT]
        self._sums += [totals.sum(axis=1), labelled, labelled, totals[:, _EVENT]]

    def _add_quantities(
        self, table: Table, matrix: Matrix, weights: Floats | None, quantity: QuantityTarget
    ) -> None:
        cells = encode(table, [self._model.label_feature(self._target)], Unseen())
        column = Column(self._target, "number", cells.at(0, np.arange(table.n_rows)))
        amounts = checked_quantity(column, is_count=quantity.loss == "poisson").values
        leaves, size = self._predictor.leaves(matrix), len(self._model.nodes)
        weights = np.ones(table.n_rows) if weights is None else weights
        rows = labelled = np.bincount(leaves, weights, size)
        is_unlabelled = np.isnan(amounts)
        if is_unlabelled.any():
            self._n_unlabelled += int(is_unlabelled.sum())
            weights, amounts = (np.where(is_unlabelled, 0, each) for each in (weights, amounts))
            labelled = np.bincount(leaves, weights, size)
        exposure = labelled
        if quantity.exposure and weights.any():
            table.require([quantity.exposure])
            each = checked_exposure(table.column(quantity.exposure), weights > 0)
            exposure = np.bincount(leaves, weights * np.where(weights > 0, each, 0), size)
        self._sums += [rows, labelled, exposure, np.bincount(leaves, weights * amounts, size)]

    def _check_labels(self) -> None:
        classes, event = self._model.target.classes, self._model.target.event
        if not (strangers := [label for label in self._labels if label not in classes]):
            return
        # Without the event among them, a new label may well be the event under another name.
        if not self._sums[-1].any():
            raise DataError(
                f"Column {self._target!r} holds {listed(strangers)}, but the tree predicts "
                f"{listed(classes)}. Give a table labelled with those."
            )
        notify(f"The tree has no class {listed(strangers)}, so those rows count as not {event!r}.")


def _kind(label: Value, event: Value | None) -> int:
    if not str(label).strip():
        return _NO_LABEL
    return _EVENT if label == event else _OTHER_CLASS
