"""Dates and times as the numbers that a tree compares, and back."""

from datetime import UTC, date, datetime, time, timedelta

from gaintree.data.schema import Kind

Temporal = date | time | timedelta

DAY = 86_400_000_000
"""In microseconds."""

_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)


def to_number(value: Temporal) -> tuple[Kind, int]:
    """Return a value's kind and its microseconds; a date counts as its midnight."""
    if isinstance(value, timedelta):
        return "duration", value // _MICROSECOND
    if isinstance(value, time):
        return "time", (datetime.combine(_EPOCH, value, None) - _EPOCH) // _MICROSECOND
    if not isinstance(value, datetime):
        return "datetime", (value - _EPOCH.date()).days * DAY
    if value.tzinfo:
        return "instant", (value - _EPOCH.replace(tzinfo=UTC)) // _MICROSECOND
    return "datetime", (value - _EPOCH) // _MICROSECOND


def from_number(kind: Kind, number: float) -> Temporal:
    """Return the date, time or duration that a feature's number stands for."""
    if kind == "date":
        return _EPOCH.date() + timedelta(days=number)
    span = timedelta(microseconds=int(number))
    if kind == "duration":
        return span
    # A double rounds the calendar's last microsecond up, out of the calendar.
    moment = datetime.max if span == datetime.max - _EPOCH + _MICROSECOND else _EPOCH + span
    if kind == "time":
        return moment.time()
    return moment.replace(tzinfo=UTC) if kind == "instant" else moment


def are_in_calendar(lowest: int, highest: int) -> bool:
    return to_number(datetime.min)[1] <= lowest and highest <= to_number(datetime.max)[1]


def parse_iso(kind: Kind, text: str) -> Temporal | None:
    """Return the value that ISO 8601 text stands for, or None."""
    try:
        return time.fromisoformat(text) if kind == "time" else datetime.fromisoformat(text)
    except ValueError:
        return None
