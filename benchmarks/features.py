"""The time of each other feature as its table grows, and of the searches beside their peers."""

import tempfile
import warnings
from functools import partial
from pathlib import Path

import peers
import r_peers
from clock import best_time, duration, markdown, versus
from tables import make_table

_SIZES = (1_000, 10_000, 100_000)


def _work(n_rows, seed, folder):
    """Return the C4.5 tree of a table, and each feature as a call."""
    import gaintree

    X, y, _ = make_table("numeric", n_rows, 20, seed)
    amounts = make_table("quantity", n_rows, 20, seed)[1]
    tree, model, table = gaintree.fit(X, y), Path(folder, "model.json"), X.assign(y=y)
    small = gaintree.fit(table, algorithm="compact", max_leaves=12)
    return tree, {
        "Fit ID3": partial(gaintree.fit, X, y, algorithm="id3"),
        "Fit CART, choosing its price": partial(gaintree.fit, X, y, algorithm="cart"),
        "Fit a compact tree": partial(gaintree.fit, X, y, algorithm="compact"),
        "The same with 12 leaves": partial(gaintree.fit, X, y, algorithm="compact", max_leaves=12),
        "The same for a quantity": partial(gaintree.fit, X, amounts, max_leaves=12),
        "`fit_rules`": partial(gaintree.fit_rules, X, y),
        "`evaluate`, ten folds": partial(gaintree.evaluate, X, y),
        "`steps`, printed": lambda: str(gaintree.steps(X, y)),
        "Print the tree": tree.to_text,
        "`rules`, printed": lambda: str(tree.rules()),
        **{
            f"Draw .{kind}": partial(tree.draw, Path(folder, f"t.{kind}"))
            for kind in ("svg", "png", "html")
        },
        **{f"`to_{kind}`": getattr(tree, f"to_{kind}") for kind in ("sql", "python", "onnx")},
        "Save": partial(tree.save, model),
        "Load": partial(gaintree.load, model),
        "12 leaves: `apply`": partial(small.apply, X),
        "12 leaves: `segments` of the table": lambda: str(small.segments(table)),
        "12 leaves: `candidates` at the root": partial(small.candidates, 0, table),
        "12 leaves: `refit`": partial(small.refit, table),
    }


def measure(seed):
    """Return a table of each feature's time, on tables that differ tenfold in rows."""
    warnings.simplefilter("ignore")
    peers.warm_up()
    columns = []
    with tempfile.TemporaryDirectory() as folder:
        for n_rows in _SIZES:
            tree, work = _work(n_rows, seed, folder)
            if not columns:
                for each in work.values():
                    each()
            times = [duration(best_time(each, 0.3)[0]) for each in work.values()]
            columns.append([f"{len(tree.model.nodes):,}", *times])
    rows = [list(row) for row in zip(["Nodes of the C4.5 tree", *work], *columns, strict=True)]
    return markdown(["", *(f"{n_rows:,} × 20" for n_rows in _SIZES)], rows)


def measure_searches(seed):
    """Return a table of compact trees and rule sets beside their peers, on one thread each."""
    import lightgbm
    import polars as pl

    import gaintree

    def compact(X, y):
        return best_time(partial(gaintree.fit, X, y, algorithm="compact", n_jobs=1))[0]

    def rule_set(X, y):
        return best_time(partial(gaintree.fit_rules, X, y, n_jobs=1))[0]

    def boosted(X, y):
        return best_time(partial(lightgbm.LGBMClassifier(n_jobs=1, verbose=-1).fit, X, y))[0]

    def c50_rules(X, y):
        table = pl.from_pandas(X)
        return r_peers.run("C5.0 rules", table, y, table.head(2))[3]

    cases = [("A compact tree", compact, "numeric", 500_000, "LightGBM's 100 trees", boosted)]
    if r_peers.is_installed():
        cases.append(("A rule set", rule_set, "numeric", 100_000, "C5.0's rules", c50_rules))
        cases.append(("A rule set", rule_set, "categorical", 100_000, "C5.0's rules", c50_rules))
    rows = []
    for label, ours, kind, n_rows, name, theirs in cases:
        X, y, _ = make_table(kind, n_rows, 20, seed)
        ours(X[:2000], y[:2000])  # loads the kernels
        rows.append(versus(f"{label}, {kind}, {n_rows:,} × 20", ours(X, y), theirs(X, y), name))
    return markdown(["What", "gaintree", "Compared with", "Ratio"], rows)
