"""Choosing from a table the columns, labels and weights to learn from."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.choice import Choice, choose_columns
from gaintree.data.column import MISSING, Column
from gaintree.data.containers import to_column
from gaintree.data.identifiers import is_identifier
from gaintree.data.schema import Spelling
from gaintree.data.table import Table, as_table
from gaintree.errors import DataError, counted, listed, notify
from gaintree.options import Roles
from gaintree.threads import Threads, thread_count

MAX_CLASSES = 2_000
NO_ROWS = "The table is empty. A tree needs at least one row to learn from."
NO_WEIGHT = "Every weight is zero. Give at least one row a positive weight."
_FEW_DECIMALS = 20
_FEW_INTEGERS = 100


@dataclass
class Examples:
    """Labelled rows of positive weight, with nothing yet learned from them."""

    columns: list[Column]
    labels: Column
    weights: Floats | None
    header: list[str]
    """Every column of the table, used or not."""
    spellings: dict[str, Spelling] = field(default_factory=dict)
    array: Array | None = None
    """The whole table, if it is one array of doubles and no row was left out."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The columns with no role, and why."""
    frequencies: Floats | None = None
    """How many rows each stands for. `weights` includes this."""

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
            array=None,
        )


def select_examples(
    table: Table,
    target: Any,
    roles: Roles,
    counts: Any = None,
    as_given: bool = False,
    n_jobs: int | None = 1,
) -> Examples:
    """Return what to learn from. `target` is a column's name or the labels themselves.

    `counts` gives each row's frequency directly, in place of a column. With `as_given`, as
    scikit-learn expects, every column is used and rows of zero weight go without a notice.
    """
    if not table.n_rows or not table.names:
        raise DataError(NO_ROWS)
    choice = choose_columns(table.names, target, roles)
    labels = label_column(table, choice.target, target)
    if labels.name not in choice.categorical:
        check_not_continuous(labels, table.n_rows)
    relative = None if choice.weight is None else checked_weights(table.column(choice.weight))
    if choice.frequency is not None:
        counts = checked_weights(table.column(choice.frequency))
    n_cells = 0 if table.array is not None else table.n_rows * len(choice.features) // 4
    with Threads(thread_count(n_jobs, n_cells)) as threads:
        columns = threads.map(lambda name: feature_column(table, name, choice), choice.features)
    examples = Examples(columns, labels, None, table.names, dict(table.spellings), table.array)
    examples.left_out = choice.left_out(table.names)
    if not as_given:
        if choice.target is None and labels.name in set(choice.features) - choice.insisted:
            notify(f"Left out the column {labels.name!r}, which has the same name as the labels.")
            examples.columns = [column for column in columns if column.name != labels.name]
        notify_of_zeros(count_zeros(relative, counts))
        doubted = [column for column in examples.columns if column.name not in choice.insisted]
        leave_out_identifiers(
            examples, [each.name for each in doubted if is_identifier(each, counts, table.names)]
        )
    return _usable_rows(examples, relative, counts)


def feature_column(table: Table, name: str, choice: Choice) -> Column:
    column = table.column(name, name in choice.categorical or name in choice.ordered)
    if name not in choice.ordered:
        return column
    position = {str(level): code for code, level in enumerate(choice.ordered[name])}
    levels, new_codes = list(choice.ordered[name]), [MISSING] * (len(column.categories) + 1)
    for code in np.unique(column.values[~column.missing()]).tolist():
        category = column.categories[code]
        if str(category) not in position:
            raise DataError(
                f"Column {name!r} holds {category!r}, which is not among the levels given for it: "
                f"{listed(levels)}. Add it to ordered."
            )
        new_codes[code] = position[str(category)]
        levels[new_codes[code]] = category
    return Column(name, "ordered", np.array(new_codes, np.int32)[column.values], levels, True)


def count_zeros(relative: Floats | None, counts: Floats | None) -> Counter[str]:
    """Return by role how many rows have a weight of zero."""
    roles = {"weight": relative, "frequency": counts}
    return +Counter({role: int(np.sum(w == 0)) for role, w in roles.items() if w is not None})


def notify_of_zeros(zeros: Counter[str]) -> None:
    for role, count in zeros.items():
        notify(f"Left out {counted(count, 'row')} of zero {role}.")


def check_labelled(target: str, n_labelled: int, n_rows: int) -> None:
    if not n_labelled:
        raise DataError(f"The target {target!r} is missing (NaN) in every row. Choose another.")
    if n_labelled < n_rows:
        notify(f"Left out {counted(n_rows - n_labelled, 'row')} with no {target!r}.")


def leave_out_identifiers(examples: Examples, names: list[str]) -> None:
    if not names:
        return
    found = f"{listed(names)}, which {'looks' if len(names) == 1 else 'look'} like"
    found += " an identifier" if len(names) == 1 else " identifiers"
    way_out = f"To use one anyway, give --include COL, or include=[{names[0]!r}] in Python."
    if len(names) == len(examples.columns):
        raise DataError(f"There is nothing to learn from but {found}. {way_out}")
    notify(f"Left out {found}: nearly every row has its own value. {way_out}")
    examples.left_out |= dict.fromkeys(names, "identifier")
    examples.columns = [column for column in examples.columns if column.name not in names]


def checked_weights(column: Column) -> Floats:
    """Return a column's values as weights, refusing any that cannot be one."""
    if column.kind != "number":
        raise DataError(f"Weights must be numbers, but {column.name!r} holds other values.")
    weights = column.values.astype(np.float64)
    wrong = np.flatnonzero(~np.isfinite(weights) | (weights < 0))
    if len(wrong):
        value = "nothing" if np.isnan(weights[wrong[0]]) else weights[wrong[0]]
        raise DataError(
            f"Row {wrong[0] + 1:,} of {column.name!r} holds {value}. "
            "Give every row a finite weight of zero or more."
        )
    return weights


def label_column(table: Table, name: str | None, given: Any) -> Column:
    """Return the named column or else the labels given, with blank ones missing."""
    if name is not None:
        labels = table.column(name, categorical=True)
    else:
        name = getattr(given, "name", None)
        if len(getattr(given, "shape", ())) == 2:
            frame = as_table(given)
            if len(frame.names) > 1:
                raise DataError("The labels have several columns. A tree predicts one.")
            name, given = frame.names[0] if frame.is_named else None, frame.source(0)
        labels = to_column(name if name and isinstance(name, str) else "class", given, True)
        if len(labels.values) != table.n_rows:
            raise DataError(
                f"There are {counted(len(labels.values), 'label')} for "
                f"{counted(table.n_rows, 'row')}. Give one label per row."
            )
    filled = [code for code, label in enumerate(labels.categories) if str(label).strip()]
    return labels.recoded(filled) if len(filled) < len(labels.categories) else labels


def check_not_continuous(labels: Column, n_rows: int) -> None:
    numbers = [label for label in labels.categories if not isinstance(label, str)]
    if len(numbers) <= _FEW_DECIMALS:
        return
    has_decimals = any(number % 1 for number in numbers)
    if has_decimals or len(numbers) > max(_FEW_INTEGERS, n_rows // 2):
        raise DataError(
            f"The target {labels.name!r} looks continuous: it has {len(numbers):,} different "
            "numbers, and gaintree predicts classes. Choose another target, group the values "
            "into ranges or, if each number really is a class, list the column in categorical or "
            "give the labels as text."
        )


def _usable_rows(examples: Examples, relative: Floats | None, counts: Floats | None) -> Examples:
    """Drop the rows without a label or a weight, and weigh the rest."""
    usable = ~examples.labels.missing()
    check_labelled(examples.labels.name, int(np.count_nonzero(usable)), examples.n_rows)
    if relative is not None or counts is not None:
        frequencies = np.ones(examples.n_rows) if counts is None else counts
        examples.weights, examples.frequencies = row_weights(relative, frequencies, usable), counts
        usable &= examples.weights > 0
    return examples if usable.all() else examples.take(np.flatnonzero(usable))


def row_weights(relative: Floats | None, frequencies: Floats, among: Array) -> Floats:
    """Return frequencies times relative weights, which average 1 over the rows `among`."""
    weights = frequencies if relative is None else frequencies * relative
    among = among & (weights > 0)
    if not among.any():
        raise DataError(NO_WEIGHT)
    if relative is None:
        return weights
    return scaled_to_total(weights, among, exact_sum(frequencies[among]))


def scaled_to_total(weights: Floats, among: Array, total: float) -> Floats:
    """Return the weights scaled so that those `among` add up to `total`."""
    # Equal weights become exactly 1 this way, whatever their size.
    relative: Floats = weights / weights[among].max()
    return relative * (total / exact_sum(relative[among]))


def exact_sum(weights: Floats) -> float:
    """Return a sum that does not depend on the order of the rows."""
    return float(np.sort(weights).sum())
