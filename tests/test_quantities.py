"""A tree of a quantity gives one answer by every route, and true figures in every view."""

import io
import json
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from sklearn import metrics

import gaintree
from gaintree.cli.main import main
from tests.draw.test_page_cases import ENTER_ROWS
from tests.export.test_python_and_onnx import module_of, run_onnx

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.Notice")


def quantities(seed, offset=0.0, scale=1.0, is_count=False, n_rows=300):
    """Return a table with gaps, and the options that say what its columns are."""
    rng = np.random.default_rng(seed)
    size, kind = rng.integers(100, size=n_rows) / 4, rng.choice(list("abcd"), n_rows)
    level = 1 + 4 * (size > 12) + 3 * np.isin(kind, ["a", "c"])
    years = rng.uniform(0.2, 2, n_rows)
    noisy = offset + scale * (level + rng.normal(size=n_rows))
    frame = pl.DataFrame({"size": size, "kind": kind, "w": rng.integers(1, 4, n_rows)})
    frame = frame.with_columns(
        pl.when(pl.Series(rng.random(n_rows) > 0.1)).then(name) for name in ("size", "kind")
    )
    if is_count:
        frame = frame.with_columns(years=years, y=rng.poisson(level * years))
        return frame, {"frequency": "w", "exposure": "years"}
    return frame.with_columns(y=noisy), {"frequency": "w", "task": "regression"}


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize(
    "shape", [(0,), (1, 1e9), (2, 0, -1e200), (3, 0, 1e-200), (4, 0, 1, True), (5, 0.1, 0)]
)
def test_every_route_gives_one_answer(shape, tmp_path):
    frame, options = quantities(*shape)
    model, data = tmp_path / "tree.json", tmp_path / "rows.csv"
    grown = gaintree.fit(frame, **options)
    grown.save(model)
    tree, is_constant = gaintree.load(model), frame["y"].n_unique() == 1
    assert (tree.n_leaves == 1) if is_constant else (tree.n_leaves >= 4)
    rows = frame.head(60).with_columns(pl.col("kind").replace("d", "new"))
    rows.write_csv(data)
    expected, records = grown.predict(rows).tolist(), rows.to_dicts()

    assert tree.predict(data).tolist() == expected
    assert [*map(module_of(tree)["predict"], records)] == expected
    explanations = [tree.explain(record) for record in records]
    assert [each.prediction for each in explanations] == expected
    by_leaf = {rule.node: rule.prediction for rule in tree.rules()}
    assert [by_leaf[each.branches[0].node] for each in explanations] == expected
    written = pl.read_csv(io.StringIO(run("predict", model, data, "--reasons")))
    assert written.columns == ["prediction", "reason"]
    assert written["prediction"].to_list() == expected
    for reason, explanation in zip(written["reason"], explanations, strict=True):
        assert reason[reason.index("→") :] in explanation.to_text()
    assert [value for (value,) in duckdb.sql(tree.to_sql(table="rows")).fetchall()] == expected
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE data (size REAL, kind TEXT)")
        database.executemany("INSERT INTO data VALUES (:size, :kind)", records)
        answers = [value for (value,) in database.execute(tree.to_sql("sqlite"))]
    assert answers == pytest.approx(expected, rel=1e-15, abs=0)
    (answers,) = run_onnx(tree, rows.to_dict(as_series=False), ["prediction"])
    assert answers.tolist() == (expected[:1] if is_constant else expected)

    tree.draw(tmp_path / "tree.svg")
    views = [tree.to_text(), tree.to_dot(), (tmp_path / "tree.svg").read_text()]
    assert all(rule.prediction_text in view for rule in tree.rules() for view in views)
    report = json.loads(run("evaluate", data, "--model", model, "--json"))
    assert report["r2"] is None if is_constant else report["r2"] > 0.2


def test_the_page_gives_the_same_answer(visit):
    frame, options = quantities(6)
    tree, records = gaintree.fit(frame, **options), frame.head(40).to_dicts()
    entries = [{name: "" if v is None else str(v) for name, v in row.items()} for row in records]
    page = visit(tree)
    page.locator(".leaf .card").first.click()
    assert "sd" in page.locator("#details").inner_text()
    shown = [f"y: {verdict}." for verdict, _ in page.evaluate(ENTER_ROWS, entries)]
    assert shown == [tree.explain(row).blocks()[0] for row in records]


@pytest.mark.parametrize("is_count", [False, True])
def test_rules_and_reports_have_the_figures_of_their_rows(is_count):
    frame, options = quantities(7, is_count=is_count)
    tree = gaintree.fit(frame, **options)
    weights, years = frame["w"].to_numpy(), frame["years"].to_numpy() if is_count else 1
    rates, sizes, predicted = frame["y"].to_numpy() / years, weights * years, tree.predict(frame)
    for rule in tree.rules():
        own = predicted == rule.prediction
        mean = np.average(rates[own], weights=sizes[own])
        sd = np.average((rates[own] - mean) ** 2, weights=sizes[own]) ** 0.5
        assert (rule.support, rule.mean, rule.sd) == pytest.approx((weights[own].sum(), mean, sd))

    report = tree.evaluate(frame, frequency="w")
    scores = metrics.r2_score, metrics.root_mean_squared_error, metrics.mean_absolute_error
    expected = [score(rates, predicted, sample_weight=sizes) for score in scores]
    assert [report.r2, report.rmse, report.mae] == pytest.approx(expected)
    if is_count:
        counts, means = rates * years, predicted * years
        deviance = metrics.mean_poisson_deviance(counts, means, sample_weight=weights)
        assert report.deviance == pytest.approx(deviance)


@pytest.mark.parametrize("is_count", [False, True])
def test_steps_give_each_column_its_best_fall_in_loss(is_count):
    frame, options = quantities(8, is_count=is_count)
    frame = frame.drop_nulls().with_columns(pl.col("size") // 5)
    labels, weights = frame["y"].to_numpy(), frame["w"].to_numpy()
    years = frame["years"].to_numpy() if is_count else np.ones(len(frame))
    loss = metrics.mean_poisson_deviance if is_count else metrics.mean_squared_error

    def loss_after(side):
        side = np.asarray(side, int)
        rates = np.bincount(side, weights * labels) / np.bincount(side, weights * years)
        return loss(labels, rates[side] * years, sample_weight=weights)

    before = loss_after(np.zeros(len(frame)))
    by_size = min(loss_after(frame["size"] > cut) for cut in range(4))
    by_kind = loss_after(frame["kind"].is_in(["a", "c"]))
    worked = gaintree.steps(frame, **options)
    gains = worked.to_frame().filter(node=0)["gain"].to_list()
    assert gains == pytest.approx([before - by_size, before - by_kind])
    assert "Gain = (" in worked.to_text()


def test_cross_validation_compares_sizes_and_is_blind_to_an_offset():
    near, far = (
        gaintree.evaluate(frame, folds=3, sizes=[1, 4], **options)
        for frame, options in (quantities(9), quantities(9, 1e9))
    )
    assert near.by_size[1].r2 == pytest.approx(0)
    assert 0.6 < near.by_size[4].r2 < 0.9
    assert far.by_size[4].rmse == pytest.approx(near.by_size[4].rmse, rel=0.02)


def test_importances_are_shares_of_the_squared_error_saved():
    a, b = np.arange(400) % 2, np.arange(400) // 2 % 2
    tree = gaintree.fit({"a": a, "b": b}, 1e9 + 2 * a + b, task="regression")
    assert tree.importances == pytest.approx({"a": 0.8, "b": 0.2})
