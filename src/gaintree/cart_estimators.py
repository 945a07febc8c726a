"""CART as scikit-learn estimators, with the parameters of scikit-learn's own trees."""

import math
from dataclasses import replace
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy
from sklearn.base import clone
from sklearn.utils import Bunch
from sklearn.utils.validation import check_is_fitted

from gaintree.cart_arrays import CartTree, pruning_path
from gaintree.data.dataset import observed
from gaintree.data.examples import Examples
from gaintree.data.labelled_rows import label_column
from gaintree.data.table import Table
from gaintree.errors import OptionError
from gaintree.estimator_parameters import RowWeightParameters, TreeParameters, describe_parameters
from gaintree.estimators import (
    _RowWeightedClassifier,
    _TreeEstimator,
    _TreeRegressor,
)
from gaintree.learn.cart.rules import Rules
from gaintree.learn.constraints import Constraints
from gaintree.learn.learner import Learner
from gaintree.model.model import Model
from gaintree.options import Options, option
from gaintree.options.checks import number, one_of, whole_number
from gaintree.options.declare import option_group
from gaintree.options.growing import ConstraintOptions

ClassCriterion = Literal["gini", "entropy", "log_loss"]
QuantityCriterion = Literal["squared_error", "poisson"]


@option_group
class _CartParameters(ConstraintOptions):
    splitter: str = option("best", "Only 'best'.")
    min_samples_split: float = option(2, "The rows, or share of them, that a node needs to split.")
    min_samples_leaf: float = option(1, "The rows, or share of them, that every leaf must hold.")
    min_weight_fraction_leaf: float = option(0.0, "The share of the weight that a leaf must hold.")
    max_features: float | str | None = option(None, "Only every column, such as None or 1.0.")
    random_state: Any = option(None, "Changes nothing, since a tie goes to the first column.")
    max_leaf_nodes: int | None = option(
        None, "Stop at this many leaves, always splitting the one that gains most."
    )
    min_impurity_decrease: float = option(0.0, "What a test must gain, in the unit of ccp_alpha.")
    ccp_alpha: float | Literal["cv"] = option(
        0.0, "The price of a leaf in pruning, or 'cv' to choose it by cross-validation."
    )
    monotonic_cst: Any = option(
        None, "By column, 1 if the quantity or classes_[1] may only rise with it, -1 if fall, or 0."
    )


@option_group
class _CartClassifierParameters(_CartParameters, RowWeightParameters):
    criterion: ClassCriterion = option("gini", "The impurity; the last two are the same.")


@option_group
class _CartRegressorParameters(_CartParameters, TreeParameters):
    criterion: QuantityCriterion = option("squared_error", "The impurity; poisson is for counts.")


def _rows(name: str, given: Any, least: int, n_rows: int) -> int:
    """Return the rows that a whole number, or else a share of `n_rows`, stands for."""
    if isinstance(given, Integral):
        return int(whole_number(least)(name, given))
    wanted = f"a whole number of rows, {least} or more, or a share of them"
    return max(math.ceil(number(lambda share: 0 < share <= 1, wanted)(name, given) * n_rows), least)


class _CartEstimator(_CartParameters, _TreeEstimator):
    _algorithm = "cart"

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        """Return `ccp_alphas`, at which the unpruned tree shrinks, and its `impurities` at each."""
        model = clone(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight).tree_.model
        prices, totals = pruning_path(model, self.criterion)
        if self.criterion == "poisson":
            counts = np.ravel(y).astype(np.float64)
            terms = np.ma.masked_invalid(xlogy(counts, counts))
            totals += np.ma.average(terms, weights=sample_weight)
        return Bunch(ccp_alphas=prices, impurities=totals)

    @property
    def n_outputs_(self) -> int:
        check_is_fitted(self)
        return 1

    @property
    def max_features_(self) -> int:
        return self.n_features_in_

    def _keep(self, examples: Examples, options: Options, n_rows: int) -> None:
        self.tree_ = CartTree(self._learn(examples, options, n_rows))

    def _given_options(self) -> dict[str, Any]:
        given = super()._given_options()
        del given["random_state"]
        if isinstance(self.ccp_alpha, str) and self.ccp_alpha == "cv":
            return given | {"ccp_alpha": None}
        number(lambda price: price >= 0, "a number, 0 or more, or 'cv'")(
            "ccp_alpha", self.ccp_alpha
        )
        return given

    def _learn(self, examples: Examples, options: Options, n_rows: int) -> Model:
        self._refuse_what_is_lacking(len(examples.header))
        share = number(lambda share: 0 <= share <= 0.5, "from 0 to 0.5")
        gain = number(lambda gain: gain >= 0, "a number, 0 or more")
        n_leaves = self.max_leaf_nodes
        rules = Rules(
            by_entropy=self.criterion in ("entropy", "log_loss"),
            rows_per_leaf=_rows("min_samples_leaf", self.min_samples_leaf, 1, n_rows),
            rows_to_split=_rows("min_samples_split", self.min_samples_split, 2, n_rows),
            weight_share=share("min_weight_fraction_leaf", self.min_weight_fraction_leaf),
            least_gain=gain("min_impurity_decrease", self.min_impurity_decrease),
            best_first=None if n_leaves is None else whole_number(2)("max_leaf_nodes", n_leaves),
        )
        learner = Learner(examples, options, rules)
        if self.monotonic_cst is not None:
            learner.constraints = self._constraints(learner)
        model = learner.learn()
        return replace(model, options={**model.options, **rules.as_options()})

    def _constraints(self, learner: Learner) -> Constraints:
        """Restate `monotonic_cst`, which is about the second class, as being about the event."""
        if self.monotone:
            raise OptionError("monotonic_cst and monotone set the same constraint. Give only one.")
        names, given = learner.header, np.asarray(self.monotonic_cst)
        if given.shape != (len(names),) or not np.isin(given, (-1, 0, 1)).all():
            raise OptionError(
                f"monotonic_cst must have -1, 0 or 1 for each of the {len(names):,} columns, "
                f"not {self.monotonic_cst!r}."
            )
        monotone = {
            name: int(way) * learner.event_sign
            for name, way in zip(names, given, strict=True)
            if way
        }
        options = replace(learner.options, monotone=monotone)
        return Constraints.of(options, learner.features, len(learner.classes))

    def _refuse_what_is_lacking(self, n_columns: int) -> None:
        every_column = n_columns if isinstance(self.max_features, Integral) else 1.0
        is_idle = {
            "splitter": self.splitter == "best",
            "max_features": self.max_features in (None, every_column),
        }
        for name in (name for name, idle in is_idle.items() if not idle):
            raise OptionError(
                f"{type(self).__name__} does not have {name}={getattr(self, name)!r}. "
                f"Leave {name} out."
            )


@describe_parameters
class CARTClassifier(_CartClassifierParameters, _CartEstimator, _RowWeightedClassifier):
    """Breiman's CART, in place of scikit-learn's `DecisionTreeClassifier`.

    It also takes text columns, whose categories it divides into two groups.

    Attributes
    ----------
    tree_ : gaintree.Tree
    classes_ : ndarray
    """

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's class."""
        table = self._matching_table(X)
        classes: NDArray[Any] = self.classes_[self._in_tree]
        return classes.take(self.tree_._class_indices(table))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return a probability per row and class, in the order of `classes_`."""
        of_tree = super().predict_proba(X)
        if self._in_tree.all():
            return of_tree
        probabilities = np.zeros((len(of_tree), len(self._in_tree)))
        probabilities[:, self._in_tree] = of_tree
        return probabilities

    def _describe_target(self, table: Table, labels: Any) -> None:
        """Keep, as scikit-learn does, a class that the tree lacks because its rows all weigh 0."""
        target = self.tree_.model.class_values.target
        given = observed(label_column(table, labels, categorical=True), keep_order=False).categories
        learned = set(target.classes)
        self._in_tree = np.array([label in learned for label in given])
        self._set_classes(replace(target, classes=tuple(given)).labels, labels)

    def _given_options(self) -> dict[str, Any]:
        one_of(ClassCriterion)("criterion", self.criterion)
        return super()._given_options()


@describe_parameters
class CARTRegressor(_CartRegressorParameters, _CartEstimator, _TreeRegressor):
    """Breiman's CART, in place of scikit-learn's `DecisionTreeRegressor`.

    It also takes text columns, whose categories it divides into two groups.

    Attributes
    ----------
    tree_ : gaintree.Tree

    Examples
    --------
    >>> CARTRegressor(max_depth=1).fit([[1], [2], [3], [4]], [10, 12, 30, 32]).predict([[2.4]])
    array([11.])
    """

    def _given_options(self) -> dict[str, Any]:
        is_poisson = one_of(QuantityCriterion)("criterion", self.criterion) == "poisson"
        return super()._given_options() | {"loss": "poisson" if is_poisson else "squared"}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.criterion == "poisson"
        return tags
