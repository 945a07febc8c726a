"""What counts as missing in a file, and the ASCII forms of its digits and signs."""

import polars as pl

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


def narrow(text: str) -> str:
    """Return text with full-width digits and typographic signs in their ASCII forms.

    Unicode normalisation would do too much here: it turns 10² into 102.
    """
    return text.translate(_NARROW_TABLE)


def narrowed(cells: pl.Series) -> pl.Series:
    """Apply `narrow` to a column."""
    return cells.str.replace_many(_NARROW) if cells.str.contains(r"[^\x00-\x7f]").any() else cells
