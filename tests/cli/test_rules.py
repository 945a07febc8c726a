import io
import json

import polars as pl
import pytest

import gaintree
from tests.cli.test_commands import run
from tests.cli.test_imports import modules_loaded

USE_SAVED_RULES = """
from gaintree.cli.main import main

model, data = sys.argv[1:]
for command in (["show"], ["export", "--to", "sql"], ["export", "--to", "python"]):
    main([*command, model], standalone_mode=False)
main(["predict", model, data, "--reasons"], standalone_mode=False)
"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory, examples):
    path = tmp_path_factory.mktemp("rules") / "rules.json"
    result = run("rules", examples / "loans.csv", "--ignore", "loan_id", "-o", path)
    assert result.stdout.startswith(str(gaintree.load(path)))
    return path


def test_the_commands_agree_with_python(saved, examples):
    data = examples / "loans.csv"
    rules = gaintree.fit_rules(data, ignore="loan_id")
    assert run("show", saved).stdout.startswith(str(rules))
    assert run("export", saved, "--to", "sql").stdout.strip() == rules.to_sql()
    report = json.loads(run("evaluate", data, "--model", saved, "--json").stdout)
    assert report["rules"] == rules.evaluate(data).rules
    scored = pl.read_csv(io.StringIO(run("predict", saved, data, "--reasons").stdout))
    assert scored["prediction"].to_list() == rules.predict(data).tolist()
    numbers = scored["reason"].str.extract(r"^rule (\d+): ").cast(int).value_counts()
    assert dict(numbers.rows()) == dict(rules.to_frame()["rule", "added"].rows())


def test_the_summary_with_costs_gives_the_cost(examples):
    printed = run("rules", examples / "loans.csv", "--costs", "default=5").stdout
    assert "Its rules get" in printed
    assert "one class alone costs 0.719" in printed


def test_folds_measure_the_search_on_rows_that_it_did_not_see(tmp_path):
    # Only a search that had seen the last row could get it right.
    (data := tmp_path / "rows.csv").write_text("x,y\n" + "p,a\nq,b\n" * 12 + "r,c\n")
    words = " ".join(run("rules", data, "--folds", 3).stdout.split())
    assert "3-fold cross-validation of rule sets for y" in words
    assert "Accuracy 96%" in words
    assert "two rows with 'c'" in run("rules", data, "--folds", 3, "--event", "c").stderr


def test_the_help_offers_nothing_for_a_quantity():
    assert "--exposure" not in run("rules", "--help").stdout


def test_without_rules_it_says_what_to_try(examples, tmp_path):
    data, path = examples / "accounts.csv", tmp_path / "none.json"
    assert "Try --event default" in run("rules", data, "-o", path).stdout
    assert "no rule matches → paid" in run("predict", path, data, "--reasons").stdout
    assert "Rule set: 2 rules" in run("rules", data, "--event", "default", "--max-rules", 2).stdout


@pytest.mark.parametrize(
    "command",
    [
        "show --max-depth 1",
        "draw -o out.svg",
        "segments",
        "edit --prune 0",
        "export --to onnx -o out.onnx",
        "export --to dict",
        "export --to sql --node",
        "predict DATA --node",
        "predict DATA --cluster local",
    ],
)
def test_what_only_a_tree_can_do_is_refused(command, saved, examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name, *rest = (examples / "loans.csv" if word == "DATA" else word for word in command.split())
    result = run(name, saved, *rest)
    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert "only for trees" in result.stderr


def test_using_saved_rules_imports_nothing_that_learns(saved, examples):
    loaded = modules_loaded(USE_SAVED_RULES, saved, examples / "loans.csv")
    assert "gaintree.model.match" in loaded
    assert "gaintree.learn" not in loaded
