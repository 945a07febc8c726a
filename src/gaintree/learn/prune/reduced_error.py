"""Reduced-error pruning (Quinlan 1987): a test stays only if it helps on rows held out for that.

A row that lacks a tested value is judged as `predict` would judge it, by the mix of its leaves.
"""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.matrix import Matrix
from gaintree.model.classes import ClassTarget
from gaintree.model.model import Model
from gaintree.model.predict import Predictor

_TIE = 1e-9


class HeldOut(NamedTuple):
    """Labelled rows, coded for the model that they judge."""

    matrix: Matrix
    labels: Array
    weights: Floats
    exposure: Floats | None


class Comparison(NamedTuple):
    """The whole tree's loss per held-out row, with one node as a test and as a leaf."""

    node: int
    weight: float
    """Of the held-out rows that reach the node."""
    as_test: float
    as_leaf: float
    is_kept: bool


class Validation(NamedTuple):
    """What pruning from the leaves up compared, in order, and what stopping early would have."""

    weight: float
    pruning: list[Comparison]
    stopping: list[Comparison]


class Judge:
    """Tries one tree's nodes on held-out rows, as tests and as leaves."""

    def __init__(self, model: Model, held_out: HeldOut) -> None:
        self._model, self._held_out = model, held_out
        self._rows, self._portions = Predictor(model).rows_by_node(held_out.matrix)
        self._values = model.class_values.merits if model.target.classes else model.values.outputs
        self.weight = float(held_out.weights.sum())

    def pruning(self) -> list[Comparison]:
        """Try each test from the deepest level up, with the pruning below it done."""
        nodes, comparisons = self._model.nodes, []
        parts = {leaf: self._as_leaf(leaf) for leaf in nodes.leaves.tolist()}
        mixed = np.zeros((len(self._held_out.labels), self._values.shape[1]))
        for leaf, part in parts.items():
            mixed[self._rows[leaf]] += part
        loss = self._loss(self._rows[0], mixed)
        for level in reversed(nodes.levels):
            for node in (level.start + np.flatnonzero(nodes.n_children[level])).tolist():
                rows, as_leaf = self._rows[node], self._as_leaf(node)
                parts[node] = self._joined(node, [parts.pop(c) for c in nodes.children(node)])
                pruned = mixed[rows] - parts[node] + as_leaf
                saving = self._saving(rows, mixed[rows], pruned)
                comparisons.append(self._comparison(node, loss, saving))
                if not saving > 0:
                    mixed[rows], parts[node], loss = pruned, as_leaf, loss + saving
        return comparisons

    def stopping(self) -> list[Comparison]:
        """Try each test from the root down, with leaves below it, and go on only where it helps."""
        nodes, mixed, comparisons = self._model.nodes, self._as_leaf(0), []
        loss, waiting = self._loss(self._rows[0], mixed), [0]
        for node in waiting:  # grows as it goes
            if not (children := nodes.children(node)):
                continue
            rows, as_test = self._rows[node], self._joined(node, [*map(self._as_leaf, children)])
            grown = mixed[rows] - self._as_leaf(node) + as_test
            saving = self._saving(rows, grown, mixed[rows])
            comparisons.append(self._comparison(node, loss - saving, saving))
            if saving > 0:
                mixed[rows], loss = grown, loss - saving
                waiting += children
        return comparisons

    def _as_leaf(self, node: int) -> Floats:
        """Return what a node would add, as a leaf, to the values of the rows that reach it."""
        return np.outer(self._portions[node], self._values[node])

    def _joined(self, node: int, parts: list[Floats]) -> Floats:
        """Return what a test adds to its rows' values, given what each child does."""
        rows = self._rows[node]
        total = np.zeros((len(rows), self._values.shape[1]))
        for child, part in zip(self._model.nodes.children(node), parts, strict=True):
            total[rows.searchsorted(self._rows[child])] += part
        return total

    def _saving(self, rows: Array, with_test: Floats, without: Floats) -> float:
        kept, pruned = self._loss(rows, with_test), self._loss(rows, without)
        return 0.0 if abs(pruned - kept) <= _TIE * kept else pruned - kept

    def _comparison(self, node: int, as_test: float, saving: float) -> Comparison:
        weight = float(self._held_out.weights[self._rows[node]] @ self._portions[node])
        losses = as_test / self.weight, (as_test + saving) / self.weight
        return Comparison(node, weight, *losses, is_kept=saving > 0)

    def _loss(self, rows: Array, values: Floats) -> float:
        """Return some rows' errors, their cost, their squared errors or their Poisson deviance."""
        target, (_, labels, weights, exposure) = self._model.target, self._held_out
        truth = labels[rows]
        if isinstance(target, ClassTarget):
            decided = target.decide(values)
            losses = decided != truth if target.costs is None else target.costs[truth, decided]
        elif target.loss == "squared":
            losses = (values[:, 0] - truth) ** 2
        else:
            expected = values[:, 0] * (1 if exposure is None else exposure[rows])
            ratios = np.where(truth > 0, truth / np.maximum(expected, 1e-300), 1)
            losses = 2 * (truth * np.log(ratios) - truth + expected)
        return float(weights[rows] @ losses)
