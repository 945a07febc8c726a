"""scikit-learn estimators over the same learner as `gaintree.fit`."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from gaintree.algorithms import AlgorithmName
from gaintree.data.containers import library_of, to_column
from gaintree.data.examples import select_examples
from gaintree.data.table import Table, as_table
from gaintree.data.weights import checked_weights, exact_sum, scaled_to_total
from gaintree.errors import DataError
from gaintree.learn.learner import Learner
from gaintree.options import OPTIONS, Options, Roles
from gaintree.tree import Tree

Names = Sequence[str | int]
_FRAME_LIBRARIES = ("pandas", "polars", "pyarrow")


class _TreeClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    _algorithm: ClassVar[AlgorithmName]

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree on every column of `X`, which may hold text and missing values.

        `sample_weight` counts rows: 8 is eight rows. If the positive weights average less than
        1 they are scaled up to that, so weights that add up to 1 work too.
        """
        settings = {name: value for name, value in vars(self).items() if name in OPTIONS}
        if isinstance(seed := settings.get("random_state"), np.random.RandomState):
            settings["random_state"] = seed.randint(2**31)
        roles = Roles(categorical=self.categorical)
        options = Options(algorithm=self._algorithm, **settings)
        table, labels = self._table(X), self._labels(y)
        counts = _frequencies(sample_weight, table.n_rows)
        examples = select_examples(
            table, labels, roles, counts, as_given=True, n_jobs=options.n_jobs
        )
        self.tree_ = Tree(Learner(examples, options).learn())
        dtype = getattr(labels, "dtype", None)
        classes = self.tree_.model.target.labels
        is_plain = isinstance(dtype, np.dtype) and dtype.kind not in "Om"
        self.classes_ = classes.astype(dtype) if is_plain else classes
        self.n_features_in_ = len(table.names)
        self.__dict__.pop("feature_names_in_", None)
        if table.is_named:
            self.feature_names_in_ = np.array(table.names, object)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's class."""
        table = self._matching_table(X)
        classes: NDArray[Any] = self.classes_
        return classes.take(self.tree_._class_indices(table))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return a probability per row and class, in the order of `classes_`."""
        table = self._matching_table(X)
        return self.tree_.predict_proba(table)

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share of the information that the tests gain."""
        check_is_fitted(self)
        importances = self.tree_.importances
        return np.array([importances[name] for name in self.tree_.model.columns])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "tree_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def _table(self, X: Any) -> Table:
        is_frame = library_of(X) in _FRAME_LIBRARIES and getattr(X, "ndim", 2) == 2
        is_records = isinstance(X, list) and X and isinstance(X[0], Mapping)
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
        if getattr(getattr(y, "dtype", None), "kind", "") == "f":
            numbers = np.asarray(y, np.float64)
            assert_all_finite(numbers, allow_nan=True, input_name="y")
            check_classification_targets(numbers[~np.isnan(numbers)])
        return y

    def _matching_table(self, X: Any) -> Table:
        """Return `X` under the training names. Columns may be reordered, but must all be there."""
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        table, names = self._table(X), self.tree_.model.columns
        was_named = hasattr(self, "feature_names_in_")
        if (table.is_named or not was_named) and table.positions.keys() == set(names):
            return table
        # scikit-learn words the error, or the warning that names are on one side only.
        validate_data(self, _stand_in(table), reset=False, skip_check_array=True)
        return Table(list(names), table.n_rows, table.source, array=table.array)


def _has_text(labels: Any) -> bool:
    return isinstance(labels, list | tuple) and any(isinstance(label, str) for label in labels)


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


class ID3Classifier(_TreeClassifier):
    """Quinlan's ID3: the test of highest information gain, a branch per category, no pruning.

    Parameters
    ----------
    categorical : list of str or int
        Columns in which each value is a category, even if it is a number.
    max_depth : int, optional
        The most tests on any path.
    max_leaves : int, optional
        Keep the best tree with at most this many leaves.
    costs : dict, optional
        The cost of missing each class, or of each (true, predicted) pair; others are 1.
    n_jobs : int, optional
        Threads; by default every core once the table is large enough to gain.

    Attributes
    ----------
    tree_ : gaintree.Tree
    classes_ : ndarray
    """

    _algorithm = "id3"

    def __init__(
        self,
        *,
        categorical: Names = (),
        max_depth: int | None = None,
        max_leaves: int | None = None,
        costs: Mapping[Any, float] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.categorical = categorical
        self.max_depth = max_depth
        self.max_leaves = max_leaves
        self.costs = costs
        self.n_jobs = n_jobs


class C45Classifier(_TreeClassifier):
    """Quinlan's C4.5: gain ratio, numeric thresholds, missing values and error-based pruning.

    Parameters
    ----------
    categorical : list of str or int
        Columns in which each value is a category, even if it is a number.
    max_depth : int, optional
        The most tests on any path.
    max_leaves : int, optional
        Keep the best tree with at most this many leaves.
    costs : dict, optional
        The cost of missing each class, or of each (true, predicted) pair; others are 1.
    min_cases : float
        The weight that at least two branches of a test must hold.
    confidence : float
        Above 0 and at most 0.5. Lower values prune more.
    prune : bool
    subtree_raising : bool
        Whether pruning may replace a test by its largest branch.
    binary_splits : bool
        Test one category against the rest, in place of a branch per category.
    laplace : bool
        Add one row per class to each leaf's probabilities.
    n_jobs : int, optional
        Threads; by default every core once the table is large enough to gain.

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

    def __init__(
        self,
        *,
        categorical: Names = (),
        max_depth: int | None = None,
        max_leaves: int | None = None,
        costs: Mapping[Any, float] | None = None,
        min_cases: float = Options.min_cases,
        confidence: float = Options.confidence,
        prune: bool = Options.prune,
        subtree_raising: bool = Options.subtree_raising,
        binary_splits: bool = Options.binary_splits,
        laplace: bool = Options.laplace,
        n_jobs: int | None = None,
    ) -> None:
        self.categorical = categorical
        self.max_depth = max_depth
        self.max_leaves = max_leaves
        self.costs = costs
        self.min_cases = min_cases
        self.confidence = confidence
        self.prune = prune
        self.subtree_raising = subtree_raising
        self.binary_splits = binary_splits
        self.laplace = laplace
        self.n_jobs = n_jobs


class CompactTreeClassifier(_TreeClassifier):
    """A small tree found by search: grouped categories, one branch for missing values.

    Parameters
    ----------
    categorical : list of str or int
        Columns in which each value is a category, even if it is a number.
    max_depth : int, optional
        The most tests on any path.
    max_leaves : int, optional
        Search for the best tree with at most this many leaves. By default the data decide.
    costs : dict, optional
        The cost of missing each class, or of each (true, predicted) pair; others are 1.
    min_cases : float
        The weight that each leaf must hold.
    random_state : int
        Seeds the search.
    n_jobs : int, optional
        Threads; by default every core once the table is large enough to gain.

    Attributes
    ----------
    tree_ : gaintree.Tree
    classes_ : ndarray
    """

    _algorithm = "compact"

    def __init__(
        self,
        *,
        categorical: Names = (),
        max_depth: int | None = None,
        max_leaves: int | None = None,
        costs: Mapping[Any, float] | None = None,
        min_cases: float = Options.min_cases,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.categorical = categorical
        self.max_depth = max_depth
        self.max_leaves = max_leaves
        self.costs = costs
        self.min_cases = min_cases
        self.random_state = random_state
        self.n_jobs = n_jobs
