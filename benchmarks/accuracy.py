"""Compact trees beside other learners, by cross-validation on public data.

    python benchmarks/accuracy.py DATA_FOLDER [risk] [sets] [budgets] [costs] [growth]

The folder has data/ (uci, risk, csv and large) and reference/ (the folds and peers' results).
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
    # The peers' reference results were measured on these folds.
    shuffled = np.random.default_rng(0).permutation(len(labels))
    folds = np.empty(len(labels), int)
    order = shuffled[np.argsort(labels[shuffled], kind="stable")]
    folds[order] = np.arange(len(labels)) % (5 if is_risk else 10)
    return table[:, :-1], labels, np.array(reference_folds(folder).get(name, folds))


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


def scikit_learn(X, y, test, max_leaves, costs=None):
    from sklearn.tree import DecisionTreeClassifier

    both = pl.concat([X, test])
    coded = both.to_dummies(~pl.selectors.numeric()).cast(pl.Float64).to_numpy()
    weights = costs and {label: costs.get(label, 1) for label in set(y)}
    tree = DecisionTreeClassifier(max_leaf_nodes=max_leaves, class_weight=weights, random_state=0)
    tree.fit(coded[: len(X)], y)
    rows = coded[len(X) :]
    return tree.classes_, tree.predict_proba(rows), tree.predict(rows), tree.get_n_leaves()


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
    parts = {part.__name__: part for part in (risk, sets, budgets, costs, growth)}
    pl.Config(
        tbl_rows=-1, float_precision=4, tbl_formatting="MARKDOWN", tbl_hide_column_data_types=True
    )
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for name in sys.argv[2:] or parts:
            parts[name](pool, Path(sys.argv[1]))


if __name__ == "__main__":
    main()
