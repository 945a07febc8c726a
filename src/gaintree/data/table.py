"""Any in-memory table, seen as named columns that are converted only when asked for."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gaintree.arrays import Array
from gaintree.data.column import Column
from gaintree.data.containers import library_of, to_column
from gaintree.data.reading import Reading
from gaintree.errors import DataError, counted, listed, suggestion


@dataclass
class Table:
    """Named columns of equal length."""

    names: list[str]
    n_rows: int
    source: Callable[[int], Any]
    """Returns the column at a position, in its own container."""
    is_named: bool = True
    """False for an array or list of rows, whose names are made up."""
    array: Array | None = None
    """The whole table, if it is one contiguous array of doubles."""
    readings: Mapping[str, Reading] = field(default_factory=dict)
    """How each column was read, if the table came from a file."""
    weight: str | None = None
    """The column that a file declares to hold its rows' weights."""
    coded: Collection[str] = ()
    """The columns that a file declares to be categories."""

    def __post_init__(self) -> None:
        self.positions = {name: position for position, name in enumerate(self.names)}
        if len(self.positions) < len(self.names):
            name, count = Counter(self.names).most_common(1)[0]
            raise DataError(f"{count} columns are named {name!r}. Give each its own name.")

    def column(self, name: str, categorical: bool = False) -> Column:
        return to_column(name, self.source(self.positions[name]), categorical or name in self.coded)

    def require(self, names: Iterable[str]) -> None:
        if absent := [name for name in names if name not in self.positions]:
            noun = "column" if len(absent) == 1 else "columns"
            raise DataError(
                f"The table has no {noun} {listed(absent)}, which the "
                f"model needs. {suggestion(absent[0], self.names)}"
            )


def default_names(count: int) -> list[str]:
    return [f"x{position}" for position in range(count)]


def as_table(data: Any, columns: Sequence[str] | None = None) -> Table:
    """Return a frame, dict, array, list of rows or single row as a Table."""
    table = data if isinstance(data, Table) else _wrap(data)
    if columns is None:
        return table
    names = [str(name) for name in columns]
    if table.is_named and table.names != names:
        raise DataError("This table's columns already have names. Use features to choose some.")
    if len(names) != len(table.names) and table.n_rows:
        raise DataError(
            f"columns has {counted(len(names), 'name')}, but the rows have "
            f"{counted(len(table.names), 'value')}. Name every column once."
        )
    source = table.source if table.n_rows else lambda _: []
    return Table(names, table.n_rows, source, array=table.array, readings=table.readings)


def _wrap(data: Any) -> Table:
    if isinstance(data, Mapping):
        return _from_mapping(data)
    if isinstance(data, np.ndarray):
        return _from_array(data)
    library = library_of(data)
    if library == "pandas" and hasattr(data, "index"):
        return _from_pandas(data) if data.ndim == 2 else _from_mapping(data.to_dict())
    if library == "polars" and hasattr(data, "collect_schema"):
        frame = data.collect() if hasattr(data, "collect") else data
        return Table(frame.columns, frame.height, frame.to_series)
    if library == "pyarrow" and hasattr(data, "column_names"):
        return Table(data.column_names, data.num_rows, data.column)
    if library == "dask":
        raise DataError(
            "A Dask collection is read on its cluster. Give client=, or compute it first."
        )
    if hasattr(data, "toarray"):
        raise DataError("A sparse matrix is not supported. Convert it with .toarray().")
    if hasattr(data, "__array__"):
        return _from_array(np.asarray(data))
    if isinstance(data, Iterable) and not isinstance(data, str | bytes):
        return _from_rows(list(data))
    raise DataError(
        f"Cannot use {type(data).__name__} as a table. Give a file path, a data frame, "
        "a dict of columns, an array or a list of rows."
    )


def _is_sequence(value: Any) -> bool:
    return not isinstance(value, (str, bytes)) and hasattr(value, "__len__")


def _from_pandas(frame: Any) -> Table:
    labels = frame.columns.tolist()
    is_named = labels != list(range(len(labels)))
    names = [str(label) for label in labels]
    if set(frame.dtypes.to_numpy().tolist()) == {np.dtype(np.float64)} and _is_cheap_array(frame):
        array = frame.to_numpy()
        if array.flags.forc:
            return Table(names, len(frame), lambda position: array[:, position], is_named, array)
    return Table(names, len(frame), lambda position: frame[labels[position]], is_named)


def _is_cheap_array(frame: Any) -> bool:
    """Say whether a pandas frame is small, or one block that `to_numpy` will not copy."""
    if frame.size < 100_000:
        return True
    top = frame.iloc[:1]
    return np.may_share_memory(top.to_numpy(), top.iloc[:, 0].to_numpy())


def _from_mapping(mapping: Mapping[Any, Any]) -> Table:
    names, values = [str(name) for name in mapping], list(mapping.values())
    several = [name for name, value in zip(names, values, strict=True) if _is_sequence(value)]
    if not several:
        return Table(names, 1, lambda position: [values[position]])
    if 2 * len(several) < len(names):
        raise DataError(
            f"Column {several[0]!r} holds a collection, but most hold one value. "
            "Give one value per column for a single row, or a list for every column."
        )
    for name, value in zip(names, values, strict=True):
        if not _is_sequence(value) or isinstance(value, Mapping):
            raise DataError(f"Column {name!r} is not a list. Give a list of values per column.")
        if len(value) != len(values[0]):
            raise DataError(
                f"Column {name!r} has {counted(len(value), 'value')}, but {names[0]!r} has "
                f"{len(values[0]):,}. Make the columns equally long."
            )
    return Table(names, len(values[0]), values.__getitem__)


def _from_array(array: Array) -> Table:
    if fields := array.dtype.names:
        return _from_mapping({name: array[name] for name in fields})
    if array.ndim not in (1, 2):
        raise DataError(f"A table has rows and columns, but this array's shape is {array.shape}.")
    rows = np.atleast_2d(np.asarray(array) if isinstance(array, np.matrix) else array)
    is_plain = rows.dtype == np.float64 and type(rows) is np.ndarray and rows.flags.forc
    doubles = rows if is_plain else None
    names = default_names(rows.shape[1])
    return Table(names, len(rows), lambda position: rows[:, position], False, doubles)


def _from_rows(rows: list[Any]) -> Table:
    if rows and all(isinstance(row, Mapping) for row in rows):
        keys = list(dict.fromkeys(key for row in rows for key in row))
        names = [str(key) for key in keys]
        return Table(names, len(rows), lambda position: [row.get(keys[position]) for row in rows])
    if rows and not any(map(_is_sequence, rows)):
        rows = [rows]
    width = len(rows[0]) if rows and _is_sequence(rows[0]) else 0
    for number, row in enumerate(rows, 1):
        if not _is_sequence(row) or isinstance(row, Mapping) or len(row) != width:
            raise DataError(
                f"Row {number:,} is not a list of {counted(width, 'value')}, as the first is. "
                "Make the rows equally long, with None for a missing value."
            )
    fields = getattr(rows[0], "_fields", None) if rows else None
    names = list(fields) if fields else default_names(width)
    return Table(names, len(rows), lambda position: [row[position] for row in rows], bool(fields))
