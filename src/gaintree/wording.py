"""Names, values, counts and shares as they are shown to a reader."""

import re

_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(value: object) -> str:
    """Return a name or value as text that cannot break a line or steer a terminal."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), str(value))


def value_text(value: object, in_list: bool = False) -> str:
    """Return a category or class, in quotation marks only where it would be unclear without."""
    text = printable(value)
    is_unclear = not text or text != text.strip() or (in_list and "," in text)
    return f"“{text}”" if is_unclear else text


def count_text(weight: float) -> str:
    """Return a weight, with decimals only if it holds fractions of rows.

    >>> count_text(1200.0), count_text(2.3333), count_text(0.001)
    ('1,200', '2.33', '0.001')
    """
    if 0 < weight < 0.01:
        return f"{weight:.1g}"
    return f"{weight:,.{2 if weight < 100 else 1}f}".rstrip("0").rstrip(".")


def rows_text(weight: float) -> str:
    count = count_text(weight)
    return "1 row" if count == "1" else f"{count} rows"


def percent(share: float) -> str:
    """Return a share as a percentage that is never rounded to none or all.

    >>> percent(0.6), percent(2 / 3), percent(0.99999)
    ('60%', '66.7%', '>99.9%')
    """
    if 1e-12 < share < 0.0005:
        return "<0.1%"
    if 1e-12 < 1 - share <= 0.0005:
        return ">99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"
