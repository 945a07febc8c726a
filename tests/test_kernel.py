import os
import shutil
import subprocess
import sys
from pathlib import Path

import gaintree

SCRIPT = """
from gaintree.compiler import on_compile
from gaintree.caller import answer
compiled = []
with on_compile(lambda: compiled.append(True)):
    print(answer(), bool(compiled))
"""


def test_kernels_are_cached_until_a_callee_in_another_file_changes(tmp_path):
    package = tmp_path / "gaintree"
    package.mkdir()
    (package / "__init__.py").touch()
    for name in ("kernel.py", "compiler.py"):
        shutil.copy(Path(gaintree.__file__).with_name(name), package)
    (package / "caller.py").write_text(
        "from gaintree.kernel import kernel\nfrom gaintree.callee import base\n"
        "@kernel\ndef answer():\n    return base() + 1\n"
    )

    def run(base):
        (package / "callee.py").write_text(
            f"from gaintree.kernel import routine\n@routine\ndef base():\n    return {base}\n"
        )
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output(
            [sys.executable, "-Bc", SCRIPT], cwd=tmp_path, env=env
        ).split()

    assert [run(1), run(1), run(5)] == [[b"2", b"True"], [b"2", b"False"], [b"6", b"True"]]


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
