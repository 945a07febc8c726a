"""What a fresh process imports, which is most of the time that a short command takes."""

import subprocess
import sys

COMMAND = "from gaintree.cli.main import main; main(sys.argv[1:], standalone_mode=False)"
USE_A_SAVED_TREE = """
import gaintree
from gaintree.cli.main import main

model, data, folder = sys.argv[1:]
tree = gaintree.load(model)
tree.predict(data), tree.predict_proba(data), str(tree), str(tree.rules()), tree.importances
str(tree.explain({"outlook": "sunny", "humidity": "high", "windy": True}))
commands = [["show", model], ["predict", model, data, "--reasons"]]
for form in ("sql", "python", "onnx", "dot", "mermaid", "dict"):
    commands.append(["export", model, "--to", form, "-o", f"{folder}/tree.{form}"])
for suffix in ("svg", "html"):
    commands.append(["draw", model, "-o", f"{folder}/tree.{suffix}"])
for command in commands:
    main(command, standalone_mode=False)
"""


def modules_loaded(program, *arguments):
    script = f"import sys\n{program}\nprint(*sys.modules, file=sys.stderr)"
    result = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, check=True
    )
    return set(result.stderr.decode().split())


def test_heavy_libraries_load_only_where_needed(model, examples):
    assert not modules_loaded(COMMAND, "--help") & {"numpy", "numba", "polars", "rich", "sklearn"}
    for command in (["fit"], ["predict", model]):
        loaded = modules_loaded(COMMAND, *command, examples / "tennis.csv")
        assert loaded & {"numba", "sklearn", "pandas", "pyarrow"} == {"numba"}


def test_using_a_saved_tree_imports_nothing_that_learns(model, examples, tmp_path):
    loaded = modules_loaded(USE_A_SAVED_TREE, model, examples / "tennis.csv", tmp_path)
    assert "gaintree.model.predict" in loaded
    assert "gaintree.learn" not in loaded
