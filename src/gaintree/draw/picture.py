"""A tree as SVG, or as PNG or PDF made from that SVG."""

import math
from collections.abc import Mapping
from typing import Literal

from gaintree.draw.canvas import Canvas
from gaintree.draw.frame import framed
from gaintree.draw.scene import Scene
from gaintree.draw.sideways import sideways
from gaintree.draw.top_down import top_down
from gaintree.errors import GaintreeError
from gaintree.i18n import tr
from gaintree.model.model import Model
from gaintree.wording import printable

_SHARPEST_ZOOM, _MOST_PIXELS = 3, 8e6
_LEAST_NOTEBOOK_SCALE = 0.85


def render(
    model: Model,
    suffix: Literal[".svg", ".png", ".pdf"],
    *,
    highlight: Mapping[int, float] | None = None,
    max_depth: int | None = None,
    scores: bool = False,
    ids: bool = False,
) -> bytes:
    """Return the content of a picture file.

    `highlight` maps each node that a row reaches to the share of the row that reaches it.
    """
    canvas, title = _drawn(Scene(model, highlight or {}, max_depth, ids, scores))
    if suffix == ".svg":
        return canvas.svg(title).encode()

    from gaintree.draw.fonts import Fonts

    fonts = Fonts(canvas.texts)
    svg = canvas.svg(title, fonts.runs)
    return _png(svg, fonts.files, canvas) if suffix == ".png" else _pdf(svg, fonts.files)


def notebook_picture(model: Model) -> str:
    """Return HTML in which the picture shrinks only as far as stays legible, and then scrolls."""
    canvas, title = _drawn(Scene(model, {}, None))
    least = round(_LEAST_NOTEBOOK_SCALE * canvas.width)
    picture = f'<div style="min-width:{least}px">{canvas.svg(title)}</div>'
    return f'<div style="overflow-x:auto">{picture}</div>'


def _drawn(scene: Scene) -> tuple[Canvas, str]:
    """Return a picture and its title."""
    small = top_down(scene)
    canvas = framed(scene, small or sideways(scene), is_sideways=small is None)
    return canvas, tr("Decision tree for {target}", target=printable(scene.model.target.name))


def _png(svg: str, font_files: list[str], canvas: Canvas) -> bytes:
    import resvg_py

    zoom = min(_SHARPEST_ZOOM, math.sqrt(_MOST_PIXELS / (canvas.width * canvas.height)))
    return resvg_py.svg_to_bytes(svg, zoom=zoom, skip_system_fonts=True, font_files=font_files)


def _pdf(svg: str, font_files: list[str]) -> bytes:
    try:
        import svg2pdf_py
    except ImportError:
        raise GaintreeError(
            "Drawing a PDF needs an extra package. Run: pip install 'gaintree[pdf]', "
            "or draw an .svg or .png."
        ) from None
    fonts = svg2pdf_py.FontDatabase()
    for file in font_files:
        fonts.load_font_file(file)
    return bytes(svg2pdf_py.svg_to_pdf(svg, fonts))
