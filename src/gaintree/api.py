"""The functions that users call to grow trees: `fit`, `steps` and `evaluate`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from gaintree.data.dataset import Overview
from gaintree.data.examples import Examples, select_examples
from gaintree.data.many_valued import many_valued_names, report_many_valued, without_many_valued
from gaintree.data.stumbles import report_dashes
from gaintree.errors import OptionError, notify
from gaintree.explain.advice import advice, as_keyword
from gaintree.files.inputs import (
    READ_OPTIONS,
    read_options,
    refuse_column_names,
    source_paths,
    training_table,
)
from gaintree.i18n import Language, speaking
from gaintree.keywords import TreeKeywords, spelled_out
from gaintree.learn.learner import Learner
from gaintree.learn.recipe import require_event
from gaintree.options import OPTIONS, ROLES, Options, Roles
from gaintree.options.docstrings import add_section, help_for_any_algorithm, parameter_entry
from gaintree.tree import Tree

if TYPE_CHECKING:
    from gaintree.editing.validation import ValidationRows
    from gaintree.evaluation.quantity_report import QuantityReport
    from gaintree.evaluation.report import Report
    from gaintree.explain.steps import Steps


@spelled_out
def fit(
    data: Any,
    target: Any = None,
    *,
    validation: Any = None,
    client: Any = None,
    **options: Unpack[TreeKeywords],
) -> Tree:
    """Grow a decision tree.

    Parameters
    ----------
    data : path, data frame, dict of columns, 2-D array or list of rows
        Text, booleans and missing values need no preparation.
    target : str or sequence, optional
        The column to predict, by default the last; or the labels themselves.
    columns : list of str, optional
        Names for the columns of an array or list of rows.
    validation : table, optional
        Other labelled rows, on which ID3, C4.5 or CART is pruned in place of its usual way. If
        `target` is the labels themselves, give a pair: the rows and their labels.
    client : dask.distributed.Client, optional
        Grows the tree on that cluster. `data` is then a Dask DataFrame, or a file, folder or
        pattern of Parquet or CSV files.
    **options
        The other parameters; for a file, also those of `read_table`.

    Examples
    --------
    >>> days = {"sky": ["clear", "clear", "rain", "rain"], "walk": ["yes", "yes", "no", "no"]}
    >>> fit(days, target="walk").to_dict()
    {'sky': {'clear': 'yes', 'rain': 'no'}}
    """
    tree, overview = fit_and_describe(data, target, validation=validation, client=client, **options)
    if tree.depth == 0 and (tips := advice(tree.model, overview().dataset, as_keyword)):
        notify(" ".join(tips))
    return tree


add_section(
    fit,
    "Other Parameters",
    [
        parameter_entry(declared, help_for_any_algorithm(declared))
        for declared in (OPTIONS | ROLES).values()
    ],
    before="Examples",
)


def fit_and_describe(
    data: Any, target: Any, *, client: Any = None, validation: Any = None, **given: Any
) -> tuple[Tree, Callable[[], Overview]]:
    """Return the tree that `fit`'s arguments describe, and a way to sum up the table."""
    if client is None:
        held_out = _held_out(validation, target, given)
        learner = _learner(data, target, held_out, **given)
        model, paths = learner.learn(), source_paths(data)
        if held_out:
            model, paths = held_out.pruned(model, learner), paths + held_out.paths
        return Tree(model, paths), partial(Overview.of, learner.examples, learner.dataset)
    if validation is not None:
        raise OptionError("validation does not run on a cluster. Leave out one or the other.")
    from gaintree.cluster.fit import fit_on_cluster

    refuse_column_names(given.pop("columns", None))
    roles, options, reading = _by_purpose(given)
    fitted = fit_on_cluster(client, data, target, roles, options, read_options(reading))
    return Tree(fitted.model, fitted.paths), lambda: fitted.overview


@spelled_out
def steps(
    data: Any,
    target: Any = None,
    *,
    depth: int | None = None,
    detail: bool | None = None,
    base: float = 2,
    language: Language = "en",
    validation: Any = None,
    **options: Unpack[TreeKeywords],
) -> "Steps":
    """Return the worked calculation at every node of the tree that `fit` would grow.

    The other arguments are those of `fit`.

    Parameters
    ----------
    depth : int, optional
        How deep to show it; by default, as deep as stays readable. `to_frame()` goes deeper.
    detail : bool, optional
        Whether to list each node's rows and every cut, and work out every attribute. By default
        that is done for a table of up to 30 rows and 12 attributes.
    base : float
        That of the logarithms in entropies and gains.
    language : {"en", "zh"}
        English or Chinese.
    """
    from gaintree.explain.gini_steps import GiniSteps
    from gaintree.explain.node_steps import NodeSteps
    from gaintree.explain.quantity_steps import QuantitySteps
    from gaintree.explain.steps import Steps
    from gaintree.learn.trace import trace_learning

    held_out = _held_out(validation, target, options)
    with speaking(language):
        learner = _learner(data, target, held_out, **options)
    for_classes = GiniSteps if learner.algorithm.pruner == "cost-complexity" else NodeSteps
    view = for_classes if learner.classes else QuantitySteps
    if base != 2 and view is not NodeSteps:
        raise OptionError("base is for entropies, which this tree does not use. Leave it out.")
    trace, paths = trace_learning(learner), source_paths(data)
    if held_out:
        trace, paths = held_out.traced(trace, learner), paths + held_out.paths
    worked = Steps(trace, view(trace, detail, base), depth, language)
    worked.sources = paths
    return worked


@spelled_out
def evaluate(
    data: Any,
    target: Any = None,
    *,
    folds: int = 10,
    seed: int = 0,
    sizes: bool | Sequence[int] = False,
    **options: Unpack[TreeKeywords],
) -> "Report | QuantityReport":
    """Return how well the tree that `fit` would grow does on new rows, by cross-validation.

    The arguments are those of `fit`. The folds are stratified, and shuffled by `seed`. `sizes`
    lists values of `max_leaves` to compare as well; True means 2, 4, 8 and so on.
    """
    from gaintree.evaluation.cross_validation import cross_validation_report

    report = cross_validation_report(*prepare(data, target, **options), folds, seed, sizes)
    report.sources = source_paths(data)
    return report


def _held_out(validation: Any, target: Any, given: Mapping[str, Any]) -> "ValidationRows | None":
    if validation is None:
        return None
    from gaintree.editing.validation import ValidationRows

    return ValidationRows(validation, target, given)


def _learner(data: Any, target: Any, held_out: "ValidationRows | None", /, **given: Any) -> Learner:
    examples, options = prepare(data, target, **given)
    if held_out:
        options = held_out.growing(options)
    examples = without_many_valued(examples, options)
    report_many_valued(many_valued_names(examples))
    report_doubtful_gaps(data, examples, given)
    learner = Learner(examples, options)
    require_event(options, learner.classes)
    return learner


def report_doubtful_gaps(data: Any, examples: Examples, given: Mapping[str, Any]) -> None:
    """Point out a file's dashes, unless the user has said what marks a missing value."""
    if source_paths(data) and "missing" not in given:
        report_dashes(examples.columns)


def prepare(
    data: Any, target: Any, *, columns: Sequence[str] | None = None, **given: Any
) -> tuple[Examples, Options]:
    """Return the examples and options that `fit`'s arguments describe."""
    if "client" in given:
        raise OptionError("Only fit and predict run on a cluster. Give a sample of the rows here.")
    if "validation" in given:
        raise OptionError("Only fit and steps take validation. To test a tree, use its evaluate.")
    roles, options, reading = _by_purpose(given)
    table = training_table(data, target, roles, columns, reading, options.implied_task)
    return select_examples(table, target, roles, options)


def _by_purpose(given: Mapping[str, Any]) -> tuple[Roles, Options, dict[str, Any]]:
    """Divide keywords into the columns' roles, the options for growing and those for reading."""
    roles, growing, reading = {}, {}, {}
    for name, value in given.items():
        if name in ROLES:
            roles[name] = value
        elif name in READ_OPTIONS:
            reading[name] = value
        else:
            growing[name] = value
    if roles.get("exposure") is not None and growing.setdefault("loss", "poisson") == "squared":
        raise OptionError("exposure is for the Poisson loss. Leave out loss, or exposure.")
    return Roles(**roles), Options.of(**growing), reading
