import math

import numpy as np
import pandas as pd
import pytest

import gaintree
from gaintree import DataError, ModelError, Notice, OptionError


def table(labels, n_rows=60):
    return {"x": np.arange(n_rows) % 3, "y": [labels[row % len(labels)] for row in range(n_rows)]}


def saved(folder, cells):
    path = folder / "table.tsv"
    path.write_text("x\ty\n" + "".join(f"{at % 2}\t{cell}\n" for at, cell in enumerate(cells)))
    return path


@pytest.mark.parametrize(
    ("labels", "options", "algorithm"),
    [
        (range(20), {}, "c4.5"),
        ([1.0, 2.0], {}, "c4.5"),
        ([0.5, 1.5], {"categorical": "y"}, "c4.5"),
        ([0.5, 1.5], {"task": "classification"}, "c4.5"),
        (np.arange(30) / 7, {}, "compact"),
        (np.arange(30) / 7, {"min_leaf": 5}, "compact"),
        ([0, 1], {"task": "regression"}, "compact"),
        ([0, 1], {"loss": "poisson"}, "compact"),
    ],
)
def test_a_clear_task_is_taken_without_a_notice(labels, options, algorithm):
    tree = gaintree.fit(table(labels), max_depth=0, **options)
    assert tree.model.algorithm == algorithm
    assert bool(tree.classes) == (algorithm == "c4.5")


def test_a_categorical_target_is_classes():
    frame = pd.DataFrame(table(range(30))).astype({"y": "category"})
    assert gaintree.fit(frame, max_depth=0).classes == list(range(30))


@pytest.mark.parametrize("labels", [range(21), [0.5, 1.5]])
@pytest.mark.parametrize("options", [{}, {"algorithm": "id3"}, {"confidence": 0.1}])
def test_a_doubtful_task_gets_one_notice_for_all_the_folds(labels, options):
    with pytest.warns(Notice, match="--task classification") as notices:
        report = gaintree.evaluate(table(labels), folds=2, **options)
    assert len(notices) == 1
    assert hasattr(report, "accuracy") == bool(options)


@pytest.mark.parametrize(
    "options",
    [
        {"task": "regression", "algorithm": "c4.5"},
        {"task": "regression", "event": 1},
        {"task": "classification", "loss": "squared"},
        {"loss": "poisson", "costs": {1: 5}},
        {"loss": "squared", "exposure": "x"},
    ],
)
def test_options_of_the_other_task_are_refused(options):
    with pytest.raises(OptionError, match=r"Leave .*out"):
        gaintree.fit(table([0, 1]), **options)


@pytest.mark.parametrize(
    ("labels", "years", "message"),
    [
        ([1, math.inf], [1, 1], "Row 2 of 'y' holds inf"),
        ([1, -2], [1, 1], "Row 2 of 'y' holds -2. The Poisson"),
        ([1, 2], [0, 1], "Row 1 of 'years' holds 0"),
        ([1, 2], [1, None], "Row 2 of 'years' holds nothing"),
        (["low", "high"], [1, 1], "must hold numbers, but it has text"),
    ],
)
def test_impossible_values_are_refused(labels, years, message):
    with pytest.raises(DataError, match=message):
        gaintree.fit({"x": [1, 2], "years": years, "y": labels}, exposure="years")


@pytest.mark.parametrize(
    ("cells", "mean", "text"),
    [
        (["$1,000.00", "($3,000.00)"], -1000, "-$1,000"),
        (["10%", "30%"], 0.2, "20.0%"),
        (["1.000,50 €", "3.000,50 €"], 2000.5, "€2,000"),
        (["10 kg", "30 kg"], 20, "20.0 kg"),
    ],
)
@pytest.mark.filterwarnings("ignore:Units beside numbers")
def test_a_target_keeps_its_unit(cells, mean, text, tmp_path):
    path = saved(tmp_path, cells * 10)
    gaintree.fit(path, task="regression", max_depth=0).save(tmp_path / "tree.json")
    tree = gaintree.load(tmp_path / "tree.json")
    assert tree.predict({"x": [0]}) == pytest.approx([mean])
    assert f"→ {text}  (20 rows" in tree.to_text()
    assert tree.evaluate(path).r2 == pytest.approx(0)


def test_a_test_table_cannot_lose_its_percent_signs(tmp_path):
    tree = gaintree.fit(saved(tmp_path, ["10%", "30%"] * 10), task="regression")
    with pytest.raises(DataError, match="held percentages"):
        tree.evaluate(saved(tmp_path, ["10", "30"] * 10))


def test_a_quantity_has_no_probabilities():
    tree = gaintree.fit(table([1, 2, 9]), task="regression")
    with pytest.raises(ModelError, match="no classes or probabilities"):
        tree.predict_proba({"x": [0]})
