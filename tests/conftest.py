import os
import shutil
from pathlib import Path

import pytest

from gaintree.draw.page.build import page_html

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
def books(shared):
    """The folder that has the tables which the Chinese tutorial asks its reader to type."""
    return shared / "data/csv"


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="module")
def tab():
    """A page in Chromium. Playwright's event loop must not outlive the module that uses it."""
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    if not (path := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, args=quiet)
        yield browser.new_page(has_touch=True, offline=True)
        browser.close()


@pytest.fixture
def visit(tab, tmp_path):
    """Opens a tree's page. The test fails if the page logs anything or makes a request."""
    opened, requested, logged = [], [], []
    listeners = {
        "request": lambda request: requested.append(request.url),
        "console": lambda message: logged.append(message.text),
        "pageerror": lambda error: logged.append(error.stack),
    }

    def open_page(tree, size=None, **options):
        path = tmp_path / f"{len(opened)}.html"
        path.write_text(page_html(tree.model, **options), encoding="utf-8")
        opened.append(path.as_uri())
        tab.set_viewport_size(size or {"width": 1280, "height": 720})
        tab.goto(opened[-1])
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    tab.evaluate("new Promise(requestAnimationFrame)")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert logged == []
    assert requested == opened
