"""Putting the shell, styles, script and one tree together as a single HTML file."""

import base64
import hashlib
import html
import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template

from gaintree.draw.page.content import page_content
from gaintree.draw.picture import render
from gaintree.model.model import Model
from gaintree.wording import printable

_STYLES = ("frame", "tree", "panel", "print")
# The files share one scope. Each comes after those whose constants it reads as it loads.
_SCRIPTS = (
    *("tree", "percent", "entries", "predict", "elements"),
    *("sizes", "layout", "folding", "camera", "canvas", "overview", "cards", "view"),
    *("tabs", "details", "trial", "segments", "search", "pointer", "keys", "start"),
)


def page_html(
    model: Model, *, case: Sequence[float] | None = None, max_depth: int | None = None
) -> str:
    """Return the interactive page, which needs no other file and makes no request.

    `case` is a row to open with, as one coded number per feature. `max_depth` is how far the tree
    opens unfolded; by default, as far as is legible in the reader's window.
    """
    style = "\n".join(_source("style", f"{name}.css") for name in _STYLES)
    script = "\n".join(_source("script", f"{name}.js") for name in _SCRIPTS)
    content = json.dumps(
        page_content(model, case, max_depth),
        ensure_ascii=False,
        allow_nan=False,
        separators=(",", ":"),
    )
    return Template(_source("shell.html")).substitute(
        target=html.escape(printable(model.target.name)),
        picture=base64.b64encode(render(model, ".svg", ids=True)).decode(),
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        content=content.replace("<", r"\u003c"),  # so that no value can end its element
    )


def _source(*parts: str) -> str:
    return files("gaintree.draw.page").joinpath(*parts).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    """Return the name by which a Content-Security-Policy allows an inline script or style."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
