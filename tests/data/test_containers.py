from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import gaintree
from gaintree import DataError, Notice
from gaintree.data.containers import to_column
from gaintree.data.declared import declared_categorical
from tests.tables import repeated

TABLE = repeated(
    "colour size flag count y",
    (7, ("red", 1.5, True, 1, "a")),
    (6, ("red", 2.5, True, 2, "b")),
    (5, ("blue", 1.5, False, None, "c")),
    (6, ("blue", None, True, 2, "a")),
    (3, (None, 2.5, None, 1, "b")),
    (4, ("green", 0.5, True, 1, "c")),
    (4, ("green", 0.5, True, 2, "b")),
)
ROWS = list(zip(*TABLE.values(), strict=True))
CONTAINERS = {
    "pandas": lambda: pd.DataFrame(TABLE),
    "pandas objects": lambda: pd.DataFrame(TABLE, dtype=object),
    "pandas nullable": lambda: pd.DataFrame(TABLE).convert_dtypes(),
    "pandas arrow": lambda: pa.table(TABLE).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas categorical": lambda: pd.DataFrame(TABLE).astype(
        {"colour": "category", "y": "category"}
    ),
    "polars": lambda: pl.DataFrame(TABLE),
    "polars lazy": lambda: pl.LazyFrame(TABLE),
    "polars narrow": lambda: pl.DataFrame(TABLE).cast(
        {"colour": pl.Categorical, "size": pl.Float32, "count": pl.UInt8}
    ),
    "arrow": lambda: pa.concat_tables([pa.table(TABLE)[:9], pa.table(TABLE)[9:]]),
    "arrow dictionary": lambda: pa.table(
        TABLE | {"colour": pa.array(TABLE["colour"]).dictionary_encode()}
    ),
    "records": lambda: [dict(zip(TABLE, row, strict=True)) for row in ROWS],
    "rows": lambda: ROWS,
    "array": lambda: np.array(ROWS, object),
}


@pytest.mark.parametrize("algorithm", ["id3", "c4.5"])
@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_same_tree_and_answers(container, algorithm):
    expected, data = gaintree.fit(TABLE, algorithm=algorithm), CONTAINERS[container]()

    tree = gaintree.fit(data, columns=list(TABLE), algorithm=algorithm)

    assert len(expected.used_features) >= 3
    assert str(tree) == str(expected)
    assert expected.predict_proba(data).tolist() == expected.predict_proba(TABLE).tolist()


@pytest.mark.parametrize(
    "wrap", [list, lambda v: np.array(v, object), lambda v: pd.Series(v, dtype=object)]
)
def test_every_spelling_of_missing_is_missing(wrap):
    column = to_column("c", wrap(["red", "blue", None, float("nan"), pd.NA]))
    assert sorted(column.categories) == ["blue", "red"]
    assert column.missing().tolist() == [False, False, True, True, True]


@pytest.mark.parametrize("order", ["C", "F"])
def test_an_array_is_read_in_place_in_either_order(order):
    X = np.array(np.random.default_rng(0).normal(size=(200, 4)), order=order)
    y = X[:, 1] * X[:, 3] + X[:, 1] > 0.2
    tree = gaintree.fit(X, y)
    assert str(tree) == str(gaintree.fit(X.tolist(), y.tolist()))
    assert tree.predict(X).tolist() == tree.predict(X.tolist()).tolist()
    assert tree.predict(X[::2]).tolist() == tree.predict(X)[::2].tolist()


def test_categories_match_by_value_whatever_their_codes_or_type():
    train = pd.DataFrame(repeated("zone y", (5, (1, "a")), (5, (2, "b"))))
    tree = gaintree.fit(train, categorical=["zone"])
    for zones in ([2.0, 1.0], pd.Categorical([2, 1], [2, 9, 1]), [Decimal(2), np.int8(1)]):
        assert tree.predict({"zone": zones}).tolist() == ["b", "a"]


@pytest.mark.parametrize(
    "declare",
    [pd.Categorical, lambda values, order: pl.Series(values).cast(declared_categorical(order))],
)
def test_a_declared_order_breaks_ties(declare):
    table = repeated("c y", (5, ("p", "a")), (5, ("q", "b")))
    table["c"] = declare(table["c"], ["unused", "q", "p"])
    assert list(gaintree.fit(table, binary_splits=True).to_dict()["c"]) == ["q", "p"]


def test_integers_too_long_for_a_double_are_reported_or_kept_as_categories():
    table = repeated("code y", (5, (2**53, "a")), (5, (2**53 + 1, "b")))
    for data in (table, pl.DataFrame(table), pd.DataFrame(table, dtype=object)):
        with pytest.warns(Notice, match="more digits than double precision"):
            gaintree.fit(data)
        assert gaintree.fit(data, categorical="code").n_leaves == 2


def test_text_in_a_numeric_column_is_named_with_its_row():
    tree = gaintree.fit(repeated("age y", (5, (20, "a")), (5, (60, "b"))))
    with pytest.raises(DataError, match="'age' held numbers in training, but row 2 holds 'n/a'"):
        tree.predict({"age": [30, "n/a"]})


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"a": [1, 2], "y": [1]}, "equally long"),
        ({"a": 1, "b": [1, 2], "y": 0}, "'b' holds a collection, but most hold one value"),
        ([[1, 2], [1]], "Row 2"),
        ({"a": [[1], [2]], "y": [0, 1]}, "'a' holds something other than single values"),
        ({"y": [0, 1]}, "No column is left"),
        ({"a": [], "y": []}, "empty"),
        (42, "Cannot use int"),
    ],
)
def test_what_is_no_table_is_refused(data, message):
    with pytest.raises(DataError, match=message):
        gaintree.fit(data)
