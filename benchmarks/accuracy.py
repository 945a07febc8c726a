"""Compact trees beside other learners, by ten-fold cross-validation on public data.

    python benchmarks/accuracy.py DATA_FOLDER [sets] [business] [budgets] [costs]

The folder has data/ (uci, csv and large) and reference/ (folds.json.gz and accuracy.csv).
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

import gaintree
from gaintree.evaluation.folds import held_out_shares

BUSINESS = {
    "telco-churn": ("csv/telco-churn.csv", "Churn", ["customerID"]),
    "titanic": ("csv/titanic.csv", "Survived", ["PassengerId", "Name"]),
    "bank-marketing": ("large/bank-marketing.parquet", "y", []),
    "flights": ("large/flights.parquet", "late", []),
}
COSTLY_CLASS = {"credit-g": "bad", "telco-churn": "Yes", "bank-marketing": "yes"}


@cache
def load(folder, name):
    """Return a set's features, its labels as text, and each row's fold."""
    default = "large/adult.parquet" if name == "adult" else f"uci/{name}.arff"
    file, target, identifiers = BUSINESS.get(name, (default, None, []))
    table = gaintree.read_table(folder / "data" / file).drop(identifiers)
    target = target or table.columns[-1]
    labels = table[target].cast(pl.String).to_numpy().astype(str)
    folds = np.argmax(list(held_out_shares(labels, None, 10, seed=0)), axis=0)
    reference = reference_folds(folder).get(name)
    return table.drop(target), labels, folds if reference is None else np.array(reference)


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
    return np.mean(predicted == truth), -np.log(np.maximum(of_truth, 1e-6)).mean(), n_leaves, cost


def measure(pool, folder, names, learner, **options):
    """Return a frame with each set's mean figures over its folds."""
    # R needs minutes for a fold of flights, and two folds already test 65,000 rows.
    pairs = [(name, fold) for name in names for fold in range(2 if name == "flights" else 10)]
    results = pool.map(partial(one_fold, folder, learner, options), *zip(*pairs, strict=True))
    figures, owners = np.array(list(results)), np.array([name for name, _ in pairs])
    means = np.array([figures[owners == name].mean(axis=0) for name in names])
    return pl.DataFrame(means, ["accuracy", "log_loss", "leaves", "cost"]).insert_column(
        0, pl.Series("dataset", names)
    )


def summary(label, frame):
    accuracy, loss = frame["accuracy"].mean(), frame["log_loss"].mean()
    leaves = np.exp(frame["leaves"].log().mean())
    print(f"{label:<28} accuracy {accuracy:.4f}   log-loss {loss:.3f}   leaves {leaves:.1f}")


def sets(pool, folder):
    ours = measure(pool, folder, list(reference_folds(folder)), compact)
    print(ours.drop("cost"))
    summary("compact", ours)
    peers = pl.read_csv(folder / "reference/accuracy.csv").with_columns(leaves="nonempty_leaves")
    for (learner,), frame in peers.group_by("learner", maintain_order=True):
        summary(f"{learner} (reference)", frame)


def business(pool, folder):
    import r_peers

    learners = {"compact": compact} | (r_peers.LEARNERS if r_peers.is_installed() else {})
    for label, learner in learners.items():
        frame = measure(pool, folder, list(BUSINESS), learner)
        print(frame.drop("cost"))
        summary(label, frame)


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


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    parts = {part.__name__: part for part in (sets, business, budgets, costs)}
    pl.Config(
        tbl_rows=-1, float_precision=4, tbl_formatting="MARKDOWN", tbl_hide_column_data_types=True
    )
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for name in sys.argv[2:] or parts:
            parts[name](pool, Path(sys.argv[1]))


if __name__ == "__main__":
    main()
