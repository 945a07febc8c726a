"""Tables whose weights, gaps or classes strain the learner."""

import numpy as np
import pytest

import gaintree
from gaintree import DataError, memory


def table_with_gaps(n_rows, gaps, seed=0, is_categorical=False):
    rng = np.random.default_rng(seed)
    cells = rng.normal(size=(10, n_rows))
    labels = np.where(cells[0] - cells[1] + rng.normal(size=n_rows) > 0, "p", "q")
    cells = cells.round().clip(-1, 1) if is_categorical else cells
    cells[rng.random(cells.shape) < gaps] = np.nan
    return {f"x{at}": column for at, column in enumerate(cells)} | {"y": labels}


@pytest.mark.parametrize("seed", range(12))
def test_a_tree_grown_on_extreme_weights_and_costs_loads(seed, tmp_path):
    table = table_with_gaps(300, 0.5, seed)
    rng = np.random.default_rng(seed)
    table["y"][rng.random(300) < 0.97] = "p"
    table["w"] = rng.lognormal(0, 3, 300)
    tree = gaintree.fit(table, "y", algorithm="id3", weight="w", costs={"p": 0})
    tree.save(tmp_path / "tree.json")
    assert str(gaintree.load(tmp_path / "tree.json")) == str(tree)


@pytest.mark.parametrize("is_categorical", [False, True])
@pytest.mark.parametrize("gaps", [0.5, 0.8])
def test_id3_does_not_grow_a_leaf_per_row_from_columns_of_gaps(gaps, is_categorical):
    table = table_with_gaps(20_000, gaps, is_categorical=is_categorical)
    tree = gaintree.fit(table, "y", algorithm="id3")
    assert 4 <= tree.n_leaves < 100
    assert {feature.name for feature in tree.model.features} >= {"x0", "x1"}


def test_steps_say_why_a_column_of_gaps_is_not_tested():
    table = {"x": ["a", "a", "b", "b", None, None, None, None], "y": list("pqpqpqpq")}
    assert "so many missing values" in str(gaintree.steps(table, algorithm="id3"))


def test_classes_that_outgrow_memory_are_blamed(monkeypatch):
    monkeypatch.setattr(memory, "_ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "_room", lambda: 500_000)
    rng = np.random.default_rng(0)
    table = {"x": rng.random(2000), "shop": [f"s{at % 200}" for at in range(2000)]}
    with pytest.raises(DataError, match="'shop' has 200 classes"):
        gaintree.fit(table, algorithm="id3")
