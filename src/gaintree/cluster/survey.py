"""What the partitions hold, in a form that can be merged: counts, and each column's values."""

from dataclasses import dataclass, field, replace
from itertools import chain, compress
from typing import Any

import numpy as np
import polars as pl

from gaintree.arrays import Array, Floats
from gaintree.cluster.partitions import Place
from gaintree.cluster.reading import PartitionReader
from gaintree.data.column import Column
from gaintree.data.identifiers import is_identifier
from gaintree.data.labelled_rows import RowCounts
from gaintree.data.matrix import NOUNS
from gaintree.data.schema import Kind, Value
from gaintree.data.table import Table
from gaintree.data.task import MAX_CLASSES
from gaintree.errors import DataError

MOST_NUMBERS = 4_096
MOST_CATEGORIES = 1_000_000
_MOST_NOTICES_KEPT = 1_000
_HASHES = 16_384


@dataclass
class ColumnSurvey:
    """One column's values. Numbers are kept in `numbers`, categories in `categories`."""

    name: str
    kind: Kind
    seen_in: Place
    """A partition in which the column is like this, to name if another disagrees."""
    n_known: int
    known_frequency: float
    n_identifying: int
    """The known values in the partitions where the column looks like an identifier."""
    has_too_many: bool = False
    categories: set[Value] = field(default_factory=set)
    types: frozenset[type] = frozenset()
    order: tuple[Value, ...] | None = None
    """The declared categories, if every partition declares the same."""
    numbers: Floats = field(default_factory=lambda: np.empty(0))
    """Sorted. If there are too many, only the largest."""
    dtype: np.dtype[Any] = field(default_factory=lambda: np.dtype(np.float64))
    """The precision in which the numbers were stored."""
    samples: list[tuple[Floats, float]] = field(default_factory=list)
    """Numbers drawn at random, and how many rows each stands for."""
    least_hashes: Array = field(default_factory=lambda: np.empty(0, np.uint64))
    """The smallest hashes of the numbers that `n_identifying` counts."""

    @classmethod
    def of(
        cls,
        column: Column,
        frequencies: Floats | None,
        header: list[str],
        seen_in: Place,
        sample_size: int,
    ) -> "ColumnSurvey":
        is_known = ~column.missing()
        known = column.values if is_known.all() else column.values[is_known]
        values = cls(
            column.name,
            column.kind,
            seen_in,
            n_known=len(known),
            known_frequency=len(known) if frequencies is None else frequencies[is_known].sum(),
            n_identifying=len(known) if is_identifier(column, frequencies, header) else 0,
        )
        if column.is_coded:
            values.categories = set(compress(column.categories, np.bincount(known).tolist()))
            values.types = frozenset(map(type, values.categories))
            values.order = tuple(column.categories) if column.declared else None
        elif len(known):
            if known.dtype.kind == "f":
                values.dtype = known.dtype
            known = known.astype(np.float64, copy=False)
            sample = known if len(known) <= sample_size else known[_draw(len(known), sample_size)]
            values.samples = [(sample, len(known) / len(sample))]
            if values.n_identifying:
                values.least_hashes = np.unique(pl.Series(known).hash())[:_HASHES].copy()
            values.numbers = np.unique(known[: 2 * MOST_NUMBERS])
            if len(values.numbers) <= MOST_NUMBERS:
                values.numbers = pl.Series(known).unique().sort().to_numpy()
            else:
                values.numbers = np.append(values.numbers, known.max())
        return values.capped()

    def capped(self) -> "ColumnSurvey":
        if len(self.numbers) > MOST_NUMBERS or len(self.categories) > MOST_CATEGORIES:
            self.has_too_many = True
        if self.has_too_many:
            self.numbers, self.categories = self.numbers[-1:].copy(), set()
        return self

    def __add__(self, other: "ColumnSurvey") -> "ColumnSurvey":
        if not (self.n_known and other.n_known):
            return self if self.n_known or not other.n_known else other
        if self.kind != other.kind or (self.type_nouns and not self.type_nouns & other.type_nouns):
            raise DataError(
                f"Column {self.name!r} holds {other.noun} in {other.seen_in}, but {self.noun} in "
                f"{self.seen_in}. Store it alike in both, or leave it out."
            )
        return replace(
            self,
            n_known=self.n_known + other.n_known,
            known_frequency=self.known_frequency + other.known_frequency,
            n_identifying=self.n_identifying + other.n_identifying,
            has_too_many=self.has_too_many or other.has_too_many,
            categories=self.categories | other.categories,
            types=self.types | other.types,
            order=self._agreed_order(other),
            numbers=np.union1d(self.numbers, other.numbers),
            dtype=np.promote_types(self.dtype, other.dtype),
            samples=self.samples + other.samples,
            least_hashes=np.union1d(self.least_hashes, other.least_hashes)[:_HASHES],
        ).capped()

    @property
    def type_nouns(self) -> set[str]:
        return {{str: "text", bool: "booleans"}.get(kind, "numbers") for kind in self.types}

    @property
    def n_hashed(self) -> float:
        """Roughly how many distinct numbers `least_hashes` were taken from."""
        n_kept = len(self.least_hashes)
        return n_kept if n_kept < _HASHES else n_kept * 2.0**64 / float(self.least_hashes[-1])

    @property
    def noun(self) -> str:
        if self.kind == "category":
            return " and ".join(sorted(self.type_nouns))
        return NOUNS.get(self.kind, "ordered categories")

    def _agreed_order(self, other: "ColumnSurvey") -> tuple[Value, ...] | None:
        if self.order and other.order and [*map(str, self.order)] == [*map(str, other.order)]:
            # A level given as text takes the type of the cells that hold it.
            pairs = zip(self.order, other.order, strict=True)
            return tuple(theirs if isinstance(mine, str) else mine for mine, theirs in pairs)
        if self.kind == "ordered":
            raise DataError(
                f"Column {self.name!r} has other levels in {other.seen_in} than in {self.seen_in}. "
                "Give them all, lowest first, with ordered."
            )
        return None


def _draw(n_rows: int, count: int) -> Array:
    return np.random.default_rng(n_rows).integers(0, n_rows, count)


@dataclass
class Survey:
    """Any number of partitions, summed up. Only `counts` speaks of rows that are not usable."""

    counts: RowCounts = field(default_factory=RowCounts)
    frequency: float = 0.0
    weight: float = 0.0
    """Before relative weights are rescaled."""
    columns: list[ColumnSurvey] = field(default_factory=list)
    """The features, then the target."""
    known_classes: frozenset[Value] = frozenset()
    notices: list[str] = field(default_factory=list)

    def __add__(self, other: "Survey") -> "Survey":
        pairs = zip(self.columns, other.columns, strict=False)
        return Survey(
            self.counts + other.counts,
            self.frequency + other.frequency,
            self.weight + other.weight,
            [mine + theirs for mine, theirs in pairs] or self.columns or other.columns,
            self.known_classes | other.known_classes,
            (self.notices + other.notices)[:_MOST_NOTICES_KEPT],
        )


def survey(sample_size: int, place: Place, piece: Any, reader: PartitionReader) -> Survey:
    with place.locating() as notices:
        table = reader(piece)
        found = _survey(table, reader, place, sample_size) if table.n_rows else Survey()
    found.notices = notices
    return found


def _survey(table: Table, reader: PartitionReader, place: Place, sample_size: int) -> Survey:
    rows, selection = reader.labelled_rows(table), reader.selection
    usable = rows.only_usable()
    labels, weights = usable.labels, usable.unscaled_weights
    features = (selection.feature(table, name).take(rows.usable) for name in selection.features)
    return Survey(
        rows.counts,
        frequency=len(labels.values) if usable.frequencies is None else usable.frequencies.sum(),
        weight=len(labels.values) if weights is None else weights.sum(),
        columns=[
            ColumnSurvey.of(column, usable.frequencies, table.names, place, sample_size)
            for column in chain(features, [labels])
        ],
        known_classes=frozenset(labels.categories[: MAX_CLASSES + 1]),
    )
