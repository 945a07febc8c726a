"""Each row's label and weight, and which rows are usable: those that have both.

A fit in memory, each partition of a fit on a cluster and a table of test rows all come this way.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from operator import add
from typing import Any

import numpy as np

from gaintree.algorithms import LossName
from gaintree.arrays import Array, Floats
from gaintree.data.column import Column
from gaintree.data.containers import to_column
from gaintree.data.quantities import checked_exposure, checked_quantity
from gaintree.data.table import Table, as_table
from gaintree.data.weights import checked_weights, exact_sum, scaled_to_total
from gaintree.errors import DataError, counted, notify


@dataclass
class RowCounts:
    """How many rows are usable, and why the others are not. Those of partitions add up."""

    n_rows: int = 0
    n_labelled: int = 0
    n_usable: int = 0
    n_zero_weight: int = 0
    n_zero_frequency: int = 0

    def __add__(self, other: "RowCounts") -> "RowCounts":
        return RowCounts(*map(add, astuple(self), astuple(other)))

    def notify_of_zeros(self) -> None:
        for role, count in (("weight", self.n_zero_weight), ("frequency", self.n_zero_frequency)):
            if count:
                notify(f"Left out {counted(count, 'row')} of zero {role}.")

    def check(self, target: str) -> None:
        """Tell the user of rows without a label, and refuse a table with no usable row."""
        if not self.n_labelled:
            raise DataError(f"The target {target!r} is missing (NaN) in every row. Choose another.")
        if self.n_labelled < self.n_rows:
            notify(f"Left out {counted(self.n_rows - self.n_labelled, 'row')} with no {target!r}.")
        if not self.n_usable:
            raise DataError("Every weight is zero. Give at least one row a positive weight.")


class LabelledRows:
    """The labels and weights of all a table's rows, usable or not."""

    def __init__(
        self,
        labels: Column,
        relative: Floats | None,
        frequencies: Floats | None,
        exposure: Floats | None = None,
    ) -> None:
        self.exposure = exposure
        self.labels, self.relative, self.frequencies = labels, relative, frequencies
        self.unscaled_weights = frequencies
        if relative is not None:
            self.unscaled_weights = relative if frequencies is None else relative * frequencies
        self.is_usable = ~labels.missing()
        n_labelled = int(np.count_nonzero(self.is_usable))
        if self.unscaled_weights is not None:
            self.is_usable &= self.unscaled_weights > 0
        self.counts = RowCounts(
            n_rows=len(labels.values),
            n_labelled=n_labelled,
            n_usable=int(np.count_nonzero(self.is_usable)),
            n_zero_weight=_count_zeros(relative),
            n_zero_frequency=_count_zeros(frequencies),
        )

    @classmethod
    def of(
        cls,
        table: Table,
        target: Any,
        weight: str | None,
        frequency: str | None,
        loss: LossName | None = None,
        exposure: str | None = None,
    ) -> "LabelledRows":
        """Read the named columns. `target` may also be the labels themselves.

        With a `loss` the labels are a quantity, and without one classes.
        """
        labels = label_column(table, target, categorical=loss is None)
        if loss is not None:
            labels = checked_quantity(labels, is_count=loss == "poisson")
        relative = None if weight is None else checked_weights(table.column(weight))
        frequencies = None if frequency is None else checked_weights(table.column(frequency))
        rows = cls(labels, relative, frequencies)
        if exposure is not None:
            rows.exposure = checked_exposure(table.column(exposure), rows.is_usable)
        return rows

    @classmethod
    def joined(cls, batches: Sequence["LabelledRows"]) -> "LabelledRows":
        """Return the rows of one table that was read in batches."""
        return cls(
            Column.joined([batch.labels for batch in batches]),
            _joined([batch.relative for batch in batches]),
            _joined([batch.frequencies for batch in batches]),
            _joined([batch.exposure for batch in batches]),
        )

    @property
    def usable(self) -> Array | slice:
        """An index of the usable rows, which copies nothing if all are."""
        return slice(None) if self.counts.n_usable == self.counts.n_rows else self.is_usable

    def only_usable(self) -> "LabelledRows":
        relative, frequencies, exposure = (
            None if weights is None else weights[self.usable]
            for weights in (self.relative, self.frequencies, self.exposure)
        )
        return LabelledRows(self.labels.take(self.usable), relative, frequencies, exposure)

    def weights(self) -> Floats | None:
        """Return frequencies times relative weights, which average 1 over the usable rows."""
        if self.relative is None or self.unscaled_weights is None:
            return self.frequencies
        return scaled_to_total(self.unscaled_weights, self.is_usable, self.total_frequency())

    def total_frequency(self) -> float:
        """Return how many rows the usable ones stand for."""
        if self.frequencies is None:
            return self.counts.n_usable
        return exact_sum(self.frequencies[self.usable])


def _count_zeros(weights: Floats | None) -> int:
    return 0 if weights is None else int(np.count_nonzero(weights == 0))


def _joined(batches: Sequence[Floats | None]) -> Floats | None:
    given = [weights for weights in batches if weights is not None]
    return np.concatenate(given) if given else None


def label_column(table: Table, target: Any, categorical: bool) -> Column:
    """Return the named column or else the labels given, with blank ones missing."""
    if isinstance(target, str):
        labels = table.column(target, categorical)
    else:
        labels = _given_labels(target, table.n_rows, categorical)
    filled = [code for code, label in enumerate(labels.categories) if str(label).strip()]
    return labels.recoded(filled) if len(filled) < len(labels.categories) else labels


def _given_labels(given: Any, n_rows: int, categorical: bool) -> Column:
    name = getattr(given, "name", None)
    if len(getattr(given, "shape", ())) == 2:
        frame = as_table(given)
        if len(frame.names) > 1:
            raise DataError("The labels have several columns. A model predicts one.")
        name, given = frame.names[0] if frame.is_named else None, frame.source(0)
    unnamed = "class" if categorical else "target"
    labels = to_column(name if name and isinstance(name, str) else unnamed, given, categorical)
    if len(labels.values) != n_rows:
        raise DataError(
            f"{counted(len(labels.values), 'label')} cannot be paired with "
            f"{counted(n_rows, 'row')}. Give one label per row."
        )
    return labels
