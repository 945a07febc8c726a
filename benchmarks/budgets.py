"""What a leaf budget, several sizes and a large tree in SQL cost."""

import warnings
from functools import partial

from clock import apart, best_time, markdown, versus
from tables import make_table


def compact_trees(seed):
    import gaintree

    X, y, _ = make_table("numeric", 500_000, 20, seed)
    fit = partial(gaintree.fit, algorithm="compact")
    fit(X[:200_000], y[:200_000], max_leaves=12)  # loads the kernels
    default, budget = (best_time(partial(fit, X, y, max_leaves=n))[0] for n in (None, 12))
    return [versus("A compact tree of 12 leaves, 500,000 × 20", budget, default, "no budget")]


def sizes(seed):
    import gaintree

    rows = []
    for algorithm, n_rows in (("c4.5", 20_000), ("cart", 20_000), ("compact", 3_000)):
        X, y, _ = make_table("numeric", n_rows, 20, seed)
        evaluate = partial(gaintree.evaluate, X, y, algorithm=algorithm)
        evaluate(folds=2, sizes=[4])
        times = [best_time(partial(evaluate, sizes=wanted), 1)[0] for wanted in (True, False)]
        label = f"`evaluate` with `sizes`, {algorithm}, {n_rows:,} × 20"
        rows.append(versus(label, *times, "without"))
    return rows


def sql(seed):
    import duckdb

    import gaintree

    X, y, _ = make_table("numeric", 1_000_000, 20, seed)
    database, times, sizes = duckdb.connect(), [], []
    database.from_df(X).create("data")
    for algorithm in ("c4.5", "compact"):
        tree = gaintree.fit(X[:20_000], y[:20_000], algorithm=algorithm)
        statement = f"CREATE OR REPLACE TABLE scored AS {tree.to_sql()}"
        times.append(best_time(partial(database.execute, statement))[0])
        sizes.append(tree.n_leaves)
    label = f"DuckDB scores 1,000,000 rows without gaps, {sizes[0]:,} leaves of C4.5"
    return [versus(label, *times, f"a compact tree of {sizes[1]}")]


def measure(seed):
    warnings.simplefilter("ignore")
    rows = []
    for part in (compact_trees, sizes, sql):
        rows += apart(partial(part, seed), None)
        print(part.__name__, "done", flush=True)
    return markdown(["What", "gaintree", "Compared with", "Ratio"], rows)
