"""The functions that users call."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from gaintree.algorithms import AlgorithmName
from gaintree.atomic import StrPath
from gaintree.data.column import MISSING
from gaintree.data.containers import to_column
from gaintree.data.dataset import Overview
from gaintree.data.examples import Examples, select_examples
from gaintree.data.weights import checked_weights
from gaintree.errors import OptionError
from gaintree.files.inputs import (
    READ_OPTIONS,
    read_options,
    refuse_column_names,
    source_paths,
    training_table,
)
from gaintree.learn.learner import Learner
from gaintree.model.classes import entropies
from gaintree.model.file.read import read_model
from gaintree.options import ROLES, Options, Roles
from gaintree.tree import Tree
from gaintree.wording import printable

if TYPE_CHECKING:
    from gaintree.evaluation.report import Report
    from gaintree.explain.steps import Steps

Names = Sequence[str | int] | str


def fit(
    data: Any,
    target: Any = None,
    *,
    algorithm: AlgorithmName = "c4.5",
    features: Names | None = None,
    ignore: Names = (),
    include: Names = (),
    categorical: Names = (),
    weight: str | None = None,
    frequency: str | None = None,
    columns: Sequence[str] | None = None,
    client: Any = None,
    **options: Any,
) -> Tree:
    """Grow a decision tree.

    Parameters
    ----------
    data : path, data frame, dict of columns, 2-D array or list of rows
        Text, booleans and missing values need no preparation.
    target : str or sequence, optional
        The column to predict, by default the last; or the labels themselves.
    algorithm : {"c4.5", "id3", "compact"}
    features, ignore : list of str, optional
        The only columns to use, or columns to leave out.
    include : list of str, optional
        Columns to keep although they look like identifiers.
    categorical : list of str, optional
        Columns in which each value is a category, even if it is a number.
    weight : str, optional
        A column of relative weights, which are rescaled to mean 1.
    frequency : str, optional
        A column of counts: a row with 8 stands for eight rows.
    columns : list of str, optional
        Names for the columns of an array or list of rows.
    client : dask.distributed.Client, optional
        Grows the tree on that cluster. `data` is then a Dask DataFrame, or a file, folder or
        pattern of Parquet or CSV files.
    **options
        `max_depth`, `max_leaves`, `costs`, `min_cases`, `confidence`, `prune`, `subtree_raising`,
        `binary_splits`, `laplace`, `random_state`, `n_jobs` and `ordered`; for a file, also those
        of `read_table`.

    Examples
    --------
    >>> days = {"sky": ["clear", "clear", "rain", "rain"], "walk": ["yes", "yes", "no", "no"]}
    >>> fit(days, target="walk").to_dict()
    {'sky': {'clear': 'yes', 'rain': 'no'}}
    """
    tree, _ = fit_and_describe(
        data,
        target,
        algorithm=algorithm,
        features=features,
        ignore=ignore,
        include=include,
        categorical=categorical,
        weight=weight,
        frequency=frequency,
        columns=columns,
        client=client,
        **options,
    )
    return tree


def fit_and_describe(
    data: Any, target: Any, *, client: Any = None, **given: Any
) -> tuple[Tree, Callable[[], Overview]]:
    """Return the tree that `fit`'s arguments describe, and a way to sum up the table."""
    if client is None:
        learner = Learner(*prepare(data, target, **given))
        overview = partial(Overview.of, learner.examples, learner.dataset)
        return Tree(learner.learn(), source_paths(data)), overview
    from gaintree.cluster.fit import fit_on_cluster

    refuse_column_names(given.pop("columns", None))
    roles, options, reading = _sorted_out(given)
    fitted = fit_on_cluster(client, data, target, roles, options, read_options(reading))
    return Tree(fitted.model, fitted.paths), lambda: fitted.overview


def steps(data: Any, target: Any = None, *, depth: int | None = None, **options: Any) -> "Steps":
    """Return the worked calculation at every node of the tree that `fit` would grow.

    The arguments are those of `fit`. `depth` is how deep to show it; by default, as deep as stays
    readable. `to_frame()` has every node.
    """
    from gaintree.explain.steps import Steps
    from gaintree.learn.trace import trace_learning

    worked = Steps(trace_learning(Learner(*prepare(data, target, **options))), depth)
    worked.sources = source_paths(data)
    return worked


def evaluate(
    data: Any,
    target: Any = None,
    *,
    folds: int = 10,
    seed: int = 0,
    sizes: bool | Sequence[int] = False,
    **options: Any,
) -> "Report":
    """Return how well the tree that `fit` would grow does on new rows, by cross-validation.

    The arguments are those of `fit`. The folds are stratified, and shuffled by `seed`. `sizes`
    lists values of `max_leaves` to compare as well; True means 2, 4, 8 and so on.
    """
    from gaintree.evaluation.report import Report
    from gaintree.evaluation.trials import cross_validate

    examples, settings = prepare(data, target, **options)
    trials = cross_validate(examples, settings, folds, seed)
    subject = f"{settings.preset.title} for {printable(examples.labels.name)}"
    report = Report(trials, f"{len(trials)}-fold cross-validation of {subject}")
    report.sources = source_paths(data)
    if sizes is True:
        grown = math.ceil(max(report.n_leaves, 32 if settings.preset.pruner == "search" else 2))
        largest = settings.max_leaves or 1 << (grown - 1).bit_length()
        sizes = [*(2**power for power in range(1, (largest - 1).bit_length())), largest]
    for size in sorted(sizes or ()):
        within = cross_validate(examples, replace(settings, max_leaves=size), len(trials), seed)
        report.by_size[int(size)] = Report(within, f"{report.title}, max_leaves={size}")
    return report


def prepare(
    data: Any, target: Any, *, columns: Sequence[str] | None = None, **given: Any
) -> tuple[Examples, Options]:
    """Return the examples and options that `fit`'s arguments describe."""
    if "client" in given:
        raise OptionError("Only fit and predict run on a cluster. Give a sample of the rows here.")
    roles, options, reading = _sorted_out(given)
    table = training_table(data, target, roles, columns, reading)
    return select_examples(table, target, roles, n_jobs=options.n_jobs), options


def _sorted_out(given: dict[str, Any]) -> tuple[Roles, Options, dict[str, Any]]:
    roles = Roles(**{name: given.pop(name) for name in ROLES if name in given})
    reading = {name: given.pop(name) for name in READ_OPTIONS if name in given}
    return roles, Options.of(**given), reading


def load(path: StrPath) -> Tree:
    """Return the tree in a model file. The file is checked in full, and nothing in it is run."""
    return Tree(read_model(path))


def entropy(labels: Any = None, *, counts: Any = None, base: float = 2) -> float:
    """Return how mixed some labels are, or classes with the given counts; in bits by default.

    Missing labels are not counted.

    Examples
    --------
    >>> round(entropy(counts=[9, 5]), 4), entropy(["yes", "no"])
    (0.9403, 1.0)
    """
    if (labels is None) == (counts is None):
        raise OptionError("Give either labels or counts, as in entropy(counts=[9, 5]).")
    if not 1 < base < math.inf:
        raise OptionError(f"base must be a number above 1, not {base!r}.")
    if counts is None:
        codes = to_column("labels", labels, categorical=True).values
        weights = np.bincount(codes[codes != MISSING]).astype(np.float64)
    else:
        values = counts.values() if isinstance(counts, Mapping) else counts
        weights = checked_weights(to_column("counts", list(values)))
    return float(entropies(weights)) / math.log2(base)
