"""What a Tree and a RuleSet do alike: reading rows to score, predicting and being saved."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from gaintree.atomic import Output, StrPath, atomic_write
from gaintree.data.matrix import Matrix, Unseen, encode
from gaintree.data.schema import Feature, Value
from gaintree.data.table import Table
from gaintree.errors import DataError
from gaintree.files.inputs import refuse_column_names, tables_to_score
from gaintree.model.match import AnyPredictor
from gaintree.model.model import BaseModel

if TYPE_CHECKING:
    from gaintree.explain.document import Document

D = TypeVar("D", bound="Document")
M = TypeVar("M", bound=BaseModel)
Score = Callable[[Any, Matrix], NDArray[Any]]
"""From a predictor and some rows to a result for each."""


def _outputs(predictor: AnyPredictor, matrix: Matrix) -> NDArray[Any]:
    return predictor.outputs(matrix)


def _decisions(predictor: AnyPredictor, matrix: Matrix) -> NDArray[Any]:
    return predictor.decisions(matrix)


class Fitted(ABC, Generic[M]):
    def __init__(self, model: M, sources: Sequence[StrPath] = ()) -> None:
        self.model = model
        self._sources = tuple(sources)

    @property
    def classes(self) -> list[Value]:
        """The labels, sorted as `predict_proba`'s columns are. A quantity has none."""
        return list(self.model.target.classes)

    @property
    def used_features(self) -> list[str]:
        """The columns that it tests, which are all it needs to predict."""
        return [feature.name for feature in self.model.features]

    def predict(
        self, data: Any, *, columns: Sequence[str] | None = None, client: Any = None, **reading: Any
    ) -> NDArray[Any]:
        """Return each row's class or, for a quantity, a float.

        Parameters
        ----------
        data : path, data frame, dict, array or list of rows
            Columns are matched by name; those of an array or list of rows by position, unless
            `columns` names them. A dict of single values is one row.
        client : dask.distributed.Client, optional
            A tree predicts on that cluster, from a Dask DataFrame or a file, folder or pattern.
        **reading
            For a file, options of `gaintree.read_table`.
        """
        if not self.classes:
            return self._apply(_outputs, data, columns, client, reading)[:, 0]
        decisions = self._apply(_decisions, data, columns, client, reading)
        return self.model.class_values.target.labels.take(decisions)

    def predict_proba(
        self, data: Any, *, columns: Sequence[str] | None = None, client: Any = None, **reading: Any
    ) -> NDArray[np.float64]:
        """Return a probability per row and class. The arguments are those of `predict`."""
        self.model.class_values.target.require_counts("probabilities")
        return self._apply(_outputs, data, columns, client, reading)

    def save(self, path: Output) -> None:
        """Write the model file, which `gaintree.load` reads, to a path or a file object."""
        with atomic_write(path, self._sources) as file:
            file.write(self._to_json())

    def __getstate__(self) -> bytes:
        # As a model file, a pickle is checked when it is read and outlives this release.
        return self._to_json()

    def __setstate__(self, state: bytes) -> None:
        self.model, self._sources = self._from_json(state), ()

    @property
    @abstractmethod
    def _predictor(self) -> AnyPredictor: ...

    @abstractmethod
    def _to_json(self) -> bytes: ...

    @abstractmethod
    def _from_json(self, text: bytes) -> M: ...

    @abstractmethod
    def _on_cluster(
        self, client: Any, data: Any, reading: dict[str, Any], score: Score
    ) -> NDArray[Any]: ...

    def _sourced(self, document: D) -> D:
        document.sources = self._sources
        return document

    def _labelled_columns(
        self, target: Any, weight: Any, frequency: Any
    ) -> tuple[str, str | None, str | None, list[Feature]]:
        """Return the names of the three, and all that there is to read of labelled rows."""
        model = self.model
        target = model.target.name if target is None else model.column_named("target", target)
        weight = None if weight is None else model.column_named("weight", weight)
        frequency = None if frequency is None else model.column_named("frequency", frequency)
        numbers = [name for name in (weight, frequency, model.target.exposure) if name]
        needed = [*model.features, model.label_feature(target)]
        return target, weight, frequency, needed + [Feature(name, "number") for name in numbers]

    def _labelled(
        self,
        data: Any,
        target: Any,
        weight: Any,
        frequency: Any,
        columns: Sequence[str] | None,
        reading: dict[str, Any],
    ) -> tuple[Iterator[Table], str, str | None, str | None]:
        """Return the tables that `evaluate` is given, and the names of the three columns."""
        name, weight, frequency, needed = self._labelled_columns(target, weight, frequency)
        layouts = [(*self.model.columns, name), self.model.header]
        return tables_to_score(data, needed, layouts, columns, reading, ""), name, weight, frequency

    def _to_explain(
        self, row: Any, columns: Sequence[str] | None
    ) -> tuple[Matrix, dict[str, Value]]:
        """Return a row coded, and by column those of its values that training never saw."""
        unseen = Unseen()
        matrix = self._one_row(row, columns, unseen)
        return matrix, {name: example for name, (_, example) in unseen.found.items()}

    def _one_row(self, row: Any, columns: Sequence[str] | None, unseen: Unseen) -> Matrix:
        model = self.model
        tables = list(
            tables_to_score(row, model.features, model.layouts, columns, {}, model.target.name)
        )
        if (n_rows := sum(table.n_rows for table in tables)) != 1:
            raise DataError(f"Give one row, such as a dict of values, not {n_rows:,}.")
        matrix = encode(next(table for table in tables if table.n_rows), model.features, unseen)
        unseen.notify()
        return matrix

    def _class_indices(self, data: Any) -> NDArray[Any]:
        return self._apply(_decisions, data, None, None, {})

    def _apply(
        self,
        score: Score,
        data: Any,
        columns: Sequence[str] | None,
        client: Any,
        reading: dict[str, Any],
    ) -> NDArray[Any]:
        if client is not None:
            refuse_column_names(columns)
            return self._on_cluster(client, data, reading, score)
        model, unseen = self.model, Unseen()
        tables = tables_to_score(
            data, model.features, model.layouts, columns, reading, model.target.name
        )
        results = [
            score(self._predictor, encode(table, model.features, unseen)) for table in tables
        ]
        unseen.notify()
        return results[0] if len(results) == 1 else np.concatenate(results)
