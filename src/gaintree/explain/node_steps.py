"""The worked calculation at one node."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from gaintree.arrays import Floats
from gaintree.data.examples import MOST_NAMED_ROWS
from gaintree.errors import OptionError
from gaintree.explain.arithmetic import Unit, worked_gain
from gaintree.explain.document import Block, Grid, Heading, Lines
from gaintree.explain.method_notes import method_notes
from gaintree.explain.rules import joined
from gaintree.explain.score_frame import is_scored, score_frame
from gaintree.explain.splits import NodeRows, Split
from gaintree.explain.verdicts import outcome, why_leaf
from gaintree.i18n import marked, tr, tr_count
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
    printable,
    rows_text,
    series,
    value_text,
)

if TYPE_CHECKING:
    import polars as pl

_MOST_ATTRIBUTES = 70
_MOST_CLASSES = 12
_MOST_CATEGORIES = 8
_SMALL_ROWS, _SMALL_ATTRIBUTES = 30, 12


class NodeSteps:
    """Works out a tree's nodes with entropies. Its subclasses use the other criteria."""

    _scores: tuple[tuple[str, str], ...] = (
        ("gain", marked("Gain")),
        ("split_info", marked("Split info")),
        ("gain_ratio", marked("Gain ratio")),
    )
    """The field and the heading of each of a candidate's scores."""

    def __init__(self, trace: Trace, detail: bool | None, base: float) -> None:
        self._trace, self._model = trace, trace.grown
        self._row_of = {node: row for row, node in enumerate(trace.scored.tolist())}
        self._paths, self._unit = Paths(self._model), Unit(base)
        self._rows = _node_rows(trace, detail)
        self._by_ratio = trace.settings.by_gain_ratio

    def to_frame(self) -> "pl.DataFrame":
        frame = self._score_frame()
        entropy = entropies(self._model.nodes.stats)[frame["node"].to_numpy()]
        in_bits = frame.with_columns(entropy=entropy)
        return in_bits.with_columns(
            in_bits[name] / self._unit.bits for name in ("gain", "split_info", "penalty", "entropy")
        )

    def _score_frame(self) -> "pl.DataFrame":
        return score_frame(self._trace, [name for name, _ in self._scores])

    def notes(self) -> list[Block]:
        return method_notes(self._trace, self._unit, lists_cuts=self._rows is not None)

    def units(self) -> str:
        if self._unit.base == 2:
            return tr("Entropies and gains are in bits.")
        return tr("Entropies and gains use logarithms to base {base:g}.", base=self._unit.base)

    def figure(self, score: float) -> str:
        return self._unit.figure(score)

    def place(self, node: int) -> str:
        return joined([str(condition) for condition in self._paths[node]]) or tr("all rows")

    def blocks(self, node: int) -> list[Block]:
        nodes, prediction = self._model.nodes, self._model.values.prediction_text(node)
        heading = Heading(tr("Node {node}: {place}", node=node, place=self.place(node)), 2)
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
                    average=self.figure(average),
                    slack=0.001 / self._unit.bits,
                )
            )
        return blocks

    def _score_row(self, node: int, index: int) -> dict[str, str]:
        candidates, chosen = self._candidates(node), int(self._model.nodes.feature[node])
        cells = {tr("Test"): self._test_text(node, index)}
        if candidates["penalty"].any():
            charge = candidates["penalty"][index]
            cells[tr("Charge")] = self.figure(charge) if charge else ""
        cells |= self._score_cells(node, candidates[index])
        feature = self._model.features[index]
        if not is_scored(self._trace, candidates[index], np.bool_(feature.kind != "category")):
            cells = dict.fromkeys(cells, "")
        result = outcome(self._trace, candidates, index, chosen)
        return {tr("Attribute"): printable(feature.name), **cells, tr("Outcome"): result}

    def _score_cells(self, node: int, candidate: Any) -> dict[str, str]:
        return {
            tr(heading): (figure if name == "gain_ratio" else self.figure)(candidate[name])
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
        if not (self._rows and is_scored(self._trace, self._candidates(node)[index], is_numeric)):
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
            return {tr("Gain"): self.figure(information_gain(split.stats, split.unknown))}
        ways = split.with_gaps_on_each_side(self._model.target)
        return {tr("Gain"): self.figure(max(self._gain(node, way) for way in ways))}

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
