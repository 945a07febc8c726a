"""Choosing a type for each column of a training file, whatever its format."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor

import polars as pl

from gaintree.algorithms import Task
from gaintree.data.declared import declared_categorical
from gaintree.data.identifiers import names_a_code
from gaintree.data.schema import Feature, Spelling
from gaintree.data.task import FEW_NUMBERS, is_plainly_quantity, looks_like_quantity
from gaintree.data.variants import SPACES
from gaintree.errors import DataError, OptionError, listed
from gaintree.files.typing.categories import Matcher, read_categories
from gaintree.files.typing.dates import is_moment, read_moments
from gaintree.files.typing.markers import PLACEHOLDERS
from gaintree.files.typing.numbers import (
    are_codes,
    are_whole,
    is_number,
    narrowest,
    read_numbers,
    usual_unit,
)
from gaintree.files.typing.spelling import DECIMALS, Readings, chosen, record_percent_signs, settle
from gaintree.files.typing.text_column import Finding, TextColumn

_ROWS_WORTH_THREADS = 20_000
_FEW_VALUES = 10
_INFINITY = re.compile(r"[+-]?inf(?:inity)?", re.IGNORECASE)
_WHOLE = r"^(?:0|-?[1-9][0-9]*)(?:\.0{1,2})?$"
_PLAIN = r"^-?(?:0|[1-9][0-9]{0,7})(?:\.0{1,2}|\.[0-9]{0,6}[1-9])?$"


def type_columns(
    columns: Sequence[TextColumn],
    categorical: Collection[str],
    target: str | None,
    task: Task | None = None,
) -> tuple[dict[str, pl.Series], dict[str, Spelling]]:
    """Return each column's values, and how the file spelt its numbers and dates."""

    def read(column: TextColumn) -> pl.Series | Readings:
        if column.name in column.table.numeric:
            return _read_as_numbers(column, column.name in categorical)
        if column.name == target and column.name not in column.table.declared:
            return _read_target(column, column.name in categorical, task)
        return _read(column, column.name in categorical)

    if columns and len(columns[0].cells) >= _ROWS_WORTH_THREADS:
        with ThreadPoolExecutor(min(pl.thread_pool_size(), os.cpu_count() or 1)) as pool:
            results = list(pool.map(read, columns))
    else:
        results = [read(column) for column in columns]
    shown = {result.evident() for result in results if isinstance(result, Readings)}
    typed, spellings = {}, {}
    for column, result in zip(columns, results, strict=True):
        if isinstance(result, pl.Series):
            typed[column.name] = result
            continue
        hints = [spelling for spelling in result.spellings if spelling in shown]
        declared = column.table.declared.get(column.name)
        known = result.evident() or (declared.spelling if declared else None)
        values, spelling = settle(column, result, known, hints[0] if len(hints) == 1 else None)
        typed[column.name] = narrowest(column, values) if result.spellings == DECIMALS else values
        record_percent_signs(column, result)
        if column.name == target:
            is_percent = column.reading.percent_signs == "all"
            column.reading.unit = "%" if is_percent else usual_unit(column.sample)
        if spelling:
            spellings[column.name] = spelling
    return typed, spellings


def _read_as_numbers(column: TextColumn, is_categorical: bool) -> Readings:
    if is_categorical:
        raise OptionError(f"Column {column.name!r} cannot be both numeric and categorical.")
    numbers = read_numbers(column, chosen(column, DECIMALS))
    if not numbers.either.count() and (failed := column.unread(numbers.either)):
        raise DataError(
            f"Column {column.name!r} has no numbers, only text such as {failed.example()}. "
            "Leave it out of --numeric."
        )
    return numbers


def _read(column: TextColumn, is_categorical: bool) -> pl.Series | Readings:
    declared = column.table.declared.get(column.name)
    kind = declared.kind if declared else None
    if declared and kind in ("category", "ordered"):
        return _read_declared(column, declared)
    if is_categorical:
        return _read_labels(column)
    if kind == "number":
        return read_numbers(column, None)
    if kind:
        return read_moments(column, kind if kind == "duration" else None)
    if _mostly(_is_number_or_infinity, column.sample):
        numbers = read_numbers(column, chosen(column, DECIMALS), one_unit=True)
        if are_codes(column, numbers.either):
            _note_codes(column)
        elif versions := _quoted_versions(column):
            versions.note(Finding.VERSIONS)
        elif _has_finite(column, numbers) and _is_clean_enough(column, numbers):
            return numbers
    if _mostly(is_moment, column.sample) and not all(map(_only_resembles_date, column.sample)):
        moments = read_moments(column)
        if _is_clean_enough(column, moments):
            return moments
    return read_categories(column)


def _is_number_or_infinity(text: str) -> bool:
    return is_number(text) or bool(_INFINITY.fullmatch(text))


def _has_finite(column: TextColumn, numbers: Readings) -> bool:
    """Say whether there is a number beside any INF, which alone could be a category."""
    return any(map(is_number, column.sample)) or numbers.either.is_finite().any()


def _quoted_versions(column: TextColumn) -> TextColumn | None:
    """Return the texts such as "1.10" that would become the same number as another, "1.1"."""
    if not column.table.quotes_text or column.position in column.table.native_numbers:
        return None
    padded = column.where(column.cells.str.contains(r"^\d+\.\d*[1-9]0+$"))
    versions = padded.where(padded.cells.str.strip_chars_end("0").is_in(column.cells.implode()))
    return versions if len(versions.cells) else None


def _note_codes(column: TextColumn) -> None:
    if not names_a_code(column.name) and not all(map(is_moment, column.sample)):
        column.where(column.cells.str.contains(r"^\s*0\d")).note(Finding.CODES)


def _mostly(holds: Callable[[str], bool], sample: list[str]) -> bool:
    """Say whether a type is worth trying on the whole column."""
    if len(sample) > 6 and all(map(holds, sample[:3])):
        return True
    verdicts = {text: holds(text) for text in set(sample)}
    return 2 * sum(verdicts[text] for text in sample) >= len(sample) > 0


def _only_resembles_date(text: str) -> bool:
    """Say whether text is bare digits, or a season such as 2011-12."""
    season = re.fullmatch(r"(\d{4})[-/](\d\d)", text)
    return (int(season[1]) + 1) % 100 == int(season[2]) if season else text.isdecimal()


def _is_clean_enough(column: TextColumn, readings: Readings) -> bool:
    """Say whether the cells that gave no value are slips, and not categories such as 3+."""
    values = readings.either
    failed = None if readings.is_complete else column.unread(values)
    n_read = values.count()
    if not failed or not n_read:
        return n_read > 0
    is_dirty = ~failed.tidy().str.to_lowercase().is_in(list(PLACEHOLDERS))
    n_dirty = int(is_dirty.sum())
    has_many_values = values.head(1000).n_unique() > _FEW_VALUES or values.n_unique() > _FEW_VALUES
    is_lone_slip = n_dirty == 1 and n_read > 1
    if is_lone_slip or n_dirty <= (n_read + n_dirty) * (0.1 if has_many_values else 0.01):
        return True
    if has_many_values and n_read >= 4 * n_dirty and readings.spellings == DECIMALS:
        failed.where(is_dirty).note(Finding.NOT_NUMBERS)
    return False


def _read_target(
    column: TextColumn, is_categorical: bool, task: Task | None
) -> pl.Series | Readings:
    """Return a quantity, or classes as they are written: 10% is not 0.1, a rare one no slip."""
    if not is_categorical and (quantity := _read_quantity(column, task)):
        return quantity
    labels = _read_labels(column)
    if labels.null_count() > column.cells.null_count():
        markers = list(column.markers - {""})
        is_marker = column.cells.str.strip_chars(SPACES).is_in(markers)
        column.where(is_marker & labels.is_null()).note(Finding.NO_LABEL)
    if labels.dtype == pl.String and labels.count() and labels.unique().str.contains(_PLAIN).all():
        return labels.cast(pl.Float64)
    return labels


def _read_quantity(column: TextColumn, task: Task | None) -> Readings | None:
    """Return the cells as numbers, unless they may be classes."""
    if not _mostly(_is_number_or_infinity, column.sample):
        return None
    numbers = read_numbers(column, chosen(column, DECIMALS), one_unit=True)
    if task == "regression":
        return numbers
    values = numbers.either.drop_nulls()
    as_written = (100 * values).round(9) if usual_unit(column.sample) == "%" else values
    n_distinct, whole = values.n_unique(), are_whole(as_written)
    if not looks_like_quantity(n_distinct, whole) or are_codes(column, values):
        return None
    if is_plainly_quantity(n_distinct, are_whole(values), len(values)):
        return numbers
    if task == "classification":
        return None
    if n_distinct > FEW_NUMBERS:
        return numbers if _is_clean_enough(column, numbers) else None
    # Labels such as 1.1 and 1.10 differ, though their numbers do not.
    are_labels = column.tidy().filter(numbers.either.is_not_null()).n_unique() > n_distinct
    return None if are_labels or column.unread(numbers.either) else numbers


def _read_labels(column: TextColumn) -> pl.Series:
    """Return categories, as integers only if that changes nothing but a final .0."""
    labels = read_categories(column)
    if labels.dtype != pl.String or not labels.count():
        return labels
    distinct = labels.drop_nulls().unique()
    if not distinct.str.contains(_WHOLE).all():
        return labels
    whole = labels.str.replace(r"\.0+$", "").cast(pl.Int64, strict=False)
    return whole if whole.null_count() == labels.null_count() else labels


def _read_declared(column: TextColumn, declared: Feature) -> pl.Series:
    if not declared.categories:
        return column.tidy()
    categories = [str(each) for each in declared.categories if each not in column.options.missing]
    if declared.kind == "category":
        implied = set(column.table.implied_categories) - {*categories, *column.options.missing}
        categories += sorted(each for each in implied if (column.cells == each).any())
    values = Matcher(categories).read(column)
    undeclared = column.where(~values.is_in(categories) & values.is_not_null())
    if len(undeclared.cells):
        raise DataError(
            f"Column {column.name!r} holds {undeclared.example()}, which is not among its declared "
            f"values, {listed(categories)}. Correct the cell, or add it to the declaration."
        )
    is_ordered = declared.kind == "ordered"
    return values.cast(pl.Enum(categories) if is_ordered else declared_categorical(categories))
