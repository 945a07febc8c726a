"""A Polars type for categories whose order is declared but means nothing, as in ARFF.

That order breaks ties. `pl.Enum` cannot carry it, because Polars compares an Enum's values and so
gaintree tests them against a threshold.
"""

import json
from collections.abc import Sequence

import polars as pl

_NAMESPACE = "gaintree.declared"


def declared_categorical(categories: Sequence[str]) -> pl.Categorical:
    """Return a categorical type that remembers the order of `categories`."""
    # The name is the one part of the type that survives pickling and Parquet.
    name = json.dumps(list(categories), ensure_ascii=False)
    return pl.Categorical(pl.Categories(name, _NAMESPACE))


def declared_order(dtype: pl.DataType) -> list[str] | None:
    """Return the order given to `declared_categorical`, or None for any other type."""
    if isinstance(dtype, pl.Categorical) and dtype.categories.namespace() == _NAMESPACE:
        return list(json.loads(dtype.categories.name()))
    return None
