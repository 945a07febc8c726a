"""Compiling every kernel ahead of time, by doing a little of each kind of work."""

import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from gaintree.api import fit, steps
from gaintree.data.matrix import Unseen
from gaintree.errors import holding_notices
from gaintree.explain.predictions import prediction_frames
from gaintree.files.options import ReadOptions
from gaintree.kernel import always_compile
from gaintree.options import Options, Roles
from gaintree.rules_api import fit_rules

_FEATURES = ["number", "level", "word"]
# Enough for threads to share a node's columns.
_MANY_ROWS = 80_000


def warm() -> None:
    """Compile all of gaintree's kernels and keep them on disk, so that no later run waits.

    Those for clusters are included if Dask is installed.
    """
    always_compile()
    with holding_notices(), tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.parquet")
        _table(400).write_parquet(path)
        _grow_trees(path)
        _use_a_tree(path)
        _grow_trees(_table(_MANY_ROWS), max_depth=3, n_jobs=2)
        fit_rules(path, "label", features=_FEATURES)
        fit(path, "label", features=_FEATURES, algorithm="compact")
        if find_spec("distributed"):
            _grow_on_a_cluster(path)


def _table(n_rows: int) -> pl.DataFrame:
    rng = np.random.default_rng(0)
    number, level, word = rng.normal(size=n_rows), *rng.integers(0, 4, (2, n_rows))
    amount = number + level + word % 2 + rng.normal(size=n_rows)
    return pl.DataFrame(
        {
            "number": np.where(rng.random(n_rows) < 0.1, np.nan, number),
            "level": level,
            "word": np.array(list("abcd"))[word],
            "amount": amount,
            "label": np.where(amount > 2, "high", "low"),
        }
    )


def _grow_trees(data: Any, **options: Any) -> None:
    options["features"] = _FEATURES
    fit(data, "label", max_leaves=3, **options)
    fit(data, "label", algorithm="id3", costs={"high": 2}, **options)
    for target in ("label", "amount"):
        fit(data, target, algorithm="cart", ccp_alpha=0.001, **options)


def _use_a_tree(path: Path) -> None:
    str(steps(path, "label", features=_FEATURES))
    fit(path, "label", features=_FEATURES, validation=path)
    tree = fit(path, "label", features=_FEATURES)
    list(prediction_frames(tree.model, path, ReadOptions(), (), True, Unseen()))
    tree.explain(dict.fromkeys(_FEATURES))
    tree.segments(path)
    tree.candidates(0, path)


def _grow_on_a_cluster(path: Path) -> None:
    from distributed import Client

    from gaintree.cluster.fit import fit_on_cluster

    roles = Roles(features=tuple(_FEATURES))

    # Workers that are threads of this process open no port.
    with Client(processes=False, dashboard_address=None, set_as_default=False) as client:
        for target, algorithm in ("label", "c4.5"), ("amount", "cart"):
            options = Options.of(algorithm=algorithm, max_depth=3)
            fit_on_cluster(client, path, target, roles, options, ReadOptions(), most_rows=200)
