import json
from fractions import Fraction
from statistics import pstdev

import numpy as np
import pytest

import gaintree
from gaintree import ModelError
from gaintree.model.moments import pooled


@pytest.mark.parametrize(
    ("offset", "scale"), [(0, 1), (1e9, 1), (0, 1e300), (0, 1e-300), (-1e15, 3), (0.1, 0)]
)
def test_moments_are_precise_and_alike_in_any_order(offset, scale):
    rng = np.random.default_rng(0)
    values, counts = offset + scale * rng.normal(size=300), rng.integers(1, 4, 300)
    groups, order = rng.integers(3, size=300), rng.permutation(300)
    stats = pooled(groups, 4, values, np.zeros(300), counts / 7)
    shuffled = pooled(groups[order], 4, values[order], np.zeros(300), counts[order] / 7)
    assert stats.tolist() == shuffled.tolist()
    assert stats[3].tolist() == [0, 0, 0]
    for group in range(3):
        rows = values[groups == group].repeat(counts[groups == group]).tolist()
        mean = float(sum(map(Fraction, rows)) / len(rows))
        assert stats[group, 0] == pytest.approx(mean, rel=2e-16, abs=1e-14 * scale)
        assert stats[group, 1] == pytest.approx(pstdev(rows), rel=1e-13, abs=0)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_counts_of_blocks_merge_into_those_of_all(task):
    rng = np.random.default_rng(1)
    x = rng.integers(4, size=200)
    model = gaintree.fit({"x": x}, x, task=task).model
    nodes, target = model.nodes, model.target
    rows = rng.choice(nodes.leaves, 200), rng.integers(4, size=200), rng.random(200)
    blocks = [target.counted(nodes, *(each[at::3] for each in rows)) for at in range(3)]
    merged, whole = target.merged(*blocks), target.counted(nodes, *rows)
    assert merged.stats == pytest.approx(whole.stats)
    assert merged.weight == pytest.approx(whole.weight)
    assert whole.weight[0] == pytest.approx(rows[2].sum())


@pytest.mark.parametrize("stats", [[1, -1, 4], [1, 1, 0], [1, 1]])
def test_a_model_file_with_impossible_statistics_is_refused(stats, tmp_path):
    path = tmp_path / "tree.json"
    gaintree.fit({"x": [1, 2, 3, 4]}, [1, 1, 5, 5], task="regression").save(path)
    content = json.loads(path.read_text())
    content["nodes"][0]["stats"] = stats
    path.write_text(json.dumps(content))
    with pytest.raises(ModelError, match="node 0"):
        gaintree.load(path)
