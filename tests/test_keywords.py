import inspect
import json
import subprocess
import sys

import pytest

import gaintree
from gaintree.files.inputs import READ_OPTIONS
from gaintree.keywords import RuleKeywords, TreeKeywords
from gaintree.options import OPTIONS, ROLES
from gaintree.options.rules import RULE_OPTIONS

USE = """
import gaintree
gaintree.fit("a.csv", max_depth=2, ignore=["id"], missing="?", costs={"bad": 5})
gaintree.fit("a.csv", max_dept=2)
gaintree.steps("a.csv", prune="no")
gaintree.evaluate("a.csv", fold=2)
gaintree.fit_rules("a.csv", max_depth=2)
"""


def test_the_typed_keywords_are_the_declared_options():
    common = {*ROLES, *READ_OPTIONS, "columns", "task"}
    assert TreeKeywords.__annotations__.keys() == common | OPTIONS.keys()
    assert RuleKeywords.__annotations__.keys() == common - {"exposure"} | RULE_OPTIONS.keys()


@pytest.mark.parametrize("function", [gaintree.fit, gaintree.steps, gaintree.evaluate])
def test_a_signature_shows_each_option_and_its_default(function):
    parameters = inspect.signature(function).parameters
    assert parameters.keys() >= OPTIONS.keys()
    assert parameters["confidence"].default == 0.25


def test_mypy_catches_a_wrong_keyword(tmp_path):
    pytest.importorskip("mypy")
    command = [sys.executable, "-m", "mypy", "--output=json", "--follow-imports=silent"]
    (tmp_path / "use.py").write_text(USE)
    found = subprocess.run([*command, tmp_path / "use.py"], capture_output=True, text=True).stdout
    assert [json.loads(line)["line"] for line in found.splitlines()] == [4, 5, 6, 7]


def test_results_have_public_types(examples):
    table = examples / "tennis.csv"
    tree = gaintree.fit(table)
    assert type(tree.rules()) is gaintree.Rules
    assert type(tree.segments()) is gaintree.Segments
    assert type(tree.evaluate(table)) is gaintree.Report
    assert all(getattr(gaintree, name).__name__ == name for name in gaintree.__all__)


def test_an_explanation_is_plain_data(examples):
    reasons = gaintree.fit(examples / "tennis.csv").explain(
        {"outlook": "overcast", "humidity": "high", "windy": True}
    )
    assert json.loads(json.dumps(reasons.to_dict())) == {
        "prediction": "yes",
        "probabilities": {"no": 0, "yes": 1},
        "values": {"outlook": "overcast"},
        "branches": [
            {
                "share": 1,
                "conditions": ["outlook = overcast"],
                "prediction": "yes",
                "counts": {"no": 0, "yes": 4},
                "node": 1,
            }
        ],
    }
