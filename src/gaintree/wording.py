"""Names, values, counts and shares as they are shown to a reader."""

import math
import re
import shlex
import unicodedata
from collections.abc import Iterable

from gaintree.i18n import tr, tr_count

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


def id_tag(node_id: int) -> str:
    """Return a node's id as views put it before the node's words."""
    return f"[{node_id}] "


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
    return tr("1 row") if count == "1" else tr("{count} rows", count=count)


def leaves_text(count: int) -> str:
    return tr_count("{n} leaf", "{n} leaves", count)


def series(parts: Iterable[str]) -> str:
    """Return phrases with the language's comma between them."""
    return tr(", ").join(parts)


def name_list(names: Iterable[str]) -> str:
    """Return names in a row. Chinese has a comma for lists, apart from the one for phrases."""
    first, *others = [*names] or [""]
    return first + "".join(tr(", {name}", name=name) for name in others)


def shell_word(text: str) -> str:
    """Return text to type in a command. A word in any script needs no quotes, which cmd would keep.

    >>> print(shell_word("编号"), shell_word("row id"))
    编号 'row id'
    """
    return text if re.fullmatch(r"[\w=,.-]+", text) else shlex.quote(text)


def labelled(name: str, value: str) -> str:
    return tr("{name}: {value}", name=name, value=value)


def figure(number: float) -> str:
    """Return a score to four decimals.

    >>> figure(0.24675), figure(-1e-17), figure(-0.5)
    ('0.2467', '0.0000', '−0.5000')
    """
    return f"{round(number, 4) + 0.0:.4f}".replace("-", "−")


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


def aligned_percent(rate: float) -> str:
    """Return a percentage with one decimal, so that the points line up."""
    text = percent(rate)
    return text if "." in text else text.replace("%", ".0%")


def amount_text(number: float, scale: float, unit: str = "") -> str:
    """Return a value of a quantity in its unit, with digits down to a hundredth of `scale`.

    >>> amount_text(-1234.56, 800, "$"), amount_text(0.1234, 0.2, "%"), amount_text(1e9 + 0.5, 1)
    ('-$1,235', '12.3%', '1,000,000,000.50')
    >>> amount_text(1.2345e-9, 1e-9), amount_text(2.5, 0, "kg")
    ('1.23e-09', '2.5 kg')
    """
    if unit == "%":
        return f"{_digits(100 * number, 100 * scale, is_money=False)}%"
    if unit and unicodedata.category(unit[-1]) == "Sc":
        digits = _digits(number, scale, is_money=True)
        return f"-{unit}{digits[1:]}" if digits.startswith("-") else f"{unit}{digits}"
    return f"{_digits(number, scale, is_money=False)} {printable(unit)}".rstrip()


def _digits(number: float, scale: float, is_money: bool) -> str:
    if not (0 < scale < math.inf and number):
        return f"{number:z,.15g}"
    size = math.floor(math.log10(abs(number)))
    decimals = min(2 - math.floor(math.log10(scale)), 15 - size)
    if size >= 15 or (decimals > 7 and size < -4):
        return f"{number:.{max(size + decimals, 2)}e}"
    return f"{number:z,.{2 if is_money and decimals == 1 else max(decimals, 0)}f}"
