import ast
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import gaintree
from gaintree.cli.main import main


def run(*arguments, **settings):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **settings)


def test_fit_prints_and_saves_the_tree_that_python_gives(tmp_path, examples):
    flags = (
        "--target STATUS --ignore loan_id --min-cases 9 --no-prune --binary-splits --max-depth 3"
    )
    tree = gaintree.fit(
        examples / "loans.csv",
        ignore="loan_id",
        min_cases=9,
        prune=False,
        binary_splits=True,
        max_depth=3,
    )

    result = run("fit", examples / "loans.csv", *flags.split(), "-o", tmp_path / "m.json")

    assert f"{tree}\n" in result.stdout
    assert run("show", tmp_path / "m.json").stdout.startswith(f"{tree}\n")


def test_predict_reads_standard_input_and_keeps_columns(model):
    days = "day,outlook,humidity,windy\n007,sunny,high,false\n008,,normal,false\n"
    assert run("predict", model, "-", "--keep", "day", input=days).stdout.splitlines() == [
        "day,prediction,p_no,p_yes",
        "007,no,1.0,0.0",
        "008,yes,0.0,1.0",
    ]


def test_notices_go_to_standard_error(model):
    result = run("predict", model, "-", input="outlook,humidity,windy\nfoggy,high,true\n")
    assert "Note: Column 'outlook' has 1 value not seen" in result.stderr
    assert len(result.stdout.splitlines()) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fit {data} --target paly", "Did you mean 'play'?"),
        ("fit {data} --confidence 2", "confidence must be"),
        ("fit {data} -o {data}", "is an input"),
        ("fit {data} -o nowhere/m.json", "no folder"),
        ("fit absent.csv", "absent.csv"),
        ("show {data}", "not a gaintree model"),
        ("predict {model} {data} -o {data}", "is an input"),
        ("predict {model} {data} --keep dya", "'dya'"),
    ],
)
def test_a_mistake_gets_one_message(arguments, message, model, examples):
    result = run(
        *(word.format(data=examples / "tennis.csv", model=model) for word in arguments.split())
    )
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr.splitlines()[-1]


def test_fit_says_how_it_read_the_table(examples):
    result = run(
        "fit", examples / "loans.csv", "--ignore", "age", "--ordered", "home=rented,family,owned"
    )
    assert result.stdout.split("\n\n")[1].splitlines() == [
        "Read 1,000 rows. Target status (repaid: 71.9%, default: 28.1%).",
        "Task: classification, which predicts classes.",
        "Numbers (3): income, amount, late_payments.",
        "Categories (1): job.",
        "Ordered categories (1): home.",
        f"Missing cells: income {(examples / 'loans.csv').read_text().count(',,')}.",
        "Left out: loan_id (identifier), age (as asked).",
    ]


def test_next_months_spellings_get_the_same_answers(model, examples):
    days = (examples / "tennis.csv").read_text()
    respelt = run("predict", model, "-", input=days.upper().replace(",", " ; "))
    assert respelt.stdout == run("predict", model, "-", input=days).stdout
    assert "'OUTLOOK' as 'outlook'" in respelt.stderr


def test_reasons_and_rules(model):
    result = run(
        "predict", model, "-", "--reasons", input="outlook,humidity,windy\nsunny,high,true\n"
    )
    assert result.stdout.splitlines()[1].endswith(
        '"outlook = sunny; humidity = high → no (3 of 3 rows, 100%)"'
    )
    assert run("show", model, "--rules").stdout.startswith("1. if outlook = overcast then yes")


def test_evaluate_a_recipe_or_a_saved_tree(model, examples, tmp_path):
    days = examples / "tennis.csv"
    assert json.loads(run("evaluate", days, "--model", model, "--json").stdout)["accuracy"] == 1
    assert (
        "7-fold cross-validation of ID3"
        in run("evaluate", days, "--folds", 7, "--algorithm", "id3").stdout
    )
    assert "--folds is for growing" in run("evaluate", days, "--model", model, "--folds", 3).stderr
    run("evaluate", days, "-o", tmp_path / "report.html")
    assert "<td>Baseline</td>" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("suffix", "start"), [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF"), ("html", b"<!")]
)
def test_draw_goes_by_the_suffix(model, tmp_path, suffix, start):
    run("draw", model, "-o", tmp_path / f"tree.{suffix}")
    assert start in (tmp_path / f"tree.{suffix}").read_bytes()[:60]


def test_export_as_a_dict(model):
    assert (
        ast.literal_eval(run("export", model, "--to", "dict").stdout)
        == gaintree.load(model).to_dict()
    )


def test_labels_stay_as_the_file_writes_them():
    table = "a,y\n" + "1,10%\n" * 4 + "2,1.10\n" * 4 + "3,1.1\n" * 4
    assert re.findall(r"→ (\S+)", run("fit", "-", input=table).stdout) == ["10%", "1.10", "1.1"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_full_standard_output_is_one_message(model, unbuffered):
    command, env = (
        [sys.executable, "-m", "gaintree", "show", model],
        {"PYTHONUNBUFFERED": unbuffered},
    )
    with Path("/dev/full").open("w") as full:
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, env=os.environ | env)
    assert (result.returncode, result.stderr) == (1, b"Error: Output: No space left on device.\n")


def test_fit_prints_only_the_top_of_a_vast_tree(examples, monkeypatch):
    monkeypatch.setattr("gaintree.explain.summary.MOST_PRINTED_NODES", 100)
    loans = examples / "loans.csv"
    tree = gaintree.fit(loans, ignore="loan_id", algorithm="id3")
    printed = run("fit", loans, "--ignore", "loan_id", "--algorithm", "id3").stdout
    top = printed.partition("\nThat is its top.")[0]
    assert top in [tree.to_text(depth) for depth in range(1, tree.depth)]
