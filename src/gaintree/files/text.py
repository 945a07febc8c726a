"""What counts as space, as missing, and as the same word spelt another way."""

import unicodedata

import polars as pl

SPACES = " \t\n\r\v\f\0\x1a\xa0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
MISSING_MARKERS = frozenset(
    {"", "?", "？", "NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "#N/A", "<NA>", "\\N"}
    | {"NaN", "nan", "NAN", "NaT", "NULL", "Null", "null", "(null)"}
)
SHEET_ERRORS = frozenset(
    {"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"}
)
PLACEHOLDERS = frozenset(
    {"-", "--", "---", "–", "—", ".", "..", "...", "/", "*", "none", "nil", "missing", "unknown"}
    | {"not available", "tbd", "无", "未知", "缺失"}
    | {text.lower() for text in MISSING_MARKERS | SHEET_ERRORS}
)
"""In lower case, what people type for want of a value. It says nothing about a column's type."""

_NARROW = {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}
_NARROW |= {"−": "-", "–": "-", "’": "'", "。": "."} | dict.fromkeys("\xa0\u2009\u202f\u3000", " ")
_NARROW_TABLE = str.maketrans(_NARROW)


def trimmed(text: str) -> str:
    """Return text without surrounding space, and with its accents composed."""
    return unicodedata.normalize("NFC", text.strip(SPACES))


def loose(text: str) -> str:
    """Return text without the differences that typing makes, apart from letter case."""
    return " ".join(unicodedata.normalize("NFKC", text.strip(SPACES)).split())


def folded(text: str) -> str:
    """Return a key shared by texts that differ only in case, spacing, form or a final stop.

    >>> folded("Ｐart  Time.") == folded("part time")
    True
    """
    key = loose(text).casefold()
    return key.rstrip(".。").replace(" ", "") or key


def narrow(text: str) -> str:
    """Return text with full-width digits and typographic signs in their ASCII forms.

    Unicode normalisation would do too much here: it turns 10² into 102.
    """
    return text.translate(_NARROW_TABLE)


def narrowed(cells: pl.Series) -> pl.Series:
    """Apply `narrow` to a column."""
    return cells.str.replace_many(_NARROW) if cells.str.contains(r"[^\x00-\x7f]").any() else cells
