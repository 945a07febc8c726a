"""With NUMBA_DISABLE_JIT=1 the kernels run as Python, and give the same results."""

import json
import os
import subprocess
import sys

import numpy as np

from gaintree.interpreter import interpreted
from gaintree.model.file.write import to_json
from tests.learn.test_invariance import fit_all
from tests.tables import random_options, random_table


def cases():
    for seed in range(20):
        yield random_table(seed, 160), random_options(seed)
    yield random_table(20, 160), {"algorithm": "id3"}
    yield random_table(3, 160), {"costs": {"k0": 4}, "max_leaves": 6}
    # A compact search invents rows for a light table, and none for a heavy one.
    yield random_table(22, 7), {"algorithm": "compact", "frequency": None}
    yield random_table(12, 40) | {"n": [400] * 40}, {"algorithm": "compact", "max_leaves": 4}


def results():
    """Return the model file and the probabilities of trees of every algorithm."""
    trees = [(fit_all(table, **options), table) for table, options in cases()]
    return [
        [to_json(tree.model).decode(), tree.predict_proba(rows).tolist()] for tree, rows in trees
    ]


def test_interpreted_and_compiled_kernels_give_the_same_model_files_and_predictions():
    script = "from tests.test_interpreter import *; print(json.dumps(results()))"
    output = subprocess.check_output(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", script],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
    )
    assert json.loads(output) == results()


def test_narrow_integers_are_widened_and_fields_are_attributes():
    @interpreted
    def add_up(small, records):
        for byte in small:
            records[0].size += byte + byte
        return records[0].size * records[0].size

    records = np.zeros(1, [("size", "i2")])

    assert add_up(np.array([200, 255], np.uint8), records) == 910**2
    assert records["size"].tolist() == [910]
