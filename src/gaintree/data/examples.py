"""Choosing from a table the columns, labels and weights to learn from."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.column import Column
from gaintree.data.identifiers import (
    check_default_target,
    is_identifier,
    report_identifiers,
    report_numbers_as_text,
)
from gaintree.data.labelled_rows import LabelledRows, label_column
from gaintree.data.reading import Reading
from gaintree.data.selection import NO_ROWS, Selection, select_columns
from gaintree.data.table import Table
from gaintree.data.task import settled_options
from gaintree.errors import DataError, holding_notices, notify
from gaintree.i18n import marked
from gaintree.options import Options, Roles
from gaintree.threads import Threads, thread_count

MOST_NAMED_ROWS = 500


@dataclass
class Examples:
    """Labelled rows of positive weight, with nothing yet learned from them."""

    columns: list[Column]
    labels: Column
    """Categories for classes, and doubles for a quantity."""
    weights: Floats | None
    header: list[str]
    """Every column of the table, used or not."""
    readings: dict[str, Reading] = field(default_factory=dict)
    array: Array | None = None
    """The whole table, if it is one array of doubles and no row was left out."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The columns with no role, and why."""
    frequencies: Floats | None = None
    """How many rows each stands for. `weights` includes this."""
    requested: set[str] = field(default_factory=set)
    """The columns that the user asked for by name, which are never left out."""
    exposure: Column | None = None
    weighted_by: dict[str, str] = field(default_factory=dict)
    """The names of any `weight` and `frequency` columns."""
    row_names: Column | None = None
    """For a small table, each row's identifier or else its number, as categories."""

    @property
    def n_rows(self) -> int:
        return len(self.labels.values)

    def take(self, rows: Array) -> "Examples":
        return replace(
            self,
            columns=[column.take(rows) for column in self.columns],
            labels=self.labels.take(rows),
            weights=None if self.weights is None else self.weights[rows],
            frequencies=None if self.frequencies is None else self.frequencies[rows],
            exposure=self.exposure and self.exposure.take(rows),
            row_names=self.row_names and self.row_names.take(rows),
            array=None,
        )

    def leave_out_identifiers(self, names: list[str]) -> None:
        if names:
            identifiers = [column for column in self.columns if column.name in names]
            report_identifiers(identifiers, len(self.columns))
            for column in identifiers:
                report_numbers_as_text(column)
            if self.row_names is not None and not identifiers[0].missing().any():
                self.row_names = identifiers[0].as_categories()
            self.left_out |= dict.fromkeys(names, marked("identifier"))
            self.columns = [column for column in self.columns if column.name not in names]


def select_examples(
    table: Table,
    target: Any,
    roles: Roles,
    options: Options,
    frequencies: Floats | None = None,
    as_given: bool = False,
) -> tuple[Examples, Options]:
    """Return what to learn from, and the options with their task settled.

    `target` is a column's name or the labels themselves.
    `frequencies` are given directly, in place of a column. With `as_given`, as
    scikit-learn expects, every column is used and rows of zero weight go without a notice.
    """
    if not table.n_rows:
        raise DataError(NO_ROWS)
    selection = select_columns(table.names, target, roles, table.weight)
    target = target if selection.target is None else selection.target
    if selection.is_default_target:
        check_default_target(table, target)
    target, options = _with_task(table, target, selection, options)
    loss = options.loss if options.task == "regression" else None
    rows = LabelledRows.of(
        table, target, selection.weight, selection.frequency, loss, selection.exposure
    )
    if frequencies is not None:
        rows = LabelledRows(rows.labels, rows.relative, frequencies, rows.exposure)
    n_cells = 0 if table.array is not None else table.n_rows * len(selection.features) // 4
    with Threads(thread_count(options.n_jobs, n_cells)) as threads:
        columns = threads.map(lambda name: selection.feature(table, name), selection.features)
    examples = Examples(
        columns,
        rows.labels,
        weights=None,
        header=table.names,
        readings=dict(table.readings),
        array=table.array,
        left_out=selection.left_out(table.names),
        frequencies=rows.frequencies,
        requested=selection.requested,
        weighted_by=selection.weighted_by,
    )
    if selection.exposure is not None and rows.exposure is not None:
        examples.exposure = Column(selection.exposure, "number", rows.exposure)
    if table.n_rows <= MOST_NAMED_ROWS:
        numbers = range(1, table.n_rows + 1)
        examples.row_names = Column(
            "", "category", np.arange(table.n_rows, dtype=np.int32), [*numbers]
        )
    if not as_given:
        _leave_out_copy_of_labels(examples, selection)
        rows.counts.notify_of_zeros()
        unrequested = [each for each in examples.columns if each.name not in selection.requested]
        examples.leave_out_identifiers(
            [
                each.name
                for each in unrequested
                if is_identifier(each, rows.frequencies, table.names)
            ]
        )
    rows.counts.check(rows.labels.name)
    examples.weights, is_kept = rows.weights(), rows.is_usable
    if examples.weights is not None:
        is_kept = is_kept & (examples.weights > 0)  # rescaling can round a tiny weight to zero
    return examples if is_kept.all() else examples.take(np.flatnonzero(is_kept)), options


def _with_task(
    table: Table, target: Any, selection: Selection, options: Options
) -> tuple[Any, Options]:
    """Settle the task. Return with it the target, or its column if that need not be read again."""
    if options.task is not None:
        return target, options.for_task(options.task)
    is_categorical = selection.target in selection.as_categories
    with holding_notices():  # those about numbers come again, if they are kept as numbers
        labels = label_column(table, target, is_categorical)
    options = settled_options(options, labels, table.n_rows, is_categorical)
    is_read = labels.is_coded and selection.target is not None
    return labels if is_read else target, options


def _leave_out_copy_of_labels(examples: Examples, selection: Selection) -> None:
    """Labels that were given apart from the table may still be one of its columns."""
    name = examples.labels.name
    if selection.target is None and name in set(selection.features) - selection.requested:
        notify(f"Left out the column {name!r}, which has the same name as the labels.")
        examples.columns = [column for column in examples.columns if column.name != name]
