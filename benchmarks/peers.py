"""gaintree and its peers. Each returns the seconds that one fit takes, and its leaves.

A peer gets the table in the form it likes best, made before the clock starts, and one thread.
gaintree and YDF get the pandas frame, so their times include coding the columns.
"""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import r_peers
from clock import best_time, peak_bytes

_MOST_ONE_HOT_CELLS = 200_000_000


def warm_up(threads=2):
    """Load gaintree's kernels, which each process does once."""
    from gaintree import C45Classifier
    from gaintree.kernel import always_compile

    always_compile()
    rows = np.random.default_rng(0).random((60_000, 20))
    C45Classifier(n_jobs=threads).fit(rows, rows[:, 0] + rows[:, 1] > 1).predict(rows)


def gaintree_c45(X, y, weights, threads=1):
    from gaintree import C45Classifier

    warm_up()
    return best_time(lambda: C45Classifier(n_jobs=threads).fit(X, y, weights).tree_.n_leaves)


def _text_columns(X):
    return [name for name in X if not pd.api.types.is_numeric_dtype(X[name])]


def _as_categories(X):
    return X.astype(dict.fromkeys(_text_columns(X), "category"))


def scikit_learn(X, y, weights):
    from sklearn.tree import DecisionTreeClassifier

    text = _text_columns(X)
    if len(X) * sum(X[name].nunique() for name in text) > _MOST_ONE_HOT_CELLS:
        # One-hot columns would not fit; plain codes are quicker for it, and less accurate.
        X = X.assign(**{name: X[name].factorize()[0] for name in text})
    coded = pd.get_dummies(X).to_numpy(np.float32)
    tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
    return best_time(lambda: int(tree.fit(coded, y, weights).get_n_leaves()))


def ydf_cart(X, y, weights=None, least_rows=2):
    import ydf

    ydf.verbose(0)
    table = X.assign(label=y) if weights is None else X.assign(label=y, weight=weights)
    learner = ydf.CartLearner(
        label="label",
        weights=None if weights is None else "weight",
        max_depth=-1,
        min_examples=least_rows,
        task=ydf.Task.REGRESSION if y.dtype.kind == "f" else ydf.Task.CLASSIFICATION,
        validation_ratio=0.0,
        num_threads=1,
    )
    return best_time(lambda: (learner.train(table).num_nodes() + 1) // 2)


def gaintree_full_cart(X, y):
    """Also return the peak memory beyond the input."""
    from gaintree import CARTClassifier, CARTRegressor

    tree = (CARTRegressor if y.dtype.kind == "f" else CARTClassifier)(n_jobs=1)
    tree.fit(X[:60_000], y[:60_000])  # loads the kernels
    extra, _ = peak_bytes(lambda: tree.fit(X, y))
    return *best_time(lambda: tree.fit(X, y).tree_.n_leaves), extra


def scikit_learn_full_cart(X, y):
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    tree = (DecisionTreeRegressor if y.dtype.kind == "f" else DecisionTreeClassifier)(
        random_state=0
    )
    coded = X.to_numpy(np.float32)
    return best_time(lambda: int(tree.fit(coded, y).get_n_leaves()))


def j48(X, y, weights):
    """Time Weka by its own clock. WEKA_CLASSPATH names its jars."""
    table, lines = X.assign(label=[f"c{label}" for label in y]), ["@relation table"]
    for at, name in enumerate(table):
        kind = "numeric"
        if name in _text_columns(table[[name]]):
            codes, values = table[name].factorize()
            table[name], kind = (
                pd.Series(codes, dtype="Int64").mask(codes < 0),
                set(range(len(values))),
            )
        lines.append(f"@attribute x{at} {kind}")
    if weights is not None:
        table["weight"] = [f"{{{weight}}}" for weight in weights]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.arff")
        path.write_text(
            "\n".join([*lines, "@data", table.to_csv(header=False, index=False, na_rep="?")])
        )
        java = ["java", "-Xss64m", "--add-opens", "java.base/java.lang=ALL-UNNAMED"]
        weka = ["-cp", os.environ["WEKA_CLASSPATH"], "weka.classifiers.trees.J48"]
        output = subprocess.check_output(
            [*java, *weka, "-t", path, "-no-cv"], text=True, stderr=subprocess.DEVNULL
        )
    seconds = re.search(r"Time taken to build model: ([\d.]+)", output)[1]
    return float(seconds), int(re.search(r"Number of Leaves\s*:\s*(\d+)", output)[1])


def c50(X, y, weights):
    """Time C5.0 by its own clock, without weights."""
    import polars as pl

    table = pl.from_pandas(X)
    _, _, n_leaves, seconds = r_peers.run("C5.0", table, y, table.head(2))
    return seconds, n_leaves


def lightgbm(X, y, weights, n_leaves):
    import lightgbm

    table = _as_categories(X)
    settings = {
        "num_leaves": max(n_leaves, 2),
        "min_data_in_leaf": 2,
        "num_threads": 1,
        "verbose": -1,
    }

    def fit():
        lightgbm.train(settings, lightgbm.Dataset(table, y, weight=weights), 1)
        return n_leaves

    return best_time(fit)


def xgboost(X, y, weights, n_leaves):
    import xgboost

    table = _as_categories(X)
    settings = {
        "max_leaves": max(n_leaves, 2),
        "max_depth": 0,
        "grow_policy": "lossguide",
        "nthread": 1,
    }

    def fit():
        rows = xgboost.QuantileDMatrix(table, y, weight=weights, enable_categorical=True, nthread=1)
        xgboost.train(settings, rows, 1)
        return n_leaves

    return best_time(fit)


def exact_peers():
    """Return those installed, the usually quicker first."""
    peers = {"YDF": ydf_cart, "scikit-learn": scikit_learn}
    if r_peers.is_installed():
        peers["C5.0"] = c50
    if "WEKA_CLASSPATH" in os.environ:
        peers["J48"] = j48
    return peers


BINNED_PEERS = {"LightGBM": lightgbm, "XGBoost": xgboost}
