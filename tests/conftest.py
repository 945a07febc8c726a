import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

# Most tables here are so small that their kernels would otherwise run as Python.
os.environ.setdefault("GAINTREE_ALWAYS_COMPILE", "1")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets and reference results, which is not in the repository."""
    folder = Path(os.environ.get("GAINTREE_SHARED", ROOT.parent / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("the reference data is absent; point GAINTREE_SHARED at it")
    return folder


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"
