"""The worked calculation at every node."""

import math
from copy import copy
from itertools import islice
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from gaintree.arrays import Floats
from gaintree.data.examples import MOST_NAMED_ROWS
from gaintree.errors import OptionError
from gaintree.explain.advice import as_flag, textbook_tips
from gaintree.explain.arithmetic import Unit, worked_gain
from gaintree.explain.document import Block, Document, Grid, Heading, Lines
from gaintree.explain.pruning_steps import pruning_blocks
from gaintree.explain.rules import joined
from gaintree.explain.splits import NodeRows, Split
from gaintree.explain.text import tree_text
from gaintree.explain.verdicts import outcome, why_leaf
from gaintree.i18n import Language, marked, speaking, tr, tr_count
from gaintree.learn.criteria.candidates import ADMISSIBLE, BELOW_AVERAGE, TOO_FEW_CASES
from gaintree.learn.criteria.choice import average_gain
from gaintree.learn.settings import BRANCH_EACH
from gaintree.learn.trace import Trace
from gaintree.model.classes import entropies
from gaintree.model.conditions import Condition, Paths
from gaintree.model.impurity import information_gain
from gaintree.options.checks import switch
from gaintree.wording import (
    count_text,
    figure,
    labelled,
    leaves_text,
    printable,
    rows_text,
    series,
    value_text,
)

if TYPE_CHECKING:
    import polars as pl

_READABLE_NODES = 60
_MOST_ATTRIBUTES = 70
_MOST_CLASSES = 12
_MOST_NODES = 5_000
_MOST_CATEGORIES = 8
_SMALL_ROWS, _SMALL_ATTRIBUTES = 30, 12


class Steps(Document):
    """Every node's scores, why growing stopped at each leaf, and what pruning removed.

    Nodes are numbered level by level in the tree as grown, the root being 0. This class shows
    entropies, and its subclasses the other criteria.
    """

    _scores: tuple[tuple[str, str], ...] = (
        ("gain", marked("Gain")),
        ("split_info", marked("Split info")),
        ("gain_ratio", marked("Gain ratio")),
    )
    """The field and the heading of each of a candidate's scores."""

    def __init__(
        self,
        trace: Trace,
        depth: int | None = None,
        *,
        detail: bool | None = None,
        base: float = 2,
        language: Language = "en",
    ) -> None:
        self._trace, self._model = trace, trace.grown
        self._row_of = {node: row for row, node in enumerate(trace.scored.tolist())}
        self._paths, self._unit = Paths(self._model), Unit(base)
        self._rows = _node_rows(trace, detail)
        self._by_ratio = trace.settings.by_gain_ratio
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
        """
        frame = self._score_frame()
        entropy = entropies(self._model.nodes.stats)[frame["node"].to_numpy()]
        in_bits = frame.with_columns(entropy=entropy)
        return in_bits.with_columns(
            in_bits[name] / self._unit.bits for name in ("gain", "split_info", "penalty", "entropy")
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
        with speaking(self.language):
            shown = list(islice(self._model.nodes.depth_first(self.depth), _MOST_NODES))
            return [
                Heading(self.title),
                tr("{units} Nodes are numbered level by level.", units=self._units()),
                *self._method(),
                *(block for node in shown for block in self._node_blocks(node)),
                *self._hidden_blocks(len(shown)),
                *pruning_blocks(self._trace, self.depth, self._place, self._figure),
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

    def _units(self) -> str:
        if self._unit.base == 2:
            return tr("Entropies and gains are in bits.")
        return tr("Entropies and gains use logarithms to base {base:g}.", base=self._unit.base)

    def _figure(self, score: float) -> str:
        return self._unit.figure(score)

    def _method(self) -> list[Block]:
        trace, notes = self._trace, list[Block]()
        if self._is_searched:
            notes.append(
                tr(
                    "A compact tree is found by a search over whole trees, so a test need not have "
                    "the highest gain at its node. Each table shows what every attribute could "
                    "gain there at best, on the training rows."
                )
            )
        if trace.candidates["penalty"].any():
            notes.append(
                tr(
                    "C4.5 takes a charge of {log}(cuts)/rows off a threshold's gain. Gain is "
                    "shown after that, so add the charge back to compare it with a textbook's.",
                    log=self._unit.log,
                )
            )
        if (
            self._rows
            and self._by_ratio
            and any(each.kind != "category" for each in self._model.features)
        ):
            notes.append(
                tr(
                    "Every midpoint is listed, but C4.5 takes only one that leaves enough rows on "
                    "both sides, and then lowers it to a value from the table."
                )
            )
        if trace.class_weights is not None:
            pairs = zip(self._model.target.classes, trace.class_weights.tolist(), strict=True)
            notes.append(
                tr(
                    "Because of the costs, a row counts here as: {weights}. "
                    "The tree at the end has the true counts.",
                    weights=series(
                        f"{value_text(label)} {count_text(each)}" for label, each in pairs
                    ),
                )
            )
        return notes

    def _place(self, node: int) -> str:
        return joined([str(condition) for condition in self._paths[node]]) or tr("all rows")

    def _node_blocks(self, node: int) -> list[Block]:
        nodes, prediction = self._model.nodes, self._model.values.prediction_text(node)
        heading = Heading(tr("Node {node}: {place}", node=node, place=self._place(node)), 2)
        if nodes.is_empty[node]:
            return [heading, tr("No rows. Leaf {label}, as its parent predicts.", label=prediction)]
        blocks: list[Block] = [heading, self._summary(node)]
        if self._rows:
            blocks.append(tr("Rows: {names}.", names=", ".join(self._rows.names(node))))
        if node in self._row_of:
            blocks += self._score_blocks(node)
        if nodes.n_children[node]:
            return [*blocks, *self._working(node)]
        candidates = self._candidates(node) if node in self._row_of else None
        reason = why_leaf(self._trace, node, candidates)
        return [*blocks, tr("Leaf {label}: {reason}.", label=prediction, reason=reason)]

    def _summary(self, node: int) -> str:
        entropy = self._unit.entropy(self._model.nodes.stats[node])
        return tr("{rows} ({classes}); entropy {entropy}.", entropy=entropy, **self._counts(node))

    def _counts(self, node: int) -> dict[str, str]:
        counts, labels = self._model.nodes.stats[node], self._model.target.classes
        classes = [
            labelled(value_text(labels[c]), count_text(counts[c])) for c in counts.nonzero()[0]
        ]
        shown = [*classes[:_MOST_CLASSES], "…"] if len(classes) > _MOST_CLASSES else classes
        return {"rows": rows_text(counts.sum()), "classes": series(shown)}

    def _candidates(self, node: int) -> Any:
        return self._trace.candidates[self._row_of[node]]

    def _score_blocks(self, node: int) -> list[Block]:
        candidates, chosen = self._candidates(node), int(self._model.nodes.feature[node])
        best = np.argsort(-candidates["gain"], kind="stable")[:_MOST_ATTRIBUTES]
        shown = sorted({*best.tolist(), chosen} - {-1})
        rows = [self._score_row(node, feature) for feature in shown]
        align = "ll" + "r" * (len(rows[0]) - 3) + "l"
        stressed = [shown.index(chosen)] if chosen >= 0 else []
        blocks: list[Block] = [Grid([*rows[0]], [[*row.values()] for row in rows], align, stressed)]
        if n_hidden := len(candidates) - len(shown):
            blocks.append(
                tr_count(
                    "Not shown: {n} attribute of lower gain.",
                    "Not shown: {n} attributes of lower gain.",
                    n_hidden,
                )
            )
        if self._by_ratio and not math.isnan(average := average_gain(candidates)):
            blocks.append(
                tr(
                    "The allowed tests gain {average} on average; "
                    "only those that reach that, less {slack:.2g}, compete on gain ratio.",
                    average=self._figure(average),
                    slack=0.001 / self._unit.bits,
                )
            )
        return blocks

    def _score_row(self, node: int, index: int) -> dict[str, str]:
        candidates, chosen = self._candidates(node), int(self._model.nodes.feature[node])
        cells = {tr("Test"): self._test_text(node, index)}
        if candidates["penalty"].any():
            charge = candidates["penalty"][index]
            cells[tr("Charge")] = self._figure(charge) if charge else ""
        cells |= self._score_cells(node, candidates[index])
        feature = self._model.features[index]
        if not self._is_scored(candidates[index], np.bool_(feature.kind != "category")):
            cells = dict.fromkeys(cells, "")
        result = outcome(self._trace, candidates, index, chosen)
        return {tr("Attribute"): printable(feature.name), **cells, tr("Outcome"): result}

    def _score_cells(self, node: int, candidate: Any) -> dict[str, str]:
        return {
            tr(heading): (figure if name == "gain_ratio" else self._figure)(candidate[name])
            for name, heading in self._scores
        }

    def _test_text(self, node: int, index: int) -> str:
        if not self._model.shares_missing:
            split = self._split(node, index)
            return split.conditions[0].answer(_MOST_CATEGORIES) if split else ""
        feature, value = self._model.features[index], self._trace.values[self._row_of[node], index]
        if math.isnan(value):
            return tr("by category") if feature.kind == "category" else ""
        if feature.kind == "category":
            return Condition(feature, codes=frozenset([int(value)])).answer()
        return Condition(feature, at_most=float(value)).answer()

    def _split(self, node: int, index: int) -> Split | None:
        """Return what an attribute's best test makes of a node's rows, if that is on record."""
        trace, model = self._trace, self._model
        if index == model.nodes.feature[node]:
            unknown = trace.unknown[self._row_of[node]] if model.shares_missing else None
            return Split.at(model, node, unknown)
        if (stump := trace.stumps.get((node, index))) is not None:
            return Split.of_stump(model, stump)
        is_numeric = np.bool_(model.features[index].kind != "category")
        if not (self._rows and self._is_scored(self._candidates(node)[index], is_numeric)):
            return None
        if math.isnan(value := float(trace.values[self._row_of[node], index])):
            return None if is_numeric else self._rows.by_category(node, index)
        return self._rows.in_two(node, index, value)

    def _working(self, node: int) -> list[Block]:
        """Work out the chosen test or, in detail, every attribute's."""
        chosen, features, blocks = (
            int(self._model.nodes.feature[node]),
            self._model.features,
            list[Block](),
        )
        if node not in self._row_of:
            return [
                tr(
                    "It tests {column}. The other attributes were not scored again this deep.",
                    column=printable(features[chosen].name),
                )
            ]
        for index in range(len(features)) if self._rows else [chosen]:
            split = self._split(node, index)
            if split is None or len(split.conditions) < 2:
                continue
            if self._rows:
                blocks.append(tr("Splitting by {column}:", column=printable(features[index].name)))
                blocks += self._cut_blocks(self._rows, node, index)
            blocks.append(Lines(self._worked(node, split, self._candidates(node)[index])))
        return blocks

    def _worked(self, node: int, split: Split, candidate: Any) -> list[str]:
        return worked_gain(split, candidate, self._unit, self._by_ratio)

    def _cut_blocks(self, rows: NodeRows, node: int, index: int) -> list[Block]:
        """List every midpoint of a number or, for tests in two, each category against the rest."""
        is_category = self._model.features[index].kind == "category"
        if is_category and self._trace.settings.categories == BRANCH_EACH:
            return []
        splits = rows.every_way_in_two(node, index)
        if len(splits) <= (2 if is_category else 1):
            return []
        table = [
            {tr("Candidate"): split.conditions[0].answer(), **self._cut_cells(node, split)}
            for split in splits
        ]
        return [Grid([*table[0]], [[*row.values()] for row in table], "lr")]

    def _cut_cells(self, node: int, split: Split) -> dict[str, str]:
        if self._model.shares_missing:
            return {tr("Gain"): self._figure(information_gain(split.stats, split.unknown))}
        ways = split.with_gaps_on_each_side(self._model.target)
        return {tr("Gain"): self._figure(max(self._gain(node, way) for way in ways))}

    def _gain(self, node: int, branches: Floats) -> float:
        return information_gain(branches, np.zeros(0))


def _node_rows(trace: Trace, detail: bool | None) -> NodeRows | None:
    sample = trace.sample
    if detail is None:
        is_narrow = len(trace.grown.features) <= _SMALL_ATTRIBUTES
        detail = is_narrow and sample is not None and sample.dataset.n_rows <= _SMALL_ROWS
    if not switch("detail", detail):
        return None
    if sample is None:
        raise OptionError(
            f"detail lists every row and cut, so it takes at most {MOST_NAMED_ROWS} rows. "
            "Leave it out, or give a part of the table."
        )
    return NodeRows(trace.grown, sample)


def _checked_depth(depth: int | None) -> int:
    if depth is not None and (not isinstance(depth, int) or depth < 0):
        raise OptionError(f"depth must be a whole number, 0 or more, not {depth!r}.")
    return depth or 0
