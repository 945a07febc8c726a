"""The words that an SPSS or Stata file gives to a column's codes."""

from dataclasses import replace

import polars as pl

from gaintree.files.typing.text_column import Finding, TextColumn

_MOST_UNLABELLED_CODES = 10


def with_value_labels(column: TextColumn) -> TextColumn:
    """Return the column with each code's label. A code without one is its own."""
    labels = column.table.value_labels.get(column.name)
    if not labels:
        return column
    codes = column.without_marked_numbers(column.cells)
    texts = {code: labels.get(code) or str(code) for code in codes.drop_nulls().unique()}
    labelled = codes.replace_strict(texts, default=None, return_dtype=pl.String)
    return replace(column, cells=labelled)


def labelled_unless_measured(column: TextColumn) -> TextColumn:
    """Apply value labels, except to a measurement that has a few, such as 99 for "refused"."""
    labels = column.table.value_labels.get(column.name)
    if not labels or column.name in column.table.numeric:
        return column
    if column.cells.dtype.is_numeric():
        codes = column.without_marked_numbers(column.cells)
        present = set(codes.drop_nulls().unique())
        used = {code for code in present if code in labels}
        if not used or len(present - used) > max(_MOST_UNLABELLED_CODES, len(used)):
            as_text = replace(column, cells=codes.cast(pl.String))
            as_text.where(codes.is_in(list(used))).note(Finding.LABELLED)
            return column
    return with_value_labels(column)
