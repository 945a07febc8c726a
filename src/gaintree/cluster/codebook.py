"""Rows as the workers keep them: each cell the rank of its value."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, read_only
from gaintree.cluster.partitions import Place
from gaintree.cluster.reading import PartitionReader
from gaintree.data.column import MISSING, Column
from gaintree.data.dataset import Dataset
from gaintree.data.matrix import Matrix, Unseen, encode
from gaintree.data.ranks import ranks_among
from gaintree.data.schema import Feature
from gaintree.data.table import Table
from gaintree.errors import DataError
from gaintree.kernel import kernel
from gaintree.learn.weights import on_grain

CHANGED = (
    "The table changed while it was being read. Leave its files as they are until the fit ends, "
    "and persist or save a Dask DataFrame whose rows are random."
)


class Block(NamedTuple):
    """Usable rows."""

    codes: Array
    """By feature and row. A missing value's code follows the feature's last value's."""
    labels: Array
    weights: Floats | None
    frequencies: Floats | None = None
    """Only a whole partition's block has them. `weights` includes them."""
    exposure: Floats | None = None
    spans: Floats | None = None
    """What deals the rows into CART's folds."""

    @classmethod
    def joined(cls, blocks: list["Block"]) -> "Block":
        codes = np.concatenate([block.codes for block in blocks], axis=1)
        is_weighted = any(block.weights is not None for block in blocks)
        weights = np.concatenate([block.row_weights for block in blocks]) if is_weighted else None
        exposures = [block.exposure for block in blocks if block.exposure is not None]
        labels = np.concatenate([block.labels for block in blocks])
        return cls(
            codes, labels, weights, exposure=np.concatenate(exposures) if exposures else None
        )

    @property
    def row_weights(self) -> Floats:
        return np.broadcast_to(1.0, len(self.labels)) if self.weights is None else self.weights

    def take(self, rows: Array, weights: Floats) -> "Block":
        """Return some of the rows, with new weights."""
        kept = None if (weights == 1).all() else weights.copy()
        exposure = None if self.exposure is None else self.exposure.take(rows)
        return Block(self.codes.take(rows, axis=1), self.labels.take(rows), kept, exposure=exposure)


@kernel
def _look_up(values: Floats, codes: Array, out: Floats) -> None:
    for row in range(len(codes)):
        out[row] = values[codes[row]]


@dataclass
class Codebook:
    """What the codes stand for."""

    features: list[Feature]
    values: list[Floats]
    """By feature, in order, as a tree's tests see them."""
    dtypes: list[np.dtype[Any]]
    target: Feature
    """Its categories are the classes. A quantity has none, and is kept as it is."""
    scale: float
    """Rescales relative weights to mean 1."""
    grain: float

    @classmethod
    def of(cls, distinct: Dataset, target: str, scale: float, grain: float) -> "Codebook":
        """Return the codebook for a dataset that has each value of each feature."""
        numbers = map(distinct.numbers, range(len(distinct.features)))
        values = [np.unique(each[~np.isnan(each)]) + 0.0 for each in numbers]
        labels = Feature(target, "category", distinct.classes)
        dtypes = [column.dtype for column in distinct.columns]
        return cls(distinct.features, values, dtypes, labels, scale, grain)

    @cached_property
    def offsets(self) -> Array:
        """Where each feature's codes start, if all stand side by side; then where they end."""
        return np.cumsum([0, *(len(values) + 1 for values in self.values)])

    def block(self, table: Table, reader: PartitionReader) -> Block:
        """Return a partition's usable rows, coded."""
        dtype = np.uint16 if max(map(len, self.values)) < 1 << 16 else np.uint32
        if not table.n_rows:
            no_labels = np.empty(0, np.float64 if reader.loss else np.uint16)
            return Block(np.empty((len(self.features), 0), dtype), no_labels, None)
        rows, selection = reader.labelled_rows(table), reader.selection
        column = rows.labels.take(rows.usable)
        labels = column.values if reader.loss else _numbers(column, self.target).astype(np.uint16)
        codes = np.empty((len(self.features), len(labels)), dtype)
        for feature, values, out in zip(self.features, self.values, codes, strict=True):
            numbers = _numbers(selection.feature(table, feature.name).take(rows.usable), feature)
            if feature.kind == "category":
                out[:] = np.fmin(numbers, len(values))
                continue
            if len(values) and (numbers > values[-1]).any():
                raise DataError(CHANGED)
            out[:] = ranks_among(numbers, values, len(values))
        if (weights := rows.unscaled_weights) is not None:
            weights = on_grain(weights[rows.usable] * self.scale, self.grain)
        frequencies = None if rows.frequencies is None else rows.frequencies[rows.usable]
        exposure = None if rows.exposure is None else rows.exposure[rows.usable]
        return Block(codes, labels, weights, frequencies, exposure)

    def matrix(self, block: Block, wanted: Array) -> Matrix:
        """Return a matrix in which the `wanted` features may be read."""
        by_feature = np.empty((len(wanted), len(block.labels)))
        for feature, out in zip(wanted, by_feature, strict=True):
            _look_up(np.append(self.values[feature], np.nan), read_only(block.codes[feature]), out)
        return Matrix.of_some(by_feature, wanted, len(self.features))

    def ranks(self, block: Block) -> Dataset:
        """Return rows to grow from, which needs only the order of their values."""
        columns = []
        for feature, values, codes in zip(self.features, self.values, block.codes, strict=True):
            if feature.kind == "category" or feature.had_missing:
                gap = np.int32(MISSING) if feature.kind == "category" else np.float32(np.nan)
                codes = np.where(codes == len(values), gap, codes.astype(gap.dtype))
            columns.append(codes)
        return Dataset(self.features, columns, self.target.categories, block.labels, None)

    def dataset(self, block: Block) -> Dataset:
        """Return rows with their values, as a search for round thresholds needs them."""
        columns = []
        for at, feature in enumerate(self.features):
            gap = MISSING if feature.kind == "category" else np.nan
            values = np.append(self.values[at], gap).astype(self.dtypes[at])
            columns.append(values[block.codes[at]])
        classes, labels = self.target.categories, block.labels
        return Dataset(self.features, columns, classes, labels, block.weights, None, block.exposure)


def _numbers(column: Column, feature: Feature) -> Floats:
    """Return a column's values just as prediction would code them."""
    table, unseen = Table([feature.name], len(column.values), lambda _: column), Unseen()
    numbers = encode(table, [feature], unseen).cells
    if unseen.found:
        raise DataError(CHANGED)
    return numbers


def code_partition(_: Place, piece: Any, reader: PartitionReader, codebook: Codebook) -> Block:
    return codebook.block(reader(piece), reader)
