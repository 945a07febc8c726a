"""scikit-learn estimators over the same learners as `gaintree.fit` and `fit_rules`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self, cast

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from gaintree.algorithms import AlgorithmName, Task
from gaintree.class_weights import class_weighted, costs_for
from gaintree.data.containers import library_of, to_column
from gaintree.data.examples import Examples, select_examples
from gaintree.data.table import Table, as_table
from gaintree.data.weights import checked_weights, exact_sum, scaled_to_total
from gaintree.errors import DataError
from gaintree.estimator_parameters import (
    C45Parameters,
    ClassifierParameters,
    CompactClassifierParameters,
    CompactRegressorParameters,
    RowWeightParameters,
    RuleParameters,
    TreeParameters,
    describe_parameters,
)
from gaintree.fitted import Fitted
from gaintree.learn.learner import Learner
from gaintree.learn.rule_list.counting import RuleLearner
from gaintree.learn.rule_list.learner import Limits
from gaintree.memory import fits_in_memory
from gaintree.model.model import Model
from gaintree.options import OPTIONS, Options, Roles
from gaintree.rule_set import RuleSet
from gaintree.tree import Tree

_FRAME_LIBRARIES = ("pandas", "polars", "pyarrow")
_MOST_NAMES = 5


def _decoded(labels: Any) -> Any:
    """Return labels that are bytes as text, which scikit-learn's metrics require."""
    array = np.asarray(labels)
    if array.size and isinstance(array.flat[0], bytes):
        return np.strings.decode(array.astype(bytes), "utf-8", "backslashreplace")
    return labels


class _Estimator(BaseEstimator):  # type: ignore[misc]
    _algorithm: ClassVar[AlgorithmName]
    _task: ClassVar[Task]
    _holder: ClassVar[str]
    """The attribute that holds what was fitted."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from every column of `X`, which may hold text and missing values.

        `sample_weight` counts rows: 8 is eight rows. If the positive weights average less than
        1 they are scaled up to that, so weights that add up to 1 work too.
        """
        roles = Roles(categorical=cast(Any, self.categorical))
        options = Options.of(algorithm=self._algorithm, task=self._task, **self._given_options())
        table, labels = self._table(X), self._labels(y)
        frequencies = _frequencies(sample_weight, table.n_rows)
        examples, options = select_examples(
            table, labels, roles, options, frequencies, as_given=True
        )
        self._keep(*self._weighted(examples, options), table.n_rows)
        self._describe_target(table, labels)
        self.n_features_in_ = len(table.names)
        self.__dict__.pop("feature_names_in_", None)
        if table.is_named:
            self.feature_names_in_ = np.array(table.names, object)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, self._holder)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.categorical = True
        tags.input_tags.sparse = True
        tags.input_tags.string = True
        return tags

    def _given_options(self) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in OPTIONS if hasattr(self, name)}
        if isinstance(generator := given.get("random_state"), np.random.RandomState):
            given["random_state"] = generator.randint(2**31)
        if given.get("min_cases") is None:
            given.pop("min_cases", None)
        return given

    @property
    def _fitted(self) -> Fitted[Any]:
        return cast(Fitted[Any], getattr(self, self._holder))

    def _weighted(self, examples: Examples, options: Options) -> tuple[Examples, Options]:
        """Return what to learn from, once any `class_weight` is applied."""
        return examples, options

    def _keep(self, examples: Examples, options: Options, n_rows: int) -> None:
        """Learn from the examples, and set the attribute that holds the result."""
        raise NotImplementedError

    def _describe_target(self, table: Table, labels: Any) -> None:
        """Set the fitted attributes that depend on the task."""

    def _table(self, X: Any) -> Table:
        is_frame = library_of(X) in _FRAME_LIBRARIES and getattr(X, "ndim", 2) == 2
        is_records = isinstance(X, list) and X and isinstance(X[0], Mapping)
        if sparse.issparse(X):  # one of its kinds is also a Mapping
            X = _dense(X)
        if is_frame or is_records or isinstance(X, Mapping):
            return as_table(X)
        if isinstance(X, list | tuple):  # NumPy would turn numbers that stand beside text into text
            X = np.array(X, object)
        if type(X) is not np.ndarray or X.ndim != 2 or not X.size:
            X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        return as_table(X)

    def _labels(self, y: Any) -> Any:
        if y is None:
            raise DataError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        is_series = library_of(y) in _FRAME_LIBRARIES and len(getattr(y, "shape", [0])) == 1
        if not is_series and (type(y) is not np.ndarray or y.ndim != 1):
            y = column_or_1d(np.array(y, object) if _has_text(y) else y, warn=True)
        return y

    def _matching_table(self, X: Any) -> Table:
        """Return `X` under the training names. Columns may be reordered, but must all be there."""
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        table, names = self._table(X), self._fitted.model.columns
        was_named = hasattr(self, "feature_names_in_")
        if (table.is_named or not was_named) and table.positions.keys() == set(names):
            return table
        if table.is_named and was_named:
            raise DataError(_differences(names, table.names))
        # scikit-learn checks the number of columns, and warns that names are on one side only.
        validate_data(self, _stand_in(table), reset=False, skip_check_array=True)
        return Table(list(names), table.n_rows, table.source, array=table.array)


class _TreeEstimator(_Estimator):
    _holder = "tree_"

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share of what the tests gain."""
        check_is_fitted(self)
        importances = self.tree_.importances
        return np.array([importances[name] for name in self.tree_.model.columns])

    def apply(self, X: Any) -> NDArray[np.int64]:
        """Return the id of each row's leaf. A row that is shared takes the heaviest branch."""
        table = self._matching_table(X)
        return self.tree_.apply(table)

    def decision_path(self, X: Any) -> Any:
        """Return a sparse matrix, by row and node id, of the nodes on the way to `apply`'s leaf."""
        leaves, nodes = self.apply(X), self.tree_.model.nodes
        reached, path_of_row = np.unique(leaves, return_inverse=True)
        positions = np.empty(nodes.next_id, np.int64)
        positions[nodes.ids] = np.arange(len(nodes))
        paths = [nodes.ids[[0, *nodes.path_to(leaf)]] for leaf in positions[reached].tolist()]
        ids, ends = np.concatenate(paths), np.cumsum([0, *map(len, paths)])
        by_leaf = np.ones(len(ids), np.int64), ids, ends
        return sparse.csr_matrix(by_leaf, (len(paths), nodes.next_id))[path_of_row]

    def get_depth(self) -> int:
        """Return the most tests on the way to a leaf."""
        check_is_fitted(self)
        return self.tree_.depth

    def get_n_leaves(self) -> int:
        """Return the number of leaves."""
        check_is_fitted(self)
        return self.tree_.n_leaves

    def _keep(self, examples: Examples, options: Options, n_rows: int) -> None:
        self.tree_ = Tree(self._learn(examples, options, n_rows))

    def _learn(self, examples: Examples, options: Options, n_rows: int) -> Model:
        """Return the model. `n_rows` includes those that were left out of the examples."""
        return Learner(examples, options).learn()


class _Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    _task = "classification"

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's class."""
        table = self._matching_table(X)
        classes: NDArray[Any] = self.classes_
        return classes.take(self._fitted._class_indices(table))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return a probability per row and class, in the order of `classes_`."""
        table = self._matching_table(X)
        return self._fitted.predict_proba(table)

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the natural logarithms of `predict_proba`; that of 0 is minus infinity."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    @property
    def n_classes_(self) -> int:
        return len(self.classes_)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the share of rows whose class is predicted correctly."""
        actual, predicted = _decoded(y), _decoded(self.predict(X))
        return float(accuracy_score(actual, predicted, sample_weight=sample_weight))

    def _weighted(self, examples: Examples, options: Options) -> tuple[Examples, Options]:
        if self.class_weight is not None:
            options.costs = costs_for(examples, options, self.class_weight)
        return examples, options

    def _labels(self, y: Any) -> Any:
        y = super()._labels(y)
        if getattr(getattr(y, "dtype", None), "kind", "") == "f":
            numbers = np.asarray(y, np.float64)
            assert_all_finite(numbers, allow_nan=True, input_name="y")
            check_classification_targets(numbers[~np.isnan(numbers)])
        return y

    def _describe_target(self, table: Table, labels: Any) -> None:
        self._set_classes(self._fitted.model.class_values.target.labels, labels)

    def _set_classes(self, classes: NDArray[Any], labels: Any) -> None:
        dtype = getattr(labels, "dtype", None)
        is_plain = isinstance(dtype, np.dtype) and dtype.kind not in "Om"
        self.classes_ = classes.astype(dtype) if is_plain else classes


class _TreeClassifier(ClassifierParameters, _Classifier, _TreeEstimator):
    pass


class _RowWeightedClassifier(RowWeightParameters, _TreeClassifier):
    """One with no pessimistic estimate, which would take a heavy row for several of evidence."""

    def _weighted(self, examples: Examples, options: Options) -> tuple[Examples, Options]:
        if self.class_weight is not None:
            examples = class_weighted(examples, self.class_weight)
        return examples, options


class _TreeRegressor(TreeParameters, RegressorMixin, _TreeEstimator):  # type: ignore[misc]
    _task = "regression"

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Return each row's predicted value."""
        table = self._matching_table(X)
        return self.tree_.predict(table)


def _dense(matrix: Any) -> Any:
    n_bytes = math.prod(matrix.shape) * matrix.dtype.itemsize
    if not fits_in_memory(n_bytes):
        raise DataError(
            f"X is sparse, and with its zeros filled in it would take {n_bytes / 1e9:,.1f} GB, "
            "which does not fit in memory. Use fewer rows or columns."
        )
    return matrix.toarray()


def _has_text(labels: Any) -> bool:
    return isinstance(labels, list | tuple) and any(isinstance(label, str) for label in labels)


def _differences(fitted: Sequence[str], given: Sequence[str]) -> str:
    """Word it as scikit-learn does, whose older releases cannot see the names in every frame."""
    lines = ["The feature names should match those that were passed during fit."]
    for heading, names in (
        ("Feature names unseen at fit time:", sorted({*given} - {*fitted})),
        ("Feature names seen at fit time, yet now missing:", sorted({*fitted} - {*given})),
    ):
        if names:
            shown = names if len(names) <= _MOST_NAMES else [*names[:_MOST_NAMES], "..."]
            lines += [heading, *(f"- {name}" for name in shown)]
    return "\n".join(lines) + "\n"


def _stand_in(table: Table) -> Any:
    """Return something that scikit-learn sees as having the table's columns."""
    import polars as pl

    return pl.DataFrame(schema=table.names) if table.is_named else np.empty((1, len(table.names)))


def _frequencies(sample_weight: Any, n_rows: int) -> NDArray[np.float64] | None:
    if sample_weight is None:
        return None
    given = np.asarray(sample_weight)
    if given.shape not in ((), (n_rows,)):
        raise DataError(f"sample_weight has shape {given.shape}, but X has {n_rows:,} rows.")
    weights = checked_weights(to_column("sample_weight", np.broadcast_to(given, n_rows)))
    positive = weights > 0
    n_positive = int(np.count_nonzero(positive))
    is_fractional = 0 < exact_sum(weights) < n_positive
    return scaled_to_total(weights, positive, n_positive) if is_fractional else weights


@describe_parameters
class ID3Classifier(_RowWeightedClassifier):
    """Quinlan's ID3: the test of highest information gain, a branch per category, no pruning.

    Attributes
    ----------
    tree_ : gaintree.Tree
    classes_ : ndarray
    """

    _algorithm = "id3"


@describe_parameters
class C45Classifier(C45Parameters, _TreeClassifier):
    """Quinlan's C4.5: gain ratio, numeric thresholds, missing values and error-based pruning.

    Attributes
    ----------
    tree_ : gaintree.Tree
    classes_ : ndarray

    Examples
    --------
    >>> X, y = [["oak", 1], ["oak", 2], ["iron", 1], ["iron", 3]], [1, 1, 0, 0]
    >>> C45Classifier().fit(X, y).predict([["iron", 2]])
    array([0])
    """

    _algorithm = "c4.5"


@describe_parameters
class CompactTreeClassifier(CompactClassifierParameters, _TreeClassifier):
    """A small tree found by search: grouped categories, one branch for missing values.

    Without `max_leaves`, the data decide its size. Every leaf holds at least `min_leaf`.

    Attributes
    ----------
    tree_ : gaintree.Tree
    classes_ : ndarray
    """

    _algorithm = "compact"


@describe_parameters
class CompactTreeRegressor(CompactRegressorParameters, _TreeRegressor):
    """A small tree found by search, which predicts a quantity.

    Without `max_leaves`, the data decide its size. Every leaf holds at least `min_leaf`.

    Attributes
    ----------
    tree_ : gaintree.Tree
    """

    _algorithm = "compact"


@describe_parameters
class RuleSetClassifier(RuleParameters, _Classifier):
    """A short, ordered list of rules, of which the first that a row matches decides it.

    Attributes
    ----------
    rules_ : gaintree.RuleSet
    classes_ : ndarray
    """

    _algorithm, _holder = "compact", "rules_"

    def _keep(self, examples: Examples, options: Options, n_rows: int) -> None:
        limits = Limits.checked(self.max_rules, self.max_conditions)
        self.rules_ = RuleSet(RuleLearner(examples, options, limits).rules())
