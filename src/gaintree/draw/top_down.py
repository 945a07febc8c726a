"""A small tree as textbooks draw it: cards, with the root at the top."""

from collections.abc import Sequence
from itertools import accumulate, pairwise, zip_longest

from gaintree.draw.canvas import BODY, HEADING, NAME, ON_SHADE, SMALL, Canvas
from gaintree.draw.folding import Item
from gaintree.draw.palette import OTHER
from gaintree.draw.scene import Scene
from gaintree.draw.shading import RateShading
from gaintree.i18n import tr
from gaintree.wording import count_text, rows_text

Outline = list[tuple[float, float]]
"""The left and right edges of each level of a subtree, as seen from its root."""

_MOST_ENDS, _MOST_LEVELS, _WIDEST, _WIDEST_EVEN = 12, 5, 1100, 800
_PADDING, _GAP, _NARROWEST = 11, 22, 92
_BAR, _FIGURES, _RATE_FIGURES = 6, 29, 42
_CURVE, _STUB, _CLEARANCE = 44, 10, 4
_DOT, _BETWEEN_COUNTS = 10, 8
_MOST_COUNTS = 3


def top_down(scene: Scene) -> Canvas | None:
    """Return the drawing, or None if the tree is too large to be read this way."""
    if len(scene.ends) > _MOST_ENDS or max(item.depth for item in scene.items) > _MOST_LEVELS:
        return None
    for is_even, widest in ((True, _WIDEST_EVEN), (False, _WIDEST)):
        if (layout := _Layout(scene, is_even)).width <= widest:
            return layout.draw()
    return None


def _joined(outlines: Sequence[Outline], shifts: Sequence[float]) -> Outline:
    """Return the outline of several subtrees that stand side by side."""
    moved = [
        [(left + shift, right + shift) for left, right in outline]
        for outline, shift in zip(outlines, shifts, strict=True)
    ]
    levels = ([edges for edges in level if edges] for level in zip_longest(*moved))
    return [(level[0][0], level[-1][1]) for level in levels]


def _side_by_side(outlines: Sequence[Outline], is_even: bool) -> list[float]:
    """Return where sibling subtrees stand from their parent: packed, or at equal distances."""
    shifts: list[float] = []
    for index, outline in enumerate(outlines):
        pairs = zip(_joined(outlines[:index], shifts), outline, strict=False)
        shifts.append(max((right + _GAP - left for (_, right), (left, _) in pairs), default=0))
    if is_even:
        pitch = max((second - first for first, second in pairwise(shifts)), default=0)
        shifts = [index * pitch for index in range(len(shifts))]
    return [shift - shifts[-1] / 2 for shift in shifts]


class _Layout:
    def __init__(self, scene: Scene, is_even: bool) -> None:
        self.scene = scene
        self.leads_with_rate = isinstance(scene.shading, RateShading)
        self.levels: list[list[Item]] = [[] for _ in range(1 + max(i.depth for i in scene.items))]
        for item in scene.items:
            self.levels[item.depth].append(item)
        self.x, self.width = self._spread(is_even)
        self.card_heights = [
            max(map(self._card_height, level)) + self._scores_height(depth)
            for depth, level in enumerate(self.levels)
        ]
        self.label_heights = [max(map(self._label_height, level)) for level in self.levels]
        steps = zip(self.card_heights, self.label_heights[1:], strict=False)
        self.tops = [0, *accumulate(card + _CURVE + label + _STUB for card, label in steps)]

    def draw(self) -> Canvas:
        scene = self.scene
        canvas = Canvas(self.width, self.tops[-1] + self.card_heights[-1])
        for parent, child, offset in scene.branches():
            is_straight = abs(self.x[child] - self.x[parent]) < 1
            self._draw_branch(
                canvas, child, self.x[child] if is_straight else self.x[parent] + offset
            )
        for item in scene.items:
            canvas.is_faded = scene.is_faded(item)
            (self._draw_rate_card if self.leads_with_rate else self._draw_card)(canvas, item)
        return canvas

    def _spread(self, is_even: bool) -> tuple[dict[Item, float], float]:
        """Return each item's centre, and the width of the whole."""
        scene, shifts, outlines = self.scene, dict[Item, float](), dict[Item, Outline]()
        for item in reversed(scene.items):
            below = [outlines[child] for child in item.children]
            places = _side_by_side(below, is_even)
            shifts.update(zip(item.children, places, strict=True))
            label_width = max(BODY.width(*scene.answers[item]), SMALL.width(scene.aside(item)))
            half = max(self._card_width(item), label_width) / 2
            outlines[item] = [(-half, half), *_joined(below, places)]
        lefts, rights = zip(*outlines[scene.items[0]], strict=True)
        centres: dict[Item, float] = {}
        for item in scene.items:
            centres[item] = centres[item.parent] + shifts[item] if item.parent else -min(lefts)
        return centres, max(rights) - min(lefts)

    def _figures(self, item: Item) -> list[tuple[str | None, str]]:
        """Return each class's colour and count or, where those would crowd, only the total."""
        if not self.scene.model.target.is_counted:
            return []
        if self.scene.is_empty(item):
            return [(None, tr("no rows"))]
        if self.leads_with_rate:
            return [(None, self.scene.share_text(item))]
        if self.scene.shading:
            mean, spread, *_ = self.scene.figures(item).values()
            rows = self.scene.share_text(item)
            return [(None, f"{mean} ± {spread} · {rows}" if mean else rows)]
        counts = self.scene.counts(item)
        present = [(self.scene.colours[c], counts[c]) for c in counts.nonzero()[0].tolist()]
        if len(present) > _MOST_COUNTS or any(colour == OTHER for colour, _ in present):
            return [(None, rows_text(counts.sum()))]
        return [(colour, count_text(count)) for colour, count in present]

    def _figure_widths(self, item: Item) -> list[float]:
        figures = self._figures(item)
        return [SMALL.width(text) + _DOT * bool(dot) + _BETWEEN_COUNTS for dot, text in figures]

    def _card_width(self, item: Item) -> float:
        figures = sum(self._figure_widths(item)) - _BETWEEN_COUNTS
        rate = HEADING.width(self.scene.value_text(item)) if self.leads_with_rate else 0
        scores = SMALL.width(*self.scene.score_lines(item))
        content = max(NAME.width(*self.scene.names[item]), figures, rate, scores)
        return max(_NARROWEST, 2 * round(content / 2 + _PADDING))

    def _card_height(self, item: Item) -> float:
        figures = _FIGURES if self.scene.model.target.is_counted else 0
        if self.leads_with_rate:
            figures = _RATE_FIGURES
        return len(self.scene.names[item]) * NAME.line_height + figures + 18

    def _scores_height(self, depth: int) -> float:
        """Return the room at the foot of a level's cards."""
        n_lines = max(len(self.scene.score_lines(item)) for item in self.levels[depth])
        return n_lines * SMALL.line_height + _CLEARANCE if n_lines else 0

    def _draw_box(self, canvas: Canvas, item: Item) -> tuple[float, float]:
        """Draw a card with its scores, and return the width and height of the rest."""
        x, top = self.x[item], self.tops[item.depth]
        width, height = self._card_width(item), self.card_heights[item.depth]
        self.scene.draw_card(canvas, item, (x - width / 2, top), (width, height))
        height -= self._scores_height(item.depth)
        style = ON_SHADE if self.scene.shading else SMALL
        for at, line in enumerate(self.scene.score_lines(item)):
            canvas.text(
                x, top + height + _CLEARANCE + at * style.line_height, line, style, "middle"
            )
        return width, height

    def _label_height(self, item: Item) -> float:
        aside = SMALL.line_height if self.scene.aside(item) else 0
        return len(self.scene.answers[item]) * BODY.line_height + aside + 2 * _CLEARANCE

    def _draw_branch(self, canvas: Canvas, item: Item, start: float) -> None:
        scene, x, top = self.scene, self.x[item], self.tops[item.depth]
        leaves_at = self.tops[item.depth - 1] + self.card_heights[item.depth - 1]
        bend, arrives_at = leaves_at + _CURVE / 2, leaves_at + _CURVE
        label_top = top - _STUB - self._label_height(item)
        steps: list[str | float] = ["M", start, leaves_at, "C", start, bend + 6, x, bend - 10]
        steps += [x, arrives_at, "V", label_top, "M", x, top - _STUB, "V", top]
        scene.draw_branch(canvas, item, steps)
        height = len(scene.answers[item]) * BODY.line_height
        canvas.lines(x, label_top + _CLEARANCE + height / 2, scene.answers[item], BODY, "middle")
        if aside := scene.aside(item):
            canvas.text(x, top - _STUB - _CLEARANCE - SMALL.line_height / 2, aside, SMALL, "middle")

    def _draw_rate_card(self, canvas: Canvas, item: Item) -> None:
        scene, x, top = self.scene, self.x[item], self.tops[item.depth]
        _, height = self._draw_box(canvas, item)
        canvas.text(x, top + 19, scene.value_text(item), HEADING, "middle")
        canvas.text(x, top + 38, scene.share_text(item), ON_SHADE, "middle")
        style = NAME if item.kind == "test" else BODY
        canvas.lines(x, top + (height + _RATE_FIGURES) / 2, scene.names[item], style, "middle")

    def _draw_card(self, canvas: Canvas, item: Item) -> None:
        scene, x, top = self.scene, self.x[item], self.tops[item.depth]
        width, height = self._draw_box(canvas, item)
        figures, widths = self._figures(item), self._figure_widths(item)
        name_height = height - _FIGURES * bool(figures)
        style = NAME if item.kind in ("test", "leaf") else BODY
        canvas.lines(x, top + name_height / 2, scene.names[item], style, "middle")
        if not figures:
            return
        corner = (x - width / 2 + _PADDING, top + name_height - 3)
        scene.draw_bar(canvas, item, corner, (width - 2 * _PADDING, _BAR))
        left, y = x - (sum(widths) - _BETWEEN_COUNTS) / 2, top + height - 14
        for (colour, text), room in zip(figures, widths, strict=True):
            if colour:
                canvas.dot(left + 3, y, 3, colour)
                canvas.text(left + _DOT, y, text, SMALL)
            else:
                canvas.text(x, y, text, ON_SHADE if scene.shading else SMALL, "middle")
            left += room
