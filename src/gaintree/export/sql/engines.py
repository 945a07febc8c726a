"""What differs between database engines and SQLGlot cannot know: exact comparisons, and limits."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from gaintree.data.schema import Kind

_NAN_AS_NULL = "NULLIF(CAST({0} AS DOUBLE), CAST('NaN' AS DOUBLE))"
_HOURS_TO_SECONDS = "INTERVAL '{0}' HOUR TO SECOND"


@dataclass(frozen=True)
class Engine:
    """One dialect. Its templates are SQL in which `{0}` stands for a column or a constant."""

    title: str
    text: str
    """Reads a column as text that equals only the very same characters."""
    number: str
    """Reads a column as a double, with NULL for NaN."""
    moments: Mapping[Kind, str]
    """Makes a constant of ISO 8601 text. Without an entry, a duration is microseconds."""
    readers: Mapping[Kind, str] = field(default_factory=lambda: {"date": "CAST({0} AS DATE)"})
    """Reads a temporal column that cannot be compared as it is."""
    boolean: str = "{0}"
    """Reads a column of booleans."""
    double: str = "{0}"
    """Makes a double of a number with an exponent."""
    result: str = "{0}"
    """Makes a double of arithmetic on such numbers."""
    greatest: str = "GREATEST({0})"
    greatest_item: str = "{0}"
    text_end: str = ""
    """What `text` appends, to engines that ignore trailing spaces."""
    has_booleans: bool = True
    has_offsets: bool = True
    """Whether an instant's constant names its time zone."""
    has_nanoseconds: bool = False
    """Whether a column may hold times finer than the microseconds that a tree compares."""
    misreads_decimals: bool = False
    generates_code: bool = False
    """Whether it compiles a query to Java, which gives up on a long expression."""
    fence: str = ""
    """Ends a subquery so that the planner does not paste its expressions into every use."""
    has_lists: bool = False
    """Whether `[a, b, c][i]` picks a constant, counting from 1."""
    most_nesting: int = 8
    """Levels of CASE to use. SQL Server allows ten."""
    most_columns: int | None = None
    most_bytes: int | None = None
    most_operands: int | None = None
    """Names and constants in an expression, of which a whole SELECT list counts as one."""
    longest_name: int | None = None
    name_unit: Literal["characters", "bytes"] = "characters"
    not_in_names: str = "\0"
    """A regular expression."""
    names_fold: Literal["never", "ascii", "always"] = "always"
    """In which letters quoted names ignore case."""
    capitalises_names: bool = False
    """Whether it stores in capitals a name that was created without quotation marks."""


def _casts(**types: str) -> dict[Kind, str]:
    kinds: tuple[Kind, ...] = ("date", "time", "datetime", "instant", "duration")
    types = {"date": "DATE", "time": "TIME", **types}
    return {kind: f"CAST('{{0}}' AS {types[kind]})" for kind in kinds if kind in types}


def _sqlite_fraction(start: int) -> str:
    # SQLite's own functions round to milliseconds.
    return f"SUBSTR(PRINTF('%.6f', CAST('0' || SUBSTR({{0}}, {start}, 7) AS REAL)), 2)"


_SQLITE_MOMENT = (
    f"DATETIME(SUBSTR({{0}}, 1, 19) || LTRIM(SUBSTR({{0}}, 20), '.0123456789')) || "
    f"{_sqlite_fraction(20)}"
)

ENGINES = {
    "duckdb": Engine(
        "DuckDB",
        has_lists=True,
        has_nanoseconds=True,
        text='CAST({0} AS TEXT) COLLATE "binary"',
        number=_NAN_AS_NULL,
        moments=_casts(datetime="TIMESTAMP", instant="TIMESTAMPTZ", duration="INTERVAL"),
        names_fold="ascii",
    ),
    "sqlite": Engine(
        "SQLite",
        text="CAST({0} AS TEXT) COLLATE BINARY",
        # A CSV import leaves blanks and NA as text, which would be cast to 0.
        number="CASE WHEN CAST({0} AS NUMERIC) = {0} THEN CAST({0} AS REAL) END",
        boolean="CASE LOWER(TRIM({0})) WHEN 'true' THEN 1 WHEN '1' THEN 1 "
        "WHEN 'false' THEN 0 WHEN '0' THEN 0 ELSE {0} END",
        moments={"date": "'{0}'", "time": "'{0}'", "datetime": "'{0}'", "instant": "'{0}'"},
        readers={
            "date": "DATE(SUBSTR({0}, 1, 10))",
            "time": f"TIME(SUBSTR({{0}}, 1, 8)) || {_sqlite_fraction(9)}",
            "datetime": _SQLITE_MOMENT,
            "instant": _SQLITE_MOMENT,
        },
        greatest="MAX({0})",
        has_booleans=False,
        has_offsets=False,
        misreads_decimals=True,
        fence="LIMIT -1 OFFSET 0",
        most_nesting=4,  # before 3.46 the parser's stack holds 100 symbols; a level takes up to 15
        most_columns=2000,
        most_bytes=10**9,
        names_fold="ascii",
    ),
    "postgres": Engine(
        "PostgreSQL",
        text='CAST({0} AS TEXT) COLLATE "C"',
        number="NULLIF(CAST({0} AS DOUBLE PRECISION), 'NaN')",
        moments=_casts(datetime="TIMESTAMP", instant="TIMESTAMPTZ", duration="INTERVAL"),
        # Constants are exact decimals here, and one too small for a double is an error.
        result="CAST(ROUND({0}, 300) AS DOUBLE PRECISION)",
        fence="OFFSET 0",
        most_columns=1664,
        most_bytes=2**30 - 1,
        longest_name=63,
        name_unit="bytes",
        names_fold="never",
    ),
    "mysql": Engine(
        "MySQL",
        # The inner cast converts to the connection's character set, which the constants are in.
        text="CAST(CAST({0} AS CHAR) AS BINARY)",
        number="CAST({0} AS DOUBLE)",
        moments=_casts(time="TIME(6)", datetime="DATETIME(6)", instant="DATETIME(6)"),
        has_offsets=False,
        fence="LIMIT 18446744073709551615",
        most_columns=4096,
        most_bytes=2**24,  # MariaDB's default max_allowed_packet
        longest_name=64,
        not_in_names="[\0\U00010000-\U0010ffff]|^\\s|\\s$",
    ),
    "bigquery": Engine(
        "BigQuery",
        text="COLLATE(CAST({0} AS STRING), '')",
        number="IF(IS_NAN(CAST({0} AS FLOAT64)), NULL, CAST({0} AS FLOAT64))",
        moments=_casts(datetime="DATETIME", instant="TIMESTAMP") | {"duration": _HOURS_TO_SECONDS},
        most_columns=10_000,
        most_bytes=2**20,
        longest_name=300,
        not_in_names=r'[\0!"$()*,./;?@\[\\\]^`{}~]',
    ),
    "snowflake": Engine(
        "Snowflake",
        has_nanoseconds=True,
        text="COLLATE(CAST({0} AS VARCHAR), 'utf8')",
        number=_NAN_AS_NULL,
        moments=_casts(datetime="TIMESTAMP_NTZ", instant="TIMESTAMP_TZ"),
        double="'{0}'::DOUBLE",  # even with an exponent, a bare constant is fixed-point
        longest_name=255,
        capitalises_names=True,
        names_fold="never",
    ),
    "spark": Engine(
        "Spark",
        generates_code=True,
        # Bytes shed a collation, and also run on releases that have none.
        text="CAST(CAST(CAST({0} AS STRING) AS BINARY) AS STRING)",
        number=_NAN_AS_NULL,
        moments=_casts(datetime="TIMESTAMP_NTZ", instant="TIMESTAMP")
        | {"time": "CAST('1970-01-01 {0}' AS TIMESTAMP_NTZ)", "duration": _HOURS_TO_SECONDS},
        readers={
            "date": "CAST({0} AS DATE)",
            "time": "CAST(CONCAT('1970-01-01 ', CAST({0} AS STRING)) AS TIMESTAMP_NTZ)",
        },
    ),
    "tsql": Engine(
        "SQL Server",
        has_nanoseconds=True,
        text="(CAST({0} AS NVARCHAR(MAX)) + N'|') COLLATE Latin1_General_100_BIN2",
        number="CAST({0} AS FLOAT)",
        moments=_casts(datetime="DATETIME2", instant="DATETIMEOFFSET"),
        greatest="(SELECT MAX(merit) FROM (VALUES {0}) AS merits (merit))",  # GREATEST needs 2022
        greatest_item="({0})",
        text_end="|",
        has_booleans=False,
        most_columns=4096,
        most_bytes=2**27,
        most_operands=65_535,
        longest_name=128,
    ),
}
