"""Why one row gets its prediction."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gaintree.data.matrix import Matrix
from gaintree.data.schema import Feature, Value
from gaintree.errors import counted
from gaintree.explain.document import Block, Document, Grid
from gaintree.model.conditions import Condition, number_text
from gaintree.model.match import AnyPredictor, paths_of
from gaintree.wording import percent, printable, value_text

MISSING_WORD = "missing"
_MOST_BRANCHES = 20
_MOST_TERMS = 8


@dataclass(frozen=True)
class ReachedLeaf:
    """A leaf that the row reaches."""

    share: float
    """The portion of the row that reaches it: 1 unless a tested value is missing."""
    conditions: tuple[Condition, ...]
    prediction: Value
    counts: dict[Value, float]
    """The leaf's training rows by class; empty for a quantity."""
    node: int
    """The leaf's id."""


def own_value_text(feature: Feature, number: float) -> str:
    """Return a row's coded value in words."""
    if math.isnan(number):
        return MISSING_WORD
    if feature.kind == "category":
        return value_text(feature.categories[int(number)])
    return number_text(feature, number)


def own_values(
    features: Sequence[Feature], tested: set[str], matrix: Matrix, unseen: dict[str, Value]
) -> dict[str, str]:
    """Return by name, in words, the first row's values of the tested features."""
    return {
        feature.name: f"{value_text(unseen[feature.name])} (not seen in training)"
        if feature.name in unseen
        else own_value_text(feature, float(matrix.at(index, 0)))
        for index, feature in enumerate(features)
        if feature.name in tested
    }


class Explanation(Document):
    """The conditions that a row meets, its own values, and the training rows that decide it.

    Attributes
    ----------
    prediction : the class or quantity, as `predict` gives it
    probabilities : dict by class, as `predict_proba` gives them; None if it has none
    branches : list of ReachedLeaf, the largest share first
    values : dict of the row's values as text, for the columns that its path tests
    """

    title = "Explanation"
    _because = "Because"

    def __init__(self, predictor: AnyPredictor, matrix: Matrix, unseen: dict[str, Value]) -> None:
        self._model = model = predictor.model
        self.prediction: Value = predictor.predictions(matrix).tolist()[0]
        has_counts = model.target.is_counted and bool(model.target.classes)
        self.probabilities: dict[Value, float] | None = None
        if has_counts:
            self.probabilities = self._by_class(predictor.outputs(matrix)[0].tolist())
        paths = paths_of(model)
        reached = sorted(predictor.reach(matrix).items(), key=lambda item: -item[1])
        shares = {node: share for node, share in reached if not model.nodes.n_children[node]}
        self._leaves = list(shares)
        self.branches = [
            ReachedLeaf(
                share,
                tuple(paths[node]),
                model.values.prediction(node),
                self._by_class(model.nodes.stats[node].tolist()) if has_counts else {},
                int(model.nodes.ids[node]),
            )
            for node, share in shares.items()
        ]
        tested = {each.feature.name for branch in self.branches for each in branch.conditions}
        self.values = own_values(model.features, tested, matrix, unseen)

    def to_dict(self) -> dict[str, Any]:
        """Return the attributes as dicts and lists, with each condition in words."""
        return {
            "prediction": self.prediction,
            "probabilities": self.probabilities,
            "values": self.values,
            "branches": [
                vars(branch) | {"conditions": [str(each) for each in branch.conditions]}
                for branch in self.branches
            ],
        }

    def _by_class(self, numbers: list[float]) -> dict[Value, float]:
        return dict(zip(self._model.target.classes, numbers, strict=True))

    def blocks(self) -> list[Block]:
        target, text = self._model.target, value_text(self.prediction)
        if not target.classes:
            text = self._model.values.prediction_text(self._leaves[0])
        verdict = f"{printable(target.name)}: {text}"
        if self.probabilities:
            verdict += f", with probability {percent(self.probabilities[self.prediction])}"
            event = self._model.target.event
            if self._model.values.shown_event is not None and event not in (None, self.prediction):
                chance = percent(self.probabilities[event])
                verdict += f"; {value_text(event)} has {chance}"
        blocks: list[Block] = [f"{verdict}."]
        if is_shared := len(self.branches) > 1:
            blocks.append("A tested value is unknown, so the row is shared among these branches.")
        for branch, leaf in zip(self.branches[:_MOST_BRANCHES], self._leaves, strict=False):
            if branch.conditions:
                heading = f"{percent(branch.share)} of the row" if is_shared else self._because
                rows = [[str(each), self.values[each.feature.name]] for each in branch.conditions]
                blocks.append(Grid([heading, "This row"], rows, "ll"))
            blocks.append(f"→ {self._model.values.evidence_text(leaf)}")
        if rest := self.branches[_MOST_BRANCHES:]:
            share = percent(sum(branch.share for branch in rest))
            blocks.append(
                f"And {counted(len(rest), 'smaller branch', 'smaller branches')}, with {share}."
            )
        return [*blocks, *self._probability_notes()]

    def _probability_notes(self) -> list[str]:
        """Say how the probability follows from the leaves, wherever it is not one leaf's rate."""
        if not self._model.target.classes:
            return list(self._model.quantity_values.notes())
        if not self.probabilities:
            return []
        model, label, notes = self._model, value_text(self.prediction), []
        leaves = self._leaves
        column, probability = (
            model.target.classes.index(self.prediction),
            self.probabilities[self.prediction],
        )
        in_leaves = model.values.outputs[leaves, column]
        if len(leaves) > 1:
            pairs = zip(self.branches[:_MOST_TERMS], in_leaves.tolist(), strict=False)
            terms = [f"{percent(branch.share)} × {percent(own)}" for branch, own in pairs]
            total = " + ".join([*terms, "…"] if len(leaves) > _MOST_TERMS else terms)
            notes.append(f"Probability of {label} = {total} = {percent(probability)}.")
        if not np.allclose(in_leaves, model.class_values.rates[leaves, column]):
            notes.append("A leaf's probability is smoothed, so it differs from its rate.")
        rivals = (p for other, p in self.probabilities.items() if other != self.prediction)
        if model.target.costs is not None:
            notes.append(model.target.decision_note())
        elif any(math.isclose(rival, probability) for rival in rivals):
            notes.append(f"It is a tie: another class is as likely as {label}.")
        return notes
