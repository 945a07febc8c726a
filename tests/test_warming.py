import subprocess
import sys

SCRIPT = """
import importlib, inspect, pkgutil, gaintree
from gaintree.cli.main import main

main(["warm"], standalone_mode=False)
for found in pkgutil.walk_packages(gaintree.__path__, "gaintree."):
    if found.name != "gaintree.__main__":
        for value in vars(importlib.import_module(found.name)).values():
            if inspect.isfunction(value) and value.__code__.co_qualname == "kernel.<locals>.call":
                # A kernel's first call adds a digest to its name.
                function = value.__wrapped__
                is_called = function.__qualname__ != function.__name__
                print("warm" if is_called else f"{function.__module__}.{function.__name__}")
"""


def test_warm_calls_every_kernel():
    """For a kernel that is listed, add work to warming.py, or make it a `routine`."""
    output = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True)
    assert sorted(set(output.split())) == ["warm"]
