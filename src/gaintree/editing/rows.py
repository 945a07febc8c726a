"""The labelled rows that an edit is given, coded as the tree codes its own columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gaintree.algorithms import ALGORITHMS
from gaintree.arrays import Array, Floats
from gaintree.data.column import Column
from gaintree.data.dataset import Dataset, build_dataset
from gaintree.data.examples import Examples
from gaintree.data.labelled_rows import LabelledRows, label_column
from gaintree.data.matrix import Matrix, Unseen, encode, respelt
from gaintree.data.schema import Feature
from gaintree.data.selection import find_column, find_columns, select_columns
from gaintree.data.table import Table
from gaintree.data.weights import exact_sum
from gaintree.errors import DataError, OptionError, listed
from gaintree.files.inputs import is_path, read_options, tables_to_score
from gaintree.learn.weights import checked_grain, on_grain
from gaintree.model.model import Model
from gaintree.model.quantity import QuantityTarget
from gaintree.options import ROLES, Roles

_WEIGHTS = ("weight", "frequency")


@dataclass(frozen=True)
class Rows:
    """Rows that have a label and a positive weight."""

    features: tuple[Feature, ...]
    """Those that the tree tests, in its order, and then any others."""
    values: Floats
    """By feature and row."""
    dtypes: Mapping[str, np.dtype[Any]]
    """How the columns of numbers were stored, on which a good threshold depends."""
    labels: Array
    """Positions among the tree's classes, or a quantity."""
    weights: Floats
    grain: float
    frequencies: Floats | None
    exposure: Floats | None
    weighted_by: Mapping[str, str | None]
    """The names of the `weight` and `frequency` columns."""

    @property
    def matrix(self) -> Matrix:
        return Matrix.of(self.values)

    def position(self, name: str) -> int:
        return [feature.name for feature in self.features].index(name)

    def part(self, portions: Floats) -> "Rows":
        """Return the rows that have a positive portion, each at that portion of its weight."""
        kept = np.flatnonzero(portions)
        return replace(
            self,
            values=self.values.take(kept, axis=1),
            labels=self.labels[kept],
            weights=on_grain((self.weights * portions)[kept], self.grain),
            frequencies=None if self.frequencies is None else (self.frequencies * portions)[kept],
            exposure=None if self.exposure is None else self.exposure[kept],
        )


class Source:
    """A table as the user gave it, with the keywords that say how to read it."""

    def __init__(self, model: Model, data: Any, given: Mapping[str, Any]) -> None:
        self._model, self._data = model, data
        self._reading = {name: value for name, value in given.items() if name not in ROLES}
        self._target = self._reading.pop("target", None)
        self._columns = self._reading.pop("columns", None)
        if self._target is None:
            self._target = model.target.name
        elif isinstance(self._target, str | int):
            self._target = model.column_named("target", self._target)
        self._inherited_weights = model.inherited_weights(
            {role: given[role] for role in _WEIGHTS if role in given}
        )
        roles: dict[str, Any] = dict(self._inherited_weights)
        if isinstance(model.target, QuantityTarget):
            roles["exposure"] = model.target.exposure
        self._roles = Roles(**roles | {name: given[name] for name in given.keys() & ROLES.keys()})
        if bool(self._roles.exposure) != bool(roles.get("exposure")):
            raise OptionError("An edit cannot add or remove an exposure. Fit again to change it.")

    def allowed_columns(self) -> list[str]:
        """Return the columns that the tree was grown from, as changed by the user's roles."""
        roles, header = self._roles, list(self._model.header)
        allowed = set(self._model.columns)
        if roles.features is not None:
            allowed = find_columns(header, roles.features, "to use as a feature")
        allowed |= find_columns(header, roles.include, "to include")
        allowed -= find_columns(header, roles.ignore, "to ignore")
        if not allowed:
            raise OptionError("No column is left to test. Leave one out of ignore.")
        return [name for name in header if name in allowed]

    def rows(self, wanted: Sequence[str] = ()) -> Rows:
        """Read the columns that the tree tests, and any others that are `wanted`."""
        features = self._model.features
        untested = [name for name in wanted if name not in {each.name for each in features}]
        self._check_roles(wanted, untested)
        tables = self._tables()
        labelled, usable = self._labelled(tables)
        unseen = Unseen()
        matrices = [encode(table, features, unseen) for table in tables]
        unseen.notify()
        values = [
            np.concatenate([each.at(index, np.arange(each.n_rows)) for each in matrices])[usable]
            for index in range(len(features))
        ]
        numbers = [each.name for each in features if each.kind == "number" and each.name in wanted]
        dtypes = {name: tables[0].column(name).values.dtype for name in numbers}
        if untested:
            dataset = self._dataset(tables[0], untested, labelled.labels, usable)
            features += tuple(dataset.features)
            values += map(dataset.numbers, range(len(untested)))
            dtypes |= zip(untested, (column.dtype for column in dataset.columns), strict=True)
        n_rows, weights = labelled.counts.n_usable, labelled.weights()
        weights = np.ones(n_rows) if weights is None else weights
        grain = checked_grain(exact_sum(weights))
        return Rows(
            features=features,
            values=np.array(values, np.float64).reshape(len(features), n_rows),
            dtypes=dtypes,
            labels=self._label_values(labelled.labels),
            weights=on_grain(weights, grain),
            grain=grain,
            frequencies=labelled.frequencies,
            exposure=labelled.exposure,
            weighted_by=dict(zip(_WEIGHTS, self._counting_columns, strict=False)),
        )

    @property
    def _counting_columns(self) -> list[str | None]:
        names = self._roles.weight, self._roles.frequency, self._roles.exposure
        return [
            None if name in (None, "") else self._model.column_named("weight", name)
            for name in names
        ]

    def _check_roles(self, wanted: Sequence[str], untested: Sequence[str]) -> None:
        reserved = [self._model.target.name, *self._counting_columns]
        if isinstance(self._target, str):
            reserved.append(self._target)
        if taken := [name for name in wanted if name in reserved]:
            raise OptionError(
                f"Column {taken[0]!r} holds the labels, weights or exposure, so a tree cannot test "
                "it. Choose another."
            )
        if untested and isinstance(self._data, str) and self._data == "-":
            raise DataError(
                "Finding new tests reads the table twice, which standard input does not allow. "
                "Give a file."
            )

    def _tables(self) -> list[Table]:
        model, target = self._model, self._target
        needed = [*model.features]
        needed += [Feature(name, "number") for name in self._counting_columns if name]
        layouts = model.layouts
        if isinstance(target, str):
            needed.append(model.label_feature(target))
            layouts = ((*model.columns, target), model.header)
        inherited = self._inherited_weights
        tables = list(
            tables_to_score(
                self._data, needed, layouts, self._columns, self._reading, "", [*inherited.values()]
            )
        )
        if not sum(table.n_rows for table in tables):
            raise DataError("The table is empty. Give at least one labelled row.")
        for role, name in inherited.items():
            if name not in tables[0].positions:
                raise DataError(
                    f"The tree was counted with the {role} {name!r}, which these rows do not have. "
                    f"Name their column with {role}, or count without: {role}=None, or --{role} ''."
                )
        for table in tables:
            table.require(feature.name for feature in needed)
        return tables

    def _labelled(self, tables: Sequence[Table]) -> tuple[LabelledRows, Array | slice]:
        """Return the labels and weights of the usable rows, and which rows those are."""
        model, (weight, frequency, exposure) = self._model, self._counting_columns
        loss = model.target.loss if isinstance(model.target, QuantityTarget) else None
        batches = []
        for table in tables:
            labels = label_column(table, self._target, categorical=loss is None)
            if loss is None:
                labels = respelt(labels, model.label_feature(labels.name))
            batches.append(LabelledRows.of(table, labels, weight, frequency, loss, exposure))
        rows = LabelledRows.joined(batches)
        rows.counts.notify_of_zeros()
        rows.counts.check(rows.labels.name)
        return rows.only_usable(), rows.usable

    def _label_values(self, labels: Column) -> Array:
        if not (classes := self._model.target.classes):
            return labels.values
        position = {label: at for at, label in enumerate(classes)}
        codes = np.array([position.get(label, -1) for label in labels.categories])[labels.values]
        if (codes < 0).any():
            strangers = [labels.categories[code] for code in np.unique(labels.values[codes < 0])]
            raise DataError(
                f"Column {labels.name!r} holds {listed(strangers)}, but the tree's classes are "
                f"{listed(classes)}. Leave those rows out, or fit again."
            )
        return codes

    def _dataset(
        self, table: Table, names: Sequence[str], labels: Column, usable: Array | slice
    ) -> Dataset:
        """Return columns of which the tree knows nothing, typed as `fit` would type them."""
        model, cells = self._model, None
        if is_path(self._data):
            from gaintree.files.read import read_cells

            options = read_options({"missing": model.label_markers} | self._reading)
            cells = read_cells(self._data, options)
        header = cells.names if cells else table.names
        headings = [find_column(header, name, "to test") for name in names]
        roles = Roles(categorical=self._roles.categorical, ordered=self._roles.ordered)
        selection = select_columns(header, (), roles)
        if cells:
            table = cells.typed(headings, selection.as_categories).table()
        columns, readings = [], {}
        for name, heading in zip(names, headings, strict=True):
            columns.append(replace(selection.feature(table, heading).take(usable), name=name))
            if heading in table.readings:
                readings[name] = table.readings[heading]
        algorithm = ALGORITHMS[model.algorithm or "c4.5"]
        examples = Examples(columns, labels, None, header, readings)
        return build_dataset(examples, algorithm.few_integers_are_categories)
