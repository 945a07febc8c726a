import shlex
import warnings

import numpy as np
import pytest
from click.testing import CliRunner

import gaintree
from gaintree.api import fit_and_describe
from gaintree.cli.main import main
from gaintree.explain.summary import fit_summary
from tests.tables import repeated

LOANS = repeated(
    "term y",
    (3, ("short", "Charged Off")),
    (97, ("short", "Paid")),
    (41, ("long", "Charged Off")),
    (59, ("long", "Paid")),
)


def summary(table, **options):
    tree, overview = fit_and_describe(table, "y", **options)
    return fit_summary(overview(), tree.model)


def test_the_hints_for_a_single_leaf_can_be_pasted_and_help(tmp_path):
    path = tmp_path / "loans.csv"
    path.write_text("\n".join(["term,y", *map(",".join, zip(*LOANS.values(), strict=True))]))
    output = CliRunner().invoke(main, ["fit", str(path)]).output
    assert output.count("single leaf") == 1
    for hint in ("--algorithm compact", "--costs 'Charged Off=5'"):
        assert hint in output
        assert "2 leaves" in CliRunner().invoke(main, ["fit", str(path), *shlex.split(hint)]).output


def test_fit_gives_notice_of_a_single_leaf_in_python_spelling():
    with pytest.warns(gaintree.Notice, match=r"algorithm='compact'.*costs=\{'Charged Off': 5\}"):
        gaintree.fit(LOANS)


def test_a_leaf_that_is_no_surprise_gets_no_notice():
    with warnings.catch_warnings(action="error", category=gaintree.Notice):
        assert gaintree.fit(LOANS, max_depth=0).n_leaves == 1
        assert gaintree.fit(LOANS, max_leaves=1).n_leaves == 1
        assert gaintree.fit({"x": [1, 2], "y": ["a", "a"]}).n_leaves == 1
        assert gaintree.evaluate(LOANS, folds=2).n_leaves == 1
        assert gaintree.C45Classifier().fit({"term": LOANS["term"]}, LOANS["y"]).tree_.n_leaves == 1


@pytest.mark.parametrize("seed", range(5))
def test_nothing_is_suggested_for_noise(seed):
    rng = np.random.default_rng(seed)
    table = {"a": rng.random(900), "b": rng.choice([*"pqr"], 900), "y": rng.random(900) < 0.05}
    text = summary(table)
    assert "No column by itself" in text
    assert "--" not in text


@pytest.mark.parametrize("algorithm", ["c4.5", "compact"])
def test_a_column_filled_in_for_one_class_is_named(algorithm):
    rng = np.random.default_rng(0)
    y = rng.choice(["bad", "good"], 400, p=[0.2, 0.8])
    table = {
        "income": np.where(rng.random(400) < 0.5, rng.random(400), np.nan),
        "recovered": np.where(y == "bad", rng.random(400), np.nan),
        "y": y,
    }
    text = summary(table, algorithm=algorithm)
    assert "Possible leak: recovered is filled in only for bad." in text
    assert text.count("leak") == 1


@pytest.mark.parametrize(("n_rows", "is_named"), [(10, False), (200, True)])
def test_a_column_that_gives_the_class_away_is_named_in_a_table_of_some_size(n_rows, is_named):
    table = repeated("closed y", (n_rows, ("yes", "left")), (n_rows, ("no", "stayed")))
    assert ("Possible leak: closed" in summary(table)) == is_named
