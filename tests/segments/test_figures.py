"""Each figure of a segment table, against a calculation from the rows."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import roc_auc_score, roc_curve

import gaintree
from tests.tables import random_options, random_table, repeated

COLUMNS = ["node", "rule", "rows", "share", "rate", "low", "high", "lift"]
COLUMNS += ["cumulative_share", "cumulative_events"]


@pytest.fixture
def accounts(examples):
    names = "accounts.csv", "accounts-next.csv"
    return [pl.read_csv(examples / name).drop("account_id") for name in names]


def by_segment(tree, frame, table, values):
    nodes = tree.apply(table)
    return np.array([values[nodes == node].sum() for node in frame["node"]])


def row_scores(tree, frame, table, measure="rate"):
    score_of = dict(zip(frame["node"], frame[measure], strict=True))
    return np.array([score_of[node] for node in tree.apply(table)])


def grouped(*groups):
    """Return a table from (name, rows, events)."""
    parts = [((bad, (name, "bad")), (rows - bad, (name, "good"))) for name, rows, bad in groups]
    return repeated("x y", *(part for pair in parts for part in pair))


@pytest.mark.parametrize("role", [None, "weight", "frequency"])
@pytest.mark.parametrize(("target", "event"), [("status", "default"), ("use", "middle")])
def test_every_figure_of_an_event(accounts, role, target, event):
    rng, given = np.random.default_rng(0), {role: "w"} if role else {}
    if role:
        accounts = [t.with_columns(w=rng.integers(1, 5, len(t))) for t in accounts]
    old, new = accounts
    if target == "use":
        band = pl.col("utilisation") + 30 * pl.col("late_payments") + pl.col("months_open") % 40
        band = (band // 45).replace_strict({0: "low", 1: "middle"}, default="high")
        old, new = (table.with_columns(use=band) for table in accounts)
    tree = gaintree.fit(old, target, algorithm="compact", max_leaves=6, **given)
    segments = tree.segments(new, event=event, **given)
    frame, sums = segments.to_frame(), []
    assert frame.columns == [*COLUMNS, "new_rows", "new_share", "psi", "new_rate", "mark"]
    assert len(frame) == tree.n_leaves > 1
    for table, gini, ks in (
        (old, segments.gini, segments.ks),
        (new, segments.new_gini, segments.new_ks),
    ):
        weights = table["w"].to_numpy() if role else np.ones(len(table))
        weights = weights / weights.mean() if role == "weight" else weights
        truth, scores = (table[target] == event).to_numpy(), row_scores(tree, frame, table)
        assert gini == pytest.approx(2 * roc_auc_score(truth, scores, sample_weight=weights) - 1)
        false_rates, true_rates, _ = roc_curve(truth, scores, sample_weight=weights)
        assert ks == pytest.approx(np.abs(true_rates - false_rates).max())
        sums += [by_segment(tree, frame, table, each) for each in (weights, weights * truth)]
    rows, events, new_rows, new_events = sums
    share, new_share, rate = rows / rows.sum(), new_rows / new_rows.sum(), events / rows
    psi = (new_share - share) * np.log(new_share / share)
    expected = {
        "rows": rows,
        "share": share,
        "rate": np.sort(rate)[::-1],
        "lift": rate / (events.sum() / rows.sum()),
        "cumulative_share": share.cumsum(),
        "cumulative_events": events.cumsum() / events.sum(),
        "new_rows": new_rows,
        "new_share": new_share,
        "psi": psi,
        "new_rate": new_events / new_rows,
    }
    for name, values in expected.items():
        assert_allclose(frame[name], values, rtol=1e-6, atol=1e-9, err_msg=name)
    assert segments.psi == pytest.approx(psi.sum())
    if role != "weight":
        tests = map(stats.binomtest, events.astype(int), rows.astype(int))
        assert_allclose(frame["low", "high"], [t.proportion_ci(method="wilson") for t in tests])


def test_every_figure_of_a_quantity(accounts):
    old, new = (table.drop_nulls("income") for table in accounts)
    old, new = (
        t.with_columns(y=pl.col("income") * (1 + pl.col("late_payments"))) for t in (old, new)
    )
    tree = gaintree.fit(old, "y", task="regression", max_leaves=6)
    segments = tree.segments(new)
    frame, nodes, values = segments.to_frame(), tree.apply(old), old["y"].to_numpy()
    groups = [values[nodes == node] for node in frame["node"]]
    assert_allclose(frame["mean"], sorted(map(np.mean, groups), reverse=True))
    assert_allclose(
        frame["low", "high"], [stats.ttest_1samp(g, 0).confidence_interval() for g in groups]
    )
    assert_allclose(frame["lift"], frame["mean"] / values.mean())
    assert_allclose(frame["cumulative_events"], np.cumsum([*map(sum, groups)]) / values.sum())
    sums = by_segment(tree, frame, new, new["y"].to_numpy())
    assert_allclose(frame["new_mean"], sums / by_segment(tree, frame, new, np.ones(len(new))))
    for table, gini, ks in (
        (old, segments.gini, segments.ks),
        (new, segments.new_gini, segments.new_ks),
    ):
        scores, amounts = row_scores(tree, frame, table, "mean"), table["y"].to_numpy()
        ranks = (stats.rankdata(scores) - 0.5) / len(scores)
        assert gini == pytest.approx(2 * np.cov(amounts, ranks, bias=True)[0, 1] / amounts.mean())
        above = [scores >= score for score in set(scores)]
        gaps = [abs(amounts[rows].sum() / amounts.sum() - rows.mean()) for rows in above]
        assert ks == pytest.approx(max(gaps))


def test_a_count_is_per_unit_of_exposure_and_none_is_not_certainty():
    rng = np.random.default_rng(0)
    x, years = rng.integers(0, 3, 3000), rng.uniform(0.2, 2, 3000)
    table = pl.DataFrame({"x": x, "years": years, "claims": rng.poisson(0.4 * x * years)})
    tree = gaintree.fit(table, "claims", loss="poisson", exposure="years", max_leaves=3)
    frame = tree.segments(table).to_frame()
    exposure = by_segment(tree, frame, table, years)
    claims = by_segment(tree, frame, table, table["claims"].to_numpy())
    assert_allclose(frame["exposure"], exposure)
    for name in ("mean", "new_mean"):
        assert_allclose(frame[name], claims / exposure, atol=1e-12)
    # The counts are truly Poisson, so the exact interval is near.
    assert_allclose(
        frame["high"], stats.gamma.ppf(0.975, claims + 1) / exposure, rtol=0.02, atol=2e-3
    )
    assert_allclose(frame["low"][:2], stats.gamma.ppf(0.025, claims[:2]) / exposure[:2], rtol=0.02)
    assert tree.segments(table["x",]).psi == 0


def test_a_quantity_below_zero_has_no_lift_or_gains(tmp_path):
    x = np.arange(200.0)
    segments = gaintree.fit({"x": x, "y": x - 99.5}, "y", max_leaves=3).segments()
    assert segments.gini is segments.ks is None
    assert segments.to_frame()["lift", "cumulative_events"].count().row(0) == (0, 0)
    for suffix in ("html", "xlsx"):
        segments.save(tmp_path / f"pack.{suffix}")
    assert "Gains" not in segments.to_html()


@pytest.mark.filterwarnings("ignore::gaintree.Notice")
@pytest.mark.parametrize("seed", range(60))
def test_the_training_table_has_not_drifted_from_itself(seed):
    table, options = random_table(seed), random_options(seed)
    if seed % 5 == 0:
        options = {"algorithm": "cart" if seed % 10 else "compact"}
    if seed % 7 == 0:
        options["costs"] = {min(table["y"]): 4}
    role = {"weight" if seed % 2 else "frequency": "n"}
    tree = gaintree.fit(table, "y", features=list(table)[:-2], **role, **options)
    segments = tree.segments(table, event=table["y"][0])
    frame = segments.to_frame()
    assert segments.psi == pytest.approx(0, abs=1e-9)
    assert_allclose(frame["new_rows"], frame["rows"], atol=1e-5)
    assert_allclose(frame["new_rate"], frame["rate"], atol=1e-5)


@pytest.mark.parametrize("as_file", [False, True])
def test_later_rows_are_weighted_as_in_training(as_file, tmp_path):
    table = pl.DataFrame({"x": list("aabb"), "y": ["bad", "good"] * 2, "n": [6, 2, 1, 11]})
    tree = gaintree.fit(table, "y", frequency="n", algorithm="id3")

    def new_rows(later, **roles):
        if as_file:
            later.write_csv(later := tmp_path / "later.csv")
        return tree.segments(later, **roles).to_frame()["new_rows"].to_list()

    assert new_rows(table) == new_rows(table.drop("y")) == [8, 12]
    assert new_rows(table, frequency="") == [2, 2]
    assert new_rows(table, weight="n") == pytest.approx([1.6, 2.4])
    assert tree.refit(table, weight="n").segments().to_frame()["rows"].sum() == pytest.approx(4)
    with pytest.warns(gaintree.Notice, match="weighted by 'n', which the new rows do not have"):
        assert new_rows(table.drop("n")) == [2, 2]
    with pytest.raises(gaintree.DataError, match="'n'"):
        new_rows(table.drop("n"), frequency="n")


def test_a_row_without_a_value_is_shared_by_the_training_rows():
    tree = gaintree.fit(grouped(("a", 30, 20), ("b", 90, 0)), algorithm="id3")
    frame = tree.segments({"x": ["a", None, "b"], "y": ["good", "bad", "good"]}).to_frame()
    assert_allclose(frame["new_rows"], [1.25, 1.75])
    assert_allclose(frame["new_rate"], [0.25 / 1.25, 0.75 / 1.75])


def test_reversed_and_small_segments_are_marked():
    names, sizes = "abcde", [200, 200, 200, 200, 200]
    tree = gaintree.fit(
        grouped(*zip(names, sizes, [120, 80, 60, 40, 10], strict=True)), algorithm="id3"
    )
    later = grouped(*zip(names, [100, 100, 29, 100, 100], [70, 20, 29, 45, 1], strict=True))
    segments = tree.segments(later)
    assert segments.to_frame()["mark"].to_list() == [None, "reversed", "small", "reversed", None]
    assert "40.0% and 20.0% in training, 20.0% and 45.0% now" in str(segments)


@pytest.mark.parametrize(
    ("events", "marks", "finding"),
    [
        ([40, 30, 20], [None, None, None], "keep their order"),
        ([40, 20, 30], [None, None, None], "1 segment has passed a higher one, by no more than"),
        ([20, 30, 42], ["reversed", None, "reversed"], "have reversed"),
    ],
)
def test_only_a_reversal_beyond_chance_is_marked(events, marks, finding):
    tree = gaintree.fit(grouped(("a", 100, 60), ("b", 100, 30), ("c", 100, 10)), algorithm="id3")
    segments = tree.segments(grouped(*zip("abc", [100] * 3, events, strict=True)))
    assert segments.to_frame()["mark"].to_list() == marks
    assert finding in str(segments)


@pytest.mark.parametrize("loss", ["squared", "poisson"])
@pytest.mark.parametrize(("mean", "n_marked"), [(10.2, 0), (14, 2)])
def test_means_reverse_only_beyond_chance(loss, mean, n_marked):
    def table(*means):
        return {"x": np.repeat([0, 1], 100), "y": np.repeat(means, 100) + np.tile([-3, 3], 100)}

    tree = gaintree.fit(table(10.0, 5.0), "y", algorithm="cart", loss=loss)
    assert tree.segments(table(10.0, mean)).to_frame()["mark"].count() == n_marked


def test_segments_of_equal_rate_have_no_order_to_reverse():
    tree = gaintree.fit(grouped(("a", 100, 40), ("b", 100, 40), ("c", 100, 5)), algorithm="id3")
    segments = tree.segments(grouped(("a", 100, 30), ("b", 100, 50), ("c", 100, 0)))
    assert segments.to_frame()["mark"].count() == 0
    assert segments.new_gini == pytest.approx(100 / 220)


def test_a_segment_that_has_emptied_has_a_finite_psi():
    tree = gaintree.fit(grouped(("a", 50, 40), ("b", 50, 5)), algorithm="id3")
    segments = tree.segments(grouped(("a", 50, 40)))
    assert segments.psi == pytest.approx(0.5 * np.log(2) + (0.5 - 1e-4) * np.log(0.5 / 1e-4))
    assert segments.to_frame()["new_rate"].to_list() == [0.8, None]


def test_a_leaf_without_training_rows_is_listed_once_rows_reach_it(tmp_path):
    rows = [("a", "p", "bad"), ("a", "q", "good"), *(("b", kind, "good") for kind in "pppqr")]
    tree = gaintree.fit(rows * 3, columns=["x", "z", "y"], algorithm="id3")
    assert len(tree.segments()) == tree.n_leaves
    segments = tree.segments({"x": "a", "z": "r", "y": "bad"})
    frame = segments.to_frame().filter(rows=0)
    assert frame["rate", "new_rate", "mark"].rows() == [(None, 1, "small")]
    segments.save(tmp_path / "pack.xlsx")
    assert not {"nan", "nan%"} & set((str(segments) + segments.to_html()).split())


def test_unlabelled_rows_give_drift_alone(accounts, tmp_path):
    old, new = accounts
    tree = gaintree.fit(old, algorithm="compact", max_leaves=5)
    new.drop("status").write_csv(absent := tmp_path / "absent.csv")
    new.with_columns(status=None).write_csv(blank := tmp_path / "blank.csv")
    for data in (absent, blank, new.drop("status"), new.drop("status").rows()):
        segments = tree.segments(data)
        assert (segments.psi, segments.new_gini) == (tree.segments(new).psi, None)
        assert "new_rate" not in segments.to_frame().columns
    for data in (absent, new):
        with pytest.raises(gaintree.DataError, match="outcome"):
            tree.segments(data, "outcome")


def test_rows_without_a_label_count_towards_shares_only():
    tree = gaintree.fit(grouped(("a", 50, 40), ("b", 50, 5)), algorithm="id3")
    with pytest.warns(gaintree.Notice, match="no 'y' in 2 rows"):
        segments = tree.segments({"x": list("aaaab"), "y": ["bad", "good", None, " ", "good"]})
    assert segments.to_frame()["new_rows", "new_rate"].rows() == [(4, 0.5), (1, 0)]


def test_a_class_that_is_new_counts_as_not_the_event():
    tree = gaintree.fit(grouped(("a", 50, 40), ("b", 50, 5)), algorithm="id3")
    with pytest.warns(gaintree.Notice, match="no class 'closed'"):
        segments = tree.segments({"x": list("aab"), "y": ["bad", "closed", "good"]})
    assert segments.to_frame()["new_rate"].to_list() == [0.5, 0]


def test_what_cannot_be_done_is_refused():
    tree = gaintree.fit(grouped(("a", 50, 40), ("b", 50, 5)))
    with pytest.raises(gaintree.DataError, match="but the tree predicts"):
        tree.segments({"x": ["a", "b"], "y": ["late", "good"]})
    with pytest.raises(gaintree.DataError, match="no rows"):
        tree.segments({"x": [], "y": []})
    with pytest.raises(gaintree.OptionError, match="weight applies to later rows"):
        tree.segments(weight="w")
    with pytest.raises(gaintree.OptionError, match="Name it with event"):
        gaintree.fit({"x": list("abc") * 4, "y": list("pqr") * 4}).segments()
    with pytest.raises(gaintree.ModelError, match="no training counts"):
        gaintree.Tree.from_dict({"x": {"a": "p", "b": "q"}}).segments()
