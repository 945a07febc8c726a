"""The worked calculation of a whole tree, as a document."""

from copy import copy
from itertools import islice
from typing import TYPE_CHECKING, Self

import numpy as np

from gaintree.errors import OptionError
from gaintree.explain.advice import as_flag, textbook_tips
from gaintree.explain.document import Block, Document, Heading, Lines
from gaintree.explain.node_steps import NodeSteps
from gaintree.explain.pruning_steps import pruning_blocks
from gaintree.explain.text import tree_text
from gaintree.i18n import Language, speaking, tr, tr_count
from gaintree.learn.trace import Trace
from gaintree.wording import (
    leaves_text,
    printable,
)

if TYPE_CHECKING:
    import polars as pl

_READABLE_NODES = 60
_MOST_NODES = 5_000


class Steps(Document):
    """Every node's scores, why growing stopped at each leaf, and what pruning removed.

    Nodes are numbered level by level in the tree as grown, the root being 0.
    """

    def __init__(
        self, trace: Trace, nodes: NodeSteps, depth: int | None = None, language: Language = "en"
    ) -> None:
        self._trace, self._model, self._nodes = trace, trace.grown, nodes
        self._is_searched = trace.algorithm.pruner == "search"
        self.language = language
        with speaking(language):
            self.title = tr(
                "{algorithm} steps for {target}",
                algorithm=tr(trace.algorithm.title),
                target=printable(self._model.target.name),
            )
        self.depth = _checked_depth(depth)
        if depth is None:
            levels = self._model.nodes.levels
            self.depth = max(sum(level.stop <= _READABLE_NODES for level in levels) - 1, 0)

    def to_depth(self, depth: int) -> Self:
        """Return the same steps, shown down to another depth. The root is at depth 0."""
        deeper = copy(self)
        deeper.depth = _checked_depth(depth)
        return deeper

    def to_frame(self) -> "pl.DataFrame":
        """Return a row per scored node and attribute, at every depth.

        `gain` is what the learner compared, after subtracting `penalty`. `threshold` is a number
        of the kind that the model file holds. Scores are null where no test could be made.
        In place of entropies, CART has `gini` and `gini_index`, or a quantity's `mean` and `sd`.
        """
        return self._nodes.to_frame()

    def blocks(self) -> list[Block]:
        with speaking(self.language):
            shown = list(islice(self._model.nodes.depth_first(self.depth), _MOST_NODES))
            return [
                Heading(self.title),
                tr("{units} Nodes are numbered level by level.", units=self._nodes.units()),
                *self._nodes.notes(),
                *(block for node in shown for block in self._nodes.blocks(node)),
                *self._hidden_blocks(len(shown)),
                *pruning_blocks(self._trace, self.depth, self._nodes.place, self._nodes.figure),
                *self._tree_blocks(len(shown) + _READABLE_NODES),
            ]

    def _hidden_blocks(self, n_shown: int) -> list[Block]:
        depths, blocks = self._model.nodes.depth, list[Block]()
        if n_hidden := int(np.count_nonzero(depths <= self.depth)) - n_shown:
            blocks.append(
                tr_count(
                    "Not shown: {n} more node. The frame has them all.",
                    "Not shown: {n} more nodes. The frame has them all.",
                    n_hidden,
                )
            )
        if n_hidden := int(np.count_nonzero(depths > self.depth)):
            blocks.append(Heading(tr("Deeper nodes"), 2))
            blocks.append(
                tr_count(
                    "Not shown: {n} node below depth {depth}, down to depth {deepest}. "
                    "Give --depth, or depth= in Python, to see more.",
                    "Not shown: {n} nodes below depth {depth}, down to depth {deepest}. "
                    "Give --depth, or depth= in Python, to see more.",
                    n_hidden,
                    depth=self.depth,
                    deepest=depths[-1],
                )
            )
        return blocks

    def _tree_blocks(self, most_lines: int) -> list[Block]:
        final = self._trace.final
        blocks: list[Block] = [Heading(tr("The tree"))]
        if (budget := final.options.get("max_leaves")) and not self._is_searched:
            blocks.append(
                tr("This is the best subtree with at most {leaves}.", leaves=leaves_text(budget))
            )
        if final.target.classes and len(self._model.nodes) > 1:
            blocks += textbook_tips(final, as_flag)
        lines = tree_text(final, self.depth + 1).split("\n")
        return [*blocks, Lines(lines if len(lines) <= most_lines else [*lines[:most_lines], "…"])]


def _checked_depth(depth: int | None) -> int:
    if depth is not None and (not isinstance(depth, int) or depth < 0):
        raise OptionError(f"depth must be a whole number, 0 or more, not {depth!r}.")
    return depth or 0
