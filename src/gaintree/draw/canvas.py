"""Shapes and text, written out as SVG.

There are no ids, classes of our own or style sheets, so many pictures can share one web page.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Literal

from gaintree.draw.lettering import Style

PAPER, INK, MUTED, LINE, RULE = "#FFFFFF", "#1C2733", "#66727F", "#C5CDD6", "#E8ECF0"
HEADING, NAME = Style(18, INK, bold=True), Style(13, INK, bold=True)
BODY, SMALL = Style(13, INK), Style(11, MUTED)
ON_SHADE = Style(11, INK)

_FAMILIES = "Helvetica, Arial, 'Liberation Sans', sans-serif"
_FADING = 0.48

Anchor = Literal["start", "middle", "end"]
FontRuns = Callable[[str], list[tuple[str, str]]]
"""Cuts a text into pieces, and gives the font family before each."""


def tint(colour: str, paleness: float) -> str:
    """Return a colour mixed with white.

    >>> tint("#000000", 0.2)
    '#333333'
    """
    channels = (round(level + (255 - level) * paleness) for level in bytes.fromhex(colour[1:]))
    return "#" + bytes(channels).hex().upper()


@dataclass(frozen=True)
class _Text:
    attributes: str
    words: str
    aside_attributes: str
    aside: str

    def markup(self, font_runs: FontRuns | None) -> str:
        spans = _spans(self.words, font_runs)
        if self.aside:
            spans += f"<tspan{self.aside_attributes}>{_spans(f' {self.aside}', font_runs)}</tspan>"
        return f"<text{self.attributes}>{spans}</text>"


def _spans(text: str, font_runs: FontRuns | None) -> str:
    if font_runs is None:
        return escape(text, quote=False)
    return "".join(
        f'<tspan font-family="{escape(repr(family))}">{escape(run)}</tspan>'
        for family, run in font_runs(text)
    )


class Canvas:
    """A drawing whose origin is its top left corner."""

    def __init__(self, width: float = 0, height: float = 0) -> None:
        self.width, self.height = width, height
        self.is_faded = False
        """Whether what is drawn next recedes behind a highlighted path."""
        self._parts: list[str | _Text] = []

    @property
    def texts(self) -> list[str]:
        return [part.words + part.aside for part in self._parts if isinstance(part, _Text)]

    def box(
        self,
        corner: tuple[float, float],
        size: tuple[float, float],
        fill: str,
        *,
        radius: float = 0,
        outline: str | None = None,
        thickness: float = 1,
        dashed: bool = False,
    ) -> None:
        shape = _attributes(x=corner[0], y=corner[1], width=size[0], height=size[1])
        if radius:
            shape += _attributes(rx=radius)
        stroke = self._stroke(outline, thickness, dashed) if outline else ""
        self._parts.append(f'<rect{shape} fill="{self._shade(fill)}"{stroke}/>')

    def dot(self, x: float, y: float, radius: float, fill: str) -> None:
        self._parts.append(f"<circle{_attributes(cx=x, cy=y, r=radius, fill=self._shade(fill))}/>")

    def line(
        self, steps: Sequence[str | float], colour: str, thickness: float = 1, dashed: bool = False
    ) -> None:
        """Draw a path, given as SVG's commands and their numbers."""
        path = " ".join(map(_written, steps))
        self._parts.append(
            f'<path d="{path}" fill="none"{self._stroke(colour, thickness, dashed)}/>'
        )

    def text(
        self, x: float, y: float, text: str, style: Style, anchor: Anchor = "start", aside: str = ""
    ) -> None:
        """Write one line, with `y` at its middle, and after it an aside in small type."""
        attributes = _attributes(
            x=x, y=y + 0.35 * style.size, font_size=style.size, fill=self._shade(style.colour)
        )
        if style.bold:
            attributes += _attributes(font_weight="bold")
        if anchor != "start":
            attributes += _attributes(text_anchor=anchor)
        if "  " in text:
            attributes += ' xml:space="preserve"'
        small = _attributes(dx=4, font_size=SMALL.size, fill=self._shade(SMALL.colour))
        self._parts.append(_Text(attributes, text, small, aside))

    def lines(
        self, x: float, y: float, lines: Sequence[str], style: Style, anchor: Anchor = "start"
    ) -> None:
        """Write several lines, with `y` at the middle of them all."""
        middle = (len(lines) - 1) / 2
        for index, line in enumerate(lines):
            self.text(x, y + (index - middle) * style.line_height, line, style, anchor)

    def place(self, other: "Canvas", x: float, y: float) -> None:
        self._parts += [f'<g transform="translate({x:.0f} {y:.0f})">', *other._parts, "</g>"]

    def svg(self, title: str, font_runs: FontRuns | None = None) -> str:
        """Return the document. Without `font_runs`, the choice of font is left to the viewer."""
        width, height = round(self.width), round(self.height)
        # The class keeps a notebook's MathJax from reading "$5-$9" as a formula.
        lines = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" role="img" class="tex2jax_ignore mathjax_ignore" '
            'style="max-width:100%;height:auto">',
            f"<title>{escape(title, quote=False)}</title>",
            f'<rect width="{width}" height="{height}" fill="{PAPER}"/>',
            f'<g font-family="{_FAMILIES}" font-weight="normal" font-style="normal">',
        ]
        for part in self._parts:
            lines.append(part.markup(font_runs) if isinstance(part, _Text) else part)
        return "\n".join([*lines, "</g>", "</svg>", ""])

    def _shade(self, colour: str) -> str:
        return tint(colour, _FADING) if self.is_faded else colour

    def _stroke(self, colour: str, thickness: float, dashed: bool) -> str:
        stroke = _attributes(stroke=self._shade(colour), stroke_width=thickness)
        if dashed:
            stroke += _attributes(stroke_dasharray="3 3")
        return stroke


def _written(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:.1f}".removesuffix(".0")


def _attributes(**values: str | float) -> str:
    return "".join(
        f' {name.replace("_", "-")}="{_written(value)}"' for name, value in values.items()
    )
