"""The worked calculation at every node."""

import math
from copy import copy
from itertools import islice
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from gaintree.arrays import EPSILON
from gaintree.errors import OptionError, counted
from gaintree.explain.arithmetic import figure, worked_test
from gaintree.explain.document import Block, Document, Grid, Heading, Lines
from gaintree.explain.pruning_steps import pruning_blocks
from gaintree.explain.rules import joined
from gaintree.explain.text import tree_text
from gaintree.learn.criteria.candidates import (
    ADMISSIBLE,
    BELOW_AVERAGE,
    NOT_WORTH_A_THRESHOLD,
    TOO_FEW_CASES,
    TOO_MANY_GAPS,
)
from gaintree.learn.criteria.choice import average_gain
from gaintree.learn.criteria.stopping import NEARLY_PURE, PURE, TOO_DEEP, TOO_SMALL, stop_reason
from gaintree.learn.settings import BRANCH_EACH
from gaintree.learn.trace import Trace
from gaintree.model.classes import entropies
from gaintree.model.conditions import Condition, Paths, branch_condition
from gaintree.wording import count_text, printable, rows_text, value_text

if TYPE_CHECKING:
    import polars as pl

_READABLE_NODES = 60
_MOST_ATTRIBUTES = 70
_MOST_CLASSES = 12
_MOST_NODES = 5_000
_PURE = "all its rows have one class"


class Steps(Document):
    """Every node's scores, why growing stopped at each leaf, and what pruning removed.

    Nodes are numbered level by level in the tree as grown, the root being 0.
    """

    _scores: tuple[tuple[str, str], ...] = (
        ("gain", "Gain"),
        ("split_info", "Split info"),
        ("gain_ratio", "Gain ratio"),
    )
    """The field and the heading of each of a candidate's scores."""

    def __init__(self, trace: Trace, depth: int | None = None) -> None:
        self._trace, self._model = trace, trace.grown
        self._row_of = {node: row for row, node in enumerate(trace.scored.tolist())}
        self._paths = Paths(self._model)
        self._by_ratio = trace.settings.by_gain_ratio
        self._is_searched = trace.algorithm.pruner == "search"
        self.title = f"{trace.algorithm.title} steps for {printable(self._model.target.name)}"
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
        """
        frame = self._score_frame()
        return frame.with_columns(
            entropy=entropies(self._model.nodes.stats)[frame["node"].to_numpy()]
        )

    def _score_frame(self) -> "pl.DataFrame":
        import polars as pl

        trace, features = self._trace, self._model.features
        candidates, n_rows = trace.candidates.ravel(), len(trace.scored)
        node, feature = (
            trace.scored.repeat(len(features)),
            np.tile(np.arange(len(features)), n_rows),
        )
        is_numeric = np.array([each.kind != "category" for each in features])[feature]
        is_scored = self._is_scored(candidates, is_numeric)
        figures = {
            name: np.where(is_scored, candidates[name], np.nan)
            for name in ("gain", "split_info", "gain_ratio", "penalty")
        }
        columns = {
            "node": node,
            "feature": pl.Series([each.name for each in features]).gather(feature),
            **{name: figures[name] for name, _ in self._scores},
            "chosen": self._model.nodes.feature[node] == feature,
            "admissible": np.isin(candidates["verdict"], (ADMISSIBLE, BELOW_AVERAGE)),
            "threshold": np.where(is_numeric, trace.values.ravel(), np.nan),
            "penalty": figures["penalty"],
            "depth": self._model.nodes.depth[node],
            "rows": self._model.nodes.weight[node],
        }
        return pl.DataFrame(columns, nan_to_null=True)

    def _is_scored(self, candidates: Any, is_numeric: Any) -> Any:
        needs_cut = is_numeric | (self._trace.settings.categories != BRANCH_EACH)
        return ~((candidates["verdict"] == TOO_FEW_CASES) & needs_cut)

    def blocks(self) -> list[Block]:
        nodes, final = self._model.nodes, self._trace.final
        blocks: list[Block] = [Heading(self.title)]
        blocks.append(f"{self._units()} Nodes are numbered level by level.")
        blocks += self._method()
        shown = list(islice(nodes.depth_first(self.depth), _MOST_NODES))
        for node in shown:
            blocks += self._node_blocks(node)
        if n_hidden := int(np.count_nonzero(nodes.depth <= self.depth)) - len(shown):
            blocks.append(f"Not shown: {counted(n_hidden, 'more node')}. The frame has them all.")
        if n_hidden := int(np.count_nonzero(nodes.depth > self.depth)):
            blocks.append(Heading("Deeper nodes", 2))
            blocks.append(
                f"Not shown: {counted(n_hidden, 'node')} below depth {self.depth}, down to depth "
                f"{nodes.depth[-1]}. Give --depth, or depth= in Python, to see more."
            )
        if self._trace.algorithm.pruner == "error-based":
            blocks += pruning_blocks(self._trace, self.depth, self._place)
        blocks.append(Heading("The tree"))
        if (budget := final.options.get("max_leaves")) and not self._is_searched:
            blocks.append(
                f"This is the best subtree with at most {counted(budget, 'leaf', 'leaves')}."
            )
        lines = tree_text(final, self.depth + 1).split("\n")
        most = len(shown) + _READABLE_NODES
        return [*blocks, Lines(lines if len(lines) <= most else [*lines[:most], "…"])]

    def _units(self) -> str:
        return "Entropies and gains are in bits."

    def _figure(self, score: float) -> str:
        return figure(score)

    def _method(self) -> list[Block]:
        trace = self._trace
        if self._is_searched:
            return [
                "A compact tree is found by a search over whole trees, so a test need not have "
                "the highest gain at its node. Each table shows what every attribute could gain "
                "there at best, on the training rows."
            ]
        notes: list[Block] = []
        if trace.candidates["penalty"].any():
            notes.append(
                "C4.5 takes a charge of log₂(cuts)/rows off a threshold's gain. Gain is shown "
                "after that, so add the charge back to compare it with a textbook's."
            )
        if trace.class_weights is not None:
            pairs = zip(self._model.target.classes, trace.class_weights.tolist(), strict=True)
            weights = ", ".join(f"{value_text(label)} {count_text(each)}" for label, each in pairs)
            notes.append(
                f"Because of the costs, a row counts here as: {weights}. "
                "The tree at the end has the true counts."
            )
        return notes

    def _place(self, node: int) -> str:
        return joined([str(condition) for condition in self._paths[node]]) or "all rows"

    def _node_blocks(self, node: int) -> list[Block]:
        model = self._model
        heading, counts = Heading(f"Node {node}: {self._place(node)}", 2), model.nodes.stats[node]
        if model.nodes.is_empty[node]:
            return [
                heading,
                f"No rows. Leaf {model.values.prediction_text(node)}, as its parent predicts.",
            ]
        present = np.flatnonzero(counts).tolist()
        classes = [
            f"{value_text(model.target.classes[c])}: {count_text(counts[c])}" for c in present
        ]
        shown = ", ".join(
            [*classes[:_MOST_CLASSES], "…"] if len(classes) > _MOST_CLASSES else classes
        )
        rows = f"{rows_text(counts.sum())} ({shown}); entropy {figure(float(entropies(counts)))}."
        blocks: list[Block] = [heading, rows]
        if node in self._row_of:
            blocks += self._score_blocks(node)
        if model.nodes.n_children[node]:
            return [*blocks, Lines(self._arithmetic(node))]
        return [*blocks, f"Leaf {model.values.prediction_text(node)}: {self._why_leaf(node)}."]

    def _score_blocks(self, node: int) -> list[Block]:
        candidates, chosen = (
            self._trace.candidates[self._row_of[node]],
            self._model.nodes.feature[node],
        )
        best = np.argsort(-candidates["gain"], kind="stable")[:_MOST_ATTRIBUTES]
        shown = sorted({*best.tolist(), int(chosen)} - {-1})
        header = ["Attribute", "Test", *(heading for _, heading in self._scores), "Outcome"]
        rows = [self._score_row(node, feature) for feature in shown]
        if candidates["penalty"].any():
            header.insert(2, "Charge")
            for row, charge in zip(rows, candidates["penalty"][shown], strict=True):
                row.insert(2, figure(charge) if charge else "")
        marked = [shown.index(chosen)] if chosen >= 0 else []
        blocks: list[Block] = [Grid(header, rows, "ll" + "r" * (len(header) - 3) + "l", marked)]
        if n_hidden := len(candidates) - len(shown):
            blocks.append(f"Not shown: {counted(n_hidden, 'attribute')} of lower gain.")
        if self._by_ratio and not math.isnan(average := average_gain(candidates)):
            blocks.append(
                f"The allowed tests gain {figure(average)} on average; "
                "only those that reach that, less 0.001, compete on gain ratio."
            )
        return blocks

    def _score_row(self, node: int, index: int) -> list[str]:
        row, feature = self._row_of[node], self._model.features[index]
        candidate, value = self._trace.candidates[row, index], self._trace.values[row, index]
        test = "by category" if feature.kind == "category" else ""
        if math.isinf(value) and self._is_searched:
            test = "is known"
        elif not math.isnan(value):
            one = Condition(feature, codes=frozenset([int(value)])) if test else None
            test = (one or Condition(feature, at_most=float(value))).answer()
        figures = [self._figure(candidate[name]) for name, _ in self._scores]
        if not self._is_scored(candidate, np.bool_(feature.kind != "category")):
            test, figures = "", [""] * len(figures)
        return [printable(feature.name), test, *figures, self._outcome(node, index)]

    def _outcome(self, node: int, index: int) -> str:
        candidates, chosen = (
            self._trace.candidates[self._row_of[node]],
            self._model.nodes.feature[node],
        )
        candidate, settings = candidates[index], self._trace.settings
        score, words = ("gain_ratio", "gain ratio") if self._by_ratio else ("gain", "gain")
        if self._is_searched:
            return "chosen by the search" if index == chosen else ""
        if index == chosen:
            return f"chosen: highest {words}"
        if candidate["verdict"] == TOO_FEW_CASES:
            is_multiway = (
                self._model.features[index].kind == "category"
                and settings.categories == BRANCH_EACH
            )
            if not self._by_ratio or (is_multiway and candidate["split_info"] < EPSILON):
                return "not allowed: one value here"
            if self._model.features[index].kind != "category":
                return "not allowed: no cut leaves enough rows on both sides"
            return f"not allowed: no two branches hold {rows_text(settings.min_cases)} each"
        if candidate["verdict"] == NOT_WORTH_A_THRESHOLD:
            return f"not allowed: no gain after the cost of {counted(candidate['n_cuts'], 'cut')}"
        if candidate["verdict"] == TOO_MANY_GAPS:
            return "not allowed: too little gain for so many missing values"
        aside = "; many-valued" if self._by_ratio and candidate["many_valued"] else ""
        if candidate["verdict"] == BELOW_AVERAGE:
            return f"gain below average{aside}"
        if chosen < 0:
            return "no gain"
        is_tied = candidates[chosen][score] - candidate[score] <= EPSILON
        return ("tied: the earlier column wins" if is_tied else f"lower {words}") + aside

    def _arithmetic(self, node: int) -> list[str]:
        nodes, row = self._model.nodes, self._row_of[node]
        unknown = self._trace.unknown[row]
        branches = {
            str(branch_condition(self._model, child)): np.maximum(
                nodes.stats[child] - nodes.share[child] * unknown, 0
            )
            for child in nodes.children(node)
            if not nodes.is_empty[child]
        }
        candidate = self._trace.candidates[row, nodes.feature[node]]
        return worked_test(branches, unknown, candidate, self._by_ratio)

    def _why_leaf(self, node: int) -> str:
        nodes, settings = self._model.nodes, self._trace.settings
        if self._is_searched:
            return (
                "no further test is worth its leaf"
                if np.count_nonzero(nodes.stats[node]) > 1
                else _PURE
            )
        if node in self._row_of:
            verdicts = self._trace.candidates["verdict"][self._row_of[node]]
            if TOO_MANY_GAPS in verdicts:
                return "no test is allowed"
            return (
                "no test is both allowed and of any gain"
                if self._by_ratio
                else "no column separates its rows"
            )
        least_to_split = count_text(2 * settings.min_cases)
        reason = stop_reason(settings, nodes.stats[node], int(nodes.depth[node]))
        return {
            PURE: _PURE,
            TOO_DEEP: f"it is at max_depth, {settings.max_depth}",
            NEARLY_PURE: "its errors weigh less than one row",
            TOO_SMALL: f"too few rows to split; it takes {least_to_split}",
        }[reason]


def _checked_depth(depth: int | None) -> int:
    if depth is not None and (not isinstance(depth, int) or depth < 0):
        raise OptionError(f"depth must be a whole number, 0 or more, not {depth!r}.")
    return depth or 0
