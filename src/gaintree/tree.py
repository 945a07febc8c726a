"""The Tree that users hold. It only delegates."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaintree.atomic import StrPath, atomic_write
from gaintree.data.matrix import Matrix, Unseen, encode
from gaintree.data.schema import Value
from gaintree.data.sources import tables_to_score
from gaintree.errors import counted
from gaintree.explain.importance import importances
from gaintree.explain.text import tree_text
from gaintree.model import storage, textbook
from gaintree.model.model import Model
from gaintree.model.predict import Predictor


class Tree:
    """A decision tree, from `gaintree.fit`, `gaintree.load` or `Tree.from_dict`.

    Examples
    --------
    >>> tree = Tree.from_dict({"hull": {"oak": "floats", "iron": "sinks"}})
    >>> print(tree)
    class
    ├─ hull = oak → floats
    └─ hull = iron → sinks
    >>> tree.predict({"hull": ["iron", "oak"]}).tolist()
    ['sinks', 'floats']
    """

    def __init__(self, model: Model, sources: Sequence[StrPath] = ()) -> None:
        self.model = model
        self._sources = tuple(sources)

    @property
    def classes(self) -> list[Value]:
        """The labels, sorted. This is the order of `predict_proba`'s columns."""
        return list(self.model.classes)

    @property
    def used_features(self) -> list[str]:
        """The columns that the tree tests, which are all it needs to predict."""
        return [feature.name for feature in self.model.features]

    @property
    def n_leaves(self) -> int:
        """The number of leaves that hold training rows."""
        return self.model.n_leaves

    @property
    def depth(self) -> int:
        """The most tests on any path; 0 for a single leaf."""
        return len(self.model.nodes.levels) - 1

    @property
    def importances(self) -> dict[str, float]:
        """Each column's share of the information that the tests gain, highest first."""
        return importances(self.model)

    def predict(
        self, data: Any, *, columns: Sequence[str] | None = None, **reading: Any
    ) -> NDArray[Any]:
        """Return each row's label.

        Parameters
        ----------
        data : path, data frame, dict, array or list of rows
            Columns are matched by name; those of an array or list of rows by position, unless
            `columns` names them. A dict of single values is one row.
        **reading
            For a file, options of `gaintree.read_table`.
        """
        return self.model.labels.take(self._class_indices(data, columns, **reading))

    def predict_proba(
        self, data: Any, *, columns: Sequence[str] | None = None, **reading: Any
    ) -> NDArray[np.float64]:
        """Return a probability per row and class. The arguments are those of `predict`."""
        return self._apply(self._predictor.probabilities, data, columns, reading)

    def to_text(self, max_depth: int | None = None) -> str:
        """Return what `print` shows, down to `max_depth` if given."""
        return tree_text(self.model, max_depth)

    def to_dict(self) -> Any:
        """Return the tree as `{feature: {value: subtree or label}}`, or its label if it is a leaf.

        A threshold's keys are text such as "≤ 2.5". Categories that share a subtree are one tuple.
        """
        return textbook.to_dict(self.model)

    @classmethod
    def from_dict(cls, tree: Any) -> "Tree":
        """Return a tree with the categorical tests of a nested dict. It has no counts."""
        return cls(textbook.from_dict(tree))

    def save(self, path: StrPath) -> None:
        """Write the model file, which `gaintree.load` reads."""
        with atomic_write(path, self._sources) as file:
            file.write(storage.to_json(self.model))

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        leaves = counted(self.n_leaves, "leaf", "leaves")
        return f"<gaintree.Tree for {self.model.target!r}: {leaves}, depth {self.depth}>"

    def __getstate__(self) -> bytes:
        # As a model file, a pickle is checked when it is read and outlives this release.
        return storage.to_json(self.model)

    def __setstate__(self, state: bytes) -> None:
        self.model, self._sources = storage.from_json(state), ()

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self.model)

    def _class_indices(
        self, data: Any, columns: Sequence[str] | None = None, **reading: Any
    ) -> NDArray[Any]:
        return self._apply(self._predictor.decisions, data, columns, reading)

    def _apply(
        self,
        score: Callable[[Matrix], NDArray[Any]],
        data: Any,
        columns: Sequence[str] | None,
        reading: dict[str, Any],
    ) -> NDArray[Any]:
        model, unseen = self.model, Unseen()
        tables = tables_to_score(
            data, model.features, model.layouts, columns, reading, model.target
        )
        results = [score(encode(table, model.features, unseen)) for table in tables]
        unseen.notify()
        return results[0] if len(results) == 1 else np.concatenate(results)
