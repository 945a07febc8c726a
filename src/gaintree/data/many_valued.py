"""Finding the columns of many categories whose gain owes much to chance.

Such a column raises the average gain that C4.5 demands of a test. Or it is tested itself, scatters
the rows among its branches, and is pruned away with everything below it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaintree.arrays import EPSILON, Array, Floats
from gaintree.data.examples import Examples
from gaintree.data.identifiers import way_to_include
from gaintree.errors import listed, notify
from gaintree.i18n import marked
from gaintree.options import Options

# A column of fewer does little harm, and may matter only together with another. A day of the
# month is still few.
_MOST_HARMLESS_CATEGORIES = 31
_LEAST_F_RATIO = 4
_MOST_CELLS = 1 << 25
_REASON = marked("too many categories")


def suspects(examples: Examples, options: Options) -> list[int]:
    """Return the positions of the columns that have to show that they predict the labels."""
    if options.preset.categories != "branch each" or options.binary_splits:
        return []
    most_categories = _MOST_CELLS // len(examples.labels.categories)
    return [
        position
        for position, column in enumerate(examples.columns)
        if column.kind == "category"
        and column.name not in examples.requested
        and _MOST_HARMLESS_CATEGORIES < len(column.categories) <= most_categories
    ]


def count_table(
    codes: Array, labels: Array, frequencies: Floats | None, shape: tuple[int, int]
) -> Floats:
    """Return the rows by category and class, without those whose code is not a category's."""
    n_categories, n_classes = shape
    # Gaps are coded -1 or `n_categories`. Both go to a spare row.
    cells = codes.astype(np.int64) % (n_categories + 1) * n_classes + labels
    counts = np.bincount(cells, frequencies, (n_categories + 1) * n_classes)
    return counts.reshape(-1, n_classes)[:-1].astype(float)


def owes_much_to_chance(table: Floats) -> bool:
    """Say whether a table has many categories, which differ little more than their own rows do.

    This is the F ratio of an analysis of variance, with Gini impurity as the variance. It is about
    1 for random labels, whatever the sizes of the categories and the classes.
    """
    sizes = table.sum(axis=1)
    if np.count_nonzero(sizes) <= _MOST_HARMLESS_CATEGORIES:
        return False
    # A category of one row is pure whether or not the column predicts, so it is no evidence.
    is_repeated = sizes > 1 + EPSILON
    table, sizes = table[is_repeated], sizes[is_repeated]
    if len(table) < 2:
        return True
    n_rows = sizes.sum()
    before = n_rows - np.square(table.sum(axis=0)).sum() / n_rows
    after = n_rows - (np.square(table).sum(axis=1) / sizes).sum()
    by_chance = after * (len(table) - 1) / (n_rows - len(table))
    return bool(before - after < _LEAST_F_RATIO * by_chance - EPSILON)


def without_columns(examples: Examples, positions: Sequence[int]) -> Examples:
    """Return the examples without these many-valued columns, unless they have no other."""
    if len(positions) in (0, len(examples.columns)):
        return examples
    reasons = {examples.columns[position].name: _REASON for position in positions}
    kept = [column for column in examples.columns if column.name not in reasons]
    return replace(examples, columns=kept, left_out=examples.left_out | reasons)


def without_many_valued(examples: Examples, options: Options) -> Examples:
    """Return the examples without the columns that would only harm the tree."""
    labels, harmful = examples.labels, []
    for position in suspects(examples, options):
        column = examples.columns[position]
        shape = len(column.categories), len(labels.categories)
        if owes_much_to_chance(
            count_table(column.values, labels.values, examples.frequencies, shape)
        ):
            harmful.append(position)
    return without_columns(examples, harmful)


def many_valued_names(examples: Examples) -> list[str]:
    """Return the columns that were left out for their many categories."""
    return [name for name, reason in examples.left_out.items() if reason == _REASON]


def report_many_valued(names: list[str], where: str = "") -> None:
    if names:
        notify(
            f"Left out {listed(names)}{where}: with so many categories, much of the gain is "
            f"chance, which would crowd out better tests. {way_to_include(names[0])}"
        )
