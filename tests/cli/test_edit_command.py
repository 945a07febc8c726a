import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import gaintree
from gaintree.cli.main import main

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def edit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLES / "loans.csv", "rows.csv")
    gaintree.fit("rows.csv", "status", ignore=["loan_id"], max_depth=3).save("tree.json")
    return lambda line: CliRunner().invoke(main, ["edit", "tree.json", *line.split()])


@pytest.mark.parametrize(
    ("line", "same"),
    [
        ("--prune 1 --prune 0", lambda tree: tree.prune(1).prune(0)),
        ("rows.csv --refit", lambda tree: tree.refit("rows.csv")),
        ("rows.csv --grow 1 --no-prune", lambda tree: tree.grow(1, "rows.csv", prune=False)),
        (
            "rows.csv --split 0 income --at 30000 --at 50000",
            lambda tree: tree.split(0, "income", "rows.csv", at=[30_000, 50_000]),
        ),
    ],
)
def test_the_command_saves_and_prints_what_python_makes(edit, line, same):
    expected = same(gaintree.load("tree.json"))
    expected.save("expected.json")

    result = edit(f"{line} -o new.json")

    assert Path("new.json").read_text() == Path("expected.json").read_text()
    assert expected.to_text(ids=True) in result.output
    assert expected.model.edits[-1] in result.output


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("rows.csv --refit -o tree.json", "is an input"),
        ("rows.csv --refit -o rows.csv", "is an input"),
        ("rows.csv --candidates 0 -o rows.csv", "is an input"),
        ("rows.csv", "Give one of"),
        ("rows.csv --refit --grow 0", "Give one of"),
        ("--refit", "needs labelled rows"),
        ("rows.csv --prune 0", "reads no table"),
        ("rows.csv --refit --at 3", "only for --split"),
        ("rows.csv --refit --max-depth 3", "only for --grow"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(edit, line, words):
    before = {file: file.read_bytes() for file in Path().iterdir()}

    result = edit(line)

    assert result.exit_code != 0
    assert words in result.output
    assert {file: file.read_bytes() for file in Path().iterdir()} == before
