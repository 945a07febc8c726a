"""Tests at the thresholds, or of the groups of categories, that a user gives."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from gaintree.data.matrix import Unseen, encode
from gaintree.data.schema import Feature
from gaintree.data.table import as_table
from gaintree.editing.counting import counted_on, rows_at
from gaintree.editing.rows import Rows
from gaintree.errors import DataError, OptionError, suggestion
from gaintree.model.conditions import branch_condition
from gaintree.model.edit import graft
from gaintree.model.model import Model
from gaintree.model.nodes import LEAF, Nodes
from gaintree.options.checks import separated


def split_at(model: Model, rows: Rows, name: str, at: Any) -> Nodes:
    """Return the counted subtree that divides some rows by a column as `at` says."""
    index = rows.position(name)
    feature, items = rows.features[index], _as_list(at)
    if not items:
        raise OptionError("at is empty. Give thresholds or groups of categories, or leave it out.")
    if feature.kind == "category":
        groups, values = _groups(feature, items), rows.values[index]
        is_listed = np.isin(values, np.concatenate(groups)) | np.isnan(values)
        if len(groups) > 2 and not groups[-1] and is_listed.all() and not model.shares_missing:
            groups[-2:] = [[]]  # such a tree has no empty leaves
        return _counted_test(model, rows, _test(index, math.nan, groups))
    nodes = None
    for threshold in sorted({_number(feature, item) for item in items}):
        test = _counted_test(model, rows, _test(index, threshold, [[], []]))
        nodes = test if nodes is None else graft(nodes, {len(nodes) - 1: test})
        rows = rows_at(test, 2, rows)
    assert nodes is not None
    return nodes


def _as_list(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _groups(feature: Feature, items: Sequence[Any]) -> list[list[int]]:
    """Return each group's codes, and an empty group for the other categories if there are any."""
    texts = set(map(str, feature.categories))
    groups = [
        sorted(int(_number(feature, each)) for each in separated(_as_list(item), texts))
        for item in items
    ]
    sizes = np.bincount([code for group in groups for code in group] or [0])
    if not all(groups):
        raise OptionError("One of the groups in at is empty. Give each a category.")
    if sizes.max() > 1:
        raise OptionError(f"at has {feature.categories[sizes.argmax()]!r} twice. Give it once.")
    if sizes.sum() < len(feature.categories):
        groups.append([])
    if len(groups) < 2:
        raise OptionError(f"at has every category of {feature.name!r} in one group. Divide them.")
    return groups


def _number(feature: Feature, given: Any) -> float:
    """Return the number that tests compare for one of a feature's values."""
    value, number = given, math.nan
    if feature.kind == "number" and isinstance(given, str):
        with suppress(ValueError):
            value = float(given)
    with suppress(DataError):
        number = float(encode(as_table({feature.name: [value]}), [feature], Unseen()).at(0, 0))
    if not math.isnan(number):
        return number
    if feature.kind in ("category", "ordered"):
        hint = suggestion(given, map(str, feature.categories), "values")
    elif feature.kind == "number":
        hint = "Give each threshold by itself as a plain number, such as 1500.5."
    else:
        hint = f"Give a {feature.kind} as Python holds it or in ISO form, such as 2026-03-31."
    raise OptionError(f"at has {given!r}, which is not a value of {feature.name!r}. {hint}")


def _test(feature: int, threshold: float, groups: Sequence[Sequence[int]]) -> Nodes:
    """Return an uncounted tree of one test, with a branch for each group of codes."""
    size = 1 + len(groups)
    is_root = np.arange(size) == 0
    return Nodes.new(
        feature=np.where(is_root, feature, LEAF).astype(np.int32),
        threshold=np.where(is_root, threshold, np.nan),
        n_children=np.where(is_root, len(groups), 0).astype(np.int32),
        share=np.ones(size),
        n_codes=np.array([0, *map(len, groups)], np.int32),
        codes=np.array([code for group in groups for code in group], np.int32),
        weight=np.zeros(size),
        stats=np.empty((size, 0)),
    )


def _counted_test(model: Model, rows: Rows, test: Nodes) -> Nodes:
    """Count a test. Gaps that take one branch take the one they suit best, or else the largest."""

    def with_gaps_in(branch: int) -> Nodes:
        share = np.isin(np.arange(len(test)), (0, branch)).astype(np.float64)
        return counted_on(model, replace(test, share=share), rows)

    nodes = with_gaps_in(1)
    if not model.shares_missing:
        if np.isnan(rows.values[test.feature[0]]).any():
            trials = map(with_gaps_in, test.children(0))
            nodes = min(trials, key=lambda each: model.target.values(each).impurity[1:].sum())
        else:
            nodes = with_gaps_in(1 + int(nodes.weight[1:].argmax()))
    empty = np.flatnonzero(nodes.is_empty).tolist()
    # Among several branches, that of all other categories may stay empty.
    if model.shares_missing and len(nodes) > 3 and not nodes.n_codes[-1]:
        empty = [branch for branch in empty if branch != len(nodes) - 1]
    if empty:
        condition = branch_condition(replace(model, nodes=nodes, features=rows.features), empty[0])
        raise OptionError(f"No row at this node has {condition}. Change at, or leave it out.")
    return nodes
