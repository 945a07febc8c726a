"""Small tables for tests: typed out, or drawn at random."""

from dataclasses import replace

import numpy as np
import polars as pl

import gaintree


def repeated(names, *groups):
    """Return a dict of columns from (count, row) pairs."""
    rows = [row for count, row in groups for _ in range(count)]
    return dict(zip(names.split(), map(list, zip(*rows, strict=True)), strict=True))


def random_column(rng, n_rows):
    """Return values and the numbers behind them. Many distinct values take another code path."""
    kind = rng.choice(["few numbers", "tied numbers", "numbers", "few words", "words"])
    n_values = {"few": rng.integers(2, 7), "tied": 90}.get(kind.split()[0], 130)
    numbers = rng.normal(size=n_rows) if kind == "numbers" else rng.integers(0, n_values, n_rows)
    values = [f"v{n}" for n in numbers] if "words" in kind else numbers.tolist()
    blank = rng.random(n_rows) < rng.choice([0, 0, 0.1, 0.4])
    signal = np.sin(numbers * rng.uniform(0.5, 3) / (numbers.std() + 1e-9) + rng.uniform(0, 6))
    return [None if gone else value for value, gone in zip(values, blank, strict=True)], signal


def random_table(seed, n_rows=None):
    """Return a dict of columns with ties, missing values, a label `y` and frequencies `n`."""
    rng = np.random.default_rng(seed)
    n_rows = n_rows or int(rng.choice([8, 20, 45, 110, 160]))
    drawn = [random_column(rng, n_rows) for _ in range(rng.integers(1, 6))]
    table = {f"c{index}": values for index, (values, _) in enumerate(drawn)}
    score = sum(signal for _, signal in drawn) + rng.normal(size=n_rows) * rng.choice([0.1, 1])
    edges = np.quantile(score, np.linspace(0, 1, rng.integers(3, 6))[1:-1])
    table["y"] = [f"k{index}" for index in np.searchsorted(edges, score)]
    weights = [np.ones(n_rows), rng.integers(1, 5, n_rows), rng.uniform(0.2, 3, n_rows)]
    table["n"] = weights[rng.choice([0, 0, 1, 2])].tolist()
    return table


def random_options(seed):
    rng = np.random.default_rng([seed, 1])
    depth = {"max_depth": int(rng.integers(1, 4))} if rng.random() < 0.15 else {}
    if rng.random() < 0.25:
        return {"algorithm": "id3", **depth}
    return {
        "min_cases": int(rng.choice([1, 2, 2, 4])),
        "confidence": float(rng.choice([0.1, 0.25, 0.25, 0.5])),
        "prune": bool(rng.random() < 0.85),
        "subtree_raising": bool(rng.random() < 0.85),
        "binary_splits": bool(rng.random() < 0.3),
        "laplace": bool(rng.random() < 0.2),
        **depth,
    }


def with_shuffled_ids(tree, seed=0):
    """Return the tree with ids in no order, and the highest at the root."""
    size = len(tree.model.nodes)
    ids = np.array([2 * size, *np.random.default_rng(seed).permutation(2 * size)[: size - 1]])
    nodes = replace(tree.model.nodes, ids=ids, next_id=2 * size + 1)
    return gaintree.Tree(replace(tree.model, nodes=nodes))


def random_cart_case(seed, n_rows=200):
    """Return a frame whose `y` is classes, a quantity or counts, and options for CART."""
    table, rng = random_table(seed, n_rows), np.random.default_rng([seed, 2])
    options = {"algorithm": "cart", "features": [name for name in table if name not in "yn"]}
    options |= {"frequency": "n"} | ({"min_leaf": 4} if rng.random() < 0.4 else {})
    options |= [{}, {"ccp_alpha": 0}, {"ccp_alpha": 0.003, "max_leaves": 9}][seed // 3 % 3]
    levels = np.array([int(label[1:]) for label in table["y"]])
    if seed % 3 == 0:
        options |= {"costs": {"k0": 3}} if seed % 2 else {}
    elif seed % 3 == 1:
        table["y"] = levels + rng.normal(0, 0.3, n_rows)
    else:
        table["years"] = rng.uniform(0.1, 3, n_rows)
        table["y"], options["exposure"] = rng.poisson(table["years"] * (levels + 0.3)), "years"
    return pl.DataFrame(table), options
