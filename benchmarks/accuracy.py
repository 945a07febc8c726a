"""Compact trees beside other learners, by cross-validation on public data.

    python benchmarks/accuracy.py DATA_FOLDER [risk] [sets] [budgets] [costs] [growth] [monotone]
        [quantities] [rules] [alerts]

The folder has data/, with the public data sets, and reference/, with the folds and peers' results.
"""

import gzip
import json
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

import gaintree

FILES = {
    "adult": "large/adult.parquet",
    "bank-marketing": "large/bank-marketing.parquet",
    "telco-churn": "csv/telco-churn.csv",
}
COSTLY_CLASS = {"credit-g": "bad", "telco-churn": "Yes", "bank-marketing": "yes"}


@cache
def load(folder, name):
    """Return a set's features, its labels as text, and each row's fold."""
    is_risk = name in names_in(folder, "risk")
    file = f"risk/{name}.parquet" if is_risk else FILES.get(name, f"uci/{name}.arff")
    table = gaintree.read_table(folder / "data" / file).drop("customerID", strict=False)
    labels = table[:, -1].cast(pl.String).to_numpy().astype(str)
    folds = folds_of(labels, 5 if is_risk else 10)
    return table[:, :-1], labels, np.array(reference_folds(folder).get(name, folds))


def folds_of(labels, n_folds):
    """Return each row's fold, as when the peers' reference results were measured."""
    shuffled = np.random.default_rng(0).permutation(len(labels))
    folds = np.empty(len(labels), int)
    folds[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(labels)) % n_folds
    return folds


def names_in(folder, kind):
    return sorted(path.stem for path in (folder / "data" / kind).glob("*.parquet"))


@cache
def reference_folds(folder):
    return json.loads(gzip.decompress((folder / "reference/folds.json.gz").read_bytes()))


def compact(X, y, test, **options):
    """Like each learner here, return classes, probabilities, predictions and the leaf count."""
    warnings.simplefilter("ignore", gaintree.Notice)
    model = gaintree.CompactTreeClassifier(n_jobs=1, **options).fit(X, y)
    return model.classes_, model.predict_proba(test), model.predict(test), model.tree_.n_leaves


def scikit_learn(X, y, test, max_leaves, costs=None, **options):
    from sklearn.tree import DecisionTreeClassifier

    both = pl.concat([X, test])
    coded = both.to_dummies(~pl.selectors.numeric()).cast(pl.Float64).to_numpy()
    weights = costs and {label: costs.get(label, 1) for label in set(y)}
    tree = DecisionTreeClassifier(
        max_leaf_nodes=max_leaves, class_weight=weights, random_state=0, **options
    )
    tree.fit(coded[: len(X)], y)
    rows = coded[len(X) :]
    return tree.classes_, tree.predict_proba(rows), tree.predict(rows), tree.get_n_leaves()


def strongest_trends(X, y):
    """Return the two numeric columns that rank the event best alone, each with its direction."""
    labels, counts = np.unique(y, return_counts=True)
    is_event, leads = y == labels[counts.argmin()], {}
    for column in X.select(pl.selectors.numeric()):
        leads[column.name] = roc_auc_score(is_event, column.fill_null(column.median())) - 0.5
    strongest = sorted(leads, key=lambda name: -abs(leads[name]))[:2]
    return {name: 1 if leads[name] > 0 else -1 for name in strongest}


def compact_monotone(X, y, test):
    return compact(X, y, test, max_leaves=12, monotone=strongest_trends(X, y))


def scikit_learn_monotone(X, y, test):
    from sklearn.tree import DecisionTreeClassifier

    trends, (labels, counts) = strongest_trends(X, y), np.unique(y, return_counts=True)
    both = pl.concat([X, test]).drop("tailnum", "zip_code", strict=False)
    coded = both.to_dummies(~pl.selectors.numeric()).cast(pl.Float64)
    sign = 1 if counts.argmin() == 1 else -1  # its constraints are for the second class
    tree = DecisionTreeClassifier(
        criterion="entropy",
        max_leaf_nodes=12,
        min_samples_leaf=0.02,
        monotonic_cst=[sign * trends.get(name, 0) for name in coded.columns],
        random_state=0,
    )
    # With constraints it takes no missing values.
    cells = coded.select(pl.all().fill_null(pl.all().median())).to_numpy()
    tree.fit(cells[: len(X)], y)
    rows = cells[len(X) :]
    return labels, tree.predict_proba(rows), tree.predict(rows), tree.get_n_leaves()


def one_fold(folder, learner, options, name, fold):
    X, y, folds = load(folder, name)
    is_test = folds == fold
    classes, probabilities, predicted, n_leaves = learner(
        X.filter(~is_test), y[~is_test], X.filter(is_test), **options
    )
    truth = y[is_test]
    of_truth = (probabilities * (truth[:, None] == np.array(classes))).sum(axis=1)
    cost = np.mean(
        [
            (options.get("costs") or {}).get(a, 1) * (a != b)
            for a, b in zip(truth, predicted, strict=True)
        ]
    )
    auc = roc_auc_score(truth == classes[1], probabilities[:, 1]) if len(set(y)) == 2 else np.nan
    loss = -np.log(np.maximum(of_truth, 1e-6)).mean()
    return np.mean(predicted == truth), auc, loss, n_leaves, cost


def measure(pool, folder, names, learner, **options):
    """Return a frame with each set's mean figures over its folds."""
    pairs = [(name, fold) for name in names for fold in np.unique(load(folder, name)[2])]
    results = pool.map(partial(one_fold, folder, learner, options), *zip(*pairs, strict=True))
    figures, owners = np.array(list(results)), np.array([name for name, _ in pairs])
    means = np.array([figures[owners == name].mean(axis=0) for name in names])
    return pl.DataFrame(means, ["accuracy", "auc", "log_loss", "leaves", "cost"]).insert_column(
        0, pl.Series("dataset", names)
    )


def summary(label, frame, measure="accuracy"):
    score, loss = frame[measure].mean(), frame["log_loss"].mean()
    leaves = np.exp(frame["leaves"].log().mean())
    print(f"{label:<28} {measure} {score:.4f}   log-loss {loss:.3f}   leaves {leaves:.1f}")


def risk(pool, folder):
    peers = pl.read_csv(folder / "reference/risk.csv")
    by_learner = peers.pivot("learner", index="dataset", values="auc")
    for label, options in {
        "default": {},
        "12 leaves": {"max_leaves": 12},
        "12 leaves of 2%": {"max_leaves": 12, "min_leaf": 0.02},
    }.items():
        ours = measure(pool, folder, names_in(folder, "risk"), compact, **options)
        print(ours.select("dataset", "auc", "leaves").join(by_learner, "dataset"))
        summary(f"compact, {label}", ours, "auc")
    for (learner,), frame in peers.group_by("learner", maintain_order=True):
        summary(f"{learner} (reference)", frame, "auc")


def sets(pool, folder):
    ours = measure(pool, folder, list(reference_folds(folder)), compact)
    print(ours.drop("cost"))
    summary("compact", ours)
    peers = pl.read_csv(folder / "reference/accuracy.csv").with_columns(leaves="nonempty_leaves")
    for (learner,), frame in peers.group_by("learner", maintain_order=True):
        summary(f"{learner} (reference)", frame)


def budgets(pool, folder):
    for max_leaves in (8, 16):
        for learner in (compact, scikit_learn):
            frame = measure(
                pool, folder, list(reference_folds(folder)), learner, max_leaves=max_leaves
            )
            summary(f"{learner.__name__}, {max_leaves} leaves", frame)


def costs(pool, folder):
    for name, label in COSTLY_CLASS.items():
        for learner in (compact, scikit_learn):
            frame = measure(pool, folder, [name], learner, max_leaves=12, costs={label: 5})
            print(
                f"{name:<16}{learner.__name__:<14} cost per row {frame['cost'][0]:.4f}", flush=True
            )


def monotone(pool, folder):
    for learner in (compact_monotone, scikit_learn_monotone):
        frame = measure(pool, folder, names_in(folder, "risk"), learner)
        print(frame.select("dataset", "auc", "leaves"))
        summary(learner.__name__, frame, "auc")


def quantity_fold(folder, options, name, fold):
    table = pl.read_parquet(folder / f"data/quantities/{name}.parquet")
    X, y = table[:, :-1], table[:, -1].to_numpy()
    is_test = folds_of(y, 5) == fold
    warnings.simplefilter("ignore", gaintree.Notice)
    model = gaintree.CompactTreeRegressor(n_jobs=1, **options).fit(X.filter(~is_test), y[~is_test])
    errors = y[is_test] - model.predict(X.filter(is_test))
    r2 = 1 - np.mean(errors**2) / np.mean((y[is_test] - y[~is_test].mean()) ** 2)
    return r2, model.tree_.n_leaves


def quantities(pool, folder):
    names, peers = names_in(folder, "quantities"), pl.read_csv(folder / "reference/quantities.csv")
    figures = {
        name: frame["r2", "leaves"].to_numpy() for (name,), frame in peers.group_by("learner")
    }
    for label, options in {"compact": {}, "compact, 16 leaves": {"max_leaves": 16}}.items():
        work = partial(quantity_fold, folder, options)
        results = pool.map(work, np.repeat(names, 5), np.tile(range(5), len(names)))
        figures[label] = np.reshape(list(results), (len(names), 5, 2)).mean(axis=1)
    for label, by_set in figures.items():
        r2, leaves = by_set[:, 0].mean(), np.exp(np.log(by_set[:, 1]).mean())
        print(f"{label:<28} r2 {r2:.4f}   leaves {leaves:.1f}")


def rule_set(X, y, test, **options):
    """Return what `compact` does, with the number of conditions in place of the leaves."""
    warnings.simplefilter("ignore", gaintree.Notice)
    model = gaintree.RuleSetClassifier(n_jobs=1, **options).fit(X, y)
    size = model.rules_.n_conditions
    return model.classes_, model.predict_proba(test), model.predict(test), size


def share_in_top_tenth(scores, is_event):
    """Return the share of the events in the tenth of the rows that score highest, ties shared."""
    _, rank = np.unique(-scores, return_inverse=True)
    rows, events = ([0, *np.bincount(rank, weights).cumsum()] for weights in (None, is_event))
    return np.interp(len(scores) / 10, rows, events) / events[-1]


def top_tenth_fold(folder, name, fold):
    X, y, folds = load(folder, name)
    labels, counts = np.unique(y, return_counts=True)
    event, is_test = str(labels[counts.argmin()]), folds == fold
    split = X.filter(~is_test), y[~is_test], X.filter(is_test)
    results = (
        rule_set(*split, event=event, max_rules=6, max_conditions=3),
        scikit_learn(*split, max_leaves=12, criterion="entropy", min_samples_leaf=0.02),
    )
    return [
        share_in_top_tenth(probabilities[:, list(classes).index(event)], y[is_test] == event)
        for classes, probabilities, *_ in results
    ]


def rules(pool, folder):
    ours = measure(pool, folder, list(reference_folds(folder)), rule_set)
    ours = ours.select("dataset", "accuracy", learner=pl.lit("rule set"), conditions="leaves")
    print(ours.drop("learner"))
    peers = pl.read_csv(folder / "reference/rules.csv").select(ours.columns)
    for (learner,), frame in pl.concat([ours, peers]).group_by("learner", maintain_order=True):
        accuracy, size = frame["accuracy"].mean(), np.exp(frame["conditions"].clip(1).log().mean())
        print(f"{learner:<28} accuracy {accuracy:.4f}   conditions {size:.1f}")


def alerts(pool, folder):
    names = names_in(folder, "risk")
    work = partial(top_tenth_fold, folder)
    results = pool.map(work, np.repeat(names, 5), np.tile(range(5), len(names)))
    shares = np.reshape(list(results), (len(names), 5, 2)).mean(axis=1)
    frame = pl.DataFrame(shares, ["6 rules of 3", "scikit-learn, 12 leaves"], orient="row")
    print("Share of the events in the top tenth of new rows")
    print(frame.select(pl.Series("dataset", names), pl.all()), frame.mean(), sep="\n")


def growth(_, folder):
    flights = pl.read_parquet(folder / "data/large/flights.parquet")
    for n_rows in (5_000, 20_000, 60_000, 130_000, 260_000, len(flights)):
        samples = ((flights.sample(n_rows, shuffle=True, seed=seed), seed) for seed in range(3))
        trees = (
            gaintree.fit(rows, algorithm="compact", random_state=seed) for rows, seed in samples
        )
        print(f"{n_rows:>8,} flights: leaves {[tree.n_leaves for tree in trees]}", flush=True)


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    parts = {
        part.__name__: part
        for part in (risk, sets, budgets, costs, growth, monotone, quantities, rules, alerts)
    }
    pl.Config(
        tbl_rows=-1, float_precision=4, tbl_formatting="MARKDOWN", tbl_hide_column_data_types=True
    )
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for name in sys.argv[2:] or parts:
            parts[name](pool, Path(sys.argv[1]))


if __name__ == "__main__":
    main()
