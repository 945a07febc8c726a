"""The fast way to split lines into cells: Polars, with checks for what it would misread.

The checks use NumPy, which searches bytes several times faster than `str` does.
"""

import re

import numpy as np
import polars as pl
from numpy.typing import NDArray

from gaintree.files.raw_table import text_schema

_SPACE, _NEWLINE = b" \n"


def read_regular(text: str, separator: str, width: int, quote: str = '"') -> pl.DataFrame | None:
    """Return lines as cells if all have `width` of them, and every quoted one is tidy."""
    if not separator.isascii() or separator == " ":
        return None
    schema = text_schema(width)
    # The header line keeps Polars from taking the first bytes for a compressed file.
    content = f"{separator.join(schema)}\n{text}".encode()
    codes = np.frombuffer(content, np.uint8)
    quotes = codes == ord(quote) if quote in text else None
    may_be_padded = quotes is not None and (quotes[1:] & (codes[:-1] == _SPACE)).any()
    if may_be_padded and re.search(rf"[\n{re.escape(separator)}] +{quote}", "\n" + text):
        return None
    try:
        cells = pl.read_csv(content, separator=separator, quote_char=quote, schema=schema)
    except pl.exceptions.PolarsError:
        return None
    if not cells.to_series(width - 1).has_nulls():
        return cells
    # Polars pads a short row with nulls, so the separators have to be counted.
    separators, ends = codes == ord(separator), codes == _NEWLINE
    n_separators, n_empty_lines = _count_unquoted([separators, ends[1:] & ends[:-1]], quotes)
    return cells if n_separators == (1 + cells.height - n_empty_lines) * (width - 1) else None


def has_odd_quotes(text: str, quote: str) -> bool:
    """Say whether text may end inside a quoted cell."""
    if quote not in text:
        return False
    return bool(np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == ord(quote)) % 2)


def _count_unquoted(masks: list[NDArray[np.bool]], quotes: NDArray[np.bool] | None) -> list[int]:
    """Count the places in each mask that come after an even number of quotes."""
    if quotes is None:
        return [int(np.count_nonzero(mask)) for mask in masks]
    # A running exclusive-or over packed bits: first within each byte, then from byte to byte.
    inside = np.packbits(quotes)
    for shift in (1, 2, 4):
        inside ^= inside >> shift
    inside[1:] ^= np.bitwise_xor.accumulate(inside & 1)[:-1] * np.uint8(0xFF)
    packed = map(np.packbits, masks)
    return [int(np.bitwise_count(bits & ~inside[: len(bits)]).sum()) for bits in packed]
