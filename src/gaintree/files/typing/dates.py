"""Dates and times as people write them: 2026-01-31, 31/1/26, 31 Jan 2026 2:30, 2026年1月31日."""

import re
from collections.abc import Collection
from datetime import date, datetime
from typing import NamedTuple

import polars as pl

from gaintree.data.reading import century_around
from gaintree.data.schema import Kind
from gaintree.files.typing.ascii_forms import narrow, narrowed
from gaintree.files.typing.spelling import DATE_ORDERS, Readings
from gaintree.files.typing.text_column import Finding, TextColumn, blanked, mapped

DTYPES: dict[Kind, pl.DataType] = {
    "date": pl.Date(),
    "datetime": pl.Datetime("us"),
    "instant": pl.Datetime("us", "UTC"),
    "time": pl.Time(),
    "duration": pl.Duration("us"),
}
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, 9)
}
_YEAR, _MONTH, _DAY = r"(?P<year>\d{4})", r"(?P<month>\d\d?)", r"(?P<day>\d\d?)"
_ANY_YEAR, _NAME = r"(?P<year>\d{4}|\d\d)", r"(?P<month>[a-z]{3,9})\.?"
_NTH = rf"{_DAY}(?:st|nd|rd|th|\.)?"
_CERTAIN = [
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}(?P<mark>[-/.]) ?{_MONTH}(?P=mark) ?{_DAY}\.?",
        rf"{_YEAR} ?[年년] ?{_MONTH} ?[月월](?: ?{_DAY} ?[日号일]?)?",
        rf"{_NTH}[-/ ]?{_NAME},?[-/ ]?{_ANY_YEAR}",
        rf"{_NAME}[-/ ]{_NTH}(?:, ?|[-/ ]){_ANY_YEAR}",
        rf"{_YEAR}[-/ ]{_NAME}[-/ ]{_DAY}",
        rf"{_NAME}[- ]{_YEAR}",
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    )
]
# Without the lookahead, version 1.2.10 would be a date.
_EITHER_ORDER = re.compile(
    rf"(?=.*/|.*\d{{4}}|.{{8}}){_DAY}(?P<mark>[-/.]) ?{_MONTH}(?P=mark) ?{_ANY_YEAR}"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? | ?(?:星期|周).$")
_CLOCK = (
    r"(?i)^(?:(?P<day>.*?)(?:T|,? +(?:at )?|[日号]))??(?P<half_before>上午|下午)? ?"
    r"(?P<hour>[0-9]{1,2})[:时点](?P<minute>[0-9]{2})分?"
    r"(?::?(?P<second>[0-9]{2}(?:[.,][0-9]+)?)秒?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>Z|UTC|GMT|(?:UTC|GMT)?[+-][0-9]{2}(?::?[0-9]{2})?)?$"
)
_DURATIONS = (
    # As pandas and Python print one, where only the days have a sign, or as a spreadsheet does.
    r"^(?:(?P<days>-?[0-9]+) days?,? ?\+?|(?P<minus>-))?"
    r"(?:(?P<hours>[0-9]+):(?P<minutes>[0-5][0-9])(?::(?P<seconds>[0-5][0-9](?:\.[0-9]+)?))?)?$",
    r"^(?P<minus>-)?P(?:(?P<days>-?[0-9]+)D)?"
    r"(?:T(?:(?P<hours>[0-9]+)H)?(?:(?P<minutes>[0-9]+)M)?(?:(?P<seconds>[0-9]+(?:\.[0-9]+)?)S)?)?$",
)
_ISO_FORMATS = {
    r"\d{4}-\d\d-\d\d": "%Y-%m-%d",
    r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d": "%Y-%m-%d %H:%M:%S",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d": "%Y-%m-%dT%H:%M:%S",
    r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d+": "%Y-%m-%d %H:%M:%S%.f",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+": "%Y-%m-%dT%H:%M:%S%.f",
}
POSIX_FIRST_YEAR = 1969
_EPOCH = date(1970, 1, 1).toordinal()
_MINUTE = 60_000_000
_DAY_LENGTH = 24 * 60 * _MINUTE


class _Parts(NamedTuple):
    """Cells taken apart, in microseconds: the day under each order, the clock and the zone."""

    days: tuple[pl.Series, pl.Series]
    clock: pl.Series
    offset: pl.Series
    has_day: pl.Series


class _Date(NamedTuple):
    """A date's fields as they are written, taking the day to come first if either may."""

    year: str
    month: str
    day: str
    may_swap: bool

    def days(self, first_year: int) -> tuple[int | None, int | None]:
        """Return microseconds since 1970, read day first and month first."""
        year = int(self.year)
        if len(self.year) == 2:
            year = first_year + (year - first_year) % 100
        day = _day(year, self.month, self.day)
        return day, _day(year, self.day, self.month) if self.may_swap else day


def _date(text: str) -> _Date | None:
    text = _WEEKDAY.sub("", " ".join(text.lower().split()))
    if parts := _EITHER_ORDER.fullmatch(text):
        return _Date(parts["year"], parts["month"], parts["day"], True)
    for pattern in _CERTAIN:
        if parts := pattern.fullmatch(text):
            return _Date(parts["year"], parts["month"], parts.groupdict().get("day") or "1", False)
    return None


def _is_date(text: str) -> bool:
    found = _date(text)
    return found is not None and found.days(POSIX_FIRST_YEAR) != (None, None)


def _first_year(years: Collection[int]) -> int:
    """Return the start of a century in which two-digit years lie close together, and near 2000.

    >>> _first_year({55, 68, 70}), _first_year({70, 21, 24})
    (1913, 1948)
    """
    ordered = sorted(years)
    gap_before = {year: (year - ordered[at - 1]) % 100 or 100 for at, year in enumerate(ordered)}
    start = min(ordered, key=lambda year: (year - POSIX_FIRST_YEAR) % 100)
    if 2 * gap_before[start] < max(gap_before.values()):
        start = max(gap_before, key=gap_before.__getitem__)
    span = 100 - gap_before[start]
    first = start + (2000 if start + span / 2 < 50 else 1900)
    return century_around(first, first + span)


def _day(year: int, month: str, day: str) -> int | None:
    try:
        found = date(year, _MONTHS.get(month) or int(month), int(day))
    except ValueError:
        return None
    return (found.toordinal() - _EPOCH) * _DAY_LENGTH


def is_moment(text: str) -> bool:
    """Say whether one trimmed text is a date, a time, or both.

    >>> [is_moment(text) for text in ["2026年1月31日", "3/4/26 9:05 pm", "17:30", "1.2.10"]]
    [True, True, True, False]
    """
    if len(text) > 60 or not re.search(r"\d", text):
        return False
    text = narrow(text)
    if parts := re.match(_CLOCK, text):
        return not parts["day"] or _is_date(parts["day"])
    return _is_date(text)


def read_moments(
    column: TextColumn, kind: Kind | None = None, first_year: int | None = None
) -> Readings:
    """Return the cells as values of a temporal kind, by default the simplest that holds them.

    Two-digit years count from `first_year`, which by default is chosen to suit them.
    """
    if kind in (None, "date", "datetime") and (stamps := _read_iso(column)) is not None:
        is_day = kind == "date" or (not kind and _at_midnight(stamps.to_physical()))
        values = stamps.cast(pl.Date) if is_day else stamps
        return Readings(DATE_ORDERS, values, values, is_complete=True)
    if kind == "duration":
        values = _read_durations(narrowed(column.tidy()))
        return Readings(DATE_ORDERS, values, values)
    parts = _take_apart(column, first_year)
    kind = kind or _simplest_kind(parts)
    if kind == "time":
        values = (blanked(parts.clock, parts.has_day) * 1000).cast(pl.Time)
        return Readings(DATE_ORDERS, values, values)
    shift = parts.clock - parts.offset.fill_null(0) if kind == "instant" else parts.clock
    first, second = ((day + shift).cast(pl.Datetime("us")).cast(DTYPES[kind]) for day in parts.days)
    remarks = {Finding.NO_ZONE: parts.offset.is_null()} if kind == "instant" else {}
    return Readings(DATE_ORDERS, first, second, remarks=remarks)


def _read_iso(column: TextColumn) -> pl.Series | None:
    """Return the cells as datetimes if all have one ISO form, which Polars reads fast."""
    for pattern, form in _ISO_FORMATS.items():
        if column.sample and re.fullmatch(pattern, column.sample[0]) and not column.options.missing:
            stamps = column.cells.str.to_datetime(form, time_unit="us", strict=False, cache=False)
            # Polars would take 26-01-02 for the year 26.
            stamps = blanked(stamps, stamps < datetime(1000, 1, 1))
            return None if column.unread(stamps) else stamps
    return None


def _read_durations(cells: pl.Series) -> pl.Series:
    """Read lengths of time such as 30:15:00, 1 days 06:15:00 and P1DT6H15M."""
    units = {"days": _DAY_LENGTH, "hours": 60 * _MINUTE, "minutes": _MINUTE, "seconds": 1_000_000}
    total = pl.sum_horizontal(pl.col(name).cast(pl.Float64) * size for name, size in units.items())
    signed = pl.when(pl.col("minus").is_null()).then(total).otherwise(-total)
    length = pl.when(pl.any_horizontal(pl.col(list(units)).is_not_null())).then(signed)
    printed, iso = (
        cells.str.extract_groups(form).struct.unnest().select(length).to_series()
        for form in _DURATIONS
    )
    return printed.fill_null(iso).round().cast(pl.Int64, strict=False).cast(DTYPES["duration"])


def _settle_century(column: TextColumn, dates: Collection[_Date]) -> int:
    """Choose and record the century of two-digit years, with a notice if it is not the usual."""
    years = {int(each.year) for each in dates if len(each.year) == 2}
    if not years:
        return POSIX_FIRST_YEAR
    first = column.reading.first_year = _first_year(years)
    usual = range(POSIX_FIRST_YEAR, POSIX_FIRST_YEAR + 100)
    if any(first + (year - first) % 100 not in usual for year in years):
        filled = column.where(column.tidy().is_not_null())
        filled.note(Finding.CENTURY, f", from {first} to {first + 99}")
    return first


def _take_apart(column: TextColumn, first_year: int | None) -> _Parts:
    cells = narrowed(column.tidy())
    distinct = cells.drop_nulls().unique()
    hour, minute = pl.col("hour").cast(pl.Int64), pl.col("minute").cast(pl.Int64)
    second = (
        pl.col("second")
        .str.replace(",", ".")
        .str.head(len("59.999999"))
        .cast(pl.Float64)
        .fill_null(0)
    )
    half = pl.coalesce("half", "half_before").str.to_lowercase()
    hour = (
        pl.when(half.is_null() | (hour > 12))
        .then(hour)
        .otherwise(hour % 12 + 12 * half.is_in(["p", "下午"]))
    )
    clock = (hour * 60 + minute) * _MINUTE + (second * 1e6).round().cast(pl.Int64)
    zone = pl.col("zone").str.replace_all("[^0-9]", "").str.pad_end(4, "0").cast(pl.Int64)
    zone_sign = pl.when(pl.col("zone").str.contains("-")).then(-1).otherwise(1)
    has_clock, is_valid = minute.is_not_null(), (hour < 24) & (minute < 60) & (second < 60)
    parts = (
        distinct.str.extract_groups(_CLOCK)
        .struct.unnest()
        .select(
            day=pl.when(has_clock).then("day").otherwise(distinct),
            clock=pl.when(~has_clock).then(0).when(is_valid).then(clock),
            offset=zone_sign * (zone // 100 * 60 + zone % 100) * _MINUTE,
        )
    )
    dates = {text: found for text in parts["day"].drop_nulls().unique() if (found := _date(text))}
    first_year = first_year or _settle_century(column, dates.values())
    days = {text: found.days(first_year) for text, found in dates.items()}
    parts = parts.with_columns(
        text=distinct,
        has_day=pl.col("day").is_not_null(),
        first=mapped(parts["day"], {text: both[0] for text, both in days.items()}, pl.Int64),
        second=mapped(parts["day"], {text: both[1] for text, both in days.items()}, pl.Int64),
    )
    parts = cells.to_frame("text").join(parts, on="text", how="left", maintain_order="left")
    return _Parts((parts["first"], parts["second"]), *parts.select("clock", "offset", "has_day"))


def _simplest_kind(parts: _Parts) -> Kind:
    if 2 * parts.has_day.sum() < parts.has_day.count():
        return "time"
    if parts.offset.count():
        return "instant"
    return "date" if _at_midnight(parts.clock.filter(parts.has_day)) else "datetime"


def _at_midnight(microseconds: pl.Series) -> bool:
    return bool((microseconds % _DAY_LENGTH == 0).all())
