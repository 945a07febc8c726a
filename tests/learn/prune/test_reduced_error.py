import re

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import gaintree
from gaintree.cli.main import main

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.Notice")


def noisy_rows(seed, size, is_quantity=False):
    random = np.random.default_rng(seed)
    x, kind = random.integers(0, 30, size) / 2, random.choice(list("abc"), size)
    score = (x > 7) + (kind == "a") + random.normal(0, 0.7, size)
    return pl.DataFrame(
        {
            "x": np.where(random.random(size) < 0.15, np.nan, x),
            "kind": [None if random.random() < 0.15 else each for each in kind.tolist()],
            "y": score if is_quantity else np.where(score > 1, "yes", "no"),
        }
    )


def loss(tree, rows, costs):
    predicted, truth = tree.predict(rows), rows["y"].to_numpy()
    if not tree.classes:
        return ((predicted - truth) ** 2).mean()
    return ((predicted != truth) * np.where(truth == "yes", costs.get("yes", 1), 1)).mean()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("algorithm", "extra"),
    [
        ("id3", {}),
        ("id3", {"costs": {"yes": 3}}),
        ("c4.5", {}),
        ("cart", {}),
        ("cart", {"task": "regression"}),
    ],
)
def test_it_is_what_trying_each_node_with_predict_gives(seed, algorithm, extra):
    train, held_out = (noisy_rows(seed + at, 60, "task" in extra) for at in (0, 100))
    options, costs = {"algorithm": algorithm, **extra}, extra.get("costs", {})
    expected = gaintree.fit(train, **options, **({} if algorithm == "id3" else {"prune": False}))
    nodes, n_grown = expected.model.nodes, expected.n_leaves
    for node in sorted(np.flatnonzero(nodes.n_children).tolist(), key=lambda n: -nodes.depth[n]):
        pruned = expected.prune(node)
        if loss(pruned, held_out, costs) <= loss(expected, held_out, costs) + 1e-12:
            expected = pruned

    tree = gaintree.fit(train, validation=held_out, **options)

    assert str(tree) == str(expected)
    assert set(tree.used_features) == set(expected.used_features)
    assert tree.n_leaves <= n_grown
    text = str(gaintree.steps(train, validation=held_out, depth=99, **options))
    assert text.endswith(str(tree).replace("\n", "\n  "))
    after = re.search(r"Pruning takes .* to ([\d.]+)(%?)\.\n", text)
    shown = 1 - float(after[1]) / 100 if after[2] else float(after[1])
    assert shown == pytest.approx(loss(tree, held_out, costs), abs=1e-3)


def test_counts_are_judged_by_their_deviance():
    train = {"kind": list("aabb"), "years": [1, 2, 1, 2], "claims": [1, 2, 4, 8]}
    options = {"algorithm": "cart", "exposure": "years"}
    assert gaintree.fit(train, validation=train, **options).n_leaves == 2
    assert gaintree.fit(train, validation=train | {"kind": list("bbaa")}, **options).n_leaves == 1


def test_arrays_and_labels_apart_give_the_same_tree():
    train, held_out = noisy_rows(0, 80), noisy_rows(1, 80)
    expected = gaintree.fit(train, validation=held_out)
    pair = held_out.drop("y"), held_out["y"]
    assert str(gaintree.fit(train.drop("y"), train["y"], validation=pair)) == str(expected)
    order = ["y", "x", "kind"]
    rows, others = train[order].rows(), held_out[order].rows()
    assert str(gaintree.fit(rows, "y", columns=order, validation=others)) == str(expected)


def test_one_class_needs_no_pruning():
    table = {"x": [1, 2], "y": ["k", "k"]}
    assert gaintree.fit(table, validation=table).n_leaves == 1
    assert "Nothing was removed" in str(gaintree.steps(table, validation=table))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": "compact"}, "not of compact"),
        ({"prune": False}, "prune is off"),
        ({"confidence": 0.1}, "both say how to prune"),
        ({"target": ["a", "b"] * 10}, r"validation=\(rows, labels\)"),
        ({"validation": {"x": [1], "kind": ["a"]}}, "validation rows cannot be used.*'y'"),
    ],
)
def test_contradictions_are_refused(options, message):
    with pytest.raises(gaintree.GaintreeError, match=message):
        gaintree.fit(noisy_rows(0, 20), **{"validation": noisy_rows(1, 20), **options})


@pytest.mark.parametrize("command", ["fit", "steps"])
def test_the_command_line_takes_a_file_and_never_overwrites_it(tmp_path, command):
    train, held_out = tmp_path / "train.csv", tmp_path / "held-out.csv"
    noisy_rows(0, 60).write_csv(train)
    noisy_rows(1, 60).write_csv(held_out)
    arguments, content = [command, str(train), "--validation", str(held_out)], held_out.read_bytes()
    last_line = str(gaintree.fit(train, validation=held_out)).splitlines()[-1]
    assert last_line in CliRunner().invoke(main, arguments).stdout
    assert CliRunner().invoke(main, [*arguments, "-o", str(held_out)]).exit_code == 1
    assert held_out.read_bytes() == content
