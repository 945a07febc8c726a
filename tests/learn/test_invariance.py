"""The same data give the same tree, down to the last bit of every count."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest

import gaintree
from gaintree import DataError, threads
from gaintree.learn.grow import driver
from gaintree.model.file.write import to_json
from tests.tables import random_options, random_table, repeated


def fit_all(table, **options):
    features = [name for name in table if name not in ("y", "n")]
    return gaintree.fit(table, "y", features=features, **{"frequency": "n", **options})


def saved(table, **options):
    return to_json(fit_all(table, **options).model)


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("role", ["frequency", "weight"])
def test_row_order_changes_nothing(seed, role):
    table, options = random_table(seed), {"frequency": None, role: "n", **random_options(seed)}
    order = np.random.default_rng(seed).permutation(len(table["y"]))
    shuffled = {name: [values[row] for row in order] for name, values in table.items()}
    assert saved(shuffled, **options) == saved(table, **options)


@pytest.mark.parametrize("seed", range(40))
def test_threads_and_subtree_size_change_nothing(seed, monkeypatch):
    table, options = random_table(seed, n_rows=700), random_options(seed)
    alone = saved(table, n_jobs=1, **options)

    monkeypatch.setattr(threads, "_CELLS_PER_THREAD", 10)
    monkeypatch.setattr(driver, "SUBTREE_CELLS", 200)

    assert saved(table, n_jobs=1, **options) == alone
    assert saved(table, n_jobs=3, **options) == alone


def test_a_failure_in_another_thread_stops_the_fit_at_the_next_subtrees(monkeypatch):
    renumbered, started = driver.renumbered, []

    def fail_once_elsewhere(*arguments):
        started.append(threading.current_thread() is threading.main_thread())
        if started.count(False) == 1 and not started[-1]:
            raise DataError("No room.")
        return renumbered(*arguments)

    monkeypatch.setattr(threads, "_CELLS_PER_THREAD", 10)
    monkeypatch.setattr(driver, "SUBTREE_CELLS", 50)
    monkeypatch.setattr(driver, "renumbered", fail_once_elsewhere)
    rng = np.random.default_rng(0)
    with pytest.raises(DataError, match="No room"):
        gaintree.fit(rng.random((20_000, 3)), rng.random(20_000) < 0.5, algorithm="id3", n_jobs=2)
    assert started.count(False) == 1


@pytest.mark.filterwarnings("ignore:Left out .* of zero frequency")
@pytest.mark.parametrize("seed", range(30))
def test_a_frequency_equals_repeated_rows(seed):
    table, options = random_table(seed), random_options(seed)
    table["n"] = np.random.default_rng(seed).integers(0, 4, len(table["y"])).tolist()
    table["n"][0] = 2
    copies = {name: np.repeat(np.array(table[name], object), table["n"]) for name in table}

    weighted, plain = fit_all(table, **options), fit_all(copies, frequency=None, **options)

    assert weighted.to_dict() == plain.to_dict()
    np.testing.assert_allclose(weighted.model.nodes.stats, plain.model.nodes.stats, atol=1e-9)


@pytest.mark.parametrize("algorithm", ["id3", "c4.5"])
def test_of_two_identical_columns_the_first_is_tested(algorithm):
    table = repeated("b a y", (6, ("p", "p", "no")), (6, ("q", "q", "yes")))
    assert gaintree.fit(table, algorithm=algorithm).used_features == ["b"]


def test_the_hash_seed_changes_nothing():
    script = (
        "from tests.learn.test_invariance import *\n"
        "print([saved(random_table(seed), **random_options(seed)) for seed in range(8)])"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in ("1", "2")
    }
    assert len(outputs) == 1
