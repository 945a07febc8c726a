"""A larger tree from left to right, with its leaves lined up as the rows of a table."""

from gaintree.draw.canvas import BODY, LINE, MUTED, NAME, ON_SHADE, PAPER, SMALL, Canvas, tint
from gaintree.draw.folding import Item
from gaintree.draw.lettering import Style
from gaintree.draw.scene import Scene
from gaintree.draw.shading import RateShading
from gaintree.i18n import tr
from gaintree.wording import percent

_CURVE, _PADDING, _COLUMN_GAP = 34, 7, 20
_HALF_ROW, _HEADER = 14, 26
_DOT, _BAR_WIDTH, _BAR_HEIGHT, _SLIM_BAR = 17, 96, 9, 3
_QUIET = Style(BODY.size, MUTED)


def sideways(scene: Scene) -> Canvas:
    return _Layout(scene).draw()


class _Layout:
    """Each subtree has a band of rows to itself, so nothing in one can meet another."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.leads_with_rate = isinstance(scene.shading, RateShading)
        self.y, self.height = self._rows()
        self.left = {scene.items[0]: 0.0}
        """Where a test's card begins, or the label of an end stops."""
        for item in scene.items:
            tests = [child for child in item.children if child.children]
            for child in item.children:
                aligned = tests if child.children else [child]
                label_width = max(map(self._label_width, aligned))
                self.left[child] = round(self._right(item) + _CURVE + label_width + _PADDING)
        self.table = max(self.left[end] for end in scene.ends) + _COLUMN_GAP
        names = max(NAME.width(*scene.names[end]) for end in scene.ends)
        self.width = self.bars = (
            self.table + _DOT + max(names, SMALL.width(tr("prediction"))) + _PADDING
        )
        if scene.model.target.is_counted:
            self.width, self.figure_ends = self.bars + _BAR_WIDTH, dict[str, float]()
            figures = [self._figures(end) for end in scene.ends]
            for name in dict.fromkeys(name for own in figures for name in own):
                texts = [name, *(own.get(name, "") for own in figures)]
                self.width += _COLUMN_GAP + self._figure_style(name).width(*texts)
                self.figure_ends[name] = self.width

    def draw(self) -> Canvas:
        scene, canvas = self.scene, Canvas(self.width, self.height)
        self._draw_header(canvas)
        for parent, child, offset in scene.branches():
            self._draw_branch(canvas, child, self._right(parent), self.y[parent] + offset)
        for item in scene.items:
            canvas.is_faded = scene.is_faded(item)
            (self._draw_test if item.children else self._draw_row)(canvas, item)
        return canvas

    def _rows(self) -> tuple[dict[Item, float], float]:
        """Return the height at which each item's branch runs, and the height of the whole."""
        scene, y, bottom, above = self.scene, dict[Item, float](), float(_HEADER), 0.0
        half_heights = {item: max(_HALF_ROW, self._height(item) / 2) for item in scene.items}
        for item in scene.items:
            # A test may lie level with its first or last row, so those leave room for it too.
            above = max(above, half_heights[item], len(scene.answers[item]) * BODY.line_height - 1)
            if not item.children:
                y[item], below, last = round(bottom + above), half_heights[item], item
                while last.parent and last is last.parent.children[-1]:
                    last = last.parent
                    below = max(below, half_heights[last] + _PADDING * (len(last.children) == 1))
                bottom, above = y[item] + below, 0
        for item in reversed(scene.items):
            if item.children:
                y[item] = (y[item.children[0]] + y[item.children[-1]]) / 2
        return y, bottom

    def _label_width(self, item: Item) -> float:
        *firsts, last = self.scene.answers[item]
        aside = self.scene.aside(item)
        beside = SMALL.width(aside) + 8 if aside and not item.children else 0
        return max(BODY.width(*firsts), BODY.width(last) + beside, SMALL.width(aside))

    def _right(self, test: Item) -> float:
        name, summary = NAME.width(*self.scene.names[test]), ON_SHADE.width(*self._summary(test))
        return self.left[test] + round(max(name, summary, 32) + 2 * _PADDING)

    def _height(self, item: Item) -> float:
        summary = max(len(self._summary(item)) * ON_SHADE.line_height - _SLIM_BAR, 0)
        return len(self.scene.names[item]) * NAME.line_height + summary + 11

    def _summary(self, item: Item) -> list[str]:
        """Return the lines under the name of a test that is shaded or has scores."""
        scene = self.scene
        if not item.children:
            return []
        if not scene.shading:
            return scene.score_lines(item)
        shading = f"{scene.value_text(item)} · {percent(scene.share(item))}"
        return [shading, *scene.score_lines(item)]

    def _figures(self, end: Item) -> dict[str, str]:
        return self.scene.figures(end) | self.scene.scores(end)

    def _figure_style(self, name: str) -> Style:
        if self.leads_with_rate:
            return {tr("rate"): NAME, tr("lift"): BODY}.get(name, _QUIET)
        return BODY if name == tr("rows") else _QUIET

    def _draw_header(self, canvas: Canvas) -> None:
        canvas.text(self.table + _DOT, 7, tr("prediction"), SMALL)
        if self.scene.model.target.is_counted:
            if not self.leads_with_rate:
                canvas.text(
                    self.bars,
                    7,
                    tr("mean ± sd") if self.scene.shading else tr("class shares"),
                    SMALL,
                )
            for name, end in self.figure_ends.items():
                canvas.text(end, 7, name, SMALL, "end")
        canvas.line(["M", self.table, 20.5, "H", self.width], LINE)

    def _draw_branch(self, canvas: Canvas, item: Item, x: float, start: float) -> None:
        scene, y, bend = self.scene, self.y[item], x + _CURVE / 2
        end, stop = x + _CURVE, self.left[item] if item.children else self.table - _PADDING
        scene.draw_branch(
            canvas, item, ["M", x, start, "C", bend + 4, start, bend - 10, y, end, y, "H", stop]
        )
        style = _QUIET if item.kind == "others" or scene.is_empty(item) else BODY
        clearance, aside = scene.thickness(item) / 2 + 9, scene.aside(item)
        if aside and item.children:
            # Before a test there is room under the branch, which keeps the picture narrow.
            canvas.text(end, y + clearance, aside, SMALL)
            aside = ""
        for index, line in enumerate(reversed(scene.answers[item])):
            middle = y - clearance - index * style.line_height
            canvas.text(end, middle, line, style, aside="" if index else aside)

    def _draw_test(self, canvas: Canvas, item: Item) -> None:
        scene, left, y = self.scene, self.left[item], self.y[item]
        width, height = self._right(item) - left, self._height(item)
        scene.draw_card(canvas, item, (left, y - height / 2), (width, height))
        if summary := self._summary(item):
            raised = (len(summary) - 1) * ON_SHADE.line_height / 2
            canvas.lines(left + width / 2, y - 7.5 - raised, scene.names[item], NAME, "middle")
            canvas.lines(
                left + width / 2, y + height / 2 - 11 - raised, summary, ON_SHADE, "middle"
            )
            return
        if scene.model.target.is_counted:
            corner = (left + _PADDING, y + height / 2 - _SLIM_BAR - 3.5)
            scene.draw_bar(canvas, item, corner, (width - 2 * _PADDING, _SLIM_BAR))
            y -= _SLIM_BAR
        style = NAME if item.kind == "test" else _QUIET
        canvas.lines(left + width / 2, y, scene.names[item], style, "middle")

    def _draw_row(self, canvas: Canvas, item: Item) -> None:
        scene, y = self.scene, self.y[item]
        is_leaf, is_empty = item.kind == "leaf", scene.is_empty(item)
        if scene.reached(item):
            height = len(scene.names[item]) * NAME.line_height + 7
            size = (self.width - self.table + 2 * _PADDING, height)
            scene.draw_card(
                canvas, item, (self.table - _PADDING, y - height / 2), size, is_row=True
            )
        if is_leaf:
            canvas.dot(self.table + 5, y, 5, scene.colour(item))
            if is_empty:
                canvas.dot(self.table + 5, y, 3.5, PAPER)
        else:
            for x in (1, 5, 9):
                canvas.dot(self.table + x, y, 1.2, tint(MUTED, 0.2))
        style = NAME if is_leaf and not (is_empty or self.leads_with_rate) else _QUIET
        canvas.lines(self.table + _DOT, y, scene.names[item], style)
        if not scene.model.target.is_counted:
            return
        scene.draw_bar(canvas, item, (self.bars, y - _BAR_HEIGHT / 2), (_BAR_WIDTH, _BAR_HEIGHT))
        for name, text in self._figures(item).items():
            if text:
                style = _QUIET if is_empty else self._figure_style(name)
                canvas.text(self.figure_ends[name], y, text, style, "end")
