"""Stratified folds for cross-validation, and the tree that is grown on each."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from gaintree import progress
from gaintree.arrays import Array, Floats
from gaintree.data.column import Column
from gaintree.data.examples import Examples
from gaintree.data.many_valued import many_valued_names, without_many_valued
from gaintree.data.table import Table
from gaintree.errors import DataError, OptionError, notify
from gaintree.learn.learner import Learner
from gaintree.model.match import AnyPredictor
from gaintree.model.predict import Predictor
from gaintree.options import Options

P = TypeVar("P", bound=AnyPredictor, covariant=True)

_STRATA_OF_A_QUANTITY = 10


class Fold(NamedTuple, Generic[P]):
    """A model, and the rows that were held out from it."""

    predictor: P
    test: Examples
    many_valued: list[str]
    """The columns that were left out for their many categories."""

    @property
    def table(self) -> Table:
        columns = self.test.columns
        return Table([column.name for column in columns], self.test.n_rows, columns.__getitem__)


def held_out_shares(
    strata: Array, frequencies: Floats | None, n_folds: int, seed: int
) -> Iterator[Floats]:
    """Yield for each fold the share of each row that it holds out.

    Rows are shuffled, grouped by stratum and dealt to the folds in turn, so a class rarer than the
    fold count just misses some. A row with a frequency is dealt as that many rows.
    """
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    order = shuffled[np.argsort(strata[shuffled], kind="stable")]
    copies = (
        np.ones(len(strata), np.int64)
        if frequencies is None
        else np.ceil(frequencies).astype(np.int64)
    )
    ends = np.empty_like(copies)
    ends[order] = np.cumsum(copies[order])
    for fold in range(n_folds):
        yield ((ends - 1 - fold) // n_folds - (ends - copies - 1 - fold) // n_folds) / copies


def part_of(examples: Examples, shares: Floats) -> Examples:
    """Return the examples with each row at a share of its weight, without those at none."""
    rows = np.flatnonzero(shares)
    part = examples.take(rows)
    if part.frequencies is None or part.weights is None:
        return part
    return replace(
        part, weights=part.weights * shares[rows], frequencies=part.frequencies * shares[rows]
    )


def _strata(labels: Column) -> Array:
    if not labels.is_coded:
        shares = np.arange(1, _STRATA_OF_A_QUANTITY) / _STRATA_OF_A_QUANTITY
        return np.quantile(labels.values, shares, method="lower").searchsorted(labels.values)
    # Ranked as text, so that the folds do not depend on the type of the labels.
    rank = np.argsort(np.argsort([str(label) for label in labels.categories]))
    return np.asarray(rank.astype(np.int32)[labels.values])


def split_examples(
    examples: Examples, n_folds: int, seed: int
) -> Iterator[tuple[Examples, Examples]]:
    """Yield each fold's training and test examples."""
    for shares in held_out_shares(_strata(examples.labels), examples.frequencies, n_folds, seed):
        yield part_of(examples, 1 - shares), part_of(examples, shares)


def checked_folds(examples: Examples, n_folds: int, seed: int) -> int:
    """Return how many folds to use."""
    if isinstance(n_folds, bool) or not isinstance(n_folds, int | np.integer) or n_folds < 2:
        raise OptionError(f"folds must be a whole number, 2 or more, not {n_folds!r}.")
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise OptionError(f"seed must be a whole number, 0 or more, not {seed!r}.")
    n_rows = (
        examples.n_rows
        if examples.frequencies is None
        else int(np.ceil(examples.frequencies).sum())
    )
    if n_rows < 2:
        raise DataError("Cross-validation needs at least two rows.")
    if n_rows < n_folds:
        notify(f"There are only {n_rows} rows, so {n_rows} folds were used in place of {n_folds}.")
        n_folds = n_rows
    return n_folds


def grown_folds(
    examples: Examples,
    options: Options,
    n_folds: int,
    seed: int,
    budgets_for: Callable[[int], list[int]],
) -> Iterator[tuple[int | None, Fold[Predictor]]]:
    """Yield each fold under None, and then under each leaf budget with the tree of that size.

    Columns, tests and pruning are chosen on its training rows. The budgets are those for the
    number of leaves in the first fold.
    """
    budgets: list[int] = []
    for done, (training, test) in enumerate(split_examples(examples, n_folds, seed)):
        progress.report("Cross-validating", done / n_folds)
        screened = without_many_valued(training, options)
        with progress.watching(None), Learner(screened, options).any_size() as within:
            own, *others = within([options.max_leaves, *budgets])
            if not done:
                budgets = budgets_for(own.n_leaves)
                others = within(budgets)
            models = {None: own} | dict(zip(budgets, others, strict=True))
        del within  # and the rows that it holds
        left_out = many_valued_names(screened)
        for budget, model in models.items():
            yield budget, Fold(Predictor(model), test, left_out)
