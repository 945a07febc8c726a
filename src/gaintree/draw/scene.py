"""What a picture says about each item, whichever way it is laid out."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from gaintree.arrays import EPSILON, Floats
from gaintree.draw.canvas import BODY, INK, LINE, NAME, PAPER, RULE, Canvas, tint
from gaintree.draw.folding import Item, visible_items
from gaintree.draw.palette import OTHER, class_colours
from gaintree.draw.scores import node_scores
from gaintree.draw.shading import MeanShading, RateShading, card_fill, shading_of
from gaintree.i18n import tr
from gaintree.model.conditions import branch_condition
from gaintree.model.model import Model
from gaintree.wording import count_text, id_tag, leaves_text, percent, printable

MISSING_SIGN = "?"

_MOST_LINES = 3
_NAME_WIDTH, _ANSWER_WIDTH, _LINE_WIDTH = 190, 210, 270
_MOST_CATEGORIES = 12
_THINNEST, _THICKEST = 1.2, 12
_HIGHLIGHT, _BAND = "#44546A", "#7FA6D1"


class Scene:
    """The visible items of a tree, with their words, counts and colours."""

    def __init__(
        self,
        model: Model,
        reach: Mapping[int, float],
        max_depth: int | None,
        ids: bool = False,
        scores: bool = False,
    ) -> None:
        self.model, self.reach = model, reach
        self._shows_ids, self.has_scores = ids, scores
        self.items = visible_items(model, reach, max_depth)
        self.colours = class_colours(model)
        self.shading = shading_of(model)
        self.names = {item: self._name(item) for item in self.items}
        """The lines that say what an item tests, predicts or hides."""
        self.answers = {item: self._answer(item) for item in self.items}
        """The lines on the branch that leads to an item."""

    @cached_property
    def ends(self) -> list[Item]:
        return [item for item in self.items if not item.children]

    def counts(self, item: Item) -> Floats:
        return self.model.target.total(self.model.nodes.stats[self._tops(item)])

    def weight(self, item: Item) -> float:
        return float(self.model.nodes.weight[self._tops(item)].sum())

    def is_empty(self, item: Item) -> bool:
        return self.model.target.is_counted and self.weight(item) < EPSILON

    def share(self, item: Item) -> float:
        """Return an item's share of the training rows."""
        return self.weight(item) / float(self.model.nodes.weight[0])

    def colour(self, item: Item) -> str:
        if self.shading:
            return self.shading.colour(self._evidence(item))
        return self.colours[int(self.model.class_values.decisions[item.node])]

    def value_text(self, item: Item) -> str:
        """Return the rate or the mean by which an item is shaded."""
        return self.shading.value_text(self._evidence(item)) if self.shading else ""

    def share_text(self, item: Item) -> str:
        return (
            tr("no rows")
            if self.is_empty(item)
            else tr("{share} of rows", share=percent(self.share(item)))
        )

    def figures(self, item: Item) -> dict[str, str]:
        """Return by name what a table of leaves says of an item, after its bar."""
        rows, share = count_text(self.weight(item)), percent(self.share(item))
        if isinstance(self.shading, RateShading):
            lift = self.shading.lift_text(self._evidence(item))
            return {
                tr("rate"): self.value_text(item),
                tr("lift"): lift,
                tr("rows"): rows,
                tr("share"): share,
            }
        if self.shading:
            figures = self.model.values.figures(item.node)
            if item.kind == "others":
                figures = dict.fromkeys(figures, "")
            return {**figures, tr("rows"): rows, tr("share"): share}
        is_shown = item.kind == "leaf" and not self.is_empty(item)
        correct = percent(self.model.class_values.confidence[item.node]) if is_shown else ""
        return {tr("rows"): rows, tr("correct"): correct}

    def scores(self, item: Item) -> dict[str, str]:
        """Return by name an item's impurity and gain, if they were asked for."""
        if not self.has_scores or item.kind in ("others", "skipped") or self.is_empty(item):
            return {}
        return node_scores(self.model, item.node, with_test=item.kind == "test")

    def score_lines(self, item: Item) -> list[str]:
        return [f"{name} {score}" for name, score in self.scores(item).items()]

    def reached(self, item: Item) -> float:
        """Return the share of the highlighted row that comes to an item."""
        return sum(self.reach.get(node, 0) for node in self._tops(item))

    def is_faded(self, item: Item) -> bool:
        return bool(self.reach) and not self.reached(item)

    def aside(self, item: Item) -> str:
        """Return a branch's share of the highlighted row or, without one, of missing values."""
        if item.parent is None or item.parent.kind != "test":
            return ""
        if self.reach:
            is_shared = 0 < self.reached(item) < self.reached(item.parent) * (1 - 1e-12)
            return tr("{share} of the row", share=percent(self.reached(item))) if is_shared else ""
        model = self.model
        had_missing = model.features[model.nodes.feature[item.parent.node]].had_missing
        share = float(model.nodes.share[self._tops(item)].sum())
        is_shared = model.shares_missing and had_missing and share > 0
        return f"{MISSING_SIGN} {percent(share)}" if is_shared else ""

    def thickness(self, item: Item) -> float:
        """Return the width of the branch to an item, in proportion to its rows."""
        thinnest = 2.5 if self.reached(item) else _THINNEST
        if not self.model.target.is_counted:
            return max(thinnest, 1.5)
        return max(thinnest, _THICKEST * self.share(item))

    def branches(self) -> list[tuple[Item, Item, float]]:
        """Return each parent and child, and how far off centre their branch sets out.

        Branches set out side by side, and highlighted ones come last so that they lie on top.
        """
        branches: list[tuple[Item, Item, float]] = []
        for item in self.items:
            widths = np.array([self.thickness(child) for child in item.children])
            middles = np.cumsum(widths) - widths / 2 - widths.sum() / 2
            offsets = (middles * _THICKEST / max(widths.sum(), _THICKEST)).tolist()
            branches += [(item, *branch) for branch in zip(item.children, offsets, strict=True)]
        return sorted(branches, key=lambda branch: self.reached(branch[1]))

    def draw_branch(self, canvas: Canvas, item: Item, steps: list[str | float]) -> None:
        canvas.is_faded = self.is_faded(item)
        colour = _HIGHLIGHT if self.reached(item) else LINE
        canvas.line(steps, colour, self.thickness(item), dashed=self.is_empty(item))

    def draw_card(
        self,
        canvas: Canvas,
        item: Item,
        corner: tuple[float, float],
        size: tuple[float, float],
        is_row: bool = False,
    ) -> None:
        """Draw the box of an item. Unless the tree is shaded, only a leaf has a colour."""
        fill, outline = PAPER, tint(INK, 0.65)
        if self.shading:
            fill = PAPER if is_row else card_fill(self.colour(item))
            outline = tint(INK, 0.3) if item.kind == "leaf" else outline
        elif item.kind == "leaf":
            fill, outline = tint(self.colour(item), 0.87), tint(self.colour(item), 0.3)
        if self.is_empty(item):
            fill = PAPER
        is_open = item.kind in ("test", "leaf") and not self.is_empty(item)
        outline, thickness = (_HIGHLIGHT, 2) if self.reached(item) else (outline, 1)
        canvas.box(
            corner, size, fill, radius=7, outline=outline, thickness=thickness, dashed=not is_open
        )

    def draw_bar(
        self, canvas: Canvas, item: Item, corner: tuple[float, float], size: tuple[float, float]
    ) -> None:
        """Draw an item's class shares, its rate beside the overall one, or its mean and spread."""
        if self.is_empty(item):
            canvas.box(corner, size, RULE)
            return
        counts, (x, y) = self.counts(item), corner
        if isinstance(self.shading, RateShading):
            scale = size[0] / (self.shading.highest or 1)
            canvas.box(corner, (scale * self.shading.rate(counts), size[1]), self.colour(item))
            canvas.box((x + scale * self.shading.overall - 0.5, y - 3), (1, size[1] + 6), INK)
            return
        if isinstance(self.shading, MeanShading):
            low, mean, high = (x + size[0] * place for place in self.shading.band(counts))
            canvas.box(corner, size, RULE)
            canvas.box((low, y), (high - low, size[1]), _BAND)
            canvas.box((mean - 1, y), (2, size[1]), INK)
            return
        widths = dict.fromkeys(sorted(self.colours, key=lambda colour: colour == OTHER), 0.0)
        for label in counts.nonzero()[0].tolist():
            widths[self.colours[label]] += size[0] * counts[label] / counts.sum()
        for colour, width in widths.items():
            if width >= 0.05:
                canvas.box((x, y), (width, size[1]), colour)
            x += width

    def _evidence(self, item: Item) -> Floats:
        return self.model.values.evidence[item.node] if self.is_empty(item) else self.counts(item)

    def _tops(self, item: Item) -> list[int]:
        return item.nodes if item.kind == "others" else item.nodes[:1]

    def _name(self, item: Item) -> list[str]:
        model = self.model
        if item.kind == "skipped":
            return [tr("{n:,} more tests", n=len(item.nodes))]
        has_id = self._shows_ids and item.kind != "others"
        tag = id_tag(model.nodes.ids[item.node]) if has_id else ""
        if item.kind in ("folded", "others"):
            n_leaves = int(model.leaves_below[item.nodes].sum())
            return [tag + (leaves_text(n_leaves) if n_leaves else tr("no rows"))]
        if item.kind == "leaf":
            return NAME.wrapped(
                tag + model.values.prediction_text(item.node), _LINE_WIDTH, _MOST_LINES
            )
        name = printable(model.features[model.nodes.feature[item.node]].name)
        return NAME.wrapped(tag + name, _NAME_WIDTH, _MOST_LINES)

    def _answer(self, item: Item) -> list[str]:
        if item.parent is None:
            return []
        if item.kind == "others":
            return [tr("{n:,} more branches", n=len(item.nodes))]
        condition = branch_condition(self.model, item.node)
        if item.parent.kind == "skipped":
            return BODY.wrapped(condition.words(most=1), _ANSWER_WIDTH, _MOST_LINES)
        # As in textbooks, a category stands alone, unless "=" sets it off from a "≠" beside it.
        siblings = self.model.nodes.children(item.parent.node)
        has_opposite = len(siblings) == 2 and any(
            branch_condition(self.model, sibling).answer(1).startswith("≠") for sibling in siblings
        )
        # A branch that no row took does not earn a second line.
        width, n_lines = (_LINE_WIDTH, 1) if self.is_empty(item) else (_ANSWER_WIDTH, _MOST_LINES)
        for most in range(_MOST_CATEGORIES, 0, -1):
            text = condition.answer(most).removeprefix("" if has_opposite else "= ")
            if len(lines := BODY.wrapped(text, width, n_lines + 1)) <= n_lines:
                return lines
        return BODY.wrapped(text, _ANSWER_WIDTH, _MOST_LINES)
