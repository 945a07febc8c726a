"""Why a rule set gives one row its prediction."""

from typing import Any

from gaintree.data.matrix import Matrix
from gaintree.data.schema import Value
from gaintree.explain.document import Block, Grid
from gaintree.explain.reasons import Explanation, own_values
from gaintree.model.match import RulePredictor


class RuleExplanation(Explanation):
    """The rule that decides a row, and a condition that the row fails in each rule above it.

    Attributes
    ----------
    rule : the number of the first rule that the row matches; None if the default decides
    conditions : that rule's conditions
    prediction, probabilities, values : as for a tree
    """

    def __init__(self, predictor: RulePredictor, matrix: Matrix, unseen: dict[str, Value]) -> None:
        super().__init__(predictor, matrix, unseen)
        self._rules = model = predictor.model
        leaf, self.conditions = self._leaves[0], self.branches[0].conditions
        self.rule = None if leaf == model.default else leaf
        self._because = f"By rule {leaf:,}"
        self._failed = [
            premise[predictor.matcher.failed(matrix, at)[0]]
            for at, premise in enumerate(model.premises[: leaf - 1])
        ]
        tested = {each.feature.name for each in self._failed}
        self.values |= own_values(model.features, tested, matrix, unseen)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"rule": self.rule}

    def blocks(self) -> list[Block]:
        rows = [
            [f"{number:,}", str(each), self.values[each.feature.name]]
            for number, each in enumerate(self._failed, 1)
        ]
        failures = [Grid(["Not rule", "Which needs", "This row"], rows, "rll")] if rows else []
        verdict, *reasons = super().blocks()
        return [verdict, *failures, *([] if self.rule else ["No rule matches."]), *reasons]

    def _probability_notes(self) -> list[str]:
        note = self._rules.decision_note()
        source = "Those are the training rows that met no earlier rule. Probabilities are smoothed."
        return [source, note] if note else [source]
