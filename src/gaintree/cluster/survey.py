"""What the partitions hold, in a form that can be merged: counts, and each column's values."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from gaintree.arrays import Array, Floats
from gaintree.cluster.partitions import Place
from gaintree.cluster.reading import Reader
from gaintree.data.choice import Choice
from gaintree.data.column import Column
from gaintree.data.examples import (
    MAX_CLASSES,
    check_not_continuous,
    checked_weights,
    count_zeros,
    feature_column,
    label_column,
)
from gaintree.data.identifiers import is_identifier
from gaintree.data.matrix import NOUNS
from gaintree.data.schema import Kind, Value
from gaintree.data.table import Table
from gaintree.errors import DataError

MOST_NUMBERS = 4_096
MOST_CATEGORIES = 1_000_000
_MOST_NOTICES_KEPT = 1_000
_HASHES = 16_384


class Rows(NamedTuple):
    """A partition's columns, and which of its rows can be learned from."""

    table: Table
    choice: Choice
    labels: Column
    relative: Floats | None
    frequencies: Floats | None
    usable: Array | slice

    @classmethod
    def of(cls, table: Table, choice: Choice) -> "Rows":
        table.require(choice.used)
        labels = label_column(table, choice.target, None)
        relative, frequencies = (
            None if name is None else checked_weights(table.column(name))
            for name in (choice.weight, choice.frequency)
        )
        usable = ~labels.missing()
        for weights in (relative, frequencies):
            usable &= weights is None or weights > 0
        return cls(
            table, choice, labels, relative, frequencies, slice(None) if usable.all() else usable
        )

    def column(self, name: str) -> Column:
        return feature_column(self.table, name, self.choice).take(self.usable)

    def weights(self) -> Floats | None:
        """Return the usable rows' weights, before relative ones are rescaled."""
        given = [
            each[self.usable] for each in (self.relative, self.frequencies) if each is not None
        ]
        return np.prod(given, axis=0) if given else None


@dataclass
class Values:
    """One column's values. Numbers are kept in `numbers`, categories in `categories`."""

    name: str
    kind: Kind
    witness: Place
    """A partition in which the column is like this."""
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
    samples: list[tuple[Floats, float]] = field(default_factory=list)
    """Numbers drawn at random, and how many rows each stands for."""
    least_hashes: Array = field(default_factory=lambda: np.empty(0, np.uint64))
    """Of the numbers that `n_identifying` counts."""

    @classmethod
    def of(cls, column: Column, rows: Rows, witness: Place, quota: int) -> "Values":
        is_known = ~column.missing()
        known = column.values if is_known.all() else column.values[is_known]
        frequencies = None if rows.frequencies is None else rows.frequencies[rows.usable]
        values = cls(
            column.name,
            column.kind,
            witness,
            n_known=len(known),
            known_frequency=len(known) if frequencies is None else frequencies[is_known].sum(),
            n_identifying=len(known) * is_identifier(column, frequencies, rows.table.names),
        )
        if column.is_coded:
            values.categories = set(compress(column.categories, np.bincount(known).tolist()))
            values.types = frozenset(map(type, values.categories))
            values.order = tuple(column.categories) if column.declared else None
        elif len(known):
            known = known.astype(np.float64, copy=False)
            sample = known if len(known) <= quota else known[_draw(len(known), quota)]
            values.samples = [(sample, len(known) / len(sample))]
            if values.n_identifying:
                values.least_hashes = np.unique(pl.Series(known).hash())[:_HASHES].copy()
            values.numbers = np.unique(known[: 2 * MOST_NUMBERS])
            if len(values.numbers) <= MOST_NUMBERS:
                values.numbers = pl.Series(known).unique().sort().to_numpy()
            else:
                values.numbers = np.append(values.numbers, known.max())
        return values.capped()

    def capped(self) -> "Values":
        if len(self.numbers) > MOST_NUMBERS or len(self.categories) > MOST_CATEGORIES:
            self.has_too_many = True
        if self.has_too_many:
            self.numbers, self.categories = self.numbers[-1:].copy(), set()
        return self

    def __add__(self, other: "Values") -> "Values":
        if not (self.n_known and other.n_known):
            return self if self.n_known or not other.n_known else other
        if self.kind != other.kind or (self.families and not self.families & other.families):
            raise DataError(
                f"Column {self.name!r} holds {other.noun} in {other.witness}, but {self.noun} in "
                f"{self.witness}. Store it alike in both, or leave it out."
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
            samples=self.samples + other.samples,
            least_hashes=np.union1d(self.least_hashes, other.least_hashes)[:_HASHES],
        ).capped()

    @property
    def families(self) -> set[str]:
        return {{str: "text", bool: "booleans"}.get(kind, "numbers") for kind in self.types}

    @property
    def n_hashed(self) -> float:
        """Roughly how many distinct numbers `least_hashes` were taken from."""
        n_kept = len(self.least_hashes)
        return n_kept if n_kept < _HASHES else n_kept * 2.0**64 / float(self.least_hashes[-1])

    @property
    def noun(self) -> str:
        if self.kind == "category":
            return " and ".join(sorted(self.families))
        return NOUNS.get(self.kind, "ordered categories")

    def _agreed_order(self, other: "Values") -> tuple[Value, ...] | None:
        if self.order and other.order and [*map(str, self.order)] == [*map(str, other.order)]:
            # A level given as text takes the type of the cells that hold it.
            pairs = zip(self.order, other.order, strict=True)
            return tuple(theirs if isinstance(mine, str) else mine for mine, theirs in pairs)
        if self.kind == "ordered":
            raise DataError(
                f"Column {self.name!r} has other levels in {other.witness} than in {self.witness}. "
                "Give them all, lowest first, with ordered."
            )
        return None


def _draw(n_rows: int, count: int) -> Array:
    return np.random.default_rng(n_rows).integers(0, n_rows, count)


@dataclass
class Survey:
    """Any number of partitions, summed up. Only `counts` speaks of rows that are not usable."""

    counts: Counter[str] = field(default_factory=Counter)
    """Of rows: all, labelled and usable."""
    zeros: Counter[str] = field(default_factory=Counter)
    frequency: float = 0.0
    weight: float = 0.0
    columns: list[Values] = field(default_factory=list)
    """The features, then the target."""
    known_classes: frozenset[Value] = frozenset()
    notices: list[str] = field(default_factory=list)

    def __add__(self, other: "Survey") -> "Survey":
        pairs = zip(self.columns, other.columns, strict=False)
        return Survey(
            self.counts + other.counts,
            self.zeros + other.zeros,
            self.frequency + other.frequency,
            self.weight + other.weight,
            [mine + theirs for mine, theirs in pairs] or self.columns or other.columns,
            self.known_classes | other.known_classes,
            (self.notices + other.notices)[:_MOST_NOTICES_KEPT],
        )


def survey(quota: int, place: Place, piece: Any, reader: Reader) -> Survey:
    with place.locating() as notices:
        table = reader(piece)
        found = _survey(Rows.of(table, reader.choice), place, quota) if table.n_rows else Survey()
    found.notices = notices
    return found


def _survey(rows: Rows, place: Place, quota: int) -> Survey:
    labels, choice, weights = rows.labels.take(rows.usable), rows.choice, rows.weights()
    if len(labels.categories) > MAX_CLASSES and labels.name not in choice.categorical:
        check_not_continuous(labels, rows.table.n_rows)
    n_labelled, n_usable = int(np.count_nonzero(~rows.labels.missing())), len(labels.values)
    columns = [Values.of(rows.column(each), rows, place, quota) for each in choice.features]
    return Survey(
        Counter(all=rows.table.n_rows, labelled=n_labelled, usable=n_usable),
        count_zeros(rows.relative, rows.frequencies),
        frequency=n_usable if rows.frequencies is None else rows.frequencies[rows.usable].sum(),
        weight=n_usable if weights is None else weights.sum(),
        columns=[*columns, Values.of(labels, rows, place, quota)],
        known_classes=frozenset(labels.categories[: MAX_CLASSES + 1]),
    )
