"""The report of an evaluation."""

import json
import math
from collections.abc import Callable, Sequence
from statistics import NormalDist, fmean, stdev
from typing import Any

import numpy as np

from gaintree.data.schema import Value
from gaintree.errors import OptionError
from gaintree.evaluation.size_plot import size_plot
from gaintree.evaluation.trials import Trial
from gaintree.explain.document import Block, Document, Grid, Heading, to_html
from gaintree.wording import count_text, percent, rows_text, value_text

_MOST_CONFUSED_CLASSES = 30
_BAR_WIDTH = 30


class Report(Document):
    """How well trees did on rows that they were not grown on.

    Attributes
    ----------
    accuracy : float
        Over all test rows.
    accuracy_std : float
        Its standard deviation between folds or, on a test table, its standard error.
    baseline : float
        The accuracy of always predicting the commonest training class.
    log_loss : float or None
        The mean of -ln p for the true class, with p at least 1e-6.
    auc : float or None
        The area under the ROC curve within folds, averaged over classes, each against the rest.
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

    def __init__(self, trials: Sequence[Trial], title: str) -> None:
        self.title, self.classes = title, trials[0].classes
        self.confusion = confusion = np.sum([trial.confusion for trial in trials], axis=0)
        self.n_rows = total = float(confusion.sum())
        self.accuracy = float(confusion.trace()) / total
        self.fold_accuracies = [float(t.confusion.trace() / t.confusion.sum()) for t in trials]
        standard_error = math.sqrt(max(self.accuracy * (1 - self.accuracy), 0) / total)
        self.accuracy_std = stdev(self.fold_accuracies) if len(trials) > 1 else standard_error
        self.baseline = sum(trial.baseline_right for trial in trials) / total
        losses = [trial.loss for trial in trials if trial.loss is not None]
        self.log_loss = sum(losses) / total if losses else None
        areas = self._ratios(sum(t.ranked_right for t in trials), sum(t.pairs for t in trials))
        known_areas = [area for area in areas.values() if area is not None]
        self.auc = fmean(known_areas) if known_areas else None
        self.precision = self._ratios(confusion.diagonal(), confusion.sum(axis=0))
        self.recall = self._ratios(confusion.diagonal(), confusion.sum(axis=1))
        self.cost = self.baseline_cost = None
        if trials[0].cost is not None:
            self.cost = sum(trial.cost or 0 for trial in trials) / total
            self.baseline_cost = sum(trial.baseline_cost or 0 for trial in trials) / total
        self.by_size: dict[int, Report] = {}
        self.n_leaves = fmean(trial.n_leaves for trial in trials)
        self.depth = fmean(trial.depth for trial in trials)

    def _ratios(self, parts: Any, wholes: Any) -> dict[Value, float | None]:
        triples = zip(self.classes, parts.tolist(), wholes.tolist(), strict=True)
        return {label: part / whole if whole > 0 else None for label, part, whole in triples}

    def to_dict(self) -> dict[str, Any]:
        """Return every figure. `precision`, `recall` and `confusion` follow `classes`."""
        plain = ("n_rows", "accuracy", "accuracy_std", "fold_accuracies", "baseline", "log_loss")
        return {
            **{
                name: getattr(self, name)
                for name in (*plain, "auc", "n_leaves", "depth", "classes")
            },
            "precision": list(self.precision.values()),
            "recall": list(self.recall.values()),
            "confusion": self.confusion.tolist(),
            "cost": self.cost,
            "baseline_cost": self.baseline_cost,
            "by_size": [
                {"max_leaves": size} | each.to_dict() for size, each in self.by_size.items()
            ],
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False) + "\n"

    def _formats(self) -> dict[str, Callable[[], Any]]:
        return super()._formats() | {".json": self.to_json, ".svg": self._plot}

    def _plot(self) -> str:
        if not self.by_size:
            raise OptionError("A report has a plot only of sizes. Give --sizes, or sizes=True.")
        reports = self.by_size.values()
        if self.cost is None:
            points = [(each.n_leaves, 100 * each.accuracy) for each in reports]
            return size_plot(points, "Accuracy, %", 100 * self.baseline)
        points = [(each.n_leaves, each.cost or 0) for each in reports]
        return size_plot(points, "Cost per row", self.baseline_cost or 0)

    def _repr_html_(self) -> str:
        return to_html(self.blocks(), self._plot() if self.by_size else "")

    def _size_blocks(self) -> list[Block]:
        reports, has_cost = list(self.by_size.values()), self.cost is not None
        merits = [-(each.cost or 0) if has_cost else each.accuracy for each in reports]
        worst = min(*merits, -(self.baseline_cost or 0) if has_cost else self.baseline)
        scale = _BAR_WIDTH / (max(merits) - worst or 1)
        rows = [
            [
                f"{size:,}",
                count_text(round(each.n_leaves, 1)),
                f"{each.accuracy:.1%}",
                _score(each.log_loss),
                *[_score(each.cost)] * has_cost,
                "█" * round((merit - worst) * scale),
            ]
            for (size, each), merit in zip(self.by_size.items(), merits, strict=True)
        ]
        header = [
            "max_leaves",
            "Leaves",
            "Accuracy",
            "Log-loss",
            *["Cost"] * has_cost,
            "Longer is better",
        ]
        grid = Grid(header, rows, "r" * (len(header) - 1) + "l", [int(np.argmax(merits))])
        return [Heading("By size", 2), grid]

    def blocks(self) -> list[Block]:
        names = [value_text(label) for label in self.classes]
        by_class = [
            [name, count_text(count), _share(self.precision[label]), _share(self.recall[label])]
            for name, label, count in zip(
                names, self.classes, self.confusion.sum(axis=1), strict=True
            )
        ]
        basis = ", counted by weight" * bool((self.confusion % 1).any())
        blocks: list[Block] = [
            Heading(self.title),
            f"Tested on {rows_text(self.n_rows)}{basis}.",
            Grid(["Measure", "Value", ""], self._measures(), "lrl"),
            Grid(["Class", "Rows", "Precision", "Recall"], by_class, "lrrr"),
        ]
        sizes = self._size_blocks() if self.by_size else []
        if len(names) > _MOST_CONFUSED_CLASSES:
            return [
                *blocks,
                "The confusion matrix is too wide to show; the JSON report has it.",
                *sizes,
            ]
        rows = [
            [name, *map(count_text, row)] for name, row in zip(names, self.confusion, strict=True)
        ]
        return [*blocks, Grid(["True ↓ predicted →", *names], rows, "l" + "r" * len(names)), *sizes]

    def _measures(self) -> list[list[str]]:
        if is_folded := len(self.fold_accuracies) > 1:
            spread = f"± {100 * self.accuracy_std:.1f} points between folds (standard deviation)"
        else:
            spread = "95% interval {} to {}".format(
                *map(percent, _wilson(self.accuracy, self.n_rows))
            )
        beats = (
            ""
            if self.accuracy > self.baseline or self.cost is not None
            else "; the tree does no better"
        )
        mean = "mean of the folds' trees" * is_folded
        if is_folded and self.n_rows < 2 * len(self.fold_accuracies):
            spread = "too few rows per fold to tell the spread"
        costs = [
            [
                "Cost",
                _score(self.cost),
                f"per row; one class: {_score(self.baseline_cost)}",
            ]
        ]
        return [
            *costs * (self.cost is not None),
            ["Accuracy", percent(self.accuracy), spread],
            ["Baseline", percent(self.baseline), f"always the commonest class{beats}"],
            ["Log-loss", _score(self.log_loss), "lower is better"],
            [
                "AUC",
                _score(self.auc),
                "0.5 is chance, 1 is perfect"
                if self.auc is not None
                else "needs two classes in a fold",
            ],
            ["Leaves", count_text(round(self.n_leaves, 1)), mean],
            ["Depth", count_text(round(self.depth, 1)), mean],
        ]


def _share(share: float | None) -> str:
    return "–" if share is None else percent(share)


def _score(score: float | None) -> str:
    return "–" if score is None else f"{score:.3f}"


def _wilson(share: float, count: float) -> tuple[float, float]:
    """Return the 95% Wilson score interval, which stays sensible near 0 and 1."""
    z = NormalDist().inv_cdf(0.975)
    centre = share + z * z / (2 * count)
    half = z * math.sqrt(max(share * (1 - share), 0) / count + z * z / (4 * count * count))
    return max(centre - half, 0) / (1 + z * z / count), min(
        (centre + half) / (1 + z * z / count), 1
    )
