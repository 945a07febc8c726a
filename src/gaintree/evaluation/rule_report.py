"""The report of a rule set on labelled rows, with each rule's precision there."""

from collections.abc import Iterable, Sequence
from statistics import mean
from typing import Any

from gaintree.arrays import Array
from gaintree.data.matrix import Unseen, encode
from gaintree.data.table import Table
from gaintree.evaluation.base_report import mean_count
from gaintree.evaluation.report import Report
from gaintree.evaluation.trials import Trial, scored_rows, trial_on
from gaintree.explain.document import Block, Grid, Heading
from gaintree.explain.rule_table import DEFAULT_WORD, rule_figures, training_figures
from gaintree.model.match import RulePredictor, counts_by_rule, first_match
from gaintree.model.rule_model import RuleModel
from gaintree.wording import printable

_FIGURES = ("support", "precision", "lift", "added", "added_precision")


class RuleSetsReport(Report):
    """A `Report` whose sizes are the mean rules and conditions of each trial's rule set."""

    _noun = "rule set"

    def __init__(self, trials: Sequence[Trial], title: str, models: Sequence[RuleModel]) -> None:
        super().__init__(trials, title)
        self.n_rules = mean(model.n_rules for model in models)
        self.n_conditions = mean(model.n_conditions for model in models)

    def _figures(self) -> dict[str, Any]:
        figures = super()._figures()
        del figures["n_leaves"], figures["depth"]
        return figures | {"n_rules": self.n_rules, "n_conditions": self.n_conditions}

    def _shape_rows(self) -> list[list[str]]:
        note = "mean of the folds" if len(self.fold_accuracies) > 1 else ""
        return [
            ["Rules", mean_count(self.n_rules), note],
            ["Conditions", mean_count(self.n_conditions), note],
        ]


class RuleReport(RuleSetsReport):
    """How well a rule set did on rows that it was not fitted to. It has a `Report`'s figures.

    Attributes
    ----------
    rules : list of dict
        For each rule and then the default: `rule`, `prediction`, and on these rows `support`,
        `precision`, `lift`, `added` and `added_precision`. A share of no rows is None.
    n_rules, n_conditions : int
    """

    def __init__(
        self,
        predictor: RulePredictor,
        tables: Iterable[Table],
        target: str,
        weight: str | None,
        frequency: str | None,
    ) -> None:
        self._model = model = predictor.model

        def score(table: Table, unseen: Unseen) -> tuple[Array]:
            return (predictor.matcher.matches(encode(table, model.features, unseen)).T,)

        rows = scored_rows(model, tables, target, weight, frequency, score)
        matches, values = rows.scores[0].T, model.values
        leaves = first_match(matches)
        trial = trial_on(model, rows, values.decisions[leaves], values.outputs[leaves])
        super().__init__([trial], f"Test of the rule set for {printable(target)}", [model])
        predictions = [model.target.classes[label] for label in model.labels]
        counts = counts_by_rule(matches, rows.truth, rows.weights, len(rows.classes))
        self._by_rule = rule_figures(*counts, [*map(rows.classes.index, predictions)])
        numbers = [*range(1, model.default), None]
        self.rules = [
            {"rule": number, "prediction": prediction} | dict(zip(_FIGURES, own, strict=True))
            for number, prediction, own in zip(numbers, predictions, self._by_rule, strict=True)
        ]

    def _figures(self) -> dict[str, Any]:
        return super()._figures() | {"rules": self.rules}

    def blocks(self) -> list[Block]:
        model, rows = self._model, []
        pairs = zip(self._by_rule, training_figures(model), strict=True)
        for leaf, (new, trained) in enumerate(pairs, 1):
            name = DEFAULT_WORD if leaf == model.default else str(leaf)
            support, precision, *others = new.cells()
            figures = [support, precision, trained.cells()[1], *others]
            rows.append([name, model.values.prediction_text(leaf), *figures])
        header = [
            "Rule",
            "Predicts",
            "Support",
            "Precision",
            "In training",
            "Lift",
            "Adds",
            "Right",
        ]
        return [*super().blocks(), Heading("By rule", 2), Grid(header, rows, "rlrrrrrr")]
