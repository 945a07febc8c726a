"""The report of an evaluation of a quantity."""

from collections.abc import Sequence
from statistics import stdev
from typing import Any

import numpy as np

from gaintree.evaluation.base_report import BaseReport, Measure, score_text
from gaintree.evaluation.quantity_trials import Errors, QuantityTrial
from gaintree.explain.document import Block, Grid, Heading
from gaintree.model.moments import root_mean_square
from gaintree.wording import amount_text, rows_text

_LEAST_ROWS_PER_FOLD = 5


class QuantityReport(BaseReport):
    """How well trees predicted a quantity for rows that they were not grown on.

    With an exposure, errors are those of each row's rate, and rows count by their exposure.

    Attributes
    ----------
    r2 : float or None
        The share of the training mean's squared error that the tree saves; None if it has none.
    fold_r2 : list
        The same in each fold.
    rmse, mae : float
        The root of the mean squared error, and the mean absolute error.
    deviance : float or None
        With the Poisson loss, the mean deviance per row.
    baseline_rmse, baseline_mae, baseline_deviance
        Those of always predicting the training mean.
    by_size : dict
        With `sizes`: the report for each value of `max_leaves`.
    n_leaves, depth : float
        The mean over the folds' trees.
    """

    def __init__(self, trials: Sequence[QuantityTrial], title: str) -> None:
        depths = [len(trial.values.nodes.levels) - 1 for trial in trials]
        super().__init__(title, [trial.n_leaves for trial in trials], depths)
        self._target = trials[0].values.target
        self.n_rows = sum(trial.weight for trial in trials)
        errors = _overall([trial.errors for trial in trials], trials)
        baseline = _overall([trial.baseline for trial in trials], trials)
        self.r2 = _r2(errors, baseline)
        self.fold_r2 = [_r2(trial.errors, trial.baseline) for trial in trials]
        self.rmse, self.baseline_rmse = errors.rmse, baseline.rmse
        self.mae, self.baseline_mae = errors.mae, baseline.mae
        self.deviance, self.baseline_deviance = errors.deviance, baseline.deviance

    def _figures(self) -> dict[str, Any]:
        names = ["n_rows", "r2", "fold_r2", "rmse", "baseline_rmse", "mae", "baseline_mae"]
        names += ["deviance", "baseline_deviance", "n_leaves", "depth"]
        return {name: getattr(self, name) for name in names}

    def blocks(self) -> list[Block]:
        alone = "the training mean alone gets"
        rows = [
            ["R²", score_text(self.r2), self._r2_note()],
            ["RMSE", self._amount(self.rmse), f"{alone} {self._amount(self.baseline_rmse)}"],
            ["MAE", self._amount(self.mae), f"{alone} {self._amount(self.baseline_mae)}"],
        ]
        if self.deviance is not None:
            note = f"per row; {alone} {self.baseline_deviance:.4g}"
            rows.insert(0, ["Poisson deviance", f"{self.deviance:.4g}", note])
        return [
            Heading(self.title),
            f"Tested on {rows_text(self.n_rows)}. {self._target.decision_note()}".rstrip(),
            Grid(["Measure", "Value", ""], [*rows, *self._shape_rows()], "lrl"),
            *self._size_blocks(),
        ]

    def _amount(self, error: float) -> str:
        return amount_text(error, min(self.baseline_mae, error), self._target.unit)

    def _r2_note(self) -> str:
        if self.r2 is None:
            return "every row equals the training mean"
        note = "0 is the training mean, 1 is perfect"
        known = [each for each in self.fold_r2 if each is not None]
        if len(known) > 1 and self.n_rows >= _LEAST_ROWS_PER_FOLD * len(self.fold_r2):
            note += f"; ± {stdev(known):.3f} between folds"
        return note

    def _size_measure(self) -> Measure:
        reports, alone = self.by_size.values(), "always the mean"
        if self.baseline_deviance is None:
            return Measure("R²", [each.r2 or 0 for each in reports], 0, baseline_name=alone)
        deviances = [each.deviance or 0 for each in reports]
        return Measure("Deviance", deviances, self.baseline_deviance, True, alone)

    def _size_cells(self) -> dict[str, str]:
        cells = {} if self.deviance is None else {"Deviance": f"{self.deviance:.4g}"}
        amounts = {"RMSE": self._amount(self.rmse), "MAE": self._amount(self.mae)}
        return cells | {"R²": score_text(self.r2)} | amounts


def _overall(parts: Sequence[Errors], trials: Sequence[QuantityTrial]) -> Errors:
    exposures = np.array([trial.exposure for trial in trials])
    deviances = [part.deviance for part in parts if part.deviance is not None]
    weights = [trial.weight for trial in trials]
    return Errors(
        root_mean_square(np.array([part.rmse for part in parts]), exposures),
        float(np.array([part.mae for part in parts]) @ (exposures / exposures.sum())),
        float(np.average(deviances, weights=weights)) if deviances else None,
    )


def _r2(errors: Errors, baseline: Errors) -> float | None:
    return 1 - (errors.rmse / baseline.rmse) ** 2 if baseline.rmse else None
