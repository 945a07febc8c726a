import subprocess
import sys
from datetime import date
from decimal import Decimal

import numpy as np
import onnx
import onnxruntime
import pytest

import gaintree
from gaintree import ModelError, Notice, Tree
from gaintree.data import temporal
from tests.export.cases import CASES, with_new_spellings_unseen
from tests.tables import repeated

pytestmark = pytest.mark.filterwarnings("ignore:Column .* not seen in training")


def module_of(tree):
    names = {}
    exec(compile(tree.to_python(), "tree.py", "exec"), names)
    return names


def onnx_input(values, kind, is_text):
    if is_text:
        return np.array(["<missing>" if value is None else str(value) for value in values], object)
    if kind in ("number", "category", "ordered"):
        return np.array([None if isinstance(value, str) else value for value in values], float)
    unit = temporal.DAY if kind == "date" else 1
    return np.array([None if v is None else temporal.to_number(v)[1] / unit for v in values], float)


def run_onnx(tree, columns, outputs=("label", "probabilities")):
    model = tree.to_onnx()
    onnx.checker.check_model(model)
    session = onnxruntime.InferenceSession(model)
    feed = {
        given.name: onnx_input(columns[feature.name], feature.kind, "string" in given.type)
        for given, feature in zip(session.get_inputs(), tree.model.features, strict=True)
    }
    return session.run(outputs, feed)


@pytest.fixture(params=CASES)
def case(request, shared):
    tree, columns = CASES[request.param](shared)
    return tree, columns if tree.used_features else {"unused": [1]}


def test_the_python_module_agrees(case):
    tree, columns = case
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    module = module_of(tree)
    columns = with_new_spellings_unseen(tree, columns)
    assert repr([module["predict"](row) for row in rows]) == repr(tree.predict(columns).tolist())
    if tree.model.target.is_counted:
        found = [[module["predict_proba"](row)[label] for label in tree.classes] for row in rows]
        np.testing.assert_allclose(found, tree.predict_proba(columns), rtol=0, atol=1e-9)


def test_the_onnx_model_agrees(case):
    tree, columns = case
    if not tree.model.target.is_counted:
        with pytest.raises(ModelError, match="no training counts"):
            tree.to_onnx()
        return
    labels, probabilities = run_onnx(tree, columns)
    columns = with_new_spellings_unseen(tree, columns)
    assert list(map(str, labels.tolist())) == list(map(str, tree.predict(columns).tolist()))
    np.testing.assert_allclose(probabilities, tree.predict_proba(columns), rtol=0, atol=1e-9)


def test_two_thousand_levels():
    tree = gaintree.fit({"x": np.arange(2001) + 0.5, "y": np.arange(2001) % 2}, algorithm="id3")
    xs = [0.5, 1999.5, 2000.5, None]
    assert [module_of(tree)["predict"]({"x": x}) for x in xs[1:]] == [1, 0, 0]
    assert run_onnx(tree, {"x": xs})[1][:, 0] == pytest.approx([1, 0, 1, 1001 / 2001])
    assert run_onnx(tree, {"x": []})[1].shape == (0, 2)


def test_the_module_runs_with_no_package_and_keeps_text_as_text(tmp_path):
    trap = '"""\nraise SystemExit(3) # \\'
    table = repeated("day y", (5, (date(2024, 3, 5), trap)), (5, (date(2024, 3, 9), "晴")))
    tree = gaintree.fit({trap: table["day"], trap + "y": table["y"]})
    (tmp_path / "exported.py").write_text(tree.to_python(), encoding="utf-8")
    script = (
        f"import exported; assert exported.predict({{{trap!r}: '2024-03-05 23:00'}}) == {trap!r}"
    )
    assert subprocess.run([sys.executable, "-SBc", script], cwd=tmp_path).returncode == 0


def test_the_module_names_what_is_wrong_with_a_row():
    module = module_of(gaintree.fit(repeated("age y", (5, (20, "a")), (5, (60, "b")))))
    for row, message in (({}, "has no 'age'"), ({"age": "30"}, "'age' must be a float")):
        with pytest.raises(ValueError, match=message):
            module["predict"](row)
    with pytest.raises(ValueError, match="no branch for a = 3"):
        module_of(Tree.from_dict({"a": {1: "x", 2: "y"}}))["predict"]({"a": 3})


def test_an_input_cannot_take_an_outputs_name():
    tree = gaintree.fit(repeated("label y", (5, (1.5, "a")), (5, (2.5, "b"))))
    with pytest.warns(Notice, match="'label_'"):
        assert run_onnx(tree, {"label": [2.5]})[0].tolist() == ["b"]


def test_decimal_categories_match_in_the_module():
    rates = repeated("rate y", (5, (Decimal("0.10"), "a")), (5, (Decimal("0.30"), "b")))
    module = module_of(gaintree.fit(rates, categorical="rate"))
    assert module["predict_proba"]({"rate": Decimal("0.30")}) == {"a": 0, "b": 1}


@pytest.mark.parametrize("algorithm", ["c4.5", "compact"])
def test_a_single_precision_tree_suits_either_precision(algorithm):
    values = [0.1, 0.2, 0.7, 0.8]
    table = {"x": np.repeat(np.float32(values), 20), "y": np.repeat([*"abcd"], 20)}
    tree = gaintree.fit(table, algorithm=algorithm)
    for xs in (values, list(np.float32(values))):
        assert [module_of(tree)["predict"]({"x": x}) for x in xs] == [*"abcd"]
        assert run_onnx(tree, {"x": xs})[0].tolist() == [*"abcd"]
