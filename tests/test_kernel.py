import io
import json
import os
import shutil
import subprocess
import sys
import textwrap
from contextlib import redirect_stdout
from pathlib import Path

import gaintree

SCRIPT = """
from gaintree.compiler import on_compile
from gaintree.caller import answer
from gaintree.constants import Given
import json
compiled = []
with on_compile(lambda: compiled.append(True)):
    print(json.dumps([answer(Given(first=0, second=7)), bool(compiled)]))
"""


SOURCES = {
    "constants": """
from typing import NamedTuple
import numpy as np
LEAF, LIMIT, UNUSED = 1, 20, 0
KIND = np.dtype("u1")
TABLE = np.full(2000, 300)
class Given(NamedTuple):
    first: int; second: int
class Made(NamedTuple):
    low: int; high: int
""",
    "callee": """
from gaintree import constants
from gaintree.constants import KIND, LEAF, TABLE, Made
from gaintree.kernel import routine
@routine
def base():
    return LEAF + constants.LIMIT + TABLE[1000] + Made(4000, 5000).low + KIND.type(256) + 50000
""",
    "caller": """
from gaintree.callee import base
from gaintree.kernel import kernel
@kernel
def answer(given):
    return base() + given.first
""",
    "unrelated": "WORD = 'leaf'",
}


def test_a_kernel_is_cached_until_something_that_is_compiled_into_it_changes(tmp_path):
    package = tmp_path / "gaintree"
    package.mkdir()
    (package / "__init__.py").touch()
    for name in ("kernel.py", "kernel_cache.py", "compiler.py", "digest.py", "interpreter.py"):
        shutil.copy(Path(gaintree.__file__).with_name(name), package)
    for name, source in SOURCES.items():
        (package / f"{name}.py").write_text(source)

    def run():
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        output = subprocess.check_output([sys.executable, "-Bc", SCRIPT], cwd=tmp_path, env=env)
        return tuple(json.loads(output))

    def edit(name, old, new):
        path = package / f"{name}.py"
        path.write_text(path.read_text().replace(old, new))

    assert run() == (54321, True)
    edit("unrelated", "leaf", "node")
    edit("constants", "1, 20, 0", "1, 20, 9")
    assert run() == (54321, False)
    for name, old, new, answer in [
        ("callee", "50000", "60000", 64321),
        ("constants", "= 1, 20", "= 2, 20", 64322),
        ("constants", "2, 20", "2, 30", 64332),
        ("constants", "2000, 300)", "2000, 300); TABLE[1000] = 400", 64432),
        ("constants", "low: int; high: int", "high: int; low: int", 65432),
        ("constants", "u1", "u2", 65432 + 256),
        ("constants", "first: int; second: int", "second: int; first: int", 65432 + 256),
    ]:
        edit(name, old, new)
        assert run() == (answer, True), new


def test_processes_that_start_together_compile_once_and_mend_a_damaged_cache(tmp_path):
    script = (
        "import numpy, gaintree.data.distinct as d; from gaintree.compiler import on_compile\n"
        "with on_compile(lambda: print('compiling')): print(d.few_values(numpy.ones(3), 5)[1])"
    )
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}

    def run_together(count):
        command = [sys.executable, "-c", script]
        running = [
            subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True)
            for _ in range(count)
        ]
        outputs = [process.communicate()[0] for process in running]
        assert all(output.endswith("[1.]\n") for output in outputs)
        return sum("compiling" in output for output in outputs)

    assert run_together(3) == 1
    for file in tmp_path.rglob("*.nb[ic]"):
        file.write_bytes(b"")
    assert [run_together(1), run_together(1)] == [1, 0]


def test_an_installation_that_cannot_be_written_to_compiles_once(tmp_path):
    package = tmp_path / "site" / "gaintree"
    source = Path(gaintree.__file__).parent
    shutil.copytree(source, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "data" / "__pycache__").touch()  # a file in the folder's place stops root too
    script = (
        "import numpy, gaintree.data.distinct as d; from gaintree.compiler import on_compile\n"
        "with on_compile(lambda: print('compiling')): d.few_values(numpy.ones(3), 5)"
    )
    env = os.environ | {"PYTHONPATH": str(package.parent), "XDG_CACHE_HOME": str(tmp_path / "own")}
    env.pop("NUMBA_CACHE_DIR", None)

    runs = [subprocess.check_output([sys.executable, "-c", script], env=env) for _ in range(2)]

    assert [b"compiling" in output for output in runs] == [True, False]
    assert list((tmp_path / "own").rglob("*.nbc"))


def test_a_second_process_compiles_nothing():
    """A constant whose description differed between processes would defeat the cache."""
    script = (
        "import gaintree; from gaintree.compiler import on_compile\n"
        "from tests.tables import random_table\n"
        "table = random_table(3, 160)\n"
        "with on_compile(lambda: print('compiling')):\n"
        "    for name in 'c4.5', 'compact': gaintree.fit(table, 'y', algorithm=name).predict(table)"
    )
    runs = [subprocess.check_output([sys.executable, "-c", script]) for _ in range(2)]
    assert runs[1] == b""


def run_unforced(script, cache):
    """Return the lines that a script prints, with 'compiling' wherever it compiles."""
    env = os.environ | {"NUMBA_CACHE_DIR": str(cache), "GAINTREE_ALWAYS_COMPILE": ""}
    env.pop("NUMBA_BOUNDSCHECK", None)
    watched = (
        "import numpy, gaintree, gaintree.compiler\n"
        "from gaintree.data.distinct import few_values\n"
        "from gaintree.data.ranks import ranks_among\n"
        "with gaintree.compiler.on_compile(lambda: print('compiling')):\n"
    ) + textwrap.indent(textwrap.dedent(script), "    ")
    return subprocess.check_output([sys.executable, "-c", watched], env=env, text=True).splitlines()


def test_a_textbook_table_compiles_nothing_and_gives_the_same_results(tmp_path, examples):
    table = str(examples / "tennis.csv")
    script = f"""
        for name in "id3", "c4.5", "cart":
            print(gaintree.steps({table!r}, algorithm=name))
            print(gaintree.fit({table!r}, algorithm=name).predict_proba({table!r}).tolist())
    """
    expected = io.StringIO()
    with redirect_stdout(expected):
        exec(textwrap.dedent(script))
    assert run_unforced(script, tmp_path) == expected.getvalue().splitlines()


def test_a_process_that_goes_on_with_tiny_jobs_ends_up_compiled(tmp_path):
    script = "for _ in range(3000): few_values(numpy.ones(2000), 5)"
    assert "compiling" in run_unforced(script, tmp_path)


def test_a_large_job_also_compiles_what_ran_as_python_before_it(tmp_path):
    tiny = "ranks_among(numpy.ones(3), numpy.ones(1), 0)"
    lines = run_unforced(f"{tiny}; print('tiny'); few_values(numpy.ones(10**5), 5)", tmp_path)
    assert lines[:2] == ["tiny", "compiling"]
    assert {file.name.partition(".")[0] for file in tmp_path.rglob("*.nbi")} == {
        "distinct",
        "ranks",
    }


def test_a_cache_that_is_read_only_is_used(tmp_path):
    large = "print(few_values(numpy.ones(10**5), 5).values)"
    # Permissions do not stop root, so this refuses the file by which Numba tries a folder.
    refuse = """
        import tempfile
        def refuse(*_, **__): raise PermissionError
        tempfile.TemporaryFile = refuse
    """
    read_only = textwrap.dedent(refuse) + large
    assert run_unforced(read_only, tmp_path)[-2:] == ["compiling", "[1.]"]
    assert "compiling" in run_unforced(large, tmp_path)
    assert run_unforced(read_only, tmp_path) == ["[1.]"]


def test_a_full_disk_does_not_stop_a_kernel(tmp_path):
    script = """
        import resource, sys
        sys.dont_write_bytecode = True
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))
        print(few_values(numpy.ones(10**5), 5).values)
    """
    assert run_unforced(script, tmp_path)[-1] == "[1.]"
    assert not list(tmp_path.rglob("*.nbc"))
