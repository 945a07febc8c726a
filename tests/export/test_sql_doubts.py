import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

import gaintree
from tests.tables import repeated


@pytest.mark.parametrize("column_type", ["REAL", "TEXT", ""])
def test_sqlite_takes_text_that_is_no_number_as_missing(column_type):
    tree = gaintree.fit(repeated("x y", (6, (1.5, "a")), (2, (2.5, "b"))))
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE data (x {column_type})")
        database.executemany("INSERT INTO data VALUES (?)", [["NA"], [""], ["2.5"], [1.5]])
        assert [row[1] for row in database.execute(tree.to_sql("sqlite"))] == [0.75, 0.75, 0, 1]


def test_spark_is_never_given_a_variable():
    tree = gaintree.fit(repeated("x y", (4, ("${HOME}", "a")), (4, ("b", "b"))))
    with pytest.raises(gaintree.GaintreeError, match="by a variable"):
        tree.to_sql("spark")


def test_times_as_categories_get_a_notice():
    table = repeated("x y", (4, (datetime(2020, 1, 1), "a")), (4, (datetime(2020, 1, 2), "b")))
    with pytest.warns(gaintree.Notice, match="compared as text"):
        gaintree.fit(table, categorical="x").to_sql()
