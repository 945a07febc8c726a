"""From a survey of the partitions to the features and classes that all of them share.

Each column's distinct values stand in for its rows. They go through the same steps as a table in
memory, which therefore decide types, categories and their order here too.
"""

import numpy as np

from gaintree.arrays import Floats
from gaintree.cluster.reading import PartitionReader
from gaintree.cluster.survey import MOST_CATEGORIES, MOST_NUMBERS, ColumnSurvey, Survey
from gaintree.data.column import MISSING, Column
from gaintree.data.dataset import sort_key
from gaintree.data.examples import Examples
from gaintree.data.identifiers import NEARLY_ALL, identifier_as_target, is_blank, is_identifier
from gaintree.data.selection import NO_ROWS
from gaintree.data.task import settled_options
from gaintree.errors import DataError, listed, notify
from gaintree.learn.round_thresholds import as_written, round_thresholds
from gaintree.options import Options

_TAIL_RANKS = (0, 1, 2, 4, 8, 16, 32)


def with_task(survey: Survey, reader: PartitionReader, options: Options) -> Options:
    """Return the options with the task that the target's values call for."""
    if not survey.columns:
        raise DataError(NO_ROWS)
    target, n_rows = survey.columns[-1], survey.counts.n_usable
    if not target.n_known:
        return options.for_task(options.implied_task or "classification")
    labels = _column(target, target.n_known)
    if labels.is_coded and target.type_nouns == {"numbers"} and not target.order:
        numbers = np.array([*(target.categories or survey.known_classes)], np.float64)
        labels = Column(target.name, "number", numbers)
    # Where only some of the values were kept, they are judged as if they were all the rows.
    n_rows = len(labels.values) if target.has_too_many else n_rows
    return settled_options(options, labels, n_rows, target.name in reader.selection.as_categories)


def distinct_values(
    survey: Survey, reader: PartitionReader, header: list[str], has_round_edges: bool
) -> Examples:
    """Return a column of distinct values for each feature, and tell the user what is left out."""
    selection, n_rows = reader.selection, survey.counts.n_usable
    *features, target = survey.columns
    survey.counts.notify_of_zeros()
    survey.counts.check(target.name)
    if selection.is_default_target and _is_identifier(target, n_rows, header):
        raise identifier_as_target(target.name)
    if not reader.loss:
        _check_few_enough(target)
    labels = _column(target, n_rows)
    labels.categories = [*labels.categories, *survey.known_classes.difference(labels.categories)]
    columns = [_column(each, n_rows, has_round_edges) for each in features]
    distinct = Examples(columns, labels, None, header, weighted_by=selection.weighted_by)
    if selection.exposure is not None:
        distinct.exposure = Column(selection.exposure, "number", np.empty(0))
    distinct.readings = reader.readings
    distinct.requested = selection.requested
    distinct.left_out = selection.left_out(header)
    unrequested = [each for each in features if each.name not in selection.requested]
    distinct.leave_out_identifiers(
        [each.name for each in unrequested if _is_identifier(each, n_rows, header)]
    )
    kept = [each for each in features if each.name not in distinct.left_out]
    for values in kept:
        _check_few_enough(values)
    if binned := [values.name for values in kept if values.has_too_many]:
        notify(
            f"Thresholds are chosen among {MOST_NUMBERS:,} values for the columns that have more: "
            f"{listed(binned, 6)}."
        )
    return distinct


def _check_few_enough(values: ColumnSurvey) -> None:
    if values.has_too_many and not len(values.numbers):
        raise DataError(
            f"Column {values.name!r} has over {MOST_CATEGORIES:,} categories, the most that a "
            "cluster takes. Leave it out, or merge its rare categories."
        )


def _is_identifier(values: ColumnSurvey, n_rows: int, header: list[str]) -> bool:
    in_each_partition = 2 * values.n_identifying > n_rows
    if in_each_partition and is_blank(values.name):
        return True  # a frame's index, which starts again in every file
    if values.has_too_many:
        are_repeated = values.n_hashed < NEARLY_ALL * values.n_identifying
        return in_each_partition and not (values.kind == "number" and are_repeated)
    if 2 * values.n_known < n_rows:
        return False
    column = _column(values, values.n_known)
    n_values = len(column.values)
    frequencies = np.full(n_values, max(values.known_frequency, values.n_known) / n_values)
    return is_identifier(column, frequencies, header)


def _column(values: ColumnSurvey, n_rows: int, has_round_edges: bool = False) -> Column:
    """Return a column with each value once, and a gap if any of `n_rows` rows has one."""
    has_gap = values.n_known < n_rows
    if values.kind not in ("category", "ordered"):
        numbers = _bin_edges(values, has_round_edges) if values.has_too_many else values.numbers
        numbers = np.append(numbers, np.nan) if has_gap else numbers
        return Column(values.name, values.kind, numbers.astype(values.dtype))
    categories = values.order or sorted(values.categories, key=sort_key)
    if values.types == {int, float}:  # one gap makes pandas store a file's whole numbers as floats
        categories = [float(each) if float(each) == each else each for each in categories]
    codes = [code for code, category in enumerate(categories) if category in values.categories]
    coded = np.array([*codes, MISSING] if has_gap else codes, np.int32)
    return Column(values.name, values.kind, coded, categories, bool(values.order))


def _bin_edges(values: ColumnSurvey, are_round: bool) -> Floats:
    """Return the values that a column with too many is rounded up to."""
    drawn = np.concatenate([sample for sample, _ in values.samples])
    weights = np.concatenate([np.full(len(sample), each) for sample, each in values.samples])
    distinct, inverse = np.unique(drawn, return_inverse=True)
    # Half the edges go by rows and half by values, so that one common value starves no others.
    running = np.cumsum(np.bincount(inverse, weights) / weights.sum() + 1 / len(distinct))
    n_even = MOST_NUMBERS - 2 * len(_TAIL_RANKS)
    wanted = running[-1] * np.arange(1, n_even) / n_even
    # Rare classes often lie in the tails.
    ranks = np.minimum(_TAIL_RANKS, len(distinct) - 1)
    edges = distinct[[*running.searchsorted(wanted), *ranks, *(-1 - ranks)]]
    edges = np.union1d(edges, values.numbers).astype(values.dtype)
    if are_round and values.kind == "number":
        numbers = edges.astype(np.float64)
        edges[:-1] = round_thresholds("number", edges.dtype, numbers[:-1], numbers[1:])
    # A threshold must not stray from its edge, so each edge is a value that can be one as written.
    while (is_less := as_written(edges, values.dtype) < edges).any():
        edges[is_less] = np.nextafter(edges[is_less], np.inf)
    return np.unique(edges)
