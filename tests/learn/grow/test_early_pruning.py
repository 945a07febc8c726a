"""Leaving some nodes ungrown gives the tree that growing them all would."""

import numpy as np
import pytest
from scipy.stats import norm

import gaintree
from gaintree.learn import recipe
from gaintree.learn.grow.early_pruning import LEAST_CONFIDENCE, LEAST_MIN_CASES
from tests.learn.test_invariance import saved
from tests.tables import random_table, repeated

STEPS_PER_ROW = 8


def leaf_estimates(weight, errors, confidence):
    z = norm.ppf(1 - confidence)
    weight = np.maximum(weight, 1e-12)
    spread = z * np.sqrt(np.maximum(1.5 * (1 - 1.5 / weight), 0) + z * z / 4)
    at_one = np.where(weight <= 1.5, 1.0, weight * (1.5 + z * z / 2 + spread) / (weight + z * z))
    return (1 - errors) * weight * (1 - confidence ** (1 / weight)) + errors * np.maximum(at_one, 1)


def best_saving_by_a_subtree(confidence, min_cases):
    """Search all ways to part a node of at most one error into leaves, in eighths of a row."""
    majority, minority = np.indices((40 * STEPS_PER_ROW + 1, STEPS_PER_ROW + 1)) / STEPS_PER_ROW
    as_leaf = leaf_estimates(majority + minority, np.minimum(majority, minority), confidence)
    is_large, best, saving = majority + minority >= min_cases, as_leaf.copy(), -np.inf
    for many, few in np.ndindex(best.shape):
        parts = np.s_[: many + 1, : few + 1]
        in_two = best[parts] + best[parts][::-1, ::-1]
        best[many, few] = min(best[many, few], in_two.min())
        is_allowed = is_large[parts] & is_large[parts][::-1, ::-1]
        saving = max(saving, as_leaf[many, few] - in_two[is_allowed].min(initial=np.inf))
    # In a huge node, one branch is huge whatever the others take.
    as_huge_leaf = leaf_estimates(1e9, minority[0], confidence)
    huge = as_huge_leaf.copy()
    for few in range(len(huge)):
        in_two = best[:, : few + 1] + huge[few::-1]
        huge[few] = min(huge[few], in_two.min())
        saving = max(saving, as_huge_leaf[few] - in_two[is_large[:, : few + 1]].min())
    return saving


@pytest.mark.parametrize("confidence", [LEAST_CONFIDENCE, 0.2, 0.25, 0.35, 0.5])
def test_no_subtree_repays_mending_one_error(confidence):
    assert best_saving_by_a_subtree(confidence, LEAST_MIN_CASES) < 0.05  # pruning asks for 0.1


def test_outside_the_limits_one_can():
    assert best_saving_by_a_subtree(0.25, 1) > 0.1
    assert best_saving_by_a_subtree(0.03, LEAST_MIN_CASES) > 0.1


@pytest.mark.parametrize("seed", range(60))
def test_random_tables_give_the_same_tree_grown_in_full(seed, monkeypatch):
    table = random_table(seed, n_rows=900)
    options = {
        "confidence": (LEAST_CONFIDENCE, 0.25, 0.5)[seed % 3],
        "binary_splits": seed % 4 == 0,
    }
    early = saved(table, **options)
    monkeypatch.setattr(recipe, "can_prune_early", lambda *_: False)
    assert saved(table, **options) == early


def test_a_test_that_escapes_collapse_only_through_one_mended_error_is_kept():
    table = repeated(
        "plan branch y",
        (450, ("trial", "north", "churn")),
        (550, ("trial", "north", "stay")),
        (2000, ("basic", "north", "stay")),
        (2000, ("basic", "south", "stay")),
        (1, ("basic", "east", "churn")),
    )
    # Each plan alone says stay, so the test saves an error only once basic is grown.
    assert gaintree.fit(table, "y").to_dict() == {"plan": {"basic": "stay", "trial": "stay"}}
