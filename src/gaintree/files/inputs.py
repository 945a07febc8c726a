"""Turning what a user passes as data, a path or a container, into tables."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from gaintree import progress
from gaintree.algorithms import Task
from gaintree.atomic import StrPath
from gaintree.data.reading import lacks_percent_signs, percent_advice
from gaintree.data.schema import Feature
from gaintree.data.selection import report_declared_weight, select_columns
from gaintree.data.table import Table, as_table
from gaintree.data.variants import trimmed
from gaintree.errors import DataError, OptionError, counted, listed, suggestion
from gaintree.files.options import ReadOptions
from gaintree.files.source import Span
from gaintree.options import Roles

READ_OPTIONS = tuple(field.name for field in fields(ReadOptions))


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def source_paths(data: Any) -> list[Path]:
    """Return the files that results made from `data` must never overwrite."""
    return [Path(data).expanduser().absolute()] if is_path(data) else []


def read_options(given: dict[str, Any]) -> ReadOptions:
    for name in given.keys() - READ_OPTIONS:
        hint = suggestion(name, READ_OPTIONS, "options for reading a file")
        raise OptionError(f"There is no option {name!r}. {hint}")
    return ReadOptions(**given)


def _refuse_for_container(reading: dict[str, Any]) -> None:
    if reading and read_options(reading) != ReadOptions():
        raise OptionError(f"{listed(reading)} only applies to a file. Leave it out for a table.")


def refuse_column_names(columns: Sequence[str] | None) -> None:
    if columns is not None:
        raise OptionError("columns names an array's columns. For a file, choose some by features.")


def training_table(
    data: Any,
    target: Any,
    roles: Roles,
    columns: Sequence[str] | None,
    reading: dict[str, Any],
    task: Task | None,
) -> Table:
    """Return the table to learn from. Of a file, only the columns that have a role are typed."""
    if not is_path(data):
        _refuse_for_container(reading)
        return as_table(data, columns)
    from gaintree.files.read import read_cells

    refuse_column_names(columns)
    progress.report("Reading")
    cells = read_cells(data, read_options(reading))
    weight = cells.columns[0].table.weight
    selection = select_columns(cells.names, target, roles, weight)
    if weight and selection.weight == weight and roles.weight is None:
        report_declared_weight(weight)
    typed = cells.typed(selection.used, selection.as_categories, selection.target, task)
    return replace(typed.table(), weight=weight)


def file_tables(
    path: StrPath,
    features: Sequence[Feature],
    options: ReadOptions,
    header: Sequence[str],
    target: str,
    span: Span | None = None,
    optional: Sequence[str] = (),
) -> Iterator[Table]:
    """Yield a file in batches. `header` and `target` are those of the training table."""
    from gaintree.files.batches import read_batches

    for batch in read_batches(
        path, features, options, columns=header, target=target, span=span, optional=optional
    ):
        yield Table(batch.frame.columns, batch.n_rows, batch.frame.to_series)


def tables_to_score(
    data: Any,
    features: Sequence[Feature],
    layouts: Sequence[Sequence[str]],
    columns: Sequence[str] | None,
    reading: dict[str, Any],
    target: str,
    optional: Sequence[str] = (),
) -> Iterator[Table]:
    """Yield a container whole, or a file in batches.

    Unnamed columns take the names of the first of `layouts` that has as many; the last of those
    is the training table's header. A file may lack the `optional` features.
    """
    if is_path(data):
        refuse_column_names(columns)
        yield from file_tables(
            data, features, read_options(reading), layouts[-1], target, optional=optional
        )
        return
    _refuse_for_container(reading)
    table = as_table(data, columns)
    if not table.is_named:
        names = next((names for names in layouts if len(names) == len(table.names)), None)
        if names is None and table.n_rows:
            raise DataError(
                f"The rows have {counted(len(table.names), 'value')}, but the model was fitted on "
                f"{counted(len(layouts[0]), 'column')}: {listed(layouts[0])}. Give those in that "
                "order, or name the ones you have with columns."
            )
        table = as_table(table, names or layouts[0])
    yield scorable(table, features)


def scorable(table: Table, features: Sequence[Feature]) -> Table:
    """Return a container with its headings trimmed as a file's are, and its percentages checked."""
    for feature in features:
        if feature.name not in table.positions:
            padded = [name for name in table.names if trimmed(name) == feature.name]
            if len(padded) != 1:
                continue
            names = [feature.name if name == padded[0] else name for name in table.names]
            table = replace(table, names=names)
        if feature.unit == "percent":
            column = table.column(feature.name)
            if column.kind == "number" and lacks_percent_signs(feature, column.values):
                largest = np.nanmax(np.abs(column.values))
                raise DataError(percent_advice(feature, f"numbers as large as {largest:g}"))
    return table
