import copy
import json
from pathlib import Path

import numpy as np
import pytest

import gaintree
from gaintree import GaintreeError, ModelError, Tree
from gaintree.model.file.read import from_json
from gaintree.model.file.write import to_json
from tests.tables import random_options, random_table

VERSION_1 = Path(__file__).with_name("version-1") / "c4.5.json"


def test_a_version_1_model_still_opens_whole():
    tree = gaintree.load(VERSION_1)
    applicants = {
        "late_payments": [0, 3, 3],
        "income": [20_000, None, 50_000],
        "home": [None, "owned", "rented"],
    }

    assert tree.predict(applicants).tolist() == ["repaid", "repaid", "default"]
    assert tree.predict_proba(applicants)[1:, 0] == pytest.approx([13 / 52, 56 / 74])
    old, new = json.loads(VERSION_1.read_bytes()), json.loads(to_json(tree.model))
    for field in ("algorithm", "options", "header", "columns", "features"):
        assert new[field] == old[field]
    assert [node["stats"] for node in new["nodes"]] == [node["counts"] for node in old["nodes"]]


@pytest.mark.parametrize("seed", range(25))
def test_saving_loses_nothing(seed, tmp_path):
    table = random_table(seed)
    tree = gaintree.fit(
        table, "y", frequency="n", features=list(table)[:-2], **random_options(seed)
    )
    tree.save(tmp_path / "tree.json")
    loaded = gaintree.load(tmp_path / "tree.json")
    assert str(loaded) == str(tree)
    assert loaded.predict_proba(table).tolist() == tree.predict_proba(table).tolist()


def test_a_model_holds_no_values_of_columns_it_does_not_test():
    table = {"secret": ["hush", "mum"] * 10, "x": [1] * 10 + [2] * 10, "y": [0] * 10 + [1] * 10}
    assert b"hush" not in to_json(gaintree.fit(table).model)


def test_a_truncated_file_is_refused():
    text = VERSION_1.read_bytes().rstrip()
    for length in range(0, len(text), 7):
        with pytest.raises(ModelError, match="damaged"):
            from_json(text[:length])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda file: file.update(version=3, nodes="new"), "Upgrade gaintree"),
        (lambda file: file["nodes"][2].update(children=[0, 4, 5]), "children of node 2"),
        (lambda file: file["nodes"][2]["children"].append(99), "children of node 2"),
        (lambda file: file["nodes"][0].update(feature=9), "unknown feature"),
        (lambda file: file["nodes"][-1].update(categories=[9]), "unknown or repeated category"),
        (lambda file: file["nodes"][3].update(counts=[1]), "count per class"),
        (lambda file: file["nodes"][3].update(share=1), "do not add up"),
        (lambda file: file["nodes"].append(file["nodes"][-1]), "no branch leads"),
    ],
)
def test_an_edited_file_is_refused_with_the_reason(edit, message):
    file = json.loads(VERSION_1.read_bytes())
    edit(file)
    with pytest.raises(ModelError, match=message):
        from_json(json.dumps(file).encode())


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.parametrize("name", ["c4.5", "compact-costs"])
@pytest.mark.parametrize("version", [1, 2])
def test_any_single_edit_is_refused_or_leaves_a_working_tree(examples, name, version):
    text = VERSION_1.with_stem(name).read_bytes()
    original = json.loads(text if version == 1 else to_json(from_json(text)))
    rng = np.random.default_rng(0)
    loans = gaintree.read_table(examples / "loans.csv").head(60)
    junk, n_refused = [-1, 0, 1, 2, 7, 10**12, 0.5, None, [], [0], "x", {}], 0
    for _ in range(600):
        file = copy.deepcopy(original)
        holder, key = (every := list(places(file)))[rng.integers(len(every))]
        holder[key] = junk[rng.integers(len(junk))]
        try:
            tree = Tree(from_json(json.dumps(file).encode()))
            probabilities = tree.predict_proba(loans)
        except (GaintreeError, gaintree.Notice):
            n_refused += 1
        else:
            assert probabilities.sum(axis=1) == pytest.approx(1)
            assert str(tree)
    assert 300 < n_refused < 600


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "tree.json").write_text("old")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(GaintreeError, match="No space left"):
        gaintree.load(VERSION_1).save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_tree_is_never_saved_over_its_data(tmp_path, examples):
    (path := tmp_path / "tennis.csv").write_bytes((examples / "tennis.csv").read_bytes())
    with pytest.raises(GaintreeError, match="is an input"):
        gaintree.fit(path).save(path)
