"""The quickest route from a pandas, Polars or Arrow column to a Column.

None of those libraries is imported unless the user's data already comes from one.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from gaintree.arrays import Array
from gaintree.data import column as columns
from gaintree.data.column import MISSING, Column
from gaintree.errors import DataError


def library_of(value: object) -> str:
    """Return the package that a value's class comes from, looking through subclasses."""
    return _package_of(type(value).__mro__)


@lru_cache
def _package_of(classes: tuple[type, ...]) -> str:
    packages = [cls.__module__.partition(".")[0] for cls in classes]
    return next((name for name in packages if name in _ROUTES), packages[0])


def to_column(name: str, source: Any, categorical: bool = False) -> Column:
    """Return any one-dimensional container as a Column, of categories if `categorical`."""
    if isinstance(source, list):
        return columns.from_objects(name, source, categorical)
    if isinstance(source, np.ndarray):
        if source.ndim != 1:
            raise DataError(f"Column {name!r} has shape {source.shape}; give one value per row.")
        return columns.from_array(name, source, categorical)
    if isinstance(source, Column):
        column = source
    elif route := _ROUTES.get(library_of(source)):
        column = route(name, source, categorical)
    else:
        return columns.from_objects(name, list(source), categorical)
    return column.as_categories() if categorical else column


def _from_levels(name: str, codes: Array, levels: list[Any], ordered: bool) -> Column:
    column = columns.from_codes(name, codes, levels, categorical=True)
    column.kind, column.declared = "ordered" if ordered else "category", True
    return column


def _from_pandas(name: str, series: Any, categorical: bool) -> Column:
    dtype = series.dtype
    if isinstance(dtype, np.dtype):
        return columns.from_array(name, series.to_numpy(), categorical)
    array = getattr(series, "array", series)
    if dtype.name == "category":
        return _from_levels(name, array.codes, dtype.categories.tolist(), dtype.ordered)
    if getattr(dtype, "tz", None):
        return columns.from_times(name, array.tz_convert(None).to_numpy(), "instant")
    if hasattr(dtype, "pyarrow_dtype"):
        return _from_arrow(name, array.__arrow_array__(), categorical)
    if getattr(dtype, "storage", None) == "pyarrow":  # text
        return _from_arrow(name, array.__arrow_array__().dictionary_encode(), categorical)
    if dtype.kind in "iuf" and not categorical:
        if dtype.kind != "f":
            columns.check_integers(name, np.asarray(array.dropna()))
        precision = dtype.type if dtype.kind == "f" else np.float64
        return Column(name, "number", array.to_numpy(precision, na_value=np.nan))
    codes, distinct = array.factorize()
    return columns.from_codes(name, codes, np.asarray(distinct, object).tolist(), categorical)


def _from_polars(name: str, series: Any, categorical: bool) -> Column:
    import polars as pl

    from gaintree.data.declared import declared_order

    dtype = series.dtype
    if isinstance(dtype, pl.Enum):
        return _from_levels(name, _physical(series), dtype.categories.to_list(), ordered=True)
    if isinstance(dtype, pl.String | pl.Categorical):
        declared = declared_order(dtype) or []
        text = series.cast(pl.String)
        levels = list(dict.fromkeys(declared + text.unique().drop_nulls().to_list()))
        codes = _physical(text.cast(pl.Enum(levels)))
        return Column(name, "category", codes, levels, declared=bool(declared))
    if dtype == pl.Boolean:
        return Column(name, "category", _physical(series), (False, True))
    if dtype == pl.Time:
        return columns.from_times(name, series.cast(pl.Duration("ns")).to_numpy(), "time")
    if isinstance(dtype, pl.Datetime) and dtype.time_zone:
        return columns.from_times(name, series.to_numpy(), "instant")
    if dtype.is_integer() and dtype not in (pl.Int128, pl.UInt128):
        if not series.null_count():
            return columns.from_array(name, series.to_numpy(), categorical)
        if not categorical:
            columns.check_integers(name, series.drop_nulls().to_numpy())
            return Column(name, "number", series.cast(pl.Float64).to_numpy())
    elif dtype.is_float() or dtype.is_temporal():
        return columns.from_array(name, series.to_numpy(), categorical)
    return columns.from_objects(name, series.to_list(), categorical)


def _physical(series: Any) -> Array:
    import polars as pl

    codes: Array = series.to_physical().cast(pl.Int32).fill_null(MISSING).to_numpy()
    return codes


def _from_arrow(name: str, array: Any, categorical: bool) -> Column:
    if hasattr(array.type, "ordered"):
        array = array.combine_chunks() if hasattr(array, "chunks") else array
        codes = (
            array.indices.cast("int32").fill_null(MISSING) if array.null_count else array.indices
        )
        column = _from_levels(
            name, codes.to_numpy(), array.dictionary.to_pylist(), array.type.ordered
        )
        # An unordered dictionary is in order of first appearance, which must not decide ties.
        column.declared = array.type.ordered
        return column
    import polars as pl

    return _from_polars(name, pl.Series(array), categorical)


_ROUTES = {"pandas": _from_pandas, "polars": _from_polars, "pyarrow": _from_arrow}
