"""What can be checked of a query without running it: its form, its size, and refusals."""

import re

import numpy as np
import pytest
import sqlglot
from sqlglot.optimizer.qualify import qualify

import gaintree
from gaintree import GaintreeError, OptionError
from gaintree.export.sql.engines import ENGINES
from gaintree.export.sql.names import DIALECTS
from gaintree.export.sql.query import to_sql
from tests.export.cases import CASES, built
from tests.tables import repeated

NOT_RUN = ["bigquery", "snowflake", "spark", "tsql"]
KINDS = ["chinese", "booleans", "dates", "datetimes", "instants", "times", "durations", "ordered"]


def stump(name="x", first="a", second="b", categories=("p", "q"), **options):
    table = {name: [categories[0]] * 6 + [categories[1]] * 8, "y": [first] * 6 + [second] * 8}
    return gaintree.fit(table, **options).model


def full(n_tests, algorithm="c4.5", **options):
    thresholds = np.random.default_rng(0).normal(size=n_tests)
    return built([True] * n_tests + [False] * (n_tests + 1), thresholds, algorithm, **options).model


def test_every_dialect_has_an_engine():
    assert tuple(ENGINES) == DIALECTS


@pytest.mark.parametrize("dialect", NOT_RUN)
@pytest.mark.parametrize("kind", [*KINDS, "wide-numbers", "one-class"])
def test_a_dialect_that_is_not_run_parses_as_one_select(dialect, kind):
    for algorithm in ("c4.5", "compact"):
        model = CASES[f"{kind}-{algorithm}"](None)[0].model
        (query,) = sqlglot.parse(to_sql(model, dialect, keep=["ID"]), dialect)
        assert query.named_selects == ["ID", "prediction", *model.target.output_names]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_text_is_read_back_unchanged(dialect):
    texts = ["it's \\ {0} 路", 'two\n  "lines"']
    query = sqlglot.parse_one(to_sql(stump(categories=texts), dialect), dialect)
    constants = {node.name for node in query.find_all(sqlglot.exp.Literal, sqlglot.exp.National)}
    assert {text + ENGINES[dialect].text_end for text in texts} <= constants


def test_a_compact_tree_reads_as_its_tests():
    sql = " ".join(to_sql(stump(algorithm="compact")).split())
    assert """CASE WHEN "x" = 'p' THEN 1 ELSE 2 END AS "leaf\"""" in sql


@pytest.mark.parametrize("algorithm", ["c4.5", "compact"])
def test_sql_server_gets_at_most_ten_levels_of_case(algorithm):
    words = re.findall(r"\b(CASE|END)\b", to_sql(full(2047, algorithm), "tsql"))
    assert np.cumsum([1 if word == "CASE" else -1 for word in words]).max() <= 10


@pytest.mark.parametrize("options", [{}, {"binary_splits": True}, {"algorithm": "compact"}])
def test_a_long_list_of_categories_is_written_once(options):
    words = [f"w{index}" for index in range(60)]
    groups = [(1, (word, size, "no")) for word in words for size in range(4)]
    groups += [(30, (words[size], size, "yes")) for size in range(4)]
    sql = to_sql(gaintree.fit(repeated("word size y", *groups), **options).model)
    assert 1 <= sql.count("'w59'") <= 3


@pytest.mark.parametrize(
    ("dialect", "table", "written"),
    [
        ("PostgreSQL", "sales.next month", '"sales"."next month"'),
        ("mariadb", '"a.b".c', "`a.b`.`c`"),
        ("SQL Server", "db.[dbo].order", "[db].[dbo].[order]"),
        ("snowflake", 'sales."data"', '"SALES"."data"'),
        ("bigquery", "my-project.sales.data", "`my-project`.`sales`.`data`"),
    ],
)
def test_a_table_may_be_qualified(dialect, table, written):
    assert f"FROM {written} AS t" in to_sql(stump(), dialect, table)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dialect": "postgress"}, "Did you mean 'postgres'"),
        ({"dialect": "oracle"}, "The dialects are 'duckdb'"),
        *(({"table": table}, "not a table's name") for table in ("", "a..b", "a.b.c.d", '"a')),
    ],
)
def test_a_bad_option_is_refused(options, message):
    with pytest.raises(OptionError, match=message):
        to_sql(stump(), **options)


@pytest.mark.parametrize(
    ("dialect", "tree", "message"),
    [
        ("duckdb", {"second": "A"}, "cannot tell the columns 'p_A' and 'p_a' apart. Rename the cl"),
        ("postgres", {"first": "类" * 21}, "longer than 63 bytes"),
        ("mysql", {"name": "a "}, "' ' is not allowed"),
        ("bigquery", {"name": "cost ($)"}, "Rename the column"),
        ("sqlite", {"categories": ("p\0", "q")}, "SQL text cannot hold"),
        ("duckdb", {"categories": ("1", 1)}, "one type"),
    ],
)
def test_what_an_engine_cannot_name_is_refused(dialect, tree, message):
    with pytest.raises(GaintreeError, match=message):
        to_sql(stump(**tree), dialect)


@pytest.mark.parametrize("algorithm", ["c4.5", "compact"])
@pytest.mark.parametrize(
    ("dialect", "classes", "names"),
    [
        ("bigquery", ("0.0", "1.0"), ["p_0_0", "p_1_0"]),
        ("bigquery", ("a.b", "a_b"), ["p_a_b_", "p_a_b"]),
        ("mysql", ("a ", "b.c"), ["p_a_", "p_b.c"]),
    ],
)
def test_outputs_get_names_that_the_engine_allows(algorithm, dialect, classes, names):
    query = sqlglot.parse_one(to_sql(stump("x", *classes, algorithm=algorithm), dialect), dialect)
    assert query.named_selects == ["prediction", *names]
    qualify(query, dialect=dialect)  # which fails if a step lacks a column that the next reads


@pytest.mark.parametrize(
    ("table", "name", "stored"),
    [
        ("data", "Age", {"AGE", "ID"}),
        ("data", "net pay", {"net pay", "ID"}),
        ('"DATA"', "Age", {"Age", "id"}),
    ],
)
def test_snowflake_columns_are_in_capitals_unless_the_table_is_quoted(table, name, stored):
    query = sqlglot.parse_one(to_sql(stump(name), "snowflake", table, ["id"]), "snowflake")
    assert {each.name for each in query.find_all(sqlglot.exp.Column) if each.table} == stored
    qualify(query, dialect="snowflake")


def test_snowflake_takes_a_query_of_over_a_megabyte():
    assert len(to_sql(full(255, n_features=9, n_classes=30), "snowflake")) > 2**20


@pytest.mark.parametrize("algorithm", ["c4.5", "compact"])
@pytest.mark.parametrize("name", ["inputs", "Leaves", "mixed", "ranked"])
def test_no_step_is_named_like_a_column(algorithm, name):
    for model, keep in ((stump(name, algorithm=algorithm), []), (stump(algorithm=algorithm), name)):
        query = sqlglot.parse_one(to_sql(model, "bigquery", keep=keep), "bigquery")
        assert name.lower() not in [step.alias for step in query.ctes]


@pytest.mark.parametrize("dialect", NOT_RUN)
def test_a_text_test_first_makes_text_of_the_column(dialect):
    query = sqlglot.parse_one(to_sql(stump(), dialect), dialect)
    stored = next(each for each in query.find_all(sqlglot.exp.Column) if each.table)
    assert stored.parent.is_type(*sqlglot.exp.DataType.TEXT_TYPES)


def test_postgres_tells_classes_apart_by_case():
    assert '"p_A"' in to_sql(stump(second="A"), "postgres")


def test_a_kept_column_cannot_share_an_output_name():
    with pytest.raises(GaintreeError, match="Leave it out of keep"):
        to_sql(stump(), keep=["Prediction"])


@pytest.mark.parametrize(
    ("dialect", "n_tests", "n_classes", "message"),
    [
        ("postgres", 1, 1700, "columns, and PostgreSQL allows 1,664"),
        ("bigquery", 255, 30, "BigQuery accepts 1,048,576. Grow a smaller tree"),
        ("tsql", 5000, 2, "names and constants"),
    ],
)
def test_a_tree_too_large_for_an_engine_is_refused(dialect, n_tests, n_classes, message):
    with pytest.raises(GaintreeError, match=message):
        to_sql(full(n_tests, n_features=min(n_tests, 9), n_classes=n_classes), dialect)
