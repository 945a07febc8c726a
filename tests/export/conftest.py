"""Databases to run exported queries in. `.ci/databases` starts the two that need a server."""

import os
import sqlite3
from contextlib import closing
from datetime import date, datetime, time, timedelta
from urllib.parse import unquote, urlsplit

import pytest

TYPES = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE PRECISION", date: "DATE", time: "TIME"}
TYPES |= {datetime: "TIMESTAMP", "instant": "TIMESTAMPTZ", timedelta: "INTERVAL"}
# Text is stored under a collation that ignores case, which the query must overrule.
OWN_TYPES = {
    "duckdb": {str: "TEXT COLLATE NOCASE.NOACCENT"},
    "sqlite": {str: "TEXT COLLATE NOCASE"},
    "postgres": {str: "TEXT COLLATE pg_temp.lenient"},
    "mysql": {
        str: "VARCHAR(200) CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci",
        time: "TIME(6)",
        datetime: "DATETIME(6)",
        "instant": "DATETIME(6)",
        timedelta: "BIGINT",
    },
}


class Database:
    def __init__(self, dialect, connection):
        self.dialect, self.connection = dialect, connection

    def run(self, sql):
        """Return the names and the rows of a statement's result, if it has one."""
        cursor = self.connection if self.dialect == "duckdb" else self.connection.cursor()
        cursor.execute(sql)
        names = [entry[0] for entry in cursor.description or ()]
        return names, list(cursor.fetchall()) if names else []

    def load(self, columns, table="data"):
        """Make a temporary table of the columns, and of `row` to number them."""
        columns = {"row": list(range(len(next(iter(columns.values()))))), **columns}
        fields = ", ".join(f"{self._quoted(n)} {self._type(v)}" for n, v in columns.items())
        if self.dialect == "postgres":
            table = f"pg_temp.{table}"
        self.run(f"DROP {'TEMPORARY' * (self.dialect == 'mysql')} TABLE IF EXISTS {table}")
        self.run(f"CREATE TEMPORARY TABLE {table} ({fields})")
        if self.dialect == "duckdb":  # whose executemany is slow
            pa = pytest.importorskip("pyarrow")
            self.connection.from_arrow(pa.table(columns)).insert_into(table)
            return
        marks = ", ".join(["?" if self.dialect == "sqlite" else "%s"] * len(columns))
        rows = [tuple(map(self._stored, row)) for row in zip(*columns.values(), strict=True)]
        self.connection.cursor().executemany(f"INSERT INTO {table} VALUES ({marks})", rows)

    def _quoted(self, name):
        mark = "`" if self.dialect == "mysql" else '"'
        return mark + name.replace(mark, mark * 2) + mark

    def _type(self, values):
        sample = next(value for value in values if value is not None)
        kind = "instant" if getattr(sample, "tzinfo", None) else type(sample)
        return (TYPES | OWN_TYPES[self.dialect])[kind]

    def _stored(self, value):
        if self.dialect == "postgres":
            return value
        if isinstance(value, timedelta):
            return value // timedelta(microseconds=1)
        if self.dialect == "sqlite" and isinstance(value, date | time):
            return value.isoformat()
        return None if value != value else value


def address(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} names no server; source .ci/databases to start one")
    return os.environ[variable]


def connect(dialect):
    if dialect == "sqlite":
        return sqlite3.connect(":memory:")
    if dialect == "duckdb":
        return pytest.importorskip("duckdb").connect(config={"threads": 1})
    if dialect == "postgres":
        url = address("GAINTREE_POSTGRES")
        connection = pytest.importorskip("psycopg").connect(url, autocommit=True)
        connection.execute("SET jit = off")
        connection.execute(
            "CREATE COLLATION pg_temp.lenient "
            "(provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
        )
        return connection
    url = urlsplit(address("GAINTREE_MYSQL"))
    return pytest.importorskip("pymysql").connect(
        host=url.hostname,
        port=url.port or 3306,
        user=url.username,
        password=unquote(url.password or ""),
        database=url.path[1:],
        autocommit=True,
        ssl_disabled=True,
    )


@pytest.fixture(scope="session", params=list(OWN_TYPES))
def database(request):
    with closing(connect(request.param)) as connection:
        yield Database(request.param, connection)
