"""Telling the columns that only name a row from those that describe it."""

import re

import numpy as np

from gaintree.arrays import Floats
from gaintree.data.column import Column
from gaintree.data.stumbles import TEXTBOOK_ROWS
from gaintree.data.table import Table
from gaintree.errors import DataError, holding_notices, listed, notify
from gaintree.i18n import tr, tr_count
from gaintree.wording import printable, shell_word

# Distinct values per row: a few repeats do not make a customer number a measurement.
NEARLY_ALL = 0.9
# With fewer rows, an ordinary text column can be distinct by chance.
_LEAST_ROWS, _LEAST_ROWS_IF_NAMED = 10, 4

_BLANK = re.compile(r"|column_\d+|unnamed: ?\d+|__(index_level_|unnamed__)\d+_*", re.IGNORECASE)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\s_.\-/()]+")
_ID_HEADER = re.compile(
    r"""
    (.*\ )?(id|ids|uid|guid|uuid|pk|key|no|nr|nbr|num|number|numero|número|nummer)
    | (.*\ )?(ref|serial|identifier)
    | (id|n[°º]|№)(\ .*)? | .*\#
    | (row\ ?)?(index|idx|names?)? | row(num|no) | obs | record | seq | sn
    | (account|case|client|cust|customer|emp|employee|item|loan|member|order|passenger|patient
      |person|product|record|row|sample|student|subject|ticket|transaction|user)(id|no|nr|num)
    | .*[^\x00-\x7f]id | .*(编号|序号|編號|序號|番号|号码|號碼)
    | .*(学号|工号|单号|账号|帐号|卡号|证号|户号|水号|行号)
    """,
    re.VERBOSE,
)
_DECIMAL, _ROWS_SAMPLED = re.compile(r"\s*-?\d+\.\d+\s*"), 200
_CODE_HEADER = re.compile(r"\b(zip|postal|plz|fips)\b|(code|phone|码|碼|邮编)s?$")


def is_blank(heading: str) -> bool:
    return bool(_BLANK.fullmatch(heading.strip()))


def _words(heading: str) -> str:
    return _WORD_BREAK.sub(" ", heading).strip().lower()


def names_a_code(heading: str) -> bool:
    """Say whether a heading shows that its column's digits are no amount."""
    words = _words(heading)
    return bool(_ID_HEADER.fullmatch(words) or _CODE_HEADER.search(words))


def is_identifier(column: Column, frequencies: Floats | None, header: list[str]) -> bool:
    """Say whether a column is text that is distinct in nearly every row, or a row number."""
    words = _words(column.name)
    is_named = is_blank(column.name) or bool(words and _ID_HEADER.fullmatch(words))
    if column.kind != "category" and not (column.kind == "number" and is_named):
        return False
    known = ~column.missing()
    n_known = int(np.count_nonzero(known))
    if n_known < max(_LEAST_ROWS_IF_NAMED if is_named else _LEAST_ROWS, len(known) / 2):
        return False
    enough = NEARLY_ALL * max(n_known, 0 if frequencies is None else frequencies[known].sum())
    if column.kind == "category":
        may_be = len(column.categories) >= enough
        return bool(may_be and np.count_nonzero(np.bincount(column.values[known])) >= enough)
    numbers = np.unique(column.values[known])
    if len(numbers) < enough or not (np.isfinite(numbers) & (np.floor(numbers) == numbers)).all():
        return False
    # Where no column has a heading, a blank one says nothing; only counting 1, 2, 3 does.
    has_no_headings = is_blank(column.name) and all(map(is_blank, header))
    return not has_no_headings or float(numbers[-1]) - float(numbers[0]) + 1 == n_known


def check_default_target(table: Table, name: str) -> None:
    """Refuse to predict an identifier merely because it is the last column."""
    with holding_notices():
        column = table.column(name)
    if is_identifier(column, None, table.names):
        raise identifier_as_target(name)


def identifier_as_target(name: str) -> DataError:
    return DataError(
        f"The last column, {name!r}, looks like an identifier: nearly every row has its "
        "own value. Name the column to predict with --target, or target= in Python."
    )


def way_to_include(name: str) -> str:
    return tr("To use one anyway, give --include COL, or include=[{name!r}] in Python.", name=name)


def report_identifiers(columns: list[Column], n_features: int) -> None:
    """Say that these columns are left out, or refuse a table that has no other feature."""
    first, names = columns[0], listed(column.name for column in columns)
    way_out = way_to_include(first.name)
    if first.kind == "number" and len(first.values) <= TEXTBOOK_ROWS:
        way_out = tr(
            "To give it a branch for each value, as textbooks do, add --include {flag} "
            "--categorical {flag}, or include=[{name!r}], categorical=[{name!r}] in Python.",
            flag=shell_word(printable(first.name)),
            name=first.name,
        )
    if len(columns) == n_features:
        raise DataError(
            tr_count(
                "There is nothing to learn from but {names}, which looks like an identifier. "
                "{way_out}",
                "There is nothing to learn from but {names}, which look like identifiers. "
                "{way_out}",
                len(columns),
                names=names,
                way_out=way_out,
            )
        )
    notify(
        tr_count(
            "Left out {names}, which looks like an identifier: nearly every row has its own value. "
            "{way_out}",
            "Left out {names}, which look like identifiers: nearly every row has its own value. "
            "{way_out}",
            len(columns),
            names=names,
            way_out=way_out,
        )
    )


def report_numbers_as_text(column: Column) -> None:
    """Say so if a column only looks like an identifier because its amounts are held as text."""
    sample = column.categories[:_ROWS_SAMPLED]
    n_amounts = sum(isinstance(each, str) and bool(_DECIMAL.fullmatch(each)) for each in sample)
    if 2 * n_amounts > len(sample) and not names_a_code(column.name):
        notify(
            f"Column {column.name!r} holds amounts as text, perhaps because some cells are blank. "
            "Convert it to numbers, or give the file's path, which gaintree reads itself."
        )
