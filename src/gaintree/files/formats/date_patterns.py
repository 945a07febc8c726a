"""The Java patterns, such as yy-MM-dd, with which ARFF declares how its dates are written."""

import re

import polars as pl

from gaintree.data.schema import Spelling

_FIELDS = re.compile(r"(y+|M+|d+)\W*(y+|M+|d+)\W*(y+|M+|d+)")
_USUAL = re.compile(r"yyyy\W+M+\W+d+|(?:d+\W+M+|M+\W+d+)\W+y+")
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


def date_order(pattern: str) -> Spelling | None:
    """Return whether the day or the month comes first, if either does."""
    start = pattern[:1]
    return "day-first" if start == "d" else "month-first" if start == "M" else None


def unambiguous(dates: pl.Expr, pattern: str) -> pl.Expr | None:
    """Rewrite dates as 2 Jan 20, or return None if `date_order` is enough to read them."""
    fields = _FIELDS.match(pattern)
    if not fields or _USUAL.match(pattern) or len({each[0] for each in fields.groups()}) < 3:
        return None
    groups = (rf"(?P<{each[0]}>{_field(each)})" for each in fields.groups())
    parts = dates.str.extract_groups("^" + r"\W*".join(groups) + "T?(?P<clock>.*)$").struct
    names = {str(number): name for number, name in enumerate(_MONTHS, 1)}
    month = parts["M"].str.strip_chars_start("0").replace(names)
    clock = parts["clock"].str.replace(r"^ ?(\d\d)(\d\d)(\d\d)?$", "$1:$2:$3").str.strip_chars(": ")
    rewritten = pl.concat_str(parts["d"], month, parts["y"], clock, separator=" ")
    return pl.when(month.is_null()).then(dates).otherwise(rewritten)


def _field(letters: str) -> str:
    if letters.startswith("y"):
        return r"\d\d" if len(letters) == 2 else r"\d{4}"
    return r"\pL+" if len(letters) > 2 else r"\d\d?"
