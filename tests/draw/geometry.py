"""Where everything in an SVG lies, with text measured in real fonts."""

from functools import cache
from itertools import combinations
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
import pytest
from fontTools.ttLib import TTFont

from gaintree.draw.fonts import font_folders

SVG = "{http://www.w3.org/2000/svg}"
FONTS = {
    "wide": ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"),
    "usual": ("LiberationSans-Regular.ttf", "LiberationSans-Bold.ttf"),
}


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    text: str = ""

    def meets(self, other):
        across = min(self.right, other.right) - max(self.left, other.left)
        return across > 0 and min(self.bottom, other.bottom) > max(self.top, other.top)

    def holds(self, other):
        is_across = self.left <= other.left and other.right <= self.right
        return is_across and self.top <= other.top and other.bottom <= self.bottom


@cache
def advances(file_name):
    path = next((path for folder in font_folders() for path in folder.rglob(file_name)), None)
    if path is None:
        pytest.skip(f"the font {file_name} is not installed")
    with TTFont(path) as font:
        em, metrics = font["head"].unitsPerEm, font["hmtx"]
        return {chr(code): metrics[glyph][0] / em for code, glyph in font.getBestCmap().items()}


def elements(svg, tag):
    """Yield each element with a tag, and the origin of its coordinates."""
    stack = [(ElementTree.fromstring(svg), np.zeros(2))]
    while stack:
        element, origin = stack.pop()
        if move := element.get("transform"):
            origin = origin + np.array(move.removeprefix("translate(")[:-1].split(), float)
        if element.tag == SVG + tag:
            yield element, origin
        stack += [(child, origin) for child in reversed(element)]


def texts(svg):
    return ["".join(text.itertext()) for text, _ in elements(svg, "text")]


def text_boxes(svg, font="wide"):
    for text, (x, y) in elements(svg, "text"):
        ems = advances(FONTS[font][text.get("font-weight") == "bold"])
        # What these fonts lack here is Chinese, which is one em wide in any font.
        width = sum(
            float(run.get("dx", 0))
            + float(run.get("font-size")) * sum(ems.get(c, 1) for c in run.text)
            for run in (text, *text)
        )
        before = {"middle": 0.5, "end": 1}.get(text.get("text-anchor"), 0)
        left, baseline = x + float(text.get("x")) - before * width, y + float(text.get("y"))
        size, words = float(text.get("font-size")), "".join(text.itertext())
        yield Box(left, baseline - 0.85 * size, left + width, baseline + 0.22 * size, words)


def rectangles(svg):
    for rectangle, (x, y) in elements(svg, "rect"):
        left, top = x + float(rectangle.get("x", 0)), y + float(rectangle.get("y", 0))
        width, height = float(rectangle.get("width")), float(rectangle.get("height"))
        yield Box(left, top, left + width, top + height), rectangle


def line_points(svg):
    """Return points along the middle of every line."""
    t, points = np.linspace(0, 1, 60)[:, None], []
    for path, origin in elements(svg, "path"):
        words, here = iter(path.get("d").split()), None
        for command in words:
            numbers = np.array(
                [next(words) for _ in range({"M": 2, "C": 6}.get(command, 1))], float
            )
            if command == "M":
                here = numbers
                continue
            if command == "C":
                a, b, end = numbers.reshape(3, 2)
            else:
                end = np.array([numbers[0], here[1]] if command == "H" else [here[0], numbers[0]])
                a, b = here, end
            curve = (1 - t) ** 3 * here + 3 * t * (1 - t) * ((1 - t) * a + t * b) + t**3 * end
            points.append(origin + curve)
            here = end
    return np.concatenate(points) if points else np.zeros((0, 2))


def assert_tidy(svg):
    """No text meets another, a line, or a box's edge; cards are apart; all is on the page."""
    (page, _), *shapes = rectangles(svg)
    cards = [box for box, rectangle in shapes if rectangle.get("stroke")]
    assert all(page.holds(box) for box, _ in shapes)
    assert not [pair for pair in combinations(cards, 2) if Box.meets(*pair)]
    x, y = line_points(svg).T
    for font in FONTS:
        labels = list(text_boxes(svg, font))
        assert not [pair for pair in combinations(labels, 2) if Box.meets(*pair)]
        for label in labels:
            assert page.holds(label)
            assert all(box.holds(label) for box, _ in shapes if box.meets(label)), label
            is_crossed = (label.left < x) & (x < label.right) & (label.top < y) & (y < label.bottom)
            assert not is_crossed.any(), label
