"""Everything that users wait for besides a large fit. Each function returns rows of a table."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import peers
from clock import GAINTREE, apart, best_time, command_time, duration, markdown, peak_bytes, versus
from tables import make_table

TENNIS = Path(__file__).parent.parent / "examples" / "tennis.csv"
PANDAS_AND_SCIKIT_LEARN = """
import sys, pandas, sklearn.tree
X = pandas.read_csv(sys.argv[1]); y = X.pop("y")
sklearn.tree.DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2).fit(X, y)
"""


def _learners():
    from sklearn.tree import DecisionTreeClassifier

    from gaintree import C45Classifier

    return C45Classifier(n_jobs=1), DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2)


def small_fits(seed):
    (ours, theirs), rows = _learners(), []
    for kind in ("numeric", "mixed", "categorical"):
        for n_rows in (150, 1000, 5000):
            X, y, _ = make_table(kind, n_rows, 12, seed)
            ours.fit(X, y)
            times = [
                best_time(partial(m.fit, t, y), 0.4)[0]
                for m, t in ((ours, X), (theirs, pd.get_dummies(X)))
            ]
            rows.append(
                versus(f"Fit, {kind}, {n_rows:,} × 12", *times, "scikit-learn on a one-hot frame")
            )
    return rows


def scaling(seed, is_quick=False):
    from gaintree import C45Classifier

    peers.warm_up()
    rows, earlier = [], None
    for n_rows in (100_000, 1_000_000) if is_quick else (100_000, 1_000_000, 10_000_000):
        X, y, _ = make_table("numeric", n_rows, 20, seed)
        fits = [partial(C45Classifier(n_jobs=n_jobs).fit, X, y) for n_jobs in (2, 1)]
        extra, (two, _) = peak_bytes(partial(best_time, fits[0], 0))
        size = 8 * X.size
        one, again = best_time(fits[1], 12, 5)[0], best_time(fits[0], 8, 5)[0]
        two = min(two, again)
        label = f"numeric, {n_rows:,} × 20"
        rows.append(versus(f"Fit on two threads, {label}", two, one, "one thread"))
        if earlier:
            rows.append(
                [
                    f"Ten times the rows, {label}",
                    duration(one),
                    f"a tenth: {duration(earlier)}",
                    f"{one / earlier:.1f}× as long",
                ]
            )
            rows.append(
                [
                    f"Peak memory beyond the input, {label}",
                    f"{extra / 1e6:,.0f} MB",
                    f"the table: {size / 1e6:,.0f} MB",
                    f"{extra / size:.2f}× as much",
                ]
            )
        earlier = one
    return rows


def prediction(seed):
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    rows = []
    for kind in ("numeric", "mixed"):
        (ours, theirs), (X, y, _) = _learners(), make_table(kind, 300_000, 20, seed)
        row, name = X.iloc[0].to_dict(), "scikit-learn"
        tree = ours.fit(X[:100_000], y[:100_000]).tree_
        if kind == "numeric":
            X = np.ascontiguousarray(X)
        else:
            encoder = (
                OneHotEncoder(sparse_output=False),
                make_column_selector(dtype_exclude="number"),
            )
            theirs = make_pipeline(
                make_column_transformer(encoder, remainder="passthrough"), theirs
            )
            name = "its encoder and tree"
        models = [model.fit(X[:100_000], y[:100_000]) for model in (ours, theirs)]
        times = [best_time(partial(model.predict, X[100_000:]), 1)[0] for model in models]
        label = "a numeric array" if kind == "numeric" else "a frame with text and gaps"
        rows.append(versus(f"Predict 200,000 rows of {label}", *times, name))
        rows.append(
            [
                f"Predict one {kind} row from a dict",
                duration(best_time(partial(tree.predict, row))[0]),
                "",
                "",
            ]
        )
    return rows


def commands(seed):
    import polars as pl

    import gaintree

    with tempfile.TemporaryDirectory() as folder:
        model, table = Path(folder, "model.json"), Path(folder, "table.csv")
        X, y, _ = make_table("numeric", 1_000_000, 20, seed)
        pl.from_pandas(X.assign(y=y)).write_csv(table, float_precision=5)
        alone = {
            "`gaintree --help`": command_time(*GAINTREE, "--help", seconds=1),
            "The first `gaintree fit` on tennis": command_time(
                *GAINTREE, "fit", TENNIS, NUMBA_CACHE_DIR=folder
            ),
            "`gaintree fit` on tennis": command_time(*GAINTREE, "fit", TENNIS, "-o", model),
            "`gaintree predict` on tennis": command_time(*GAINTREE, "predict", model, TENNIS),
        }
        reads = [best_time(partial(read, table))[0] for read in (gaintree.read_table, pl.read_csv)]
        ours, theirs = (
            command_time(*GAINTREE, "fit", table),
            command_time(sys.executable, "-c", PANDAS_AND_SCIKIT_LEARN, table),
        )
    return [
        *([label, duration(seconds), "", ""] for label, seconds in alone.items()),
        versus("Read and type a 1,000,000 × 20 CSV", *reads, "`polars.read_csv`"),
        versus("`gaintree fit` on that CSV, two cores", ours, theirs, "pandas and scikit-learn"),
    ]


def measure(seed, is_quick):
    rows = []
    for part in (small_fits, partial(scaling, is_quick=is_quick), prediction, commands):
        rows += apart(partial(part, seed), None)
        print(len(rows), "rows done", flush=True)
    return markdown(["What", "gaintree", "Compared with", "Ratio"], rows)
