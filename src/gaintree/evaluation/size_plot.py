"""A plot of one measure against the number of leaves."""

import math
from collections.abc import Sequence

from gaintree.draw.canvas import BODY, MUTED, NAME, RULE, SMALL, Canvas
from gaintree.draw.palette import COLOURS
from gaintree.draw.ticks import round_steps

_WIDTH, _HEIGHT = 640, 360
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 610, 52, 304
_HEADING_Y, _INSET = 24, 16
_MOST_LEAF_LABELS = 12


def size_plot(
    points: Sequence[tuple[float, float]], measure: str, baseline: float, baseline_name: str
) -> str:
    """Return an SVG of (leaves, value) points, with leaves on a logarithmic axis."""
    values = [baseline, *(value for _, value in points)]
    ticks = round_steps(min(values), max(values))
    doublings = max(math.ceil(math.log2(max(leaves for leaves, _ in points))), 1)

    def x_of(leaves: float) -> float:
        return _LEFT + _INSET + (_RIGHT - _LEFT - 2 * _INSET) * math.log2(leaves) / doublings

    def y_of(value: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * (value - ticks[0]) / (ticks[-1] - ticks[0])

    canvas = Canvas(_WIDTH, _HEIGHT)
    canvas.text(20, _HEADING_Y, measure, NAME, aside="cross-validated")
    for tick in ticks:
        canvas.line(["M", _LEFT, y_of(tick), "H", _RIGHT], RULE)
        canvas.text(_LEFT - 8, y_of(tick), f"{tick:g}", SMALL, "end")
    for power in range(0, doublings + 1, 1 + doublings // _MOST_LEAF_LABELS):
        canvas.text(x_of(2**power), _BOTTOM + 16, f"{2**power:,}", SMALL, "middle")
    canvas.text((_LEFT + _RIGHT) / 2, _BOTTOM + 38, "Leaves", BODY, "middle")
    _draw_baseline(canvas, y_of(baseline), baseline_name)
    _draw_curve(canvas, [(x_of(leaves), y_of(value)) for leaves, value in sorted(points)])
    return canvas.svg(f"{measure} by number of leaves")


def _draw_baseline(canvas: Canvas, y: float, label: str) -> None:
    """Draw the level that needs no tree, and its key beside the heading."""
    canvas.line(["M", _LEFT, y, "H", _RIGHT], MUTED, dashed=True)
    label_x = _RIGHT - SMALL.width(label)
    canvas.line(["M", label_x - 27, _HEADING_Y, "h", 21], MUTED, dashed=True)
    canvas.text(label_x, _HEADING_Y, label, SMALL)


def _draw_curve(canvas: Canvas, places: Sequence[tuple[float, float]]) -> None:
    steps: list[str | float] = ["M", *places[0]]
    for x, y in places[1:]:
        steps += ["L", x, y]
    canvas.line(steps, COLOURS[0], thickness=2)
    for x, y in places:
        canvas.dot(x, y, 4, COLOURS[0])
