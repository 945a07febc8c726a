"""The names of the SQL dialects. The command line reads them, so this imports nothing heavy."""

import re

from gaintree.errors import OptionError, suggestion

DIALECTS = ("duckdb", "sqlite", "postgres", "mysql", "bigquery", "snowflake", "spark", "tsql")

_ALIASES = {
    "duck": "duckdb",
    "sqlite3": "sqlite",
    "postgresql": "postgres",
    "pg": "postgres",
    "pgsql": "postgres",
    "psql": "postgres",
    "mariadb": "mysql",
    "bq": "bigquery",
    "googlesql": "bigquery",
    "sparksql": "spark",
    "pyspark": "spark",
    "databricks": "spark",
    "sqlserver": "tsql",
    "mssql": "tsql",
    "mssqlserver": "tsql",
    "transactsql": "tsql",
    "azuresql": "tsql",
}


def dialect_named(name: str) -> str:
    """Return the member of DIALECTS that a name stands for.

    >>> dialect_named("PostgreSQL"), dialect_named("SQL Server")
    ('postgres', 'tsql')
    """
    plain = re.sub(r"[\s_-]", "", str(name).casefold())
    if (dialect := _ALIASES.get(plain, plain)) not in DIALECTS:
        raise OptionError(
            f"There is no SQL dialect {name!r}. {suggestion(name, DIALECTS, 'dialects')}"
        )
    return dialect
