"""Runs the examples in the docs, and checks the output of `pycon` and `console` blocks."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from gaintree.cli.main import main

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|pycon|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
LOOSE = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(block):
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, expected = step.partition("\n")
        result = CliRunner().invoke(main, shlex.split(command, comments=True)[1:])
        assert result.exit_code == 0, result.output
        shown = re.sub("Compiling gaintree.*\n", "", result.output)
        assert not expected or doctest.OutputChecker().check_output(expected, shown, LOOSE), shown


@pytest.mark.filterwarnings("ignore::gaintree.Notice")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch, request):
    text, names = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    if "books/" in text:
        (tmp_path / "books").symlink_to(request.getfixturevalue("books").resolve())
    monkeypatch.chdir(tmp_path)
    for language, block in BLOCK.findall(text):
        if language == "python":
            exec(compile(block, str(page), "exec"), names)
        elif language == "console":
            run_console(block)
        else:
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=LOOSE).run(test, clear_globs=False).failed
            names = test.globs
    for link in re.findall(r"\]\((?!\w+:|#)([^)#]+)", BLOCK.sub("", text)):
        assert (page.parent / link).exists(), link
