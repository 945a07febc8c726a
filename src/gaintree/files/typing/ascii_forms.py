"""Full-width digits and typographic signs, as the ASCII that the parsers read."""

import polars as pl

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
