"""Streaming a file for prediction, with the model's types and nothing guessed again."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from gaintree.atomic import StrPath
from gaintree.data.reading import lacks_percent_signs, percent_advice
from gaintree.data.schema import Feature, Spelling
from gaintree.data.variants import folded
from gaintree.errors import DataError, counted, listed, notify, suggestion
from gaintree.files.formats.dispatch import open_table
from gaintree.files.options import ReadOptions
from gaintree.files.raw_table import column_names
from gaintree.files.source import Span
from gaintree.files.typing.categories import Matcher
from gaintree.files.typing.dates import DTYPES, POSIX_FIRST_YEAR, read_moments
from gaintree.files.typing.numbers import read_numbers
from gaintree.files.typing.spelling import (
    DECIMALS,
    OUTVOTES,
    Readings,
    chosen,
    percent_signs,
    refuse,
    settle,
)
from gaintree.files.typing.text_column import Findings, TextColumn, blanked
from gaintree.files.typing.value_labels import with_value_labels
from gaintree.options.checks import separated


class Batch(NamedTuple):
    """Consecutive rows of a file."""

    frame: pl.DataFrame
    """The model's features, with its names and types."""
    kept: pl.DataFrame
    """The columns to pass through, as the file has them."""
    n_rows: int
    progress: float | None
    """The share of the file that is done, if its size is known."""


def read_batches(
    path: StrPath,
    features: Sequence[Feature],
    options: ReadOptions,
    *,
    keep: Sequence[str] = (),
    columns: Sequence[str] = (),
    target: str | None = None,
    span: Span | None = None,
    is_scored: bool = True,
    optional: Sequence[str] = (),
) -> Iterator[Batch]:
    """Yield a file's rows in order, a few megabytes at a time. Notices follow the last batch.

    A file without a header must have the training table's `columns`, with or without `target`.
    The `optional` features are left out if the file lacks them.
    """
    findings = Findings()
    with open_table(path, options, span) as (source, table):
        names = column_names(table.names, source.name)
        if table.headless and columns:
            names = _training_names(len(names), columns, target, source.name)
        keep = separated(keep, names)
        absent = {name for name in optional if folded(name) not in map(folded, names)}
        features = [feature for feature in features if feature.name not in absent]
        needed = [feature.name for feature in features]
        positions = _positions([*needed, *keep], names, set(columns), source.name)
        readers = [_FeatureReader(feature) for feature in features]
        n_done, n_skipped, first_row = 0, 0, table.first_row
        for cells, rows in table.chunks:
            if table.headless and any(extra.count() for extra in cells[:, len(names) :]):
                raise _wrong_width(cells.width, columns, source.name)
            found = {name: cells.to_series(position) for name, position in positions.items()}
            frame = {
                name: reader.read(
                    TextColumn(name, positions[name], found[name], rows, table, options, findings)
                )
                for name, reader in zip(needed, readers, strict=True)
            }
            n_done, first_row = n_done + cells.height, first_row or rows[0]
            n_skipped = rows[-1] - first_row + 1 - n_done
            progress = n_done / table.n_rows if table.n_rows else source.progress()
            kept = pl.DataFrame({name: found[name] for name in keep})
            yield Batch(pl.DataFrame(frame), kept, cells.height, progress)
        n_skipped += table.n_empty_at_end()
    if is_scored and n_skipped and not (table.has_null or table.marks_missing):
        notify(
            f"The results have nothing for {counted(n_skipped, 'row')} without data inside "
            f"{source.name}, so they do not line up with it row for row."
        )
    findings.report(needed)


def _training_names(
    width: int, columns: Sequence[str], target: str | None, source: str
) -> list[str]:
    if width == len(columns) - 1 and target in columns:
        return [name for name in columns if name != target]
    if width < len(columns):
        raise _wrong_width(width, columns, source)
    return list(columns)


def _wrong_width(width: int, columns: Sequence[str], source: str) -> DataError:
    return DataError(
        f"{source} has {counted(width, 'column')} and no header, but the model was fitted on "
        f"{len(columns):,}: {listed(columns)}. Give it those columns in that order, or a header."
    )


def _positions(needed: list[str], names: list[str], taken: set[str], source: str) -> dict[str, int]:
    """Return where each needed column is. A heading in `taken` is no other column's variant."""
    exact = {name: position for position, name in enumerate(names)}
    positions = {name: exact[name] for name in needed if name in exact}
    absent = [name for name in dict.fromkeys(needed) if name not in exact]
    if not absent:
        return positions
    spare: dict[str, list[str]] = {}
    for name in names:
        if name not in positions and name not in taken:
            spare.setdefault(folded(name), []).append(name)
    n_claims = Counter(map(folded, absent))
    near = {name: spare.get(folded(name), []) for name in absent}
    if unmatched := [name for name in absent if len(near[name]) != 1 or n_claims[folded(name)] > 1]:
        hint = suggestion(unmatched[0], names)
        if len(near[unmatched[0]]) > 1:
            hint = f"Rename whichever of {listed(near[unmatched[0]])} is meant."
        noun = "column" if len(unmatched) == 1 else "columns"
        raise DataError(f"{source} has no {noun} {listed(unmatched)}. {hint}")
    pairs = [f"{near[name][0]!r} as {name!r}" for name in absent]
    more = f" and {len(pairs) - 8:,} more" if len(pairs) > 8 else ""
    notify(
        "Headings that differ only in case, spacing or form were matched to the model's: "
        f"{', '.join(pairs[:8])}{more}."
    )
    return positions | {name: exact[near[name][0]] for name in absent}


class _FeatureReader:
    """Reads one feature from batch after batch."""

    def __init__(self, feature: Feature) -> None:
        self.feature = feature
        self.matcher = Matcher(feature.categories, feature.variants)
        self.votes: Counter[Spelling] = Counter()
        self.ambiguous: TextColumn | None = None

    def read(self, column: TextColumn) -> pl.Series:
        """Return the column with the feature's type."""
        if self.feature.kind in ("category", "ordered"):
            column = with_value_labels(column)
        kind, stored = self.feature.kind, column.cells.dtype
        if self.feature.markers:
            markers = (*column.options.missing, *self.feature.markers)
            column = replace(column, options=replace(column.options, missing=markers))
        if kind == "number" and (stored.is_numeric() or stored == pl.Boolean):
            numbers = column.without_marked_numbers(column.cells.cast(pl.Float64))
            self._check_unit(column, numbers, None)
            return numbers
        if kind in DTYPES and _temporal_family(stored) == _temporal_family(DTYPES[kind]):
            return column.cells.cast(DTYPES[kind])
        if stored != pl.String:
            column = _as_text(column)
        if kind in ("category", "ordered"):
            return self.matcher.read(self._with_empty_text(column))
        if kind == "number":
            expected = chosen(column, DECIMALS) or self.feature.spelling or DECIMALS[0]
            readings = read_numbers(column, expected)
            numbers = self._settled(column, readings).cast(pl.Float64)
            if self.feature.unit:
                self._check_unit(column, numbers, percent_signs(column, readings))
            return numbers
        first_year = self.feature.first_year or POSIX_FIRST_YEAR
        return self._settled(column, read_moments(column, kind, first_year))

    def _check_unit(
        self, column: TextColumn, numbers: pl.Series, has_sign: pl.Series | None
    ) -> None:
        """Refuse numbers that would be read a hundred times too large or too small."""
        feature = self.feature
        if feature.unit == "plain" and has_sign is not None:
            raise DataError(percent_advice(feature, column.where(has_sign).example()))
        if feature.unit == "percent":
            bare = numbers if has_sign is None else blanked(numbers, has_sign)
            if lacks_percent_signs(feature, bare.to_numpy()):
                large = column.where(bare.abs() > feature.ceiling)
                example = replace(large, cells=large.cells.cast(pl.String)).example()
                raise DataError(percent_advice(feature, example))

    def _with_empty_text(self, column: TextColumn) -> TextColumn:
        """Take empty cells for the category "", if training had that and no missing values."""
        has_null = column.table.has_null or column.table.marks_missing
        if has_null or self.feature.had_missing or "" not in self.feature.codes:
            return column
        return replace(column, cells=column.cells.fill_null(""))

    def _settled(self, column: TextColumn, readings: Readings) -> pl.Series:
        """Apply the model's spelling, unless the file shows that this would misread it."""
        known = self.feature.spelling
        if known in readings.spellings and not chosen(column, readings.spellings):
            self.votes += readings.votes
            self.ambiguous = self.ambiguous or readings.ambiguous(column)
            n_contrary = self.votes.total() - self.votes[known]
            if self.ambiguous and n_contrary * OUTVOTES > self.votes[known]:
                why = f". The training file was {known}, but other cells here are not"
                refuse(self.ambiguous, readings.spellings, why)
        return settle(column, readings, known)[0]


def _temporal_family(dtype: pl.DataType) -> tuple[object, bool]:
    """Return what two types share if they differ only in their unit or in which zone they have."""
    return dtype.base_type(), isinstance(dtype, pl.Datetime) and dtype.time_zone is not None


def _as_text(column: TextColumn) -> TextColumn:
    """Return a typed column as text, to be read as another type."""
    values = column.cells
    if values.dtype.is_float():
        values = values.cast(pl.Float64).fill_nan(None)
    try:
        values = values.cast(pl.String)
    except pl.exceptions.PolarsError:
        raise DataError(
            f"Column {column.name!r} holds {values.dtype} values, unlike the table that the model "
            "was fitted on. Store it as it was there."
        ) from None
    return replace(column, cells=values)
