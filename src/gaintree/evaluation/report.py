"""The report of an evaluation of classes."""

import math
from collections.abc import Sequence
from statistics import fmean, mode, stdev
from typing import Any

import numpy as np

from gaintree.arrays import Floats
from gaintree.data.schema import Value
from gaintree.evaluation.base_report import BaseReport, Measure, score_text
from gaintree.evaluation.trials import Trial
from gaintree.explain.document import Block, Grid, Heading
from gaintree.model.scores import wilson_interval
from gaintree.wording import count_text, percent, rows_text, value_text

_MOST_CONFUSED_CLASSES = 30
_CHANCE_AUC, _USEFUL_AUC = 0.5, 0.55


class Report(BaseReport):
    """How well trees did on rows that they were not grown on.

    Attributes
    ----------
    accuracy : float
        Over all test rows.
    accuracy_std : float
        Its standard deviation between folds or, on a test table, its standard error.
    baseline : float
        The accuracy of always predicting the commonest training class.
    log_loss, baseline_log_loss : float or None
        The mean of -ln p for the true class, with p at least 1e-6; that of the training rates.
    auc : float or None
        The area under the ROC curve within folds, averaged over classes, each against the rest.
    event, event_auc
        The class whose rate is reported, and its own AUC; None if there is no such class.
    precision, recall : dict by class
        None for a class that was never predicted, or never occurred.
    confusion : ndarray
        Rows by true class and predicted class, in the order of `classes`.
    cost, baseline_cost : float or None
        With costs: the mean per row, and that of always predicting the cheapest class.
    by_size : dict
        With `sizes`: the report for each value of `max_leaves`.
    n_leaves, depth : float
        The mean over the folds' trees.
    """

    _noun = "tree"

    def __init__(self, trials: Sequence[Trial], title: str) -> None:
        confusion = np.sum([trial.confusion for trial in trials], axis=0)
        total = float(confusion.sum())
        super().__init__(title, [each.n_leaves for each in trials], [each.depth for each in trials])
        self.classes = trials[0].classes
        self.confusion = confusion
        self.n_rows = total
        self.accuracy = _accuracy(confusion)
        self.fold_accuracies = [_accuracy(trial.confusion) for trial in trials]
        standard_error = math.sqrt(max(self.accuracy * (1 - self.accuracy), 0) / total)
        self.accuracy_std = stdev(self.fold_accuracies) if len(trials) > 1 else standard_error
        self.baseline = sum(trial.baseline_right for trial in trials) / total
        losses = [trial.loss for trial in trials if trial.loss is not None]
        self.log_loss = sum(losses) / total if losses else None
        baselines = [trial.baseline_loss for trial in trials if trial.baseline_loss is not None]
        self.baseline_log_loss = sum(baselines) / total if baselines else None
        ranked_right = sum(trial.ranked_right for trial in trials)
        areas = self._ratios(ranked_right, sum(trial.pairs for trial in trials))
        known_areas = [area for area in areas.values() if area is not None]
        self.auc = fmean(known_areas) if known_areas else None
        events = [trial.event for trial in trials if trial.event is not None]
        is_named = any(trial.is_event_named for trial in trials)
        # A fold that lacks one of three classes has a default event, but the table has none.
        self.event = mode(events) if events and (is_named or len(self.classes) == 2) else None
        self.event_auc = None if self.event is None else areas.get(self.event)
        self.precision = self._ratios(confusion.diagonal(), confusion.sum(axis=0))
        self.recall = self._ratios(confusion.diagonal(), confusion.sum(axis=1))
        self.cost = self.baseline_cost = None
        if trials[0].cost is not None:
            self.cost = sum(trial.cost or 0 for trial in trials) / total
            self.baseline_cost = sum(trial.baseline_cost or 0 for trial in trials) / total

    def _ratios(self, parts: Any, wholes: Any) -> dict[Value, float | None]:
        triples = zip(self.classes, parts.tolist(), wholes.tolist(), strict=True)
        return {label: part / whole if whole > 0 else None for label, part, whole in triples}

    def _figures(self) -> dict[str, Any]:
        return {
            "n_rows": self.n_rows,
            "accuracy": self.accuracy,
            "accuracy_std": self.accuracy_std,
            "fold_accuracies": self.fold_accuracies,
            "baseline": self.baseline,
            "log_loss": self.log_loss,
            "baseline_log_loss": self.baseline_log_loss,
            "auc": self.auc,
            "event": self.event,
            "event_auc": self.event_auc,
            "n_leaves": self.n_leaves,
            "depth": self.depth,
            "classes": self.classes,
            "precision": list(self.precision.values()),
            "recall": list(self.recall.values()),
            "confusion": self.confusion.tolist(),
            "cost": self.cost,
            "baseline_cost": self.baseline_cost,
        }

    def _size_measure(self) -> Measure:
        reports = self.by_size.values()
        if self.cost is not None:
            costs = [each.cost or 0 for each in reports]
            return Measure("Cost per row", costs, self.baseline_cost or 0, is_lower_better=True)
        if self.event_auc is not None:
            areas = [each.event_auc or 0 for each in reports]
            return Measure(f"AUC for {value_text(self.event)}", areas, _CHANCE_AUC)
        accuracies = [100 * each.accuracy for each in reports]
        return Measure("Accuracy, %", accuracies, 100 * self.baseline)

    def blocks(self) -> list[Block]:
        is_weighted = (self.confusion % 1).any()
        basis = ", counted by weight" if is_weighted else ""
        blocks: list[Block] = [
            Heading(self.title),
            f"Tested on {rows_text(self.n_rows)}{basis}.",
            self._measures_grid(),
            self._classes_grid(),
            self._confusion_block(),
        ]
        return blocks + self._size_blocks()

    def _measures_grid(self) -> Grid:
        baseline_note = "always the commonest class"
        ranks_well = max(self.auc or 0, self.event_auc or 0) >= _USEFUL_AUC
        if self.cost is None and self.accuracy <= self.baseline and not ranks_well:
            baseline_note += f"; the {self._noun} does no better"
        labelling = [
            ["Accuracy", percent(self.accuracy), self._accuracy_note()],
            ["Baseline", percent(self.baseline), baseline_note],
        ]
        ranking = self._ranking_rows()
        rows = labelling + ranking if self.event_auc is None else ranking + labelling
        rows += self._shape_rows()
        if self.cost is not None:
            cost_note = f"per row; one class: {score_text(self.baseline_cost)}"
            rows.insert(0, ["Cost", score_text(self.cost), cost_note])
        return Grid(["Measure", "Value", ""], rows, "lrl")

    def _ranking_rows(self) -> list[list[str]]:
        scale = "0.5 is chance, 1 is perfect"
        loss_note = "lower is better"
        if self.baseline_log_loss is not None:
            loss_note += f"; the overall rates alone get {score_text(self.baseline_log_loss)}"
        rows = [
            [
                "AUC",
                score_text(self.auc),
                "needs two classes in a fold" if self.auc is None else scale,
            ],
            ["Log-loss", score_text(self.log_loss), loss_note],
        ]
        if self.event_auc is not None and len(self.classes) > 2:
            rows.insert(0, [f"AUC for {value_text(self.event)}", score_text(self.event_auc), scale])
            rows[1][2] = "mean of the classes"
        return rows

    def _accuracy_note(self) -> str:
        n_folds = len(self.fold_accuracies)
        if n_folds == 1:
            low, high = wilson_interval(self.accuracy, self.n_rows)
            return f"95% interval {percent(low)} to {percent(high)}"
        if self.n_rows < 2 * n_folds:
            return "too few rows per fold to tell the spread"
        return f"± {100 * self.accuracy_std:.1f} points between folds (standard deviation)"

    def _classes_grid(self) -> Grid:
        rows = []
        for label, count in zip(self.classes, self.confusion.sum(axis=1), strict=True):
            precision, recall = _share(self.precision[label]), _share(self.recall[label])
            rows.append([value_text(label), count_text(count), precision, recall])
        return Grid(["Class", "Rows", "Precision", "Recall"], rows, "lrrr")

    def _confusion_block(self) -> Block:
        if len(self.classes) > _MOST_CONFUSED_CLASSES:
            return "The confusion matrix is too wide to show; the JSON report has it."
        names = [value_text(label) for label in self.classes]
        rows = [
            [name, *map(count_text, row)] for name, row in zip(names, self.confusion, strict=True)
        ]
        return Grid(["True ↓ predicted →", *names], rows, "l" + "r" * len(names))

    def _size_cells(self) -> dict[str, str]:
        cells = {}
        if self.event_auc is not None:
            cells["AUC"] = score_text(self.event_auc)
        cells |= {"Log-loss": score_text(self.log_loss), "Accuracy": f"{self.accuracy:.1%}"}
        if self.cost is not None:
            cells["Cost"] = score_text(self.cost)
        return cells


def _accuracy(confusion: Floats) -> float:
    return float(confusion.trace() / confusion.sum())


def _share(share: float | None) -> str:
    return "–" if share is None else percent(share)
